"""A mask's outline, as points that know which way they face."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from core.arrays import Floats, Mask

# In shoulder widths.
_SHORTEST = 0.25
_TURN = 0.07  # what a radian between two edges counts for
_FACING_BLUR = 0.02


@dataclass(frozen=True, eq=False)
class Edge:
    tree: KDTree  # of rows of x, y and the way faced, all in pixels

    @classmethod
    def of(cls, mask: Mask | Floats, unit: float) -> "Edge | None":
        """None if there are only specks."""
        outlines = cv2.findContours((mask > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        runs = [each[:, 0].astype(np.float32) for each in outlines if len(each) > _SHORTEST * unit]
        if not runs:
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
