"""What the tools that edit a mask have in common."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from studio.canvas.overlay import Overlay
from studio.canvas.tool import Pointer, Tool, two_tone
from studio.state.open_photo import OpenPhoto
from studio.state.session import Session

_SIGN_ARM = 4
_SIGN_OFFSET = QPointF(15, 15)


@dataclass
class ToolSettings:
    subtracts: bool = False
    width: int = 32  # of the brush, in screen pixels, so that zooming in makes finer strokes
    tolerance: int = 10  # of the fill


class MaskTool(Tool):
    def __init__(self, session: Session, opened: OpenPhoto, overlay: Overlay, settings: ToolSettings) -> None:
        super().__init__()
        self.mask = overlay.mask
        self.session, self.opened, self.overlay, self.settings = session, opened, overlay, settings
        self.pointer: Pointer | None = None
        overlay.dirty.connect(self.dirty)

    @property
    def hint(self) -> str:
        raise NotImplementedError

    @property
    def verb(self) -> str:
        return "subtract" if self.settings.subtracts else "add"

    def subtracts(self, pointer: Pointer) -> bool:
        return pointer.eraser_end or self.settings.subtracts != pointer.opposite

    def is_on_photo(self, pointer: Pointer) -> bool:
        width, height = self.opened.photo.size
        return 0 <= pointer.point.x() < width and 0 <= pointer.point.y() < height

    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def hover(self, pointer: Pointer | None) -> None:
        for each in filter(None, (self.pointer, pointer)):
            reach = self.pointer_reach() / each.zoom
            self.dirty.emit(QRectF(each.point, each.point).adjusted(-reach, -reach, reach, reach))
        self.pointer = pointer

    def drag(self, pointer: Pointer) -> None:
        self.hover(pointer)

    def take_back(self) -> bool:
        return self.mask.cancel_last_job()

    def cancel(self) -> bool:
        return self.mask.cancel_jobs()

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        self.overlay.paint(painter, to_screen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_gesture(painter, to_screen)
        if self.pointer:
            self.paint_pointer(painter, to_screen.map(self.pointer.point), self.subtracts(self.pointer))

    def paint_gesture(self, painter: QPainter, to_screen: QTransform) -> None:
        """Draws the clicks so far."""

    def pointer_reach(self) -> float:
        """How far from the pointer `paint_pointer` draws, in screen pixels."""
        return _SIGN_OFFSET.x() + _SIGN_ARM

    def paint_pointer(self, painter: QPainter, at: QPointF, subtracts: bool) -> None:
        for _ in two_tone(painter):
            painter.drawLines(sign(at + _SIGN_OFFSET, _SIGN_ARM, subtracts))


def sign(at: QPointF, arm: float, subtracts: bool) -> list[QLineF]:
    """The lines of a plus or a minus."""
    return [QLineF(at - end, at + end) for end in (QPointF(arm, 0), QPointF(0, arm))[: 1 if subtracts else 2]]
