"""Shapes as fields over a grid. Lengths are centimetres, y grows downwards, and a shape is positive inside."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter, zoom

from core.arrays import Point, bell

Field = NDArray[Any]


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Grid:
    """A rectangle of the picture's pixels; `origin` is the pixel position of the point (0, 0)."""

    scale: float
    origin: Point
    columns: range
    rows: range

    @cached_property
    def x(self) -> Field:
        return ((np.array(self.columns, np.float32) - float(self.origin[0])) / float(self.scale))[None, :]

    @cached_property
    def y(self) -> Field:
        return ((np.array(self.rows, np.float32) - float(self.origin[1])) / float(self.scale))[:, None]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.rows.start, self.rows.stop), slice(self.columns.start, self.columns.stop)

    def crop(self, box: Box) -> "Grid":
        """The part around `box`, with room for its shadow. A box outside the picture gives a sliver of its edge."""

        def span(pixels: range, origin: float, low: float, high: float) -> range:
            start = min(max(int(origin + (low - 3) * self.scale), pixels.start), pixels.stop - 2)
            return range(start, max(min(int(origin + (high + 3) * self.scale), pixels.stop), start + 2))

        columns = span(self.columns, self.origin[0], box.left, box.right)
        return Grid(self.scale, self.origin, columns, span(self.rows, self.origin[1], box.top, box.bottom))

    def spread(self, field: Field | float) -> Field:
        return np.ascontiguousarray(np.broadcast_to(field, self.shape), np.float32)

    def cover(self, shape: Field) -> Field:
        """How much of each pixel lies inside `shape`."""
        return self.spread(np.clip(shape * self.scale + 0.5, 0, 1))

    def blur(self, field: Field, radius: float) -> Field:
        sigma = radius * self.scale
        if sigma < 4:
            return cv2.GaussianBlur(field, (0, 0), sigma)
        side = int(sigma) * 2 + 1
        return cv2.blur(cv2.blur(cv2.blur(field, (side, side)), (side, side)), (side, side))

    def slopes(self, field: Field) -> tuple[Field, Field]:
        down, across = np.gradient(self.spread(field), 1 / self.scale)
        return across, down

    def line(self, distance: Field, width: float) -> Field:
        """A soft line along `distance == 0`, which fades rather than breaks up when thinner than a pixel."""
        drawn = max(width, 0.7 / self.scale)
        return bell(distance / drawn) * (width / drawn)

    def oval(self, centre: Point, radii: Point, power: float = 2) -> Field:
        """Distance inside a superellipse: a diamond at power 1, an ellipse at 2, squarer above."""
        across, down = np.abs(self.x - centre[0]) / radii[0] + 1e-3, np.abs(self.y - centre[1]) / radii[1] + 1e-3
        reach = (across**power + down**power) ** (1 / power)
        slope = length((across / reach) ** (power - 1) / radii[0], (down / reach) ** (power - 1) / radii[1])
        return self.spread((1 - reach) / slope)

    def bump(self, centre: Point, radii: Point) -> Field:
        return self.spread(bell((self.x - centre[0]) / radii[0]) * bell((self.y - centre[1]) / radii[1]))

    def bump_pair(self, centre: Point, radii: Point) -> Field:
        return self.spread(self.bump(centre, radii) + self.bump((-centre[0], centre[1]), radii))

    def inflate(self, shape: Field) -> Field:
        """The height of `shape` blown up like a balloon, so that a strip becomes a cylinder."""
        # The extra pixel keeps the outline's own pixels on the slope; flat, they would light up as a halo.
        return np.asarray(np.sqrt(_membrane(self.cover(shape + 1 / self.scale)) + 1.5) / self.scale, np.float32)


def _membrane(inside: Field) -> Field:
    """Solve Poisson's equation on a mask, from coarse to fine."""
    rows, columns = inside.shape
    if min(rows, columns) < 24:
        sag, rounds = np.zeros_like(inside), 80
    else:
        coarse = _membrane(cv2.resize(inside, (columns // 2, rows // 2), interpolation=cv2.INTER_AREA))
        sag, rounds = cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC) * 4, 24
    for _ in range(rounds):
        sag = (cv2.blur(sag, (3, 3)) + 2 / 3) * inside
    return np.maximum(sag, 0)


def length(across: Field, down: Field) -> Field:
    return np.asarray(np.sqrt(across * across + down * down))


def mix(first: Field | float, second: Field | float, share: Field | float) -> Field:
    return np.asarray(first + (second - first) * share)


def union(first: Field, second: Field, fillet: float) -> Field:
    overlap = np.maximum(fillet - np.abs(first - second), 0)
    return np.asarray(np.maximum(first, second) + overlap * overlap / (4 * fillet))


def intersection(first: Field, second: Field, fillet: float = 0.3) -> Field:
    return -union(-first, -second, fillet)


def profile(at: Field, knots: Sequence[Point]) -> Field:
    """A smooth curve through `knots`, level beyond its ends."""
    positions, values = zip(*knots, strict=True)
    dense = np.linspace(positions[0], positions[-1], 400)
    table = gaussian_filter(PchipInterpolator(positions, values)(dense), 5, mode="nearest")
    return np.asarray(np.interp(at, dense, table), np.float32)


def sample(tile: Field, across: Field, down: Field) -> Field:
    """Read an endlessly repeated `tile` at pixel positions."""
    columns, rows = (np.ascontiguousarray(axis, np.float32) for axis in np.broadcast_arrays(across, down))
    return cv2.remap(tile, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def noise(across: Field, down: Field, seed: int) -> Field:
    """Smooth noise of unit variance, with about one hill or valley for each unit of its coordinates."""
    return sample(_noise_tile(), across * 48 + seed * 97 % 509 * 3, down * 48 + seed * 61 % 503 * 3)


@cache
def _noise_tile() -> Field:
    tile = gaussian_filter(np.random.default_rng(0).standard_normal((512, 512)), 5, mode="wrap")
    # Lighting shows the facets of linear interpolation unless the tile is much finer than its hills.
    return np.asarray(zoom(tile / tile.std(), 3, mode="grid-wrap", grid_mode=True), np.float32)
