"""What the tools of the Place step share: handles that are dragged, or nudged with the arrow keys."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from core.arrays import Floats
from studio.canvas.tool import Pointer, Tool
from studio.state.pair import Pair
from studio.theme import ACCENT

_HANDLE_RADIUS = 7
_GRAB_RADIUS = 18


class HandleTool(Tool):
    hint = ""

    def __init__(self, pair: Pair) -> None:
        super().__init__()
        self.pair = pair
        self.chosen: list[int] = []  # the handles last pressed, which the arrow keys move
        self._hovered: list[int] = []
        self._start: tuple[QPointF, Floats] | None = None

    def handles(self) -> Floats:
        """(N, 2), in the model photo's pixels."""
        raise NotImplementedError

    def move(self, handles: Floats) -> None:
        """Shows the handles there, if that is allowed."""
        raise NotImplementedError

    def keep(self) -> None:
        """Makes the moves so far one undo step."""
        raise NotImplementedError

    def lines(self) -> list[list[int]]:
        """The handles to join up."""
        return []

    def handles_at(self, pointer: Pointer) -> list[int]:
        distances = np.linalg.norm(self.handles() - (pointer.point.x(), pointer.point.y()), axis=1)
        return [int(distances.argmin())] if (distances * pointer.zoom <= _GRAB_RADIUS).any() else []

    def cursor(self) -> Qt.CursorShape:
        shapes = (Qt.CursorShape.ArrowCursor, Qt.CursorShape.PointingHandCursor, Qt.CursorShape.SizeAllCursor)
        return shapes[min(len(self._hovered), 2)]

    def hover(self, pointer: Pointer | None) -> None:
        hovered = [] if pointer is None else self.handles_at(pointer)
        if hovered != self._hovered:
            self._hovered = hovered
            self.repaint()

    def press(self, pointer: Pointer) -> None:
        self.chosen = self._hovered = self.handles_at(pointer)
        self._start = (pointer.point, self.handles()) if self.chosen else None
        self.repaint()

    def drag(self, pointer: Pointer) -> None:
        if self._start:
            self._shift(self._start[1], pointer.point - self._start[0])

    def release(self) -> None:
        self._start = None
        self.keep()

    def nudge(self, by: QPointF) -> bool:
        handles = self.handles()
        is_chosen = self._start is None and len(handles) > max(self.chosen, default=len(handles))
        if is_chosen:
            self._shift(handles, by)
            self.keep()
        return is_chosen

    def choose_next(self) -> None:
        """After the last comes none."""
        if self._start is None:
            following = self.chosen[0] + 1 if len(self.chosen) == 1 else 0
            self.chosen = [following] if following < len(self.handles()) else []
            self.repaint()

    def cancel(self) -> bool:
        dragging, self._start = self._start is not None, None
        for each in (self.pair.placement, self.pair.pose) if dragging else ():
            each.drag(each.committed)  # type: ignore[arg-type]
        self.repaint()
        return dragging

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        points = [to_screen.map(QPointF(*point)) for point in self.handles()]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in (QPen(QColor(255, 255, 255, 170), 3), QPen(ACCENT, 1.5)) if points else ():
            painter.setPen(pen)
            for line in self.lines():
                painter.drawPolyline(QPolygonF([points[index] for index in line]))
        painter.setPen(QPen(ACCENT, 2))
        for index, point in enumerate(points):
            painter.setBrush(ACCENT if [index] in (self._hovered, self.chosen) else QColor("white"))
            painter.drawEllipse(point, _HANDLE_RADIUS, _HANDLE_RADIUS)

    def _shift(self, start: Floats, by: QPointF) -> None:
        handles = start.copy()
        handles[self.chosen] += (by.x(), by.y())
        self.move(handles)
        self.repaint()
