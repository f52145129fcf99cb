"""Bends an aligned garment to the pose, piece by piece."""

import numpy as np

from core.arrays import Floats, grow, ramp
from core.fit.alignment import Alignment
from core.fit.body import Body
from core.fit.light import Light
from core.fit.pattern import Pattern, tube_within
from core.fit.sheet import Piece, Sheet
from core.fit.sleeves import sleeve_piece
from core.fit.trunk import trunk_layout
from core.fit.tube import DOWN, SIDES, Tube, smooth
from core.masks.regions import without_specks

_SAMPLES = 96
_FULL_LENGTH = 4.6  # trousers this many times their half waistband are worn to the ankle


def sheet_for(pattern: Pattern, body: Body, alignment: Alignment) -> Sheet:
    """With room for the garment however it is posed."""
    box = pattern.box
    top, hem = alignment.body_row(np.array([box.top, box.bottom]))
    columns = alignment.on_body[0] + (np.array([box.left, box.right]) - alignment.on_garment[0]) * alignment.width_scale
    reach = 1.1 * pattern.trunk.radius.max() * alignment.width_scale
    points = [np.c_[columns, (top, hem)], np.c_[body.trunk.centre_at(hem) + reach * np.array(SIDES), (hem, hem)]]
    for limb in [arm.tube for arm in body.arms if pattern.has_sleeves]:
        points += [np.transpose(limb.axis.point(limb.along, limb.edge(side))) for side in SIDES]
    for leg in body.legs if hem > body.parsing.trunk_row(1) else ():
        rows = leg.along if _is_full_length(pattern) else np.minimum(leg.along, hem)
        points += [np.c_[leg.centre_at(rows) + side * leg.radius_at(rows), rows] for side in SIDES]
    return Sheet.around(np.vstack(points), body.unit)


def flat_pieces(pattern: Pattern, alignment: Alignment, sheet: Sheet) -> list[Piece]:
    """The garment in one piece, as the paper places it."""
    return [Piece.of(~pattern.neck, alignment.source(*sheet.points))]


def posed_pieces(
    pattern: Pattern, body: Body, alignment: Alignment, waistband: Floats | None, sheet: Sheet, light: Light
) -> list[Piece]:
    """From back to front. `waistband` has the rows at which a tucked top is gathered."""
    if pattern.legs:
        return [_leg(pattern, body, alignment, side, sheet, light) for side in (0, 1)]
    source, shading = trunk_layout(pattern, body, alignment, waistband, sheet, light)
    cloth, pieces = ~pattern.neck, list[Piece]()
    for sleeve, arm in zip(pattern.sleeves, body.arms, strict=True):
        if sleeve is not None:
            cloth &= ~(grow(sleeve, 3) & (sleeve | ~pattern.outline))
            pieces.append(sleeve_piece(sleeve, pattern, arm, source, alignment, sheet, light))
    if pieces:
        cloth &= grow(without_specks(cloth & pattern.outline, 0.02), 3)  # crumbs of sleeve would float in the air
    return [*pieces, Piece.of(cloth, source, shading)]


def _is_full_length(pattern: Pattern) -> bool:
    return bool(pattern.legs) and pattern.box.size[1] > _FULL_LENGTH * pattern.worn_radius


def _leg(pattern: Pattern, body: Body, alignment: Alignment, side: int, sheet: Sheet, light: Light) -> Piece:
    cloth, leg = pattern.legs[side], body.legs[side]
    trunk, parsing, scale = body.trunk, body.parsing, alignment.width_scale
    own = tube_within(pattern.trunk, cloth)
    top, hem = alignment.body_row(np.array([pattern.box.top, pattern.box.bottom]))
    if _is_full_length(pattern):
        hem = np.clip(hem, leg.along[-1], leg.along[-1] + 0.1 * body.unit)
    rows = np.linspace(top, max(hem, top + 1), _SAMPLES)
    own_rows = np.linspace(pattern.box.top, pattern.box.bottom, _SAMPLES)
    # Above the crotch, a leg is its half of the trunk.
    apart = ramp(rows, parsing.trunk_row(1.05), parsing.trunk_row(1.5))
    half = trunk.radius_at(rows) / 2
    centre = (1 - apart) * (trunk.centre_at(rows) + SIDES[side] * half) + apart * leg.centre_at(rows)
    needed = 1.03 * ((1 - apart) * half + apart * leg.radius_at(rows)) / own.radius_at(own_rows)
    ratio = np.clip(needed + 0.8 * apart * np.maximum(scale - needed, 0), 0.6 * scale, 1.45 * scale)
    softness = 0.1 * body.unit / (rows[1] - rows[0])
    on = Tube(DOWN, rows, smooth(centre, 2), smooth(ratio, softness) * own.radius_at(own_rows))
    x, y = sheet.points
    round_waist = np.maximum(1 - np.square((x - trunk.centre_at(top)) / trunk.radius_at(top)), 0)
    sag = 0.04 * body.unit * round_waist * ramp(y, parsing.trunk_row(1.1), top)
    at = own_rows[0] + (y - sag - top) * np.ptp(own_rows) / np.ptp(rows)
    across = (x - on.centre_at(y)) / on.radius_at(y)
    parted = np.interp(y, rows, apart)
    round_hips = light.on_cloth((across + SIDES[side]) / 2)
    shading = round_hips + parted * (light.on_cloth(across) - round_hips)
    return Piece.of(grow(cloth, 3), (own.centre_at(at) + across * own.radius_at(at), at), shading)
