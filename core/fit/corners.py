"""The four corners that place a garment."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Floats, Point
from core.errors import StudioError

_REACH = 1e6  # far beyond any photo, and well within what float32 can warp


def as_points(points: Floats) -> tuple[Point, ...]:
    return tuple((float(x), float(y)) for x, y in points)


@dataclass(frozen=True)
class Corners:
    """Top left, top right, bottom right and bottom left of the garment, in upright model pixels."""

    points: tuple[Point, ...]

    @classmethod
    def of(cls, points: Floats) -> "Corners":
        return cls(as_points(points))

    @classmethod
    def parse(cls, text: str) -> "Corners":
        try:
            corners = cls.of(np.array(text.split(","), float).reshape(4, 2))
        except ValueError:
            raise StudioError(f"Corners must be eight numbers, x,y,x,y,x,y,x,y, not {text!r}.") from None
        if not corners.is_convex:
            raise StudioError(f"The corners {text} do not go clockwise from the top left round a convex shape.")
        return corners

    @property
    def is_convex(self) -> bool:
        """Only then does a perspective transform keep the garment whole and unmirrored."""
        if not all(math.hypot(*point) < _REACH for point in self.points):
            return False
        sides = np.roll(self.points, -1, axis=0) - np.array(self.points)
        following = np.roll(sides, -1, axis=0)
        turns = sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0]
        lengths = np.linalg.norm(sides, axis=1)
        return bool((lengths >= 4).all() and (turns > 0.05 * lengths * np.roll(lengths, -1)).all())

    @property
    def aspect(self) -> float:
        """Width over height."""
        top, right, bottom, left = np.linalg.norm(np.roll(self.points, -1, axis=0) - np.array(self.points), axis=1)
        return float((top + bottom) / (left + right))

    def transform_to(self, other: "Corners") -> Floats:
        """The 3x3 perspective transform that takes these corners to `other`."""
        return cv2.getPerspectiveTransform(np.array(self.points, np.float32), np.array(other.points, np.float32))
