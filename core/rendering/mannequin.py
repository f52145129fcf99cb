"""The bare mannequin: trunk, limbs, hands and feet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.masks.parts import Part
from core.rendering.body import (
    ANKLE,
    ARM,
    ARM_RADII,
    ARMPIT,
    CROTCH,
    KNEE,
    LEG_RADII,
    SIDES,
    SOLE,
    Body,
    heading,
    join_arm,
)
from core.rendering.fields import Box, Field, Grid, bell, intersection, length, profile, ramp, union
from core.rendering.lighting import Surface, linear

HairStyle = Literal["none", "crop", "bun", "bob", "long"]

# A relaxed hand seen from the thumb's side, back to front: (outwards, along, radius) from the wrist.
_FINGERS = (
    ((1.0, 7.5, 1.0), (2.5, 11.2, 0.8), (2.3, 14.6, 0.58)),
    ((0.8, 8.0, 1.05), (1.6, 12.6, 0.86), (1.0, 16.6, 0.62)),
    ((0.0, 8.0, 1.1), (0.4, 13.0, 0.9), (-0.5, 17.4, 0.64)),
    ((-1.2, 8.0, 1.15), (-1.1, 12.6, 0.9), (-2.0, 16.4, 0.64)),
    ((-0.7, 2.6, 1.6), (-2.8, 6.8, 1.05), (-3.6, 10.6, 0.72)),
)
_PALM = ((0.0, -2.0, 2.2), (0.0, 1.0, 2.2), (0.3, 7.0, 2.8))


@dataclass(frozen=True)
class Finish:
    skin: str = "#e3cdb8"
    hair_style: HairStyle = "none"
    hair: str = "#3a2a22"
    shoes: str | None = None

    def skin_surface(self, grid: Grid, shape: Field, height: Field, relief: Field | float = 0.0) -> Surface:
        return Surface(grid, Part.SKIN, shape, height, linear(self.skin), relief, gloss=0.075)


def trunk_and_forearms(picture: Grid, body: Body, finish: Finish) -> tuple[Surface, Surface]:
    """The whole body, and its forearms again, to be painted over a skirt."""
    grid = picture.crop(Box(-body.reach, 12, body.reach, SOLE))
    x, y = grid.x, grid.y
    neck = intersection(4.7 * body.limbs**0.7 - np.abs(x), np.minimum(y - 13, 34 - y))
    shape = union(body.pelvis(grid), neck, 2.2)
    relief = body.chest_relief(grid, 0) + _collarbones(grid) - 0.35 * grid.bump((0, 70), (0.6, 0.9))
    for side in SIDES:
        leg = body.leg(side)
        limb = intersection(body.tube(*leg.coordinates(grid), LEG_RADII), SOLE - 1.5 - y, 5)
        shape = np.maximum(shape, limb)
        knee = leg.middle[0]
        relief += 0.55 * grid.bump((knee, KNEE - 1), (2.4, 3)) - 0.2 * grid.bump((knee, KNEE + 3.5), (3, 1.6))
    shape = np.minimum(shape, np.abs(x) - 0.3 + 9 * ramp(y, CROTCH + 2, CROTCH - 8))
    form, forearms = shape, grid.spread(-9)
    for side in SIDES:
        across, along = body.arm(side).coordinates(grid)
        arm = body.tube(across, along, ARM_RADII)
        form = join_arm(form, intersection(arm, ARM + 6 - along), along)
        arm = intersection(arm, ARM - along)
        shape = union(shape, arm, 0.6)
        forearms = np.maximum(forearms, np.minimum(arm, along - 20))
    whole = finish.skin_surface(grid, shape, 0.85 * grid.inflate(form), relief)
    return whole, replace(whole, shape=forearms, shadow=0.4 * ramp(y, ARMPIT + 16, ARMPIT + 24))


def _collarbones(grid: Grid) -> Field:
    aside = np.abs(grid.x)
    below = grid.y - 33.6 + 0.13 * aside
    bones = (0.17 * bell(below / 0.9) - 0.2 * bell((below + 1.7) / 1.3)) * bell((aside - 6.5) / 4.6)
    tendons = 0.2 * bell((aside - 1.2 - 0.3 * (32 - grid.y)) / 1.1) * bell((grid.y - 28) / 4)
    return np.asarray(bones + tendons - 0.28 * grid.bump((0, 32), (1.3, 1.6)))


def hands(picture: Grid, body: Body, finish: Finish) -> Iterator[Surface]:
    for side in SIDES:
        arm = body.arm(side)
        (wrist_x, wrist_y), (along_x, along_y) = arm.end, heading(arm.middle, arm.end)
        centre_x, centre_y = wrist_x + 8 * along_x, wrist_y + 8 * along_y
        grid = picture.crop(Box(centre_x - 8, centre_y - 10, centre_x + 8, centre_y + 10))
        x, y = grid.x - wrist_x, grid.y - wrist_y
        outwards, along = side * (x * along_y - y * along_x) / body.limbs, x * along_x + y * along_y
        shape, height = _digit(outwards, along, _PALM)
        height *= 0.85
        for order, finger in enumerate(_FINGERS):
            outline, rounding = _digit(outwards, along, finger)
            shape = union(shape, outline, 0.15)
            height = union(height, rounding + (0.4 + 0.13 * order) * ramp(outline, -0.15, 0.3), 0.35)
        hand = finish.skin_surface(grid, np.minimum(shape, along + 0.6), grid.blur(grid.spread(height), 0.13))
        yield replace(hand, relief=-0.05 * grid.line(along + 0.5, 0.1), shadow=0.4 * ramp(along, 0, 4))


def _digit(outwards: Field, along: Field, knots: tuple[tuple[float, float, float], ...]) -> tuple[Field, Field]:
    centre = profile(along, [(position, offset) for offset, position, _ in knots])
    radius = profile(along, [(position, size) for _, position, size in knots])
    distance = length(outwards - centre, along - np.clip(along, knots[0][1], knots[-1][1]))
    return radius - distance, np.sqrt(np.maximum(radius**2 - distance**2, 0))


def shoes(picture: Grid, body: Body, colour: str) -> Iterator[Surface]:
    """Court shoes, their toes turned slightly out."""
    for side in SIDES:
        ankle = body.leg(side).end[0]
        grid = picture.crop(Box(ankle - 6, ANKLE - 2, ankle + 6, SOLE + 3))
        aside = np.abs(grid.x - ankle - side * 0.07 * np.maximum(grid.y - ANKLE - 5, 0))
        breadth = profile(grid.y, [(ANKLE, 2.6), (ANKLE + 3, 3.3), (ANKLE + 8.5, 4.3), (SOLE + 2, 4.2)]) * body.limbs
        form = intersection(breadth - aside, (SOLE + 2.2 - grid.y - 0.2 * aside**2) * 0.7, 1.2)
        shape = intersection(form, -grid.oval((ankle, ANKLE), (3.3 * body.limbs, 8)))
        shape = np.minimum(shape, grid.y - ANKLE - 1.5)
        yield Surface(grid, Part.ACCESSORY, shape, grid.inflate(form), linear(colour), gloss=0.2)
