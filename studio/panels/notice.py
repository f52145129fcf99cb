"""A strip that reports problems without interrupting the work."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPlainTextEdit

from studio.panels.controls import action, button

_MOST_LINES = 5


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Problems")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 4, 8, 4)
        layout.addWidget(self.text)
        layout.addWidget(button(action(self, "Dismiss", self._dismiss)))
        self.hide()

    def add(self, message: str) -> None:
        if message not in self.text.toPlainText():
            first_line = 0 if self.text.document().isEmpty() else self.text.blockCount()
            self.text.appendPlainText(message)
            self.text.verticalScrollBar().setValue(first_line)
        self.text.setFixedHeight(min(self.text.blockCount(), _MOST_LINES) * self.fontMetrics().lineSpacing() + 14)
        self.show()

    def _dismiss(self) -> None:
        self.text.clear()
        self.hide()
