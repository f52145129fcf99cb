"""What the canvas asks of the tool in use. Points are in the photo's pixels."""

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QTransform

ACCENT = QColor("#2f6fed")


class Tool(QObject):
    dirty = Signal(QRectF)  # what to repaint; a null rectangle means everything

    def repaint(self) -> None:
        self.dirty.emit(QRectF())

    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def reach(self) -> QRectF:
        """Anything outside the photo that fitting the view must keep in sight."""
        return QRectF()

    def hover(self, point: QPointF | None, zoom: float) -> None:
        """`point` is None when the pointer leaves."""

    def press(self, point: QPointF, zoom: float) -> None:
        pass

    def drag(self, point: QPointF, zoom: float) -> None:
        pass

    def release(self) -> None:
        pass

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        """Draws over the photo, in the canvas's own pixels."""
