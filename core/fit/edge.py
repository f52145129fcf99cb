"""A mask's outline, as points that know which way they face."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from core.arrays import Floats, Mask, Size, resize, size_of

# In shoulder widths.
_SHORTEST = 0.25
_TURN = 0.07  # what a radian between two edges counts for
_FACING_BLUR = 0.02
_WAVER = 0.04  # the length of a predicted outline's ripples
_MOST_STEADYING = 0.01
_FINE = 4


@dataclass(frozen=True, eq=False)
class Edge:
    tree: KDTree  # of rows of x, y and the way faced, all in pixels

    @classmethod
    def of(cls, mask: Mask | Floats, unit: float) -> "Edge | None":
        """None if there are only specks."""
        if not (runs := _outlines(mask, unit)):
            return None
        points, ahead = (
            np.vstack([gaussian_filter1d(run, sigma, axis=0, order=order, mode="wrap") for run in runs])
            for sigma, order in ((1, 0), (max(_FACING_BLUR * unit, 1), 1))
        )
        facing = _TURN * unit * ahead / np.maximum(np.linalg.norm(ahead, axis=1, keepdims=True), 1e-6)
        return cls(KDTree(np.c_[points, facing]))

    @property
    def pixels(self) -> tuple[Floats, ...]:
        """Indexes a picture at each point."""
        return tuple(self.tree.data[:, 1::-1].round().astype(int).T)

    def gaps_to(self, other: "Edge") -> tuple[Floats, Floats]:
        """From each point to the other edge's nearest that faces the same way, and how unlike their facing is."""
        gaps = other.tree.data[other.tree.query(self.tree.data)[1]] - self.tree.data
        return gaps[:, :2], np.linalg.norm(gaps[:, 2:], axis=1)


def steadied(mask: Mask, unit: float, size: Size) -> Mask:
    """At `size`, without the ripples of a predicted outline. Unlike a blur, it keeps straps and corners."""
    runs, pad = [], round(0.2 * unit)  # or a corner that the photo's frame makes would be rounded
    for run in _outlines(np.pad(mask, pad, mode="edge"), unit):
        fine, broad = (gaussian_filter1d(run, sigma, axis=0, mode="wrap") for sigma in (1.5, _WAVER * unit))
        moves = np.linalg.norm(broad - fine, axis=1, keepdims=True)
        run = fine + (broad - fine) / np.hypot(1, moves / (_MOST_STEADYING * unit)) - pad
        runs.append(np.round(16 * ((run + 0.5) * np.divide(size, size_of(mask)) * _FINE - 0.5)).astype(np.int32))
    fine_mask = cv2.fillPoly(np.zeros((_FINE * size[1], _FINE * size[0]), np.uint8), runs, 255, shift=4)
    # An outline runs through the middles of the outermost pixels.
    return resize(cv2.polylines(fine_mask, runs, True, 255, max(1, round(_FINE * size[1] / len(mask))), shift=4), size)


def _outlines(mask: Mask | Floats, unit: float) -> list[Floats]:
    outlines = cv2.findContours((mask > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return [each[:, 0].astype(np.float32) for each in outlines if len(each) > _SHORTEST * unit]
