"""Paints on a mask, or erases from it."""

from dataclasses import dataclass

import cv2
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from studio.canvas.tool import Tool
from studio.state.edits import EditableMask

_OPACITY = 0.45


@dataclass
class BrushTip:
    width: int = 32  # in screen pixels, so that zooming in makes finer strokes
    erases: bool = False


class Brush(Tool):
    def __init__(self, mask: EditableMask, tip: BrushTip, colour: QColor) -> None:
        super().__init__()
        self.mask, self._tip = mask, tip
        self._pointer: QPointF | None = None
        height, width = mask.live.shape
        # It shares the mask's memory, so a stroke shows without any copying.
        self._overlay = QImage(mask.live.data, width, height, width, QImage.Format.Format_Indexed8)
        self._overlay.setColorTable([round(value * _OPACITY) << 24 | colour.rgb() & 0xFFFFFF for value in range(256)])
        mask.changed.connect(self.repaint)

    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def hover(self, point: QPointF | None, zoom: float) -> None:
        reach = self._tip.width / zoom / 2 + 1
        ends = [end for end in (self._pointer, point) if end is not None]
        self._pointer = point
        if ends:
            self.dirty.emit(QRectF(ends[0], ends[-1]).normalized().adjusted(-reach, -reach, reach, reach))

    def press(self, point: QPointF, zoom: float) -> None:
        self.hover(point, zoom)
        self.drag(point, zoom)

    def drag(self, point: QPointF, zoom: float) -> None:
        start, end = (
            (int(at.x() // 1), int(at.y() // 1)) for at in (point if self._pointer is None else self._pointer, point)
        )
        cv2.line(self.mask.live, start, end, 0 if self._tip.erases else 255, max(1, round(self._tip.width / zoom)))
        self.hover(point, zoom)

    def release(self) -> None:
        self.mask.commit("Erase" if self._tip.erases else "Brush")

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(to_screen.mapRect(QRectF(self._overlay.rect())), self._overlay)
        if self._pointer is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            style = Qt.PenStyle.DashLine if self._tip.erases else Qt.PenStyle.SolidLine
            for pen in (QPen(QColor(0, 0, 0, 150), 3), QPen(QColor("white"), 1.2, style)):
                painter.setPen(pen)
                painter.drawEllipse(to_screen.map(self._pointer), self._tip.width / 2, self._tip.width / 2)
