"""The undressed body as smooth fields on a coarse grid."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Size, ramp
from core.fit.body import Body
from core.fit.tube import SIDES


@dataclass(frozen=True, eq=False)
class Limb:
    along: Floats
    across: Floats  # from -1 to 1 between its edges
    inside: Floats
    share: Floats  # how far it is the limb that shows, and not the trunk
    length: float
    side: int = 0
    elbow: float | None = None  # how far along; None for a leg


@dataclass(frozen=True, eq=False)
class Forms:
    """Lengths are in the parsing's pixels, and `inside` is negative outside."""

    x: Floats  # a row
    y: Floats  # a column
    step: float
    inside: Floats  # of the whole body
    trunk: Floats  # inside the trunk
    limbs: tuple[Limb, ...]  # the arms come last


def body_forms(body: Body, size: Size, with_legs: bool) -> Forms:
    steps, unit = np.divide(body.parsing.size, size), body.unit
    x, y = (((np.arange(side) + 0.5) * step - 0.5).astype(np.float32) for side, step in zip(size, steps, strict=True))
    x, y = x[None], y[:, None]
    # Above the armpits the chest reaches out to the shoulders' caps.
    above = ramp(y, body.trunk.along[0], body.trunk.along[0] - 0.25 * unit)
    left, right = (body.trunk.centre_at(y) + side * body.trunk.radius_at(y) for side in SIDES)
    left, right = (
        edge + above * (np.float32(end) - edge)
        for edge, end in zip((left, right), body.shoulder_columns[[2, -3]], strict=True)
    )
    trunk = _narrower(np.minimum(x - left, right - x), y - body.shoulder_row(x), 0.07 * unit)
    trunk = np.minimum(trunk, np.float32(body.trunk.along[-1] + 0.1 * unit) - y)
    neck = np.minimum(body.neck.radius_at(y) - np.abs(x - body.neck.centre_at(y)), np.float32(body.trunk.along[0]) - y)
    inside, limbs = -_narrower(-trunk, -neck, 0.07 * unit), list[Limb]()
    for leg in body.legs if with_legs else ():
        along, across, depth = leg.place(x, np.minimum(y, np.float32(leg.along[-1])))  # on down, into the shoe
        share = ramp(depth, -0.05 * unit, -0.02 * unit) * ramp(y, leg.along[0], leg.along[0] + 0.4 * unit)
        limbs.append(Limb(along, across, depth, share * (depth > limbs[0].inside) if limbs else share, leg.along[-1]))
    for arm in body.arms:
        along, across, depth = arm.tube.place(x, y)
        # The shoulder melts into the chest; from the armpit down, the arm has an edge of its own.
        softness = unit * (0.015 + 0.2 * ramp(along, 0.3 * unit, 0))
        share = ramp((depth + 0.04 * unit * (trunk < 0)) / softness, -0.5, 0.5)
        if not arm.in_front:
            share *= ramp(trunk / softness, 0.5, -0.5)
        limbs.append(Limb(along, across, depth, share, arm.tube.along[-1], arm.side, arm.bend.elbow))
    for limb in limbs:
        inside = -_narrower(-inside, -limb.inside, 0.02 * unit)
    return Forms(x, y, float(steps[1]), inside, trunk, tuple(limbs))


def _narrower(one: Floats, other: Floats, rounding: float) -> Floats:
    """The lesser of two depths, with the corner between them rounded off."""
    near = np.maximum(np.float32(rounding) - np.abs(one - other), 0)
    return np.minimum(one, other) - near * near * np.float32(0.25 / rounding)
