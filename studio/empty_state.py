"""What a list or the canvas says in place of pictures."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from studio.icons import IconLabel, Ink, icon


@dataclass(frozen=True)
class Note:
    text: str
    title: str = ""
    icon: str = ""
    remedy: QAction | None = None


class EmptyState(QWidget):
    def __init__(self, over: QWidget, icon_side: int, margin: int) -> None:
        super().__init__()
        self._icon, self._button = IconLabel(icon("info"), icon_side), QToolButton()
        self._button.setObjectName("outlined")
        self._button.setIconSize(QSize(22, 18))
        self._button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._title, self._text = (
            QLabel(textFormat=Qt.TextFormat.PlainText, alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
            for _ in range(2)
        )
        self._title.setObjectName("title")
        self._text.setObjectName("aside")
        column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addStretch()
        column.addWidget(self._icon, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addWidget(self._title)
        column.addWidget(self._text)
        column.addWidget(self._button, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        cover = QVBoxLayout(over)
        cover.setContentsMargins(margin, 0, margin, 0)
        cover.addWidget(self)
        self.hide()

    def say(self, note: Note | None) -> None:
        if note:
            self._icon.show_icon(icon(note.icon or "info", Ink.PlaceholderText, 1.25))
            self._title.setText(note.title)
            self._text.setText(note.text)
            if note.remedy:
                self._button.setDefaultAction(note.remedy)
            for part, content in ((self._icon, note.icon), (self._title, note.title), (self._button, note.remedy)):
                part.setVisible(bool(content))
        self.setVisible(note is not None)
