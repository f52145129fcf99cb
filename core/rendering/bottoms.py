"""Trousers, shorts and skirts, cut to a body."""

from dataclasses import dataclass

import numpy as np

from core.arrays import bell, ramp
from core.masks.parts import Part
from core.rendering.body import CROTCH, HIP, KNEE, LEG_RADII, SIDES, WAIST, Body
from core.rendering.fabric import Fabric
from core.rendering.fields import Box, Field, Grid, intersection, mix, noise, profile
from core.rendering.lighting import Surface, linear
from core.rendering.sewing import Piece, folds, pull

_WAISTBAND = 3.4


@dataclass(frozen=True)
class Trousers:
    """`waist` and `hem` are heights on the body; `looseness` runs from 0 (skinny) to 1 (wide)."""

    fabric: Fabric
    hem: float = 162
    waist: float = 68
    looseness: float = 0.4
    seed: int = 0


@dataclass(frozen=True)
class Skirt:
    """`flare` is the half-width gained for each centimetre of drop."""

    fabric: Fabric
    hem: float = 125
    waist: float = WAIST - 1
    flare: float = 0.18
    pleated: bool = False
    seed: int = 0

    def half_width(self, body: Body) -> float:
        return max(body.hips, *(ankle + 6 for ankle in body.stance)) + 1 + self.flare * (self.hem - HIP)


def sew_trousers(picture: Grid, body: Body, trousers: Trousers) -> Surface:
    reach = max(body.hips + 3, max(body.stance) + 10)
    grid = picture.crop(Box(-reach, trousers.waist - 2, reach, trousers.hem + 2))
    x, y, seed = grid.x, grid.y, trousers.seed
    (left_across, along), (right_across, _) = (body.leg(side).coordinates(grid) for side in SIDES)
    across = np.where(x > 0, left_across, -right_across)
    on_legs = ramp(y, HIP - 4, CROTCH + 8)
    creases = _leg_creases(grid, trousers, across) * on_legs
    creases += 0.15 * pull(grid, (-3, CROTCH + 1), 7, seed + 8) * grid.bump_pair((7, CROTCH - 3), (6.5, 6))
    straight = profile(
        along, [*LEG_RADII[:2], (41, 5.6 + 2.2 * trousers.looseness), (80, 3.6 + 4.6 * trousers.looseness)]
    )
    room = np.maximum(straight - profile(along, LEG_RADII), 0) * body.limbs * min(0.4 + 2 * trousers.looseness, 1)
    legs = body.tube(across, along, LEG_RADII, 0.55 + room + 0.55 * creases)
    gap = np.abs(x) - 0.1 + 9 * ramp(y, CROTCH + 1.5, CROTCH - 9)
    form = np.minimum(np.maximum(body.pelvis(grid, 0.55), legs), gap)
    below_waist = _below_waist(grid, body, trousers.waist)
    above_hem = trousers.hem - y + 0.7 - 0.02 * across**2
    cloth = trousers.fabric.dye(grid, mix(np.abs(x) - 8, across, on_legs) + creases, y + 0.02 * across**2 * on_legs)
    denim = trousers.fabric.weave == "denim"
    if denim:
        fading = 0.55 * bell(across / 4.5) * bell((y - 108) / 30) + 0.7 * creases
        cloth *= (1 + fading + 0.03 * noise(x / 2, y / 5, seed))[..., None]
    else:
        creases += 0.13 * np.exp(-np.abs(across) / 0.8) * on_legs * trousers.looseness
    piece = Piece(grid, cloth, creases, "#b98d52" if denim else None)
    piece.hem(above_hem, x)
    piece.seam(form - 0.8, on_legs)
    _tailor_hips(piece, body, below_waist)
    thighs_touching = 0.6 - np.abs(x) - 2 * ramp(y, CROTCH + 1, CROTCH + 24)
    piece.colour = piece.colour * (1 - 0.6 * bell(x / 0.6) * ramp(y, CROTCH - 2, CROTCH + 2))[..., None]
    shape = intersection(intersection(np.maximum(form, thighs_touching), below_waist), above_hem)
    return piece.surface(Part.LOWER, shape, 0.78 * grid.inflate(form))


def _leg_creases(grid: Grid, trousers: Trousers, across: Field) -> Field:
    y, seed = grid.y, trousers.seed
    unmirrored = across + 40 * (grid.x > 0)
    hanging = folds((unmirrored + 0.1 * y) / 6, y / 38, seed) * (0.2 + 0.65 * trousers.looseness)
    bunching = 0.15 + 0.7 * bell((y - KNEE - 2) / 8) + bell((y - 157) / 8)
    return np.asarray(hanging + 0.3 * folds((y + 0.5 * across) / 4, unmirrored / 11, seed + 3) * bunching)


def _tailor_hips(piece: Piece, body: Body, below_waist: Field) -> None:
    """Fly, pockets, waistband, belt loops and button."""
    grid = piece.grid
    x, aside = grid.x, np.abs(grid.x)
    under_band = grid.cover(below_waist - _WAISTBAND)
    piece.seam(x, under_band * grid.cover(CROTCH + 1 - grid.y))
    fly = intersection(3 - x, 16.5 - below_waist, 4)
    pockets = intersection(aside - 0.62 * body.waist - 1, 10.5 - below_waist, 7)
    piece.seam(pockets, under_band)
    piece.relief = piece.relief - 0.16 * ramp(pockets, -0.1, 0.3) * ramp(pockets, 3, 0) * under_band
    for offset in (0, 0.5):
        piece.stitch(fly - offset, grid.y, under_band * (x > 0))
        piece.stitch(pockets + 0.35 + offset, x + grid.y, under_band)
    piece.patch(np.minimum(below_waist + 0.05, _WAISTBAND - below_waist))
    piece.patch(np.minimum(0.6 - np.abs(aside - 0.6 * body.waist), _WAISTBAND + 0.9 - below_waist))
    piece.buttons(x - 0.5, below_waist - _WAISTBAND / 2, 0.8, "#a08a66")


def sew_skirt(picture: Grid, body: Body, skirt: Skirt, part: Part) -> Surface:
    reach = skirt.half_width(body)
    grid = picture.crop(Box(-reach - 1, skirt.waist - 2, reach + 1, skirt.hem + 4))
    x, y = grid.x, grid.y
    drop = np.clip((y - skirt.waist) / (skirt.hem - skirt.waist), 0, 1.2)
    breadth = body.breadth(y) + 0.6
    breadth += (reach - body.hips - 0.6) * np.maximum(drop - 0.05, 0) ** 1.25
    around = np.arcsin(np.clip(x / breadth, -1, 1) * 0.93)
    below_waist = _below_waist(grid, body, skirt.waist)
    fullness = min(0.25 + 5 * skirt.flare, 1.4)
    waves = folds(around * 3.6, y / 110, skirt.seed) * fullness * (0.15 + 1.4 * drop)
    gathers = 0.16 * folds(around * 10, y / 30, skirt.seed + 2) * fullness * ramp(below_waist, 26, 2)
    if skirt.pleated:
        phase = (around * 8 + 0.25 * waves) % 1
        waves, gathers = 0.45 * waves, np.minimum(phase / 0.75, (1 - phase) / 0.25) * (0.25 + 0.65 * drop)
    relief = (waves + gathers) * ramp(below_waist, _WAISTBAND - 0.3, _WAISTBAND + 1.5)
    above_hem = skirt.hem - y + (1 + 9 * skirt.flare) * (np.cos(around) - 0.5) + 0.5 * relief
    across = around * (0.55 * breadth + 0.3 * body.hips) * (1 + 0.2 * drop) + 0.15 * relief
    cloth = skirt.fabric.dye(grid, across, y - (1 + 6 * skirt.flare * drop) * np.cos(around) - 0.45 * relief)
    valleys = np.clip(1 + 0.13 * (relief - grid.blur(grid.spread(relief), 3)), 0.6, 1.05)
    piece = Piece(grid, cloth * valleys[..., None], grid.blur(grid.spread(relief), 0.1))
    piece.stitch(above_hem - 1.2, x)
    piece.band(below_waist, _WAISTBAND, linear(skirt.fabric.colour), x)
    sides = breadth - np.abs(x)
    height = 0.6 * np.sqrt(np.maximum(breadth**2 - x**2, 0) + 4)
    return piece.surface(part, intersection(intersection(sides, below_waist), above_hem), height)


def _below_waist(grid: Grid, body: Body, waist: float) -> Field:
    return np.asarray(grid.y - waist - 0.9 * (1 - (grid.x / body.waist) ** 2))
