"""Small builders that give every control the same look."""

from collections.abc import Callable, Sequence

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget


def action(
    owner: QWidget,
    text: str,
    do: Callable[[], object],
    keys: Sequence[str] = (),
    icon: str = "",
    checkable: bool = False,
) -> QAction:
    """An action whose keys work anywhere in the owner's window, and are named in its tooltip."""
    made = QAction(text, owner, checkable=checkable)
    made.setShortcuts([QKeySequence(key) for key in keys])
    if keys:
        made.setToolTip(f"{made.iconText()} ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    if icon:
        made.setIcon(qtawesome.icon(f"mdi6.{icon}"))
    made.triggered.connect(lambda: do())
    owner.addAction(made)
    return made


def button(of: QAction, style: str = "", with_text: bool = True) -> QToolButton:
    """`style` names a rule in the theme."""
    made = QToolButton()
    made.setObjectName(style)
    made.setDefaultAction(of)
    if with_text:
        styles = Qt.ToolButtonStyle
        made.setToolButtonStyle(styles.ToolButtonTextOnly if of.icon().isNull() else styles.ToolButtonTextBesideIcon)
    return made


def label(text: str = "", style: str = "") -> QLabel:
    """Always plain text, since file names end up here."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    made.setObjectName(style)
    return made


def check_box(text: str, checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(checked)
    return made


def paragraph(text: str = "", style: str = "") -> QLabel:
    made = label(text, style)
    made.setWordWrap(True)
    return made


def add_section(layout: QVBoxLayout, entries: Sequence[QAction | QWidget]) -> None:
    """To a strip of tools, with a rule above it unless it is the first."""
    if layout.count():
        layout.addSpacing(6)
        layout.addWidget(label(style="rule"))
        layout.addSpacing(6)
    for entry in entries:
        widget = button(entry) if isinstance(entry, QAction) else entry
        widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout.addWidget(widget)


def row(*widgets: QWidget | None, margin: int = 0) -> QWidget:
    """None takes up the spare width."""
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(margin, margin * 2 // 3, margin, margin * 2 // 3)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return made
