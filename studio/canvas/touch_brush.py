"""Brushes the original photo, or the draft, back into a result."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker, QPen, QTransform

from core.review.touch_up import Source, Stroke
from studio.canvas.picture import CanvasPicture
from studio.canvas.tool import Pointer, Tool, two_tone
from studio.state.history import History
from studio.state.touch_ups import Strokes


class TouchBrush(Tool):
    def __init__(
        self, strokes: Strokes, history: History, source: Source, picture: CanvasPicture, width: Callable[[], int]
    ) -> None:
        """`picture` is the source's, and `width` is in screen pixels."""
        super().__init__()
        self.painted = strokes.committed  # those that the picture on the canvas has; later ones are sketched
        self._strokes, self._history, self._source, self._picture, self._width = (
            strokes,
            history,
            source,
            picture,
            width,
        )
        self._stroke: Stroke | None = None
        self._pointer: Pointer | None = None

    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def hover(self, pointer: Pointer | None) -> None:
        self._pointer = pointer
        self.repaint()

    def press(self, pointer: Pointer) -> None:
        self._stroke = Stroke(self._source, max(1, round(self._width() / pointer.zoom)), ())
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        if stroke := self._stroke:
            self._stroke = replace(stroke, points=(*stroke.points, (int(pointer.point.x()), int(pointer.point.y()))))
        self.hover(pointer)

    def release(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke:
            self._strokes.drag((*self._strokes.committed, stroke))
            self._strokes.commit("Touch Up", self._history)

    def cancel(self) -> bool:
        stroke, self._stroke = self._stroke, None
        self.repaint()
        return stroke is not None

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        for stroke in filter(None, (*self._strokes.committed[len(self.painted) :], self._stroke)):
            painter.save()
            painter.setClipPath(to_screen.map(_outline(stroke)), Qt.ClipOperation.IntersectClip)
            self._picture.paint(painter, to_screen)
            painter.restore()
        if self._pointer:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for _ in two_tone(painter):
                painter.drawEllipse(to_screen.map(self._pointer.point), self._width() / 2, self._width() / 2)


def _outline(stroke: Stroke) -> QPainterPath:
    line = QPainterPath(QPointF(*stroke.points[0]) + QPointF(0.01, 0))  # so that a click has a length
    for point in stroke.points:
        line.lineTo(*point)
    pen = QPen(Qt.GlobalColor.black, stroke.width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    return QPainterPathStroker(pen).createStroke(line)
