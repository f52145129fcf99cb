"""What the canvas asks of the tool in use. Points are in the photo's pixels."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QTransform


@dataclass(frozen=True)
class Pointer:
    """The mouse or the pen."""

    point: QPointF
    zoom: float  # screen pixels for each of the photo's
    opposite: bool = False  # the right button, or Alt
    eraser_end: bool = False  # of a pen
    pressure: float = 1  # from 0 to 1
    double_click: bool = False

    def is_near(self, point: QPointF, screen_pixels: float) -> bool:
        apart = (point - self.point) * self.zoom
        return QPointF.dotProduct(apart, apart) <= screen_pixels**2


class Tool(QObject):
    """A gesture is a drag, or for some tools a series of clicks. Each gesture is one undo step."""

    dirty = Signal(QRectF)  # what to repaint; a null rectangle means everything
    progressed = Signal()  # `has_clicks` may have changed

    def repaint(self) -> None:
        self.dirty.emit(QRectF())

    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def reach(self) -> QRectF:
        """Anything outside the photo that fitting the view must keep in sight."""
        return QRectF()

    def hover(self, pointer: Pointer | None) -> None:
        """None when the pointer leaves."""

    def press(self, pointer: Pointer) -> None:
        pass

    def drag(self, pointer: Pointer) -> None:
        pass

    def release(self) -> None:
        pass

    def nudge(self, by: QPointF) -> bool:
        """By an arrow key. False if there is nothing to nudge, so that the key moves the pointer."""
        return False

    def choose_next(self) -> None:
        """Chooses the next thing to nudge."""

    @property
    def has_clicks(self) -> bool:
        """Whether a series of clicks waits to be finished."""
        return False

    def finish(self) -> None:
        """Keeps what the clicks so far have made."""

    def take_back(self) -> bool:
        """Undoes something that is not in the history yet. False if there is nothing."""
        return False

    def cancel(self) -> bool:
        """Drops the gesture in progress. False if there is none."""
        return False

    def put_down(self) -> None:
        """It will not be used again."""

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        """Draws over the photo, in the canvas's own pixels. The painter is clipped to what needs drawing."""


def two_tone(painter: QPainter, dashed: bool = False) -> Iterator[None]:
    """Sets each pen in turn of a line that shows on any colour."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    for pen in (QPen(QColor(0, 0, 0, 150), 3), QPen(QColor("white"), 1.2, style)):
        painter.setPen(pen)
        yield
