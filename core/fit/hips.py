"""Carries the lower garment on upwards, beneath a top that comes off."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Flags, Floats, blur, grow, ramp, size_of
from core.fit.body import Body
from core.fit.tube import SIDES, smooth
from core.masks.parts import WAIST
from core.masks.regions import without_specks


@dataclass(frozen=True, eq=False)
class Hips:
    outline: Flags
    below_waist: Flags
    shadowed: Flags  # by the old top's hem
    shown: Flags  # the part of the lower garment to copy from
    lift: Floats  # how many of these pixels down each pixel is copied from
    light: Floats  # factors, for the waistband
    inwards: Floats  # a row of steps towards the middle

    def copying(self, known: Flags) -> tuple[Floats, Floats]:
        """How far each pixel has `known` cloth to copy, and the step to it as shares of the picture's sides."""
        size, shown = size_of(known), blur(known, 1.5)
        columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size))
        usable, sideways = np.zeros_like(shown), np.zeros_like(shown)
        for steps in (2, 1, 0):  # at the hip's side there is nothing below, so cloth comes from further in
            found = ramp(cv2.remap(shown, columns + steps * self.inwards, rows + self.lift, cv2.INTER_LINEAR), 0.6, 1)
            sideways, usable = np.where(found > 0.9, steps * self.inwards, sideways), np.maximum(usable, found > 0.9)
        return np.minimum(blur(usable, 1), usable), cv2.merge([sideways / size[0], self.lift / size[1]])


def hidden_hips(lower: Flags, body: Body, scale: float) -> Hips:
    """`lower` is the clothes that stay on, in a picture with `scale` pixels for each of the parsing's."""
    parsing, unit = body.parsing, body.unit * scale
    highest, lowest = (parsing.trunk_row(share) * scale for share in (0.45, WAIST + 0.05))
    x, y = np.arange(lower.shape[1], dtype=np.float32), np.arange(len(lower), dtype=np.float32)[:, None]
    lower = without_specks(lower & (y >= highest), 0.1)
    lower &= grow(grow(lower, -0.04 * unit), 0.05 * unit)  # a thin scrap is the old top's
    present = np.flatnonzero(lower.sum(axis=0) > 0.05 * unit)
    hems = lower.argmax(axis=0)[present] if len(present) else np.array([parsing.trunk_row(1.3) * scale])
    hem = float(np.median(hems))
    waist = float(np.clip(hem - 0.03 * unit, highest, lowest))
    rows = np.linspace(waist, max(waist, hem), 8) / scale
    trunk = [np.c_[body.trunk.centre_at(rows) + side * 0.97 * body.trunk.radius_at(rows), rows] for side in SIDES]
    shown = cv2.findNonZero((lower & (y > waist) & (y < hem + 0.3 * unit)).view(np.uint8))
    points = np.vstack([scale * np.vstack(trunk), *([] if shown is None else [shown.reshape(-1, 2)])])
    if shown is not None:  # the hips are no wider than their own clothes, however loose the top was
        least = scale * (body.trunk.centre_at(rows[-1]) + 0.85 * body.trunk.radius_at(rows[-1]) * np.array(SIDES))
        columns = np.append(shown.reshape(-1, 2)[:, 0], least)
        points[:, 0] = points[:, 0].clip(columns.min(), columns.max())
    outline = cv2.fillConvexPoly(np.zeros(lower.shape, np.uint8), cv2.convexHull(points.astype(np.int32)), 1) > 0

    outline |= grow(lower, 0.022 * unit)  # the fringe beside an old sleeve

    was_loose = hem > lowest + 0.1 * unit  # else what lies under the hem is the real waistband
    edge = np.interp(np.arange(lower.shape[1]), present if len(present) else [0], hems)
    mirror = (smooth(edge, 0.04 * unit) + (0.05 if was_loose else 0.015) * unit).astype(np.float32)
    # The cloth below is mirrored, and drawn out so that a pocket is not seen twice.
    depth = np.clip(len(lower) - hem - 0.08 * unit, 0, 0.3 * unit)
    lift = np.maximum(mirror - y, 0) * np.float32(1 + min(0.45, depth / max(hem - waist, 1)))
    across = (x / scale - body.trunk.centre_at(rows[0])) / body.trunk.radius_at(rows[0])
    below_waist = (y - np.float32(waist)) / np.float32(unit) - 0.05 * was_loose * np.maximum(1 - across**2, 0)
    seams = ramp(np.abs(below_waist - 0.085), 0.014, 0) + ramp(below_waist, 0.02, 0)
    shadowed = lower & (y < mirror) & was_loose
    if depth < 0.3 * (hem - waist):  # too little shows to copy from
        lift *= 0
    inwards = np.float32(0.07 * unit) * np.sign(body.trunk.centre_at(hem / scale) * scale - x)
    return Hips(
        outline & (below_waist > 0),
        below_waist > 0.02,
        shadowed,
        grow(lower, -1) & ~shadowed,
        lift,
        1 - 0.22 * seams * was_loose,
        inwards,
    )
