"""Compares before and after across a line that can be dragged."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from studio.canvas.picture import CanvasPicture
from studio.canvas.tool import Pointer, Tool
from studio.theme import ACCENT


class Wipe(Tool):
    def __init__(self, before: CanvasPicture, names: tuple[str, str] = ("Before", "After")) -> None:
        super().__init__()
        self._before, self._names = before, names
        self._column = before.size[0] / 2

    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.SplitHCursor

    def press(self, pointer: Pointer) -> None:
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        self._column = min(max(pointer.point.x(), 0), self._before.size[0])
        self.repaint()

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        before = to_screen.mapRect(QRectF(0, 0, self._column, self._before.size[1]))
        painter.save()
        painter.setClipRect(before, Qt.ClipOperation.IntersectClip)
        self._before.paint(painter, to_screen)
        painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), 2))
        painter.drawLine(before.topRight(), before.bottomRight())
        painter.setBrush(ACCENT)
        painter.drawEllipse(QPointF(before.right(), before.center().y()), 9, 9)
        for text, left in zip(self._names, (before.right() - 92, before.right() + 8), strict=True):
            label = QRectF(left, max(before.top(), 0) + 10, 84, 24)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(0, 0, 0, 140))
            painter.drawRoundedRect(label, 12, 12)
            painter.setPen(QColor("white"))
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, text)
