"""The mannequin's abstract head and its sculpted hair."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.arrays import bell, ramp
from core.masks.parts import Part
from core.rendering.body import NOSE
from core.rendering.fields import Box, Field, Grid, intersection, length, noise, profile, union
from core.rendering.lighting import Surface, linear
from core.rendering.mannequin import Finish

_HEAD = Box(-11, -6, 11, 24)
_HAIR_ENDS = {"bob": 23.0, "long": 47.0}


def head(picture: Grid, finish: Finish) -> Iterator[Surface]:
    grid = picture.crop(_HEAD)
    ears = np.maximum(grid.oval((7.0, 12.8), (1.0, 2.5)), grid.oval((-7.0, 12.8), (1.0, 2.5)))
    yield finish.skin_surface(grid, ears, grid.inflate(ears), -0.4 * grid.bump_pair((7.4, 12.8), (0.4, 1.4)))
    taper = profile(grid.y, [(0, 1.14), (10, 0.99), (15, 0.99), (22.6, 0.8)])
    shape = (1 - length(grid.x / (7.5 * taper), (grid.y - 11.2) / 11.3)) * 8
    face = finish.skin_surface(grid, shape, 0.95 * grid.inflate(shape), _features(grid))
    yield replace(face, shadow=0.7)


def _features(grid: Grid) -> Field:
    x, y = grid.x, grid.y
    rise = profile(y, [(8, 0), (10.8, 0.15), (NOSE, 1.05), (NOSE + 0.6, 0.8), (NOSE + 1.5, 0), (NOSE + 3, 0)])
    nose = rise * bell(x / profile(y, [(10, 0.7), (13, 0.75), (NOSE + 1, 1.15)]))
    eyes = -0.55 * grid.bump_pair((2.8, 11.0), (2.0, 1.5)) + 0.24 * grid.bump_pair((3.1, 11.4), (1.4, 0.9))
    cheeks = 0.25 * grid.bump_pair((4.0, 14.0), (1.9, 1.9))
    lips = 0.17 * grid.bump_pair((0.55, 17.45), (1.1, 0.45)) + 0.3 * grid.bump((0, 18.35), (1.4, 0.5))
    mouth = -0.09 * grid.bump((0, 17.85), (1.9, 0.16))
    return np.asarray(nose + eyes + cheeks + lips + mouth + 0.35 * grid.bump((0, 20.8), (1.8, 1.1)))


def hair_behind(picture: Grid, finish: Finish) -> Iterator[Surface]:
    if finish.hair_style == "bun":
        grid = picture.crop(_HEAD)
        bun = grid.oval((0, -1.4), (4.2, 3.4))
        yield _hair(grid, finish, bun, bun, 6 * np.arctan2(grid.x + 1, 4 - grid.y))
    elif finish.hair_style in _HAIR_ENDS:
        grid = picture.crop(Box(-11, 0, 11, 34))
        nape = intersection(
            7.4 - np.abs(grid.x), np.minimum(grid.y - 10, min(_HAIR_ENDS[finish.hair_style], 33) - grid.y)
        )
        yield replace(_hair(grid, finish, nape, nape, grid.x), colour=0.4 * linear(finish.hair), gloss=0)


def hair_in_front(picture: Grid, finish: Finish) -> Iterator[Surface]:
    if finish.hair_style == "none":
        return
    end = _HAIR_ENDS.get(finish.hair_style)
    grid = picture.crop(Box(-13, -3, 13, end or 14))
    x, y = grid.x, grid.y
    form = grid.oval((0, 9), (8.3, 10.1), 2.2)
    opening = grid.oval((0, 13), (7.0, 9.2), 2.3)
    if end is None:
        shape = intersection(intersection(form, -opening), 11.5 - y, 1)
    else:
        fall = profile(y, [(4, 6), (11, 8.8), (20, 9.6), (48, 11.5)]) - np.abs(x)
        form = union(form, intersection(fall, np.minimum(y - 6, end - y), 4), 0.8)
        opening = np.maximum(grid.oval((0.4, 14), (6.4, 10.2), 1.8), np.minimum(5.4 - np.abs(x), y - 15))
        shape = intersection(form, -opening, 0.8)
    from_parting = np.abs(x - 1.5)
    hair = _hair(grid, finish, shape, form, np.minimum(y, 11) * 0.8 - from_parting * (0.5 + ramp(y, 2, 14)))
    rounding = 0.7 * ramp(-opening, -0.5, 1.2) - 0.25 * bell(from_parting / 0.3)
    yield replace(hair, height=hair.height + rounding)


def _hair(grid: Grid, finish: Finish, shape: Field, form: Field, strand: Field) -> Surface:
    """`strand` is constant along each lock."""
    locks = 0.07 * noise(strand / 0.9, grid.y / 14, 1) + 0.018 * noise(strand / 0.25, grid.y / 9, 2)
    return Surface(grid, Part.HAIR, shape, grid.inflate(form), linear(finish.hair), locks, gloss=0.05)
