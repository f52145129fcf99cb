"""The coarse grid over the body on which a garment's pieces are laid out."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from core.arrays import Flags, Floats, Mask, Size

UNIT = 48  # cells between the shoulders
MULTIPLE = 16  # of which its sides are
_LONGEST = 320


@dataclass(frozen=True, eq=False)
class Sheet:
    origin: Floats  # the first cell's middle, in the parsing's pixels
    cell: float
    size: Size

    @classmethod
    def around(cls, points: Floats, unit: float) -> "Sheet":
        low, high = points.min(axis=0) - 0.35 * unit, points.max(axis=0) + 0.35 * unit
        cell = max(unit / UNIT, float((high - low).max()) / _LONGEST)
        width, height = (MULTIPLE * math.ceil(side / cell / MULTIPLE) for side in high - low)
        return cls((low + high - cell * np.array([width - 1, height - 1])) / 2, cell, (width, height))

    @cached_property
    def points(self) -> tuple[Floats, Floats]:
        """A row of x and a column of y."""
        x, y = (
            (start + self.cell * np.arange(side)).astype(np.float32)
            for start, side in zip(self.origin, self.size, strict=True)
        )
        return x[None], y[:, None]

    def cells(self, points: Floats) -> Floats:
        """(..., 2) pixels as cells."""
        return ((points - self.origin) / self.cell).astype(np.float32)

    def take(self, picture: Mask, scale: float) -> Mask:
        """A picture that has `scale` pixels for each of the parsing's, on this sheet."""
        to_picture = np.c_[self.cell * scale * np.eye(2), (self.origin + 0.5) * scale - 0.5]
        soft = cv2.GaussianBlur(picture, (0, 0), max(0.3 * self.cell * scale, 0.1))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(soft, to_picture, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Piece:
    """One piece of a garment, laid on the sheet."""

    cloth: Flags  # the part of the pattern that it may show
    layout: Floats  # (H, W, 4): the pattern's x and y, log light, and pixels inside where it hides the trunk
    is_trunk: bool

    @classmethod
    def of(
        cls, cloth: Flags, source: tuple[Floats, Floats], light: Floats | float = 0, over_trunk: Floats | None = None
    ) -> "Piece":
        planes = np.broadcast_arrays(*source, light, -1 if over_trunk is None else over_trunk)
        return cls(cloth, np.dstack(planes).astype(np.float32), over_trunk is None)
