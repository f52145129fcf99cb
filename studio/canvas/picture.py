"""A picture on the canvas."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from core.arrays import Pixels, Size, shrink, size_of
from studio.pictures import to_image

_SMALLEST_COPY = 500


@dataclass(frozen=True, eq=False)
class CanvasPicture:
    size: Size  # of the photo that it stands for
    copies: tuple[QImage, ...]  # largest first; shrinking far while painting would alias
    pixels: Pixels | None = None  # the memory of the first copy, where it has none of its own

    @classmethod
    def of(cls, pixels: Pixels) -> "CanvasPicture":
        smaller = pixels = np.ascontiguousarray(pixels)
        width, height = size_of(pixels)
        copies = [QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)]
        while max(size_of(smaller)) > 2 * _SMALLEST_COPY:
            smaller = shrink(smaller, max(size_of(smaller)) // 2)
            copies.append(to_image(smaller))
        return cls((width, height), tuple(copies), pixels)

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        target = to_screen.mapRect(QRectF(0, 0, *self.size))
        needed = target.width() * painter.device().devicePixelRatioF()
        copy = next((copy for copy in self.copies[::-1] if copy.width() >= needed), self.copies[0])
        # Close up, square pixels are what makes exact work possible.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, needed < 3 * self.size[0])
        painter.drawImage(target, copy)
