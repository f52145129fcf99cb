"""A piece of cloth being given folds, seams and trimmings."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Point, bell, ramp
from core.masks.parts import Part
from core.rendering.fabric import ribs
from core.rendering.fields import Field, Grid, length, mix, noise
from core.rendering.lighting import Surface, linear


@dataclass
class Piece:
    """`where` arguments are weights from 0 to 1 that confine a detail to part of the piece."""

    grid: Grid
    colour: Field
    relief: Field
    thread: str | None = None

    def seam(self, distance: Field, where: Field | float = 1.0) -> None:
        groove = self.grid.line(distance, 0.11) * where
        pucker = noise(self.grid.x / 0.9, self.grid.y / 0.9, 7) * bell(distance / 0.7) * where
        self.relief = self.relief - 0.05 * groove + 0.014 * pucker
        self.colour = self.colour * (1 - 0.25 * groove)[..., None]

    def stitch(self, distance: Field, along: Field, where: Field | float = 1.0) -> None:
        line = self.grid.line(distance, 0.06) * (0.7 + 0.3 * ribs(self.grid, along, 0.45)) * where
        self.relief = self.relief - 0.025 * self.grid.line(distance, 0.14) * where
        self.colour = mix(self.colour, linear(self.thread) if self.thread else 0.7 * self.colour, line[..., None])

    def hem(self, inside: Field, along: Field, where: Field | float = 1.0) -> None:
        self.stitch(inside - 1.5, along, where)
        self.stitch(inside - 2.0, along, where)
        self.relief = self.relief + 0.1 * ramp(inside, -0.2, 0.4) * where

    def band(self, inside: Field, width: float, colour: Field, along: Field, where: Field | float = 1.0) -> None:
        """A ribbed collar, cuff or waistband of `width` along the edge where `inside` is zero."""
        cover = self.grid.cover(width - inside) * where
        ribbed = colour * (0.96 + 0.07 * ribs(self.grid, along, 0.42))[..., None]
        self.colour = mix(self.colour, ribbed, cover[..., None])
        self.relief = self.relief + 0.14 * bell(2.4 * (inside / width - 0.5)) * where
        self.seam(inside - width, where)

    def patch(self, shape: Field) -> None:
        """A pocket, placket or belt loop sewn on top."""
        self.relief = self.relief + 0.07 * ramp(shape, -0.15, 0.25)
        self.seam(shape)
        self.stitch(shape - 0.4, self.grid.x + self.grid.y)

    def buttons(self, offset_x: Field, offset_y: Field, radius: float, colour: str) -> None:
        """The offsets are from the nearest button's centre."""
        distance = length(offset_x, offset_y)
        holes = self.grid.line(length(np.abs(offset_x) - 0.16, np.abs(offset_y) - 0.16), 0.08)
        shadow = 1 - 0.4 * ramp(length(offset_x, offset_y - 0.12), radius + 0.25, radius - 0.1)
        face = linear(colour) * (1 - 0.7 * holes)[..., None]
        self.colour = mix(self.colour * shadow[..., None], face, self.grid.cover(radius - distance)[..., None])
        self.relief = self.relief + 0.08 * self.grid.line(distance - 0.75 * radius, 0.14)

    def surface(self, part: Part, shape: Field, height: Field) -> Surface:
        return Surface(self.grid, part, shape, height, self.colour, self.relief, shadow=0.55)


def folds(across: Field, along: Field, seed: int) -> Field:
    """Round ridges between sharper valleys, about one for each unit of `across`."""
    wave = noise(across + 0.14 * noise(across * 0.6, along * 1.6, seed + 1), along, seed)
    return np.asarray(np.sqrt(wave * wave + 0.22) - 0.9 + 0.35 * wave)


def pull(grid: Grid, anchor: Point, spread: float, seed: int) -> Field:
    """Folds that fan out from where cloth is held, on both sides of the body; `spread` is folds per radian."""
    x, y = np.abs(grid.x) - anchor[0], grid.y - anchor[1]
    return folds(np.arctan2(x, y) * spread + 9 * np.sign(grid.x), length(x, y) / 26, seed) * ramp(np.abs(grid.x), 0, 3)
