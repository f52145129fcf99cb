"""Shows over a garment where the engine looks, and the keypoints that it takes from there."""

import cv2
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from core.arrays import Floats, Size, to_bytes
from studio.canvas.tool import Tool
from studio.pictures import to_image
from studio.theme import ACCENT

_SMOOTHING = 8  # times its size, so that the map shows no squares
_OPACITY = 0.6
_POINT_RADIUS = 6


class HeatMap(Tool):
    def __init__(self, size: Size, heat: Floats, keypoints: Floats) -> None:
        """`heat` is from 0 to 1, and spans a photo of `size`; `keypoints` are x and y as shares of that."""
        super().__init__()
        levels = to_bytes(255 * cv2.resize(heat, None, fx=_SMOOTHING, fy=_SMOOTHING, interpolation=cv2.INTER_CUBIC))
        self._image = to_image(cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB))
        self._area, self._points = QRectF(0, 0, *size), [QPointF(*point) for point in keypoints * size]

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        painter.setOpacity(_OPACITY)
        painter.drawImage(to_screen.mapRect(self._area), self._image)
        painter.setOpacity(1)
        painter.setPen(QPen(QColor("white"), 2))
        painter.setBrush(ACCENT)
        for point in self._points:
            painter.drawEllipse(to_screen.map(point), _POINT_RADIUS, _POINT_RADIUS)
