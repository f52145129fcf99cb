"""Cloth: its repeating print, its grain, and a graphic on the chest."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from core.rendering.fields import Field, Grid, mix, noise, sample
from core.rendering.lighting import GAMMA, linear

Pattern = Literal["plain", "stripes", "pinstripes", "checks", "dots", "floral"]
Weave = Literal["jersey", "denim", "rib"]
_TILE = 512


@dataclass(frozen=True)
class Fabric:
    """`repeat` is the print's period in centimetres; `ink` and `accent` are its colours."""

    colour: str
    pattern: Pattern = "plain"
    ink: str = "#f2efe8"
    accent: str = "#d9a441"
    repeat: float = 3.0
    weave: Weave = "jersey"

    def dye(self, grid: Grid, across: Field, down: Field) -> Field:
        """The (H, W, 3) colour at positions on the cloth."""
        grain = 1 + 0.016 * noise(across * 9, down * 7, 3) + 0.008 * noise(across, down / 2, 4)
        if self.weave == "denim":
            grain += 0.07 * noise(across * 8, down * 1.3, 5) + 0.06 * noise((across + down) * 7, down * 5, 6)
        elif self.weave == "rib":
            grain += 0.09 * ribs(grid, across, 0.7)
        if self.pattern == "plain":
            return np.asarray(linear(self.colour) * grain[..., None])
        side = max(round(self.repeat * grid.scale), 4)
        tile = cv2.resize(_print_tile(self), (side, side), interpolation=cv2.INTER_AREA)
        return np.asarray(sample(tile, across * side / self.repeat, down * side / self.repeat) * grain[..., None])


@dataclass(frozen=True)
class Graphic:
    """A chest print: a setting sun or nothing, above a headline and a caption."""

    headline: str
    caption: str = ""
    ink: str = "#22304a"
    sun: str | None = None
    width: float = 22.0

    def print_on(self, grid: Grid, cloth: Field, across: Field, down: Field) -> Field:
        """`down` is measured from the print's top edge."""
        side = max(round(self.width * grid.scale), 4)
        columns, rows = grid.spread((across / self.width + 0.5) * side), grid.spread(down / self.width * side)
        for colour, stencil in self._stencils():
            small = cv2.resize(np.asarray(stencil, np.float32) / 255, (side, side), interpolation=cv2.INTER_AREA)
            cloth = mix(cloth, linear(colour), 0.98 * cv2.remap(small, columns, rows, cv2.INTER_LINEAR)[..., None])
        return cloth

    def _stencils(self) -> list[tuple[str, Image.Image]]:
        lettering, disc = Image.new("L", (_TILE, _TILE)), Image.new("L", (_TILE, _TILE))
        pen, top = ImageDraw.Draw(disc), 70
        if self.sun:
            pen.pieslice((106, 10, 406, 310), 160, 20, fill=255)
            pen.rectangle((116, 150, 396, 212), fill=255)
            for bar in range(4):
                pen.rectangle((0, 116 + 26 * bar, _TILE, 120 + 28 * bar), fill=0)
            top = 240
        pen = ImageDraw.Draw(lettering)
        size = min(130, 100 * 470 / ImageFont.load_default(100).getlength(self.headline))
        pen.text((256, top), self.headline, 255, ImageFont.load_default(size), "mt", stroke_width=3)
        pen.text((256, top + 0.95 * size), self.caption, 255, ImageFont.load_default(36), "mt", stroke_width=1)
        return [(self.ink, lettering), *([(self.sun, disc)] if self.sun else [])]


def ribs(grid: Grid, across: Field, period: float) -> Field:
    """A wave between -1 and 1 that fades out where the pixels are too coarse to show it."""
    return np.asarray(np.sin(across * (math.tau / period)) * min(max(period * grid.scale / 3 - 0.8, 0), 1))


@lru_cache(maxsize=4)
def _print_tile(fabric: Fabric) -> Field:
    tile = Image.new("RGB", (_TILE, _TILE), fabric.colour)
    pen = ImageDraw.Draw(tile, "RGBA")
    if fabric.pattern == "stripes":
        pen.rectangle((0, 0, _TILE, 200), fabric.ink)
    elif fabric.pattern == "pinstripes":
        pen.rectangle((0, 0, 110, _TILE), fabric.ink)
    elif fabric.pattern == "checks":
        for start, end, colour in ((0, 220, fabric.ink + "88"), (352, 380, fabric.accent + "b0")):
            pen.rectangle((start, 0, end, _TILE), colour)
            pen.rectangle((0, start, _TILE, end), colour)
    elif fabric.pattern == "dots":
        for centre in (128, 384):
            pen.circle((centre, centre), 66, fabric.ink)
    else:
        _scatter_flowers(pen, fabric)
    return np.asarray((np.asarray(tile, np.float32) / 255) ** GAMMA)


def _scatter_flowers(pen: ImageDraw.ImageDraw, fabric: Fabric) -> None:
    rng = np.random.default_rng(int(fabric.colour[1:], 16))
    turn = np.linspace(0, math.tau, 20)

    def petal(root: complex, tip: complex, plumpness: float, colour: str) -> None:
        outline = root + tip * (
            (1 - np.cos(turn)) / 2 + 1j * plumpness * np.sin(turn) * np.abs(np.sin(turn / 2)) ** 0.6
        )
        # Neighbouring copies make the tile seamless.
        for shift in (_TILE * complex(column, row) for column in (-1, 0, 1) for row in (-1, 0, 1)):
            pen.polygon([(point.real, point.imag) for point in outline + shift], colour)

    lattice = [_TILE * complex(index / 13, index * 5 % 13 / 13) for index in range(13)]
    centres = [point + complex(*rng.normal(0, 11, 2)) for point in lattice]
    for centre in centres:
        for angle in rng.uniform(0, math.tau) + np.array([0, 0.7, 2.6, 4.2]):
            direction = np.exp(1j * angle)
            petal(centre + 28 * direction, rng.uniform(35, 55) * direction, 0.2, rng.choice(["#6f9270", "#93ab84"]))
    for index, centre in enumerate(centres):
        outer, inner = (fabric.ink, fabric.accent) if index % 3 else (fabric.accent, fabric.ink)
        radius, petals, twist = rng.uniform(30, 52), int(rng.integers(5, 9)), rng.uniform(0, math.tau)
        for reach, colour in ((1.0, outer), (0.5, inner + "50"), (0.24, inner)):
            for number in range(petals):
                petal(centre, reach * radius * np.exp(1j * (twist + math.tau * number / petals)), 1.75 / petals, colour)
