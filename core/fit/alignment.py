"""DiffusionTrend's alignment (section 3.3): box to box, and then the garment's own proportions restored."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Box, Flags, Floats
from core.fit.body import Body
from core.fit.pattern import Pattern
from core.masks.parts import WAIST, Category, Joint

_LENGTH_SAY = (0.95, 1.25)  # how far a garment's length may overrule its chest in setting the scale
MOST_RESIZE = 0.1  # how far the whole garment may follow the old one's box before its cut changes
MOST_STRETCH = 0.06  # how far the length may follow the old garment's box before a print looks squashed


@dataclass(frozen=True)
class Alignment:
    """Puts the middle of the garment's top edge on the body, at a scale for each direction."""

    on_garment: tuple[float, float]
    on_body: tuple[float, float]
    width_scale: float
    length_scale: float

    def garment_row(self, y: Floats) -> Floats:
        return self.on_garment[1] + (y - self.on_body[1]) / self.length_scale

    def body_row(self, y: Floats | float) -> Floats:
        return np.asarray(self.on_body[1] + (y - self.on_garment[1]) * self.length_scale)

    def source(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.on_garment[0] + (x - self.on_body[0]) / self.width_scale, self.garment_row(y)


def align(pattern: Pattern, body: Body, worn: Flags, tucked: bool) -> Alignment:
    """`worn` is the garment that comes off. Shoulders or waistband give the scale, as in the paper."""
    parsing, box = body.parsing, pattern.box
    worn_box = Box.around(worn & ~parsing.arms)
    if pattern.garment.category is Category.LOWER:
        top = min(max(worn_box.top, parsing.trunk_row(0.5)), parsing.trunk_row(WAIST + 0.1))
        scale = _hip_scale(pattern, body, top)
        own_top: float = box.top
        centre = float(body.trunk.centre_at(top))
    else:
        scale = _chest_scale(pattern, body)
        own_top, top = _shoulder_rows(pattern, body, scale)
        centre = float(parsing.pair(Joint.LEFT_SHOULDER)[:, 0].mean() + body.trunk.centre[0]) / 2
    box_scale = (worn_box.bottom - top) / max(box.bottom - own_top, 1)
    if tucked or worn_box.bottom >= parsing.size[1] - 1:
        box_scale = max(box_scale, scale)  # a waistband or the frame cuts the old garment short
    # The width must still cover the body, so a shorter length squashes prints: it has a limit of its own.
    shortest = scale * (1 - MOST_RESIZE)
    scale *= float(np.clip((max(box_scale, 0) / scale) ** 0.5, 1 - MOST_RESIZE, 1 + MOST_RESIZE))
    length_scale = float(np.clip(box_scale, max(shortest, scale * (1 - MOST_STRETCH)), scale * (1 + MOST_STRETCH)))
    return Alignment((float(pattern.trunk.centre[0]), own_top), (centre, top), scale, length_scale)


def box_to_box(pattern: Pattern, worn: Flags) -> Alignment:
    """For photos whose poses are unknown: as large as the old garment, in the garment's own proportions."""
    own, old = pattern.box, Box.around(worn)
    across, down = np.divide(old.size, own.size)
    # Laid flat, sleeves and skirts spread wider than they hang.
    scale = float(1.06 * across * np.clip(down / across, 1, 1.8) ** 0.75)
    length_scale = float(np.clip(down, scale * (1 - MOST_STRETCH), scale * (1 + MOST_STRETCH)))
    return Alignment(((own.left + own.right) / 2, own.top), ((old.left + old.right) / 2, old.top), scale, length_scale)


def _chest_scale(pattern: Pattern, body: Body) -> float:
    """Chest to chest, but larger for a garment that is cut wide: one that reaches its wearer's hips all the same."""
    by_chest = max(body.trunk.radius[0], 0.43 * body.unit) / pattern.trunk.radius[0]
    by_length = body.parsing.trunk_length / pattern.garment.parsing.trunk_length
    return float(by_chest * np.clip((by_length / by_chest) ** 0.6, *_LENGTH_SAY))


def _hip_scale(pattern: Pattern, body: Body, top: float) -> float:
    """From the waistband and the hips, which lie about a waistband's width below it."""
    waistband = float(pattern.trunk.radius[0])
    by_waist = max(float(body.trunk.radius_at(top)), 0.36 * body.unit) / waistband
    by_hips = float(body.trunk.radius[-1] / pattern.trunk.radius_at(pattern.box.top + 1.2 * waistband))
    return max(by_waist, (by_waist + by_hips) / 2)


def _shoulder_rows(pattern: Pattern, body: Body, scale: float) -> tuple[float, float]:
    """A row of the garment and the row of the body that it rests on."""
    if pattern.is_strapless:
        return pattern.box.top, body.parsing.trunk_row(0.08)
    # The highest cloth, a strap or the collar's corner, rests on the shoulders.
    box, chest = pattern.box, pattern.trunk.radius[0]
    highest = np.flatnonzero(pattern.outline[box.top : box.top + int(0.07 * chest) + 1].any(axis=0))
    across = np.clip(np.median(np.abs(highest - pattern.trunk.centre[0])) * scale, 0.17 * body.unit, 0.45 * body.unit)
    return box.top, float(body.shoulder_row(body.shoulder_columns.mean() + np.array([-across, across])).mean())
