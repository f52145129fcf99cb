"""Surfaces stacked in front of a studio ground and developed into a labelled picture."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from core.arrays import bell, ramp, to_bytes
from core.rendering.body import HIP, SHOULDER, SOLE
from core.rendering.fields import Box, Field, Grid
from core.rendering.lighting import GAMMA, Surface, linear, shade


@dataclass(frozen=True)
class Rendering:
    """`pixels` is (H, W, 3) RGB and `labels` (H, W) `Part` values.

    `joints` is (13, 2) x, y pixels, or None for a garment: the nose, then the figure's left and right shoulder,
    elbow, wrist, hip, knee and ankle. They may lie outside the picture.
    """

    pixels: NDArray[np.uint8]
    labels: NDArray[np.uint8]
    joints: NDArray[np.float32] | None


@dataclass(frozen=True)
class Studio:
    ground: str = "#f6f6f6"
    key_side: float = -0.9
    wall_shadow: float = 0.0
    vignette: float = 0.0


@dataclass(frozen=True)
class Sway:
    """A standing figure's shift of weight: hips aside in centimetres, and the whole body's lean as a slope."""

    hips: float = 0.0
    lean: float = 0.0

    def offset(self, x: Field, y: Field) -> tuple[Field, Field]:
        at_hips, at_shoulders = bell((y - HIP) / 38), bell((y - SHOULDER) / 26)
        tilt = self.hips * 0.016 * (at_shoulders - at_hips * bell(x / 30))
        return self.hips * at_hips + self.lean * (HIP - y), tilt * x


@dataclass(frozen=True)
class Camera:
    """Fits `view` into a picture of `size` (width, height), drawn `oversampling` times larger for clean detail."""

    view: Box
    size: tuple[int, int]
    studio: Studio
    oversampling: int = 1

    @property
    def grid(self) -> Grid:
        width, height = (side * self.oversampling for side in self.size)
        view = self.view
        scale = min(width / (view.right - view.left), height / (view.bottom - view.top))
        origin = (width - scale * (view.left + view.right)) / 2, (height - scale * (view.top + view.bottom)) / 2
        return Grid(scale, origin, range(width), range(height))

    def photograph_garment(self, surfaces: Iterable[Surface]) -> Rendering:
        colour, labels = self._stack(surfaces)
        return Rendering(*self._develop(colour, labels, floor_shadow=0), None)

    def photograph_figure(self, surfaces: Iterable[Surface], joints: Field, sway: Sway) -> Rendering:
        grid = self.grid
        colour, labels = self._stack(surfaces)
        across, down = sway.offset(grid.x, grid.y)
        columns = grid.spread((grid.x - across) * grid.scale + grid.origin[0])
        rows = grid.spread((grid.y - down) * grid.scale + grid.origin[1])
        colour = cv2.remap(colour, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        labels = cv2.remap(labels, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        swayed = joints + np.stack(sway.offset(*joints.T), axis=1)
        placed = ((swayed * grid.scale + grid.origin) / self.oversampling).astype(np.float32)
        return Rendering(*self._develop(colour, labels, floor_shadow=0.5), placed)

    def _stack(self, surfaces: Iterable[Surface]) -> tuple[Field, Field]:
        """Paint back to front, each surface shading those behind it. Returns premultiplied RGBA and labels."""
        colour = np.zeros((*self.grid.shape, 4), np.float32)
        labels = np.zeros(self.grid.shape, np.uint8)
        for surface in surfaces:
            grid = surface.grid
            cover = grid.cover(surface.shape)
            shadow = 0.5 * self._cast(grid, cover, 0.25) + 0.5 * self._cast(grid, cover, 1.0)
            behind = colour[grid.window]
            behind[..., :3] *= ((1 - surface.shadow * shadow) * (1 - cover))[..., None]
            behind[..., :3] += shade(surface, self.studio.key_side) * cover[..., None]
            behind[..., 3] += (1 - behind[..., 3]) * cover
            labels[grid.window][cover > 0.5] = surface.part
        return colour, labels

    def _cast(self, grid: Grid, cover: Field, distance: float) -> Field:
        """The shadow of `cover` on something `distance` behind it."""
        step = distance * grid.scale
        shift = np.array([[1, 0, -0.6 * self.studio.key_side * step], [0, 1, 0.8 * step]])
        return cv2.warpAffine(grid.blur(cover, distance), shift, grid.shape[::-1], borderMode=cv2.BORDER_REPLICATE)

    def _develop(self, colour: Field, labels: Field, floor_shadow: float) -> tuple[Field, Field]:
        grid, studio = self.grid, self.studio
        cover = np.ascontiguousarray(colour[..., 3])
        rows, columns = grid.shape
        off_centre = np.linspace(-1, 1, columns)[None] ** 2 + np.linspace(-0.8, 1.1, rows)[:, None] ** 2
        light = grid.spread(1 - studio.vignette * off_centre)
        light *= 1 - studio.wall_shadow * self._cast(grid, cover, 0.022 * rows / grid.scale)
        soles = cover * ramp(grid.y, SOLE - 5, SOLE - 1)
        pool = self._cast(grid, soles, 0.8) + 0.45 * grid.bump((-5 * studio.key_side, SOLE - 3), (27, 4.5))
        light *= 1 - floor_shadow * pool
        scene = colour[..., :3] + linear(studio.ground) * (light * (1 - cover))[..., None]
        scene = cv2.resize(scene, self.size, interpolation=cv2.INTER_AREA)
        pixels = to_bytes(np.clip(scene, 0, 1) ** (1 / GAMMA) * 255)
        centres = slice(self.oversampling // 2, None, self.oversampling)
        return pixels, np.ascontiguousarray(labels[centres, centres])
