"""Small builders that give every control the same look."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from studio import icons


def action(
    owner: QWidget,
    text: str,
    do: Callable[[], object],
    keys: Sequence[str] = (),
    icon: str = "",
    checkable: bool = False,
    tip: str = "",
) -> QAction:
    """An action whose keys work anywhere in the owner's window, and are named in its tooltip."""
    made = QAction(text, owner, checkable=checkable)
    made.setShortcuts([QKeySequence(key) for key in keys])
    key = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")
    made.setToolTip(f"{tip or made.iconText()} ({key})" if key else tip)
    if icon:
        made.setIcon(icons.icon(icon))
    made.triggered.connect(lambda: do())
    owner.addAction(made)
    return made


def button(of: QAction, style: str = "", with_text: bool = True) -> QToolButton:
    """`style` names a rule in the theme."""
    made = QToolButton()
    made.setObjectName(style)
    made.setDefaultAction(of)
    made.setIconSize(QSize(22, 18))
    if with_text:
        styles = Qt.ToolButtonStyle
        made.setToolButtonStyle(styles.ToolButtonTextOnly if of.icon().isNull() else styles.ToolButtonTextBesideIcon)
    return made


def label(text: str = "", style: str = "") -> QLabel:
    """Always plain text, since file names end up here."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    made.setObjectName(style)
    return made


def paragraph(text: str = "", style: str = "") -> QLabel:
    made = label(text, style)
    made.setWordWrap(True)
    return made


def path_box(path: object) -> QLineEdit:
    """A path can be copied from it, and a long one does not widen the dialog."""
    made = QLineEdit(str(path), readOnly=True)
    made.setMinimumWidth(380)
    made.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    return made


def check_box(text: str, checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(checked)
    return made


def slider(name: str, least: int, most: int, value: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(least, most)
    made.setValue(value)
    made.setToolTip(name)
    made.setAccessibleName(name)
    return made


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


def title_row(title: QLabel, beside: QAction) -> QWidget:
    made = row(title, None, button(beside))
    made.setContentsMargins(4, 2, 8, 2)
    return made


def set_flag(widget: QWidget, name: str, value: bool) -> None:
    """Sets a property that a rule in the theme depends on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


class Scroller(QScrollArea):
    """As large as its content, and scrolls only where the screen is too low for that."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.content = QWidget()
        self.setWidget(self.content)

    def sizeHint(self) -> QSize:
        return self._with_bar(self.content.sizeHint())

    def minimumSizeHint(self) -> QSize:
        return QSize(self._with_bar(self.content.minimumSizeHint()).width(), 120)

    def _with_bar(self, size: QSize) -> QSize:
        return size.expandedTo(self.content.minimumSize()) + QSize(self.verticalScrollBar().sizeHint().width(), 0)


class Strip(Scroller):
    """A step's tools, beside the canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.column = QVBoxLayout(self.content)
        self.column.setContentsMargins(8, 0, 8, 6)
        self.column.setSpacing(1)

    def add_section(self, title: str, *entries: QAction | QWidget) -> None:
        for entry in (label(title, "section"), *entries):
            widget = button(entry) if isinstance(entry, QAction) else entry
            widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            self.column.addWidget(widget)
