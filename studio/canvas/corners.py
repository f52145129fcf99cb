"""Drags a garment's four corners, or all of them together."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from core.fit.corners import Corners
from studio.canvas.tool import ACCENT, Pointer, Tool
from studio.state.pair import Pair

_HANDLE_RADIUS = 7
_GRAB_RADIUS = 18


class CornerTool(Tool):
    def __init__(self, pair: Pair) -> None:
        super().__init__()
        self._pair = pair
        self._grabbed: list[int] = []
        self._start: tuple[QPointF, Corners] | None = None

    def cursor(self) -> Qt.CursorShape:
        shapes = {1: Qt.CursorShape.PointingHandCursor, 4: Qt.CursorShape.SizeAllCursor}
        return shapes.get(len(self._grabbed), Qt.CursorShape.ArrowCursor)

    def reach(self) -> QRectF:
        return self._outline().boundingRect()

    def hover(self, pointer: Pointer | None) -> None:
        grabbed = [] if pointer is None else self._corners_at(pointer.point, pointer.zoom)
        if grabbed != self._grabbed:
            self._grabbed = grabbed
            self.repaint()

    def press(self, pointer: Pointer) -> None:
        self.hover(pointer)
        corners = self._pair.corners
        self._start = (pointer.point, corners) if corners and self._grabbed else None

    def drag(self, pointer: Pointer) -> None:
        if self._start:
            points, moved = np.array(self._start[1].points), pointer.point - self._start[0]
            points[self._grabbed] += (moved.x(), moved.y())
            if (corners := Corners.of(points)).is_convex:
                self._pair.placement.drag(corners)
                self.repaint()

    def release(self) -> None:
        self._start = None
        self._pair.placement.commit("Move Corners")

    def cancel(self) -> bool:
        dragging, self._start = self._start is not None, None
        if dragging:
            self._pair.placement.drag(self._pair.placement.committed)
        return dragging

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        outline = to_screen.map(self._outline())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in (QPen(QColor(255, 255, 255, 170), 3), QPen(ACCENT, 1.5)):
            painter.setPen(pen)
            painter.drawPolygon(outline)
        painter.setPen(QPen(ACCENT, 2))
        for index, corner in enumerate(outline.toList()):
            painter.setBrush(ACCENT if self._grabbed == [index] else QColor("white"))
            painter.drawEllipse(corner, _HANDLE_RADIUS, _HANDLE_RADIUS)

    def _outline(self) -> QPolygonF:
        corners = self._pair.corners
        return QPolygonF([QPointF(*point) for point in corners.points] if corners else [])

    def _corners_at(self, point: QPointF, zoom: float) -> list[int]:
        if (corners := self._pair.corners) is None:
            return []
        distances = np.linalg.norm(np.subtract(corners.points, (point.x(), point.y())), axis=1)
        if distances.min() * zoom <= _GRAB_RADIUS:
            return [int(distances.argmin())]
        return [0, 1, 2, 3] if self._outline().containsPoint(point, Qt.FillRule.OddEvenFill) else []
