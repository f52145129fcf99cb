"""Tops, and the bodices of dresses, cut to a body."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import bell, ramp
from core.masks.parts import Part
from core.rendering.body import ARM_RADII, ARMPIT, BUST, SIDES, UPPER_ARM, WAIST, Body, arm_in_view, join_arm
from core.rendering.fabric import Fabric, Graphic
from core.rendering.fields import Box, Field, Grid, intersection, mix, noise, profile
from core.rendering.lighting import Surface, linear
from core.rendering.sewing import Piece, folds, pull

Neckline = Literal["crew", "scoop", "vee", "boat", "square"]

_NAPE = 27.0
# Half-width, depth and squareness.
_NECKLINES: dict[Neckline, tuple[float, float, float]] = {
    "crew": (6.6, 7.2, 2.1),
    "scoop": (8.2, 12.5, 2.3),
    "vee": (7.8, 15.0, 1.2),
    "boat": (10.0, 6.8, 2.4),
    "square": (8.2, 12.0, 4.5),
}
_LONG_SLEEVE = 35
_EASE = 0.5


@dataclass(frozen=True)
class Top:
    """`sleeve` is its length from the shoulder, `hem` a height on the body, `looseness` 0 (fitted) to 1 (boxy)."""

    fabric: Fabric
    neckline: Neckline = "crew"
    sleeve: float = 15
    hem: float = 83
    looseness: float = 0.4
    trim: str | None = None
    graphic: Graphic | None = None
    buttons: str | None = None
    pocket: bool = False
    seed: int = 0


def sew_top(picture: Grid, body: Body, top: Top, part: Part) -> tuple[Surface, Surface]:
    """The inside of the back, which shows only without a mannequin, and the front."""
    grid = picture.crop(Box(-body.reach - 2, _NAPE - 2, body.reach + 2, max(top.hem + 3, 39 + top.sleeve)))
    x, y = grid.x, grid.y
    drape = _drape(grid, top)
    breadth = _breadth(y, body, top)
    trunk = body.trunk(grid, breadth + 0.25 * drape, _EASE)
    above_hem = top.hem + 1.1 * (1 - (x / breadth) ** 2) + 0.5 * drape - y
    bust = body.chest_relief(grid, 1.2 + 1.5 * top.looseness) * (1 - 0.25 * top.looseness)
    across = x * (1 + 0.2 * np.minimum((x / breadth) ** 4, 1)) + 0.25 * drape
    down = y - 1.1 * (1 - (x / breadth) ** 2) + 0.25 * bust - 0.4 * drape
    piece = Piece(grid, top.fabric.dye(grid, across, down), drape)
    if top.graphic:
        piece.colour = top.graphic.print_on(grid, piece.colour, across, down - _NAPE - _NECKLINES[top.neckline][1] - 4)
    piece.hem(above_hem, x)
    _add_front_details(piece, top)
    trim = linear(top.trim or top.fabric.colour)
    shape, form = intersection(trunk, above_hem), trunk
    if top.sleeve:
        for side in SIDES:
            sleeve, uncut, along = _add_sleeve(piece, body, top, side, trunk)
            shape, form = np.maximum(shape, sleeve), join_arm(form, uncut, along)
    else:
        armhole = -np.maximum(*(grid.oval((side * (body.chest + 3), 33), (5.6, 15.5), 2.6) for side in SIDES))
        shape = intersection(shape, armhole)
        piece.band(armhole, 0.9, trim, y)
    height = 0.8 * grid.inflate(form) + bust
    back = _inside_back(grid, top, part, shape)
    width, depth, squareness = _NECKLINES[top.neckline]
    from_neck = -grid.oval((0, _NAPE), (width, depth), squareness)
    piece.band(from_neck, 1.7 if top.neckline == "crew" else 1.1, trim, 8 * np.arctan2(x, y - _NAPE + 3))
    return back, piece.surface(part, intersection(shape, from_neck), height)


def _breadth(y: Field, body: Body, top: Top) -> Field:
    fitted = body.breadth(y)
    hanging = np.maximum(fitted, profile(y, [(BUST, body.chest), (WAIST, body.chest + 0.3), (88, body.hips + 0.3)]))
    # A top that ends at the waist is gathered into it; a longer one has to clear a waistband.
    release = ramp(y, top.hem + 1, top.hem - 10) if top.hem < WAIST + 4 else 1 + 0.7 * ramp(y, BUST, WAIST + 6)
    slack = (hanging - fitted) * min(0.25 + top.looseness, 1) * np.minimum(release, 1)
    return np.asarray(fitted + _EASE + slack + (0.25 + 0.6 * top.looseness) * release * ramp(y, 34, BUST))


def _drape(grid: Grid, top: Top) -> Field:
    x, y = grid.x, grid.y
    hanging = folds(x / 7 + 0.02 * y, y / 42, top.seed) * ramp(y, BUST, BUST + 26)
    from_bust = pull(grid, (3, BUST - 10), 5.5, top.seed + 2) * grid.bump_pair((13, BUST + 11), (5, 10))
    from_armpits = pull(grid, (19, ARMPIT + 5), 3.5, top.seed + 4) * grid.bump_pair((13.5, ARMPIT - 2), (3.2, 5))
    at_waist = folds((y + 0.025 * x * x) / 3.6, x / 19, top.seed + 6) * grid.bump_pair((11, WAIST + 6), (8, 7))
    slack = (0.35 + 0.65 * top.looseness) * hanging + 0.5 * from_bust + 0.3 * from_armpits
    return np.asarray(slack + 0.3 * (1.2 - top.looseness) * at_waist + 0.035 * noise(x / 3, y / 4.5, top.seed))


def _add_front_details(piece: Piece, top: Top) -> None:
    grid = piece.grid
    if top.pocket:
        piece.patch(intersection(grid.oval((7.4, 45), (3.9, 7), 5), grid.y - 43.5))
    if top.buttons:
        piece.patch(grid.spread(1.3 - np.abs(grid.x)))
        first = _NAPE + _NECKLINES[top.neckline][1] + 3
        nearest = np.clip(np.round((grid.y - first) / 7), 0, (top.hem - 2 - first) // 7)
        piece.buttons(grid.x, grid.y - first - 7 * nearest, 0.66, top.buttons)


def _add_sleeve(piece: Piece, body: Body, top: Top, side: int, trunk: Field) -> tuple[Field, Field, Field]:
    """Returns the sleeve's shape, that shape before the cuff is cut, and the distance along the arm."""
    grid, seed = piece.grid, top.seed + 10 + 3 * side
    across, along = body.arm(side).coordinates(grid)
    long = top.sleeve > _LONG_SLEEVE
    bunching = 0.25 + bell((along - UPPER_ARM) / 6) + long * bell((along - top.sleeve + 7) / 5)
    creases = 0.23 * folds((along + 0.55 * side * across) / 3.2, across / 11, seed) * bunching
    creases += 0.3 * folds((across + 0.3 * side * along) / 4.2, along / 22, seed + 1) * ramp(along, 0, 12)
    room = (0.25 + 0.75 * top.looseness) * ramp(along, 0, 22)
    if long:
        room *= ramp(along, top.sleeve - 2, top.sleeve - 9)
    tube = body.tube(across, along, ARM_RADII, _EASE + room + 0.6 * creases)
    tube = intersection(tube, body.under_shoulders(grid, _EASE), 3.5)
    above_cuff = top.sleeve - along + 0.4 - 0.03 * across**2
    sleeve = intersection(tube, above_cuff)
    within = arm_in_view(trunk - 1.3 * bell((along - 5) / 5), sleeve + 0.4, along)
    within = np.maximum(within, np.minimum(-trunk, side * grid.x - body.chest))
    on_sleeve = grid.cover(within)
    cloth = top.fabric.dye(grid, across * 1.15 + 20, along + 0.03 * across**2 - 0.6 * creases)
    piece.colour = mix(piece.colour, cloth, on_sleeve[..., None])
    piece.relief = mix(piece.relief, creases, grid.blur(on_sleeve, 0.3))
    piece.seam(within, ramp(trunk, -0.3, 0.3) * ramp(sleeve, -0.3, 0.3))
    underarm = bell((within - 0.3) / 1.1) * bell(trunk / 2) * ramp(along, 5, 14) * ramp(sleeve, -0.5, 0.8)
    piece.colour = piece.colour * (1 - 0.42 * underarm)[..., None]
    if long or top.trim:
        piece.band(above_cuff, 4 if long else 1.6, linear(top.trim or top.fabric.colour), across, on_sleeve)
    else:
        piece.hem(above_cuff, across, on_sleeve)
    return sleeve, intersection(tube, above_cuff + 4), along


def _inside_back(grid: Grid, top: Top, part: Part, outline: Field) -> Surface:
    width, depth, _ = _NECKLINES[top.neckline]
    below_edge = grid.y - _NAPE + 3.0 - 0.54 * width - 0.8 * (1 - (grid.x / width) ** 2)
    piece = Piece(grid, top.fabric.dye(grid, 7 - grid.x, grid.y + 1), grid.spread(0))
    piece.band(below_edge, 1.5, linear(top.trim or top.fabric.colour), grid.x)
    label = grid.cover(np.minimum(1.4 - np.abs(grid.x), 0.6 - np.abs(below_edge - 2.4)))
    piece.colour = mix(piece.colour, linear("#e9e6df"), label[..., None])
    piece.colour *= (0.72 - 0.3 * ramp(below_edge, 0, depth))[..., None]
    shape = np.minimum(np.minimum(outline, below_edge), width + 1 - np.abs(grid.x))
    return replace(piece.surface(part, shape, 0.03 * grid.x**2), shadow=0.0)
