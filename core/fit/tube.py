"""Trunks, limbs, sleeves and trouser legs are all tubes: a line, with a centre and a radius at each point."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Axis:
    """For an axis that points down, `along` is y and `across` is x."""

    origin: Floats
    direction: Floats  # of length 1

    @classmethod
    def between(cls, start: Floats, end: Floats) -> "Axis":
        length = float(np.linalg.norm(end - start))
        return cls(start, (end - start) / length if length else DOWN.direction)

    def local(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Picture coordinates to (along, across)."""
        (left, top), (dx, dy) = self.origin.tolist(), self.direction.tolist()
        return (x - left) * dx + (y - top) * dy, (x - left) * dy - (y - top) * dx

    def point(self, along: Floats, across: Floats) -> tuple[Floats, Floats]:
        (left, top), (dx, dy) = self.origin.tolist(), self.direction.tolist()
        return left + along * dx + across * dy, top + along * dy - across * dx


DOWN = Axis(np.zeros(2), np.array([0.0, 1.0]))


@dataclass(frozen=True, eq=False)
class Tube:
    axis: Axis
    along: Floats  # evenly spaced and rising; the end values hold beyond it
    centre: Floats
    radius: Floats

    def centre_at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.along, self.centre))

    def radius_at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.along, self.radius))

    def depth(self, x: Floats, y: Floats) -> Floats:
        """1 on the centre line, 0 on the outline, negative outside. The ends are round."""
        along, across = self.axis.local(x, y)
        beyond = along - np.clip(along, self.along[0], self.along[-1])
        return 1 - np.hypot(across - self.centre_at(along), beyond) / self.radius_at(along)

    def extent(self, flags: Flags, reach: float) -> tuple[Floats, Floats]:
        """The outermost `across` of `flags` on each side, within `reach` radii; NaN where there is none."""
        across = self.centre[:, None] + self.radius[:, None] * np.linspace(-reach, reach, 241)
        x, y = self.axis.point(self.along[:, None], across)
        hit = cv2.remap(flags.view(np.uint8), x.astype(np.float32), y.astype(np.float32), cv2.INTER_NEAREST) > 0
        found = np.where(hit, across, np.nan)
        return np.fmin.reduce(found, axis=1), np.fmax.reduce(found, axis=1)

    def between(self, low: Floats, high: Floats, softness: float) -> "Tube":
        """This tube with other edges, smoothed over `softness` pixels. NaN keeps the nearest correction."""
        step = self.along[1] - self.along[0]
        edges = []
        for found, own in ((low, self.centre - self.radius), (high, self.centre + self.radius)):
            known = np.isfinite(found)
            correction = np.interp(self.along, self.along[known], (found - own)[known]) if known.any() else 0 * own
            edges.append(own + smooth(correction, softness / step))
        return Tube(self.axis, self.along, (edges[0] + edges[1]) / 2, np.maximum((edges[1] - edges[0]) / 2, 1))


def smooth(values: Floats, samples: float) -> Floats:
    from scipy.ndimage import gaussian_filter1d  # 35 MB, which editing a mask does not need

    return gaussian_filter1d(values, max(samples, 0.1), mode="nearest")
