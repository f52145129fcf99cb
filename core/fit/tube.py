"""Trunks, limbs, sleeves and trouser legs are all tubes: a line, with a centre and a radius at each point."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Flags, Floats

SIDES = (-1, 1)  # the picture's left and right; outwards on each side has this sign of `across`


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
class Bend:
    """An axis with an elbow. Round its outside `along` stretches, and on its inside it bunches, as cloth does."""

    upper: Axis
    fore: Axis
    elbow: float  # how far along
    softness: float

    @classmethod
    def through(cls, start: Floats, elbow: Floats, end: Floats, softness: float) -> "Bend":
        return cls(Axis.between(start, elbow), Axis.between(elbow, end), float(np.linalg.norm(elbow - start)), softness)

    @property
    def turn(self) -> float:
        """In radians; positive towards positive `across`."""
        along, across = Axis(np.zeros(2), self.upper.direction).local(*self.fore.direction)
        return float(np.arctan2(across, along))

    def local(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        (before, upper_across), (after, fore_across) = self.upper.local(x, y), self.fore.local(x, y)
        before = before - self.elbow
        on_fore = before + after > 0
        at_corner = (before > 0) & (after < 0)
        across = np.where(on_fore, fore_across, upper_across)
        across = np.where(at_corner, np.copysign(np.hypot(before, upper_across), -self.turn or upper_across), across)
        # Each bone's `along`, eased to a stop at the elbow; the further bone has no say.
        spread = np.float32(self.softness / 2)
        rising = (after + np.sqrt(after * after + spread**2)) / 2
        falling = (before - np.sqrt(before * before + spread**2)) / 2
        fore_say = np.clip(0.5 + (before + after) / np.float32(self.softness), 0, 1)
        inside = np.clip((after - before) / np.float32(self.softness), 0, 1)
        along = rising * (1 - inside * (1 - fore_say)) + falling * (1 - inside * fore_say)
        return along + np.float32(self.elbow), across

    def point(self, along: Floats, across: Floats) -> tuple[Floats, Floats]:
        on_upper, on_fore = self.upper.point(along, across), self.fore.point(along - self.elbow, across)
        x, y = np.where(along < self.elbow, on_upper, on_fore)
        return x, y


@dataclass(frozen=True, eq=False)
class Tube:
    axis: Axis | Bend
    along: Floats  # evenly spaced and rising; the end values hold beyond it
    centre: Floats
    radius: Floats

    def centre_at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.along, self.centre), np.float32)

    def radius_at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.along, self.radius), np.float32)

    def edge(self, side: int) -> Floats:
        return self.centre + side * self.radius

    def place(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """`along`; from -1 to 1 between the edges; and pixels inside the outline, whose ends are round."""
        along, across = self.axis.local(x, y)
        beyond = along - np.clip(along, float(self.along[0]), float(self.along[-1]))
        across, radius = across - self.centre_at(along), self.radius_at(along)
        return along, across / radius, radius - np.hypot(across, beyond)

    def extent(self, flags: Flags, reach: float) -> tuple[Floats, Floats]:
        """The outermost `across` of `flags` on each side, within `reach` radii; NaN where there is none."""
        across = self.centre[:, None] + self.radius[:, None] * np.linspace(-reach, reach, 241)
        found = np.where(self.sample(flags, across), across, np.nan)
        return np.fmin.reduce(found, axis=1), np.fmax.reduce(found, axis=1)

    def run(self, flags: Flags, reach: float) -> tuple[Floats, Floats]:
        """As `extent`, for the unbroken run of `flags` nearest the centre; NaN also where it goes on past `reach`."""
        shares, steps = np.linspace(-reach, reach, 161), np.arange(161)
        hit = self.sample(flags, self.centre[:, None] + self.radius[:, None] * shares)
        nearest = np.where(hit, np.abs(shares), np.inf)
        start, is_near = nearest.argmin(axis=1)[:, None], nearest.min(axis=1) < 1
        low = np.where(~hit & (steps < start), shares, -np.inf).max(axis=1)
        high = np.where(~hit & (steps > start), shares, np.inf).min(axis=1)
        low, high = (np.where(is_near & np.isfinite(each), each, np.nan) for each in (low, high))
        return self.centre + self.radius * low, self.centre + self.radius * high

    def sample(self, values: Flags, across: Floats) -> Flags:
        """The flags or labels at (len(along), n) places across the tube; nothing outside the picture."""
        x, y = self.axis.point(self.along[:, None], np.nan_to_num(across, nan=1e6))
        found = cv2.remap(values.view(np.uint8), x.astype(np.float32), y.astype(np.float32), cv2.INTER_NEAREST)
        return found.view(values.dtype)

    def sample_line(self, values: Flags, across: Floats) -> Flags:
        """As `sample`, at one place for each `along`."""
        return self.sample(values, across[:, None])[:, 0]

    def between(self, low: Floats, high: Floats, softness: float) -> "Tube":
        """This tube with other edges, smoothed over `softness` pixels. NaN keeps the nearest correction."""
        step = self.along[1] - self.along[0]
        edges = []
        for found, side in zip((low, high), SIDES, strict=True):
            own, known = self.edge(side), np.isfinite(found)
            correction = np.interp(self.along, self.along[known], (found - own)[known]) if known.any() else 0 * own
            edges.append(own + smooth(correction, softness / step))
        return self.with_edges(*edges)

    def with_edges(self, low: Floats, high: Floats) -> "Tube":
        return Tube(self.axis, self.along, (low + high) / 2, np.maximum((high - low) / 2, 1))


def smooth(values: Floats, samples: float) -> Floats:
    kernel = (0, 1), max(float(samples), 0.1)
    return cv2.GaussianBlur(values[None].astype(float), *kernel, borderType=cv2.BORDER_REPLICATE)[0]


def steadied(values: Floats, weights: Floats, samples: float) -> Floats:
    """A stiff curve through `values`, each as far as it is trusted, and near 0 where none is. NaN is not trusted."""
    weights = np.where(np.isfinite(values), weights, 0)
    slopes, bends = (np.diff(np.eye(len(values)), order, axis=0) for order in (1, 2))
    stiffness = samples**4 * bends.T @ bends + 0.1 * samples**2 * slopes.T @ slopes
    return np.linalg.solve(np.diag(weights + 1e-3) + stiffness, weights * np.nan_to_num(values))
