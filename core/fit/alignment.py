"""DiffusionTrend's alignment (section 3.3): box to box, and then the garment's own proportions restored."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Box, Flags, Floats, Point, ramp
from core.fit.body import Body
from core.fit.pattern import Pattern
from core.masks.parts import WAIST, Category

_SHORTEST_DRESS = 2.55
_USUAL_TOP = 2.1  # shoulder widths long
_LENGTH_SAY = (0.95, 1.25)  # how far a garment's length may overrule its chest in setting the scale
MOST_RESIZE = 0.1  # how far the whole garment may follow the old one's box before its cut changes
_HEM_PLAY = 0.03
_SAME_CUT = 0.18  # how far lengths may differ, and still be taken for the same cut
MOST_STRETCH = 0.03  # how far the length may follow the old garment's box before a print looks squashed


@dataclass(frozen=True)
class Alignment:
    """Puts the middle of the garment's top edge on the body, at a scale for each direction."""

    on_garment: Point
    on_body: Point
    width_scale: float
    length_scale: float
    body_scale: float  # as the body alone would have it

    def garment_row(self, y: Floats) -> Floats:
        return self.on_garment[1] + (y - self.on_body[1]) / self.length_scale

    def body_row(self, y: Floats | float) -> Floats:
        return np.asarray(self.on_body[1] + (y - self.on_garment[1]) * self.length_scale)

    def source(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.on_garment[0] + (x - self.on_body[0]) / self.width_scale, self.garment_row(y)


def align(pattern: Pattern, body: Body, worn: Flags, tucked: bool) -> Alignment:
    """`worn` is the garment that comes off. Shoulders or waistband give the scale, as in the paper."""
    parsing, box = body.parsing, pattern.box
    if pattern.garment.category is Category.LOWER:
        top = min(max(Box.around(worn & ~parsing.arms).top, parsing.trunk_row(0.5)), parsing.trunk_row(WAIST + 0.1))
        scale = _hip_scale(pattern, body, top)
        own_top: float = box.top
        centre = float(body.trunk.centre_at(top))
    else:
        scale = _chest_scale(pattern, body)
        own_top, top = _shoulder_rows(pattern, body, scale)
        centre = (body.middle + float(body.trunk.centre[0])) / 2
    # A hem that falls near the old one meets it, which leaves nothing to make up. A garment of another cut keeps it.
    old_hem = hem_row(worn & ~parsing.arms)
    gap = float(np.log(max(old_hem - top, 1) / max(hem_row(pattern.outline) - own_top, 1) / scale))
    if tucked or old_hem >= parsing.size[1] - 1:
        gap = max(gap, 0)  # a waistband or the frame cuts the old garment short
    gap *= float(ramp(np.array(abs(gap)), 2 * _SAME_CUT, _SAME_CUT))
    if pattern.garment.category is not Category.UPPER:  # bare legs can be drawn, and a skirt's length is its cut
        gap = float(np.clip(gap, -_HEM_PLAY, _HEM_PLAY))
    resize = float(np.clip(0.75 * gap, -MOST_RESIZE, MOST_RESIZE))
    stretch = float(np.clip(gap - resize, -MOST_STRETCH, MOST_STRETCH))
    on_garment = (float(pattern.trunk.centre[0]), own_top)
    return Alignment(on_garment, (centre, top), scale * math.exp(resize), scale * math.exp(resize + stretch), scale)


def box_to_box(pattern: Pattern, worn: Flags) -> Alignment:
    """For photos whose poses are unknown: as large as the old garment, in the garment's own proportions."""
    own, old = pattern.box, Box.around(worn)
    across, down = np.divide(old.size, own.size)
    # Laid flat, sleeves and skirts spread wider than they hang.
    scale = float(1.06 * across * np.clip(down / across, 1, 1.8) ** 0.75)
    length_scale = float(np.clip(down, scale * (1 - MOST_STRETCH), scale * (1 + MOST_STRETCH)))
    on_garment, on_body = (((box.left + box.right) / 2, box.top) for box in (own, old))
    return Alignment(on_garment, on_body, scale, length_scale, scale)


def hem_row(garment: Flags) -> int:
    """The row below its last wide one: a tie or a strap may dangle further."""
    widths = cv2.reduce(garment.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]
    return int(np.flatnonzero(widths >= 0.3 * widths.max())[-1]) + 1


def _chest_scale(pattern: Pattern, body: Body) -> float:
    """Chest to chest, but larger for a garment that is cut wide: one that reaches its wearer's hips all the same."""
    by_chest = (0.3 * body.trunk.radius[0] + 0.31 * body.unit) / pattern.worn_radius
    by_length = 0.92 * body.parsing.trunk_length / pattern.trunk_length
    if not pattern.has_sleeves:  # the parser takes a short one's hem for the hips
        by_length = min(by_length, 1.05 * by_chest)
    scale = float(by_chest * np.clip((by_length / by_chest) ** 0.6, *_LENGTH_SAY))
    if pattern.garment.category is Category.UPPER:  # a top that seems very long is more often photographed narrow
        length = scale * (hem_row(pattern.outline) - pattern.box.top)
        scale *= float(np.clip(_USUAL_TOP * body.unit / length, 0.7, 1) ** 0.5)
    else:  # and a dress that seems too short to wear is photographed wide
        scale *= float(np.clip(_SHORTEST_DRESS * body.unit / (scale * pattern.box.size[1]), 1, 1.4))
    return scale


def _hip_scale(pattern: Pattern, body: Body, top: float) -> float:
    """From the waistband and the hips, which lie about a waistband's width below it."""
    waistband = pattern.worn_radius
    by_waist = max(float(body.trunk.radius_at(top)), 0.36 * body.unit) / waistband
    by_hips = float(body.trunk.radius[-1] / pattern.trunk.radius_at(pattern.box.top + 1.2 * waistband))
    by_hips *= float(pattern.trunk.radius[0]) / waistband
    to_floor = (body.legs[0].along[-1] + 0.25 * body.unit - top) / pattern.box.size[1]
    least, most = min(by_waist, 1.5 * by_hips), max(to_floor, 0.8 * by_hips)
    return float(np.clip((by_waist + by_hips) / 2, least, most))


def _shoulder_rows(pattern: Pattern, body: Body, scale: float) -> tuple[float, float]:
    """A row of the garment and the row of the body that it rests on."""
    if not pattern.shoulders:
        return pattern.box.top, body.parsing.trunk_row(0.06)
    # A strap's top, or the collar's foot.
    (left, left_row), (right, right_row) = (points[0] for points in pattern.shoulders)
    across = np.clip(scale * (right - left) / 2, 0.17 * body.unit, 0.42 * body.unit)
    return (left_row + right_row) / 2, float(body.shoulder_row(body.middle + np.array([-across, across])).mean())
