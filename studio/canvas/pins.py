"""Pins a point of the garment and pulls it."""

from dataclasses import replace

import cv2
import numpy as np
from PySide6.QtCore import Qt

from core.arrays import Floats
from core.fit.corners import as_points
from core.fit.pins import LONGEST_PULL, UNIT_SQUARE, Pin, unpulled
from studio.canvas.handles import HandleTool
from studio.canvas.tool import Pointer


class PinTool(HandleTool):
    hint = "Drag any point of the garment to pull it. Click to hold a point still; right-click removes a pin."

    def handles(self) -> Floats:
        pins, corners = self._pins, self.pair.corners
        if not (pins and corners):
            return np.empty((0, 2))
        return cv2.perspectiveTransform(np.array([[pin.pulled_to for pin in pins]]), UNIT_SQUARE.transform_to(corners))[
            0
        ]

    def move(self, handles: Floats) -> None:
        held = np.array([pin.held for pin in self._pins])
        pulls = self._in_square(handles) - held
        pulls *= LONGEST_PULL / np.maximum(np.linalg.norm(pulls, axis=1, keepdims=True), LONGEST_PULL)
        moved = map(Pin, as_points(held), as_points(held + pulls))
        self._show(
            tuple(
                new if at in self.chosen else old for at, (old, new) in enumerate(zip(self._pins, moved, strict=True))
            )
        )

    def keep(self) -> None:
        self.pair.placement.commit("Pin", self.pair.history)

    def cursor(self) -> Qt.CursorShape:
        shape = super().cursor()
        return Qt.CursorShape.CrossCursor if shape is Qt.CursorShape.ArrowCursor else shape

    def press(self, pointer: Pointer) -> None:
        under, pins = self.handles_at(pointer), self._pins
        if pointer.opposite:
            self.chosen = []
            self._show(tuple(pin for at, pin in enumerate(pins) if at not in under))
            return
        if not under and (corners := self.pair.corners):
            point = self._in_square(np.array([[pointer.point.x(), pointer.point.y()]]))
            if np.abs(point - 0.5).max() < 0.5 + LONGEST_PULL:
                self._show((*pins, Pin(*as_points(np.vstack([unpulled(point, pins, corners.aspect), point])))))
        super().press(pointer)

    @property
    def _pins(self) -> tuple[Pin, ...]:
        return self.pair.placement.live.pins

    def _show(self, pins: tuple[Pin, ...]) -> None:
        self.pair.placement.drag(replace(self.pair.placement.live, pins=pins))

    def _in_square(self, points: Floats) -> Floats:
        return cv2.perspectiveTransform(points[None], (self.pair.corners or UNIT_SQUARE).transform_to(UNIT_SQUARE))[0]
