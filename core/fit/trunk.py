"""Wraps a garment's trunk, or a skirt, round the body."""

import numpy as np

from core.arrays import Floats, bell, ramp
from core.fit.alignment import Alignment
from core.fit.arms import Arm
from core.fit.body import Body
from core.fit.light import Light, creases
from core.fit.pattern import Pattern
from core.fit.sheet import Sheet
from core.fit.tube import DOWN, SIDES, Tube, smooth
from core.masks.parts import Category, Joint, Part

_SAMPLES = 96
_DRAPE = 0.45  # how much of its spare width cloth keeps; the rest goes round the body's sides
_ROUNDING = (0.88, 1.5)  # how much larger the front's middle may be drawn than the front as a whole
_HEM_SAG = 0.035


def trunk_layout(
    pattern: Pattern, body: Body, alignment: Alignment, waistband: Floats | None, sheet: Sheet, light: Light
) -> tuple[tuple[Floats, Floats], Floats]:
    """For each cell of the sheet, its point of the pattern and its light."""
    parsing, unit, own = body.parsing, body.unit, pattern.trunk
    on = _worn_outline(pattern, body, alignment, waistband)
    # The middle keeps the garment's scale, so a print is not squashed: the sides take up the difference.
    rounding = np.clip(alignment.width_scale * own.radius_at(alignment.garment_row(on.along)) / on.radius, *_ROUNDING)
    # On a body that is turned, the front's middle is off centre, and most of all at the bust.
    at_neck, at_chest = (column - on.centre[0] for column in (body.middle, body.breastbone))
    heights = (on.along - parsing.trunk_row(0)) / parsing.trunk_length
    off_centre = np.interp(heights, (-0.15, 0.3, 1), (at_neck, 1.4 * at_chest, 0.9 * at_chest))
    turn = np.clip(off_centre / on.radius, -0.3, 0.3)
    turn *= pattern.garment.category is not Category.LOWER

    def round_body(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """From -1 to 1 across the body, and likewise across the pattern."""
        across = (x - on.centre_at(y)) / on.radius_at(y)
        within = np.clip(across, -1, 1)
        turned = within - np.interp(y, on.along, turn).astype(np.float32) * (1 - within * within)
        flatness = 1 / np.interp(y, on.along, rounding).astype(np.float32)
        return across, turned * (flatness + (1 - flatness) * np.abs(turned * turned * turned)) + across - within

    x, y = sheet.points
    shoulder_tilt, hip_tilt = (_tilt(parsing.pair(joint)) for joint in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    drop = slope = shoulder_tilt * (x - alignment.on_body[0])
    if pattern.shoulders:
        points = np.vstack([pattern.shoulders[0][::-1], pattern.shoulders[1]])
        columns = np.interp((points[:, 0] - own.centre[0]) / own.radius[0], round_body(x[0], on.along[:1])[1], x[0])
        gap = body.shoulder_row(columns) - 0.012 * unit * (not pattern.has_straps) - alignment.body_row(points[:, 1])
        drop = smooth(np.interp(x[0], columns, np.clip(gap, -0.25 * unit, 0.25 * unit)), 2)[None]
    lower = ramp(y, parsing.trunk_row(-0.1), parsing.trunk_row(0.8))
    # The shoulders' own bumps die out sooner than their tilt.
    sag = (1 - lower) * slope + ramp(y, parsing.trunk_row(0.45), parsing.trunk_row(-0.15)) * (drop - slope)
    y_level = (y - sag - lower * 0.5 * hip_tilt * (x - on.centre_at(y))).astype(np.float32)
    across, own_across = round_body(x, y_level)
    height = (y_level - np.float32(parsing.trunk_row(0))) / np.float32(parsing.trunk_length)
    roundness = np.maximum(1 - across * across, 0)

    gathered = 0.25 * ramp(height, 0.45, 1.1) + 0.5 * ramp(np.abs(across), 0.45, 1) * ramp(height, 0.15, 0.45)
    if waistband is None:
        above_waistband = np.full_like(across, 9)
    else:
        above_waistband = (np.interp(x, np.arange(len(waistband)), waistband) - y) / unit
    gathered = gathered * (1 - 0.6 * ramp(height, 1, 1.5)) + 1.1 * ramp(above_waistband, 0.5, 0)
    ridges, ridge_light = creases(across * (3.4 + 0.9 * np.minimum(height, 1)), height * 1.5, light)
    y_level = y_level - unit * (_HEM_SAG * ramp(height, 0.3, 0.9) * (roundness - 0.6) + 0.005 * gathered * ridges)
    at = alignment.garment_row(y_level)

    shading = light.on_cloth(across) * (0.35 + 0.65 * ramp(height, 0, 0.3)) + 0.05 * gathered * ridge_light
    shading -= 0.17 * bell(np.maximum(above_waistband, 0), 0.03)
    if pattern.garment.category is not Category.LOWER:
        under_bust = 0.04 * ramp(height, 0.36, 0.62) * (1 - 0.6 * ramp(height, 0.7, 1.1))
        shading += 0.018 * bell(height - 0.2, 0.25) - under_bust
    return (own.centre_at(at) + own_across * own.radius_at(at), at), shading


def _worn_outline(pattern: Pattern, body: Body, alignment: Alignment, waistband: Floats | None) -> Tube:
    """Where the garment's sides fall: on the body where it is snug, and off it where there is cloth to spare."""
    parsing, unit, trunk, scale = body.parsing, body.unit, body.trunk, alignment.width_scale
    own_rows = np.linspace(pattern.box.top, pattern.box.bottom, _SAMPLES)
    rows, own_radius = alignment.body_row(own_rows), scale * pattern.trunk.radius_at(own_rows)
    # Below the hips a garment hangs round both legs.
    low = np.minimum(*(leg.centre_at(rows) - leg.radius_at(rows) for leg in body.legs))
    high = np.maximum(*(leg.centre_at(rows) + leg.radius_at(rows) for leg in body.legs))
    hanging = ramp(rows, parsing.trunk_row(1), parsing.trunk_row(1.5))
    centre = trunk.centre_at(rows) + hanging * ((low + high) / 2 - trunk.centre_at(rows))
    needed = 1.03 * (trunk.radius_at(rows) + hanging * ((high - low) / 2 - trunk.radius_at(rows)))
    drape = 0.15 + (_DRAPE - 0.15) * ramp(rows, parsing.trunk_row(0.3), parsing.trunk_row(0.65))
    drape += (0.95 - _DRAPE) * ramp(rows, parsing.trunk_row(0.8), parsing.trunk_row(1.5))
    if waistband is not None:
        tucked_at = float(np.interp(trunk.centre.mean(), np.arange(len(waistband)), waistband))
        drape *= ramp(rows, tucked_at - 0.02 * unit, tucked_at - 0.35 * unit)
    radius = needed + drape * np.maximum(own_radius - needed, 0)
    for arm in body.arms:
        extra = _gap_to(arm, rows, centre + arm.side * radius, body) / 2
        centre, radius = centre + arm.side * extra, radius + extra
    if pattern.shoulders:
        left, right = (_shoulder_edge(pattern, body, scale, side) for side in (0, 1))
        above = ramp(rows, trunk.along[0], rows[0] + 0.1 * unit)
        centre, radius = centre + above * ((left + right) / 2 - centre), radius + above * ((right - left) / 2 - radius)
    softness = 0.1 * unit / (rows[1] - rows[0])
    ratio = smooth(np.clip(radius / own_radius, 0.55, 1.4), softness)
    return Tube(DOWN, rows, smooth(centre, softness), ratio * own_radius)


def _gap_to(arm: Arm, rows: Floats, edge: Floats, body: Body) -> Floats:
    """Where an arm hangs against the body, how much wider the garment must be to go behind it."""
    x, y = arm.bend.point(arm.tube.along, arm.tube.edge(-arm.side))
    inner = np.interp(rows, np.maximum.accumulate(y), x, left=np.nan, right=np.nan)
    gap = np.nan_to_num(arm.side * (inner - edge) / body.unit, nan=1)
    between = Tube(DOWN, rows, edge, gap).sample_line(body.parsing.labels, edge + arm.side * gap * body.unit / 2)
    return body.unit * np.maximum(gap + 0.02, 0) * ramp(gap, 0.13, 0.07) * (between != Part.BACKGROUND)


def _shoulder_edge(pattern: Pattern, body: Body, scale: float, index: int) -> float:
    """The column that the trunk's side takes at the top, such that a seam or a strap stays on the shoulder."""
    side, chest, unit = SIDES[index], pattern.trunk.radius[0], body.unit
    to_cap = side * (body.arms[index].cap[0] - body.middle)
    share = abs(pattern.shoulders[index][-1, 0] - pattern.trunk.centre[0]) / chest
    if pattern.sleeves[index] is not None and not pattern.has_straps:
        reach = np.clip(scale * chest, to_cap - 0.04 * unit, to_cap + 0.03 * unit)
    else:
        reach = min(scale * chest, (to_cap - 0.09 * pattern.has_straps * unit) / max(share, 0.1))
    return body.middle + side * max(float(reach), 0.2 * unit)


def _tilt(pair: Floats) -> float:
    return float(np.clip((pair[1, 1] - pair[0, 1]) / max(pair[1, 0] - pair[0, 0], 1), -0.3, 0.3))
