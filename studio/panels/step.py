"""The steps of the job. Each puts its picture and tool on the canvas, and has its own row of controls and a strip."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from core.project.store import Role
from studio.canvas.picture import CanvasPicture
from studio.canvas.view import Canvas
from studio.panels.controls import Strip
from studio.state.session import Session


class StepPanel(QWidget):
    title = ""
    tip = ""
    strip: Strip
    role = Role.MODEL  # whose photo it shows
    history_changed = Signal(object)  # the History that Undo acts on, or None
    gesture_changed = Signal()  # there may be more, or less, that is not in the history yet
    wanted = Signal()  # one of its tools was chosen, perhaps from another step
    said = Signal(str)  # what to do here

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__()
        self.session, self.canvas = session, canvas

    @property
    def is_up_to_date(self) -> bool:
        """Whether it already shows what is chosen, and so need not be entered again."""
        return False

    async def enter(self, photo: CanvasPicture) -> None:
        """Called with the bare photo already on the canvas, and again whenever the choice changes."""
        raise NotImplementedError

    def leave(self) -> None:
        """Stops drawing on the canvas."""

    def reveal(self, subject: str) -> None:
        """Brings into view what Undo or Redo has changed."""

    def lay_out(self, controls: QWidget) -> None:
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(controls)
