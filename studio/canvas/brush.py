"""Paints on a mask, or erases from it."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from core.arrays import Box, size_of
from studio.canvas.mask_tool import MaskTool
from studio.canvas.overlay import Sketch
from studio.canvas.tool import Pointer, two_tone
from studio.state.tiled_mask import TiledMask

_LIGHTEST = 0.1  # of the width, at the faintest touch of a pen


@dataclass
class _Stroke:
    sketch: Sketch
    end: QPointF
    bounds: QRectF = field(default_factory=QRectF)


class Brush(MaskTool):
    _stroke: _Stroke | None = None

    @property
    def hint(self) -> str:
        if self.settings.subtracts:
            return "Drag to erase; the right button brushes in."
        return "Drag to brush in; the right button erases."

    def press(self, pointer: Pointer) -> None:
        area = np.zeros(self.opened.photo.size[::-1], np.uint8)
        self._stroke = _Stroke(Sketch(area, self.subtracts(pointer)), pointer.point)
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        self.hover(pointer)
        if stroke := self._stroke:
            width = max(1, round(self.settings.width * max(pointer.pressure, _LIGHTEST) / pointer.zoom))
            start, end = ((int(at.x() // 1), int(at.y() // 1)) for at in (stroke.end, pointer.point))
            cv2.line(stroke.sketch.area, start, end, 255, width)
            reach = width / 2 + 2
            drawn = QRectF(stroke.end, pointer.point).normalized().adjusted(-reach, -reach, reach, reach)
            stroke.end, stroke.bounds = pointer.point, stroke.bounds.united(drawn)
            self.overlay.sketch(self, stroke.sketch, drawn)

    def release(self) -> None:
        if stroke := self._lift():
            area, subtracts, bounds = stroke.sketch.area, stroke.sketch.subtracts, stroke.bounds
            box = Box.within(size_of(area), bounds.left(), bounds.top(), bounds.right(), bounds.bottom())
            self.mask.stroke("Erase" if subtracts else "Brush", TiledMask.of(area, box), subtracts)

    def cancel(self) -> bool:
        return bool(self._lift()) or super().cancel()

    def pointer_reach(self) -> float:
        return self.settings.width / 2

    def paint_pointer(self, painter: QPainter, at: QPointF, subtracts: bool) -> None:
        for _ in two_tone(painter, dashed=subtracts):
            painter.drawEllipse(at, self.pointer_reach(), self.pointer_reach())

    def _lift(self) -> _Stroke | None:
        stroke, self._stroke = self._stroke, None
        if stroke:
            self.overlay.sketch(self, None, stroke.bounds)
        return stroke
