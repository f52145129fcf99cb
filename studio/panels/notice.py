"""A strip that reports problems and outcomes without interrupting the work."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPlainTextEdit

from studio.icons import IconLabel, icon
from studio.panels.controls import action, button, set_flag

_MOST_LINES = 5


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Messages")
        self._icon = IconLabel(icon("info"), 18)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(16, 4, 12, 4)
        layout.addWidget(self._icon)
        layout.addWidget(self.text)
        layout.addWidget(button(action(self, "Dismiss", self.dismiss, tip="Dismiss (Esc)")))
        self.hide()

    def add(self, message: str, is_problem: bool = True) -> None:
        if message not in self.text.toPlainText():
            first_line = 0 if self.text.document().isEmpty() else self.text.document().lineCount()
            self.text.appendPlainText(message)
            self.text.verticalScrollBar().setValue(first_line)
        is_problem |= not self.isHidden() and bool(self.property("problem"))
        self._icon.show_icon(icon("triangle-alert" if is_problem else "info"))
        set_flag(self, "problem", is_problem)
        self.show()
        self._fit()

    def tell(self, news: str) -> None:
        self.add(news, is_problem=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        metrics, width = self.fontMetrics(), self.text.width() - 24
        height = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, self.text.toPlainText()).height()
        self.text.setFixedHeight(min(height, _MOST_LINES * metrics.lineSpacing()) + 10)

    def dismiss(self) -> None:
        self.text.clear()
        self.hide()
