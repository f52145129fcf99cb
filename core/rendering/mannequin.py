"""The bare mannequin: trunk, limbs, hands and feet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import bell, ramp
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
from core.rendering.fields import Box, Field, Grid, intersection, length, profile, union
from core.rendering.lighting import Surface, linear

HairStyle = Literal["none", "crop", "bun", "bob", "long"]

# A relaxed hand seen from the thumb's side, back to front: (outwards, along, radius) from the wrist.
_FINGERS = (
    ((1.2, 6.5, 0.9), (1.9, 10.8, 0.75), (1.5, 14.0, 0.52)),
    ((0.7, 7.0, 1.0), (1.0, 12.0, 0.82), (0.2, 15.8, 0.56)),
    ((0.0, 7.0, 1.0), (0.0, 12.2, 0.86), (-1.0, 16.6, 0.58)),
    ((-1.0, 7.0, 1.15), (-1.1, 11.8, 0.86), (-2.1, 15.5, 0.58)),
    ((-0.6, 2.4, 1.45), (-2.3, 6.4, 1.0), (-3.2, 10.2, 0.66)),
)
_PALM = ((0.0, -6.0, 2.3), (0.0, 0.5, 2.2), (0.05, 7.4, 2.45))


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
        arm = intersection(body.tube(across, along, ARM_RADII), body.under_shoulders(grid), 3.5)
        form = join_arm(form, intersection(arm, ARM + 6 - along), along)
        arm = intersection(arm, ARM - along)
        shape = np.maximum(shape, arm)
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
        shape = _digit(outwards, along, _PALM)
        grooves = grid.spread(0)
        for knots in _FINGERS:
            finger = _digit(outwards, along, knots)
            shape = union(shape, finger, 0.15)
            grooves = np.maximum(grooves * ramp(finger, 0.3, 0), bell(finger / 0.36))
        relief = -0.3 * grooves * ramp(along, 6.5, 11) - 0.04 * grid.line(along + 0.3, 0.1)
        hand = finish.skin_surface(grid, np.minimum(shape, along + 0.5), 0.85 * grid.inflate(shape), relief)
        yield replace(hand, shadow=0.4 * ramp(along, 0, 4))


def _digit(outwards: Field, along: Field, knots: tuple[tuple[float, float, float], ...]) -> Field:
    centre = profile(along, [(position, offset) for offset, position, _ in knots])
    radius = profile(along, [(position, size) for _, position, size in knots])
    distance = length(outwards - centre, along - np.clip(along, knots[0][1], knots[-1][1]))
    return np.asarray(radius - distance)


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
