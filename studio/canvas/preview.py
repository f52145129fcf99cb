"""Shows an engine's work so far over the model photo."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from core.engines.interface import Step
from studio.canvas.tool import Tool
from studio.pictures import to_image


class Preview(Tool):
    def __init__(self) -> None:
        super().__init__()
        self.image, self._area = QImage(), QRectF()

    def show_step(self, step: Step) -> None:
        box = step.preview.box
        self.image, self._area = to_image(step.preview.pixels), QRectF(box.left, box.top, *box.size)
        self.dirty.emit(self._area)

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(to_screen.mapRect(self._area), self.image)
