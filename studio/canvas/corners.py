"""Drags a garment's four corners, or all of them together."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPolygonF

from core.arrays import Floats
from core.fit.corners import Corners
from studio.canvas.handles import HandleTool
from studio.canvas.tool import Pointer

_ALL = [0, 1, 2, 3]


class CornerTool(HandleTool):
    hint = "Drag a corner to shape the garment, or its middle to move it. The arrow keys nudge; H chooses a corner."

    def handles(self) -> Floats:
        corners = self.pair.corners
        return np.array(corners.points) if corners else np.empty((0, 2))

    def move(self, handles: Floats) -> None:
        if (corners := Corners.of(handles)).is_convex:
            self.pair.placement.drag(replace(self.pair.placement.live, corners=corners, moved_from=self.pair.proposed))

    def keep(self) -> None:
        self.pair.placement.commit("Move Corners", self.pair.history)

    def lines(self) -> list[list[int]]:
        return [[*_ALL, 0]]

    def handles_at(self, pointer: Pointer) -> list[int]:
        is_inside = self._outline().containsPoint(pointer.point, Qt.FillRule.OddEvenFill)
        return super().handles_at(pointer) or (_ALL if is_inside else [])

    def nudge(self, by: QPointF) -> bool:
        self.chosen = self.chosen or _ALL
        return super().nudge(by)

    def reach(self) -> QRectF:
        return self._outline().boundingRect()

    def _outline(self) -> QPolygonF:
        return QPolygonF([QPointF(*point) for point in self.handles()])
