"""Studio light on a height field. Colours are linear light from here until the picture is developed."""

from dataclasses import dataclass

import numpy as np
from PIL import ImageColor

from core.arrays import bell, ramp
from core.masks.parts import Part
from core.rendering.fields import Field, Grid

GAMMA = 2.2


@dataclass(frozen=True)
class Surface:
    """One painted layer. `colour` is (3,) or (H, W, 3); `relief` is the folds and seams on top of `height`."""

    grid: Grid
    part: Part
    shape: Field
    height: Field
    colour: Field
    relief: Field | float = 0.0
    gloss: float = 0.0
    shadow: Field | float = 0.45


def linear(colour: str) -> Field:
    return np.asarray((np.array(ImageColor.getrgb(colour), np.float32) / 255) ** GAMMA)


def shade(surface: Surface, key_side: float) -> Field:
    """Light a surface with a high soft key from `key_side` (-1 left to 1 right), a fill opposite and a rim."""
    grid = surface.grid
    relief = grid.spread(surface.relief)
    across, down = grid.slopes(surface.height + relief)
    facing = 1 / np.sqrt(1 + across * across + down * down)

    def towards(x: float, y: float, z: float) -> Field:
        return np.asarray((z - across * x - down * y) * facing / (x * x + y * y + z * z) ** 0.5)

    key = np.maximum(towards(0.8 * key_side, -0.55, 0.75) + 0.15, 0) / 1.15
    fill = np.maximum(towards(-0.9 * key_side, 0, 0.6), 0)
    openness = np.clip(1 + 0.75 * (relief - grid.blur(relief, 0.9)), 0.55, 1.06)
    diffuse = (0.12 + 0.11 * facing + 0.86 * key * np.sqrt(key) + 0.17 * fill) * openness
    highlight = bell(np.sqrt(np.maximum(1 - towards(0.36 * key_side, -0.28, 1), 0)) * 5)
    rim = ramp(facing, 0.75, 0.2) * fill
    sheen = surface.gloss * (highlight + 0.6 * rim) + 0.018 * diffuse**4
    # Light that bounces inside a shadow takes on the surface's colour, so shadows are more saturated than grey.
    bounce = 0.2 * np.maximum(1 - diffuse, 0)
    lit = surface.colour * (diffuse[..., None] + surface.colour * bounce[..., None]) + sheen[..., None]
    return np.asarray(lit, np.float32)
