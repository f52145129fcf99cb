"""Shows a mask over its photo: stripes of a tint that the photo lacks, in an outline that shows on any colour."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from PySide6.QtCore import QObject, QRect, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QTransform, qRgba

from core.arrays import Floats, Mask, Pixels, size_of, to_bytes
from studio.state.edits import EditableMask
from studio.state.tiled_mask import TiledMask, with_area
from studio.state.workers import Workers

_TINTS = np.array([(255, 45, 149), (0, 208, 255), (90, 235, 0), (70, 60, 255)], np.uint8)  # in order of preference
_DISTINCT = 30.0  # CIELAB distance
_OPACITY = 0.5
_STRIPE = 7  # screen pixels; without stripes, a tinted garment looks like one of another colour
_PALE_STRIPE = 185
_INNER_LINE, _OUTER_LINE = 254, 255  # in the colour table, after the tint's levels


@dataclass(eq=False)
class Sketch:
    """A gesture's area, shown before it is part of the mask."""

    area: Mask  # covers the whole photo, at any size
    subtracts: bool


class Overlay(QObject):
    dirty = Signal(QRectF)

    def __init__(self, mask: EditableMask, shown: TiledMask, values: Mask, tint: QColor) -> None:
        super().__init__()
        self.mask, self.tint = mask, tint
        self._shown, self._values = shown, values
        self._sketches: dict[object, Sketch] = {}
        self._colours = [qRgba(tint.red(), tint.green(), tint.blue(), round(v * _OPACITY)) for v in range(_INNER_LINE)]
        self._colours += [qRgba(255, 255, 255, 230), qRgba(0, 0, 0, 170)]
        mask.changed.connect(self._follow)
        self._follow()

    @classmethod
    async def of(cls, mask: EditableMask, pixels: Pixels, workers: Workers) -> "Overlay":
        shown = mask.state
        values = await workers.on_cpu(shown.array)
        return cls(mask, shown, values, await workers.on_cpu(contrasting_tint, pixels, values))

    def sketch(self, gesture: object, sketch: Sketch | None, changed: QRectF | None = None) -> None:
        """Shows a gesture's sketch in place of its last one. None takes it away."""
        if sketch:
            self._sketches[gesture] = sketch
        else:
            self._sketches.pop(gesture, None)
        self.dirty.emit(changed or QRectF())

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        """Works in the screen's own dots, so the cost does not grow with the photo and the outline stays crisp."""
        line = max(1, round(painter.device().devicePixelRatioF()))
        to_dots = painter.deviceTransform()
        photo = (to_screen * to_dots).mapRect(QRectF(0, 0, *self._shown.size))
        needed = to_dots.mapRect(painter.clipBoundingRect()).adjusted(-line, -line, line, line)
        dots = needed.intersected(photo).toRect()
        if dots.isEmpty():
            return
        values = _sample(self._values, photo, dots)
        for sketch in self._sketches.values():
            values = with_area(values, _sample(sketch.area, photo, dots), sketch.subtracts)
        indices = np.maximum(_striped(values, dots, _STRIPE * line), _outline(values, line))
        image = QImage(indices.data, dots.width(), dots.height(), dots.width(), QImage.Format.Format_Indexed8)
        image.setColorTable(self._colours)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(to_dots.inverted()[0].mapRect(QRectF(dots)), image)

    def _follow(self) -> None:
        written = self.mask.state.write_over(self._values, self._shown)
        self._shown = self.mask.state
        if written:
            self.dirty.emit(reduce(QRectF.united, (QRectF(box.left, box.top, *box.size) for box in written)))


def contrasting_tint(pixels: Pixels, mask: Mask) -> QColor:
    """One that changes nearly all of the photo clearly, and makes the mask look unlike the rest of it."""
    step = max(1, max(size_of(mask)) // 64)
    colours, covered = pixels[::step, ::step].reshape(-1, 3), mask[::step, ::step].ravel() > 127
    usual = np.median(colours[covered] if covered.any() else colours, axis=0)

    def contrast(tint: Pixels) -> float:
        tinted = (_lab(under * (1 - _OPACITY) + tint * _OPACITY) for under in (colours, usual))
        return min(_DISTINCT, *(np.percentile(np.linalg.norm(each - _lab(colours), axis=1), 5) for each in tinted))

    return QColor(*max(_TINTS, key=contrast).tolist())


def _lab(colours: Floats) -> Floats:
    return cv2.cvtColor(to_bytes(colours).reshape(1, -1, 3), cv2.COLOR_RGB2Lab)[0] * np.array([100 / 255, 1, 1])


def _sample(mask: Mask, photo: QRectF, dots: QRect) -> Mask:
    """The mask's pixel under the middle of each of `dots`, when the whole of it is drawn at `photo`."""
    size = size_of(mask)
    x = (np.arange(dots.width()) + dots.left() + 0.5 - photo.left()) / photo.width()
    y = (np.arange(dots.height()) + dots.top() + 0.5 - photo.top()) / photo.height()
    columns, rows = (np.clip((at * side).astype(int), 0, side - 1) for at, side in zip((x, y), size, strict=True))
    return mask[rows, columns[0] : columns[-1] + 1].take(columns - columns[0], axis=1)


def _striped(values: Mask, dots: QRect, width: int) -> Mask:
    diagonals = dots.left() + dots.top() + np.arange(dots.width() + dots.height() - 1)
    levels = np.where(diagonals // width % 2, _PALE_STRIPE, _INNER_LINE - 1).astype(np.uint8)
    return np.minimum(values, np.lib.stride_tricks.sliding_window_view(levels, dots.width()))


def _outline(values: Mask, line: int) -> Mask:
    inside = cv2.threshold(values, 127, 255, cv2.THRESH_BINARY)[1]
    pen = cv2.getStructuringElement(cv2.MORPH_CROSS, (2 * line + 1, 2 * line + 1))
    inner, outer = cv2.subtract(inside, cv2.erode(inside, pen)), cv2.subtract(cv2.dilate(inside, pen), inside)
    return np.bitwise_and(inner, _INNER_LINE) | np.bitwise_and(outer, _OUTER_LINE)
