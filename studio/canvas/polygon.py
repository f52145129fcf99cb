"""Adds or subtracts a shape that is clicked corner by corner."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from core.masks.editing import polygon_area
from studio.canvas.mask_tool import MaskTool
from studio.canvas.tool import Pointer, two_tone
from studio.theme import ACCENT

_CLOSING_RADIUS = 8
_CORNER_RADIUS = 3.5


class Polygon(MaskTool):
    _corners: tuple[Pointer, ...] = ()  # the first decides whether it adds or subtracts

    @property
    def hint(self) -> str:
        if self._corners:
            return "Click the first corner or press Enter to finish. Backspace takes a corner back; Esc cancels."
        return f"Click the corners of a shape to {self.verb}; start with the right button for the opposite."

    @property
    def has_clicks(self) -> bool:
        return bool(self._corners)

    def subtracts(self, pointer: Pointer) -> bool:
        return super().subtracts(self._corners[0] if self._corners else pointer)

    def hover(self, pointer: Pointer | None) -> None:
        for each in filter(None, (self.pointer, pointer)) if self._corners else ():
            self.dirty.emit(QRectF(self._corners[-1].point, each.point).normalized().adjusted(-1, -1, 1, 1))
        if self._closes(pointer) != self._closes(self.pointer):
            self.repaint()
        super().hover(pointer)

    def press(self, pointer: Pointer) -> None:
        # A pen sends no double clicks, only a second press in the same place.
        repeated = pointer.double_click or (self.has_clicks and pointer.is_near(self._corners[-1].point, 2))
        if self._closes(pointer) or (repeated and len(self._corners) > 2):
            self.finish()
        elif not repeated:
            self._set_corners((*self._corners, pointer))

    def drag(self, pointer: Pointer) -> None:
        super().drag(pointer)
        if self._corners:
            self._set_corners((*self._corners[:-1], replace(self._corners[-1], point=pointer.point)))

    def finish(self) -> None:
        if len(self._corners) > 2:
            points = [(corner.point.x(), corner.point.y()) for corner in self._corners]
            find_area = partial(self.session.workers.on_cpu, polygon_area, self.opened.photo.size, points)
            self.mask.mark("Polygon", find_area, self.subtracts(self._corners[0]))
        self._set_corners(())

    def take_back(self) -> bool:
        if not self._corners:
            return super().take_back()
        self._set_corners(self._corners[:-1])
        return True

    def cancel(self) -> bool:
        if not self._corners:
            return super().cancel()
        self._set_corners(())
        return True

    def paint_gesture(self, painter: QPainter, to_screen: QTransform) -> None:
        if not self._corners:
            return
        corners: list[QPointF] = [to_screen.map(corner.point) for corner in self._corners]
        loose_end = [to_screen.map(self.pointer.point)] if self.pointer else []
        for _ in two_tone(painter, dashed=self.subtracts(self._corners[0])):
            painter.drawPolyline(QPolygonF(corners + loose_end))
        painter.setPen(QPen(ACCENT, 1.5))
        painter.setBrush(QColor("white"))
        for index, corner in enumerate(corners):
            radius = _CLOSING_RADIUS if index == 0 and self._closes(self.pointer) else _CORNER_RADIUS
            painter.drawEllipse(corner, radius, radius)

    def _closes(self, pointer: Pointer | None) -> bool:
        return bool(pointer and len(self._corners) > 2 and pointer.is_near(self._corners[0].point, _CLOSING_RADIUS))

    def _set_corners(self, corners: tuple[Pointer, ...]) -> None:
        self._corners = corners
        self.repaint()
        self.progressed.emit()
