"""Bends an aligned garment to the pose, piece by piece."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.arrays import Flags, Floats, grow, ramp
from core.fit.alignment import Alignment
from core.fit.body import Arm, Body
from core.fit.pattern import Pattern
from core.fit.tube import DOWN, Axis, Tube, smooth
from core.masks.parts import Category, Joint
from core.masks.regions import without_specks

Source = Callable[[Floats, Floats], tuple[Floats, Floats]]  # from body pixels to garment pixels
_SAMPLES = 96
_LONG_SLEEVE = 0.86  # a sleeve that covers this much of the arm is worn to the wrist
_TRUNK_DRAPE, _SLEEVE_DRAPE = 0.5, 0.3  # how much of its spare width cloth keeps
_FULL_LENGTH = 4.6  # trousers this many times their half waistband are worn to the ankle


class Depth(IntEnum):
    BEHIND_TRUNK = 0
    TRUNK = 1
    BEFORE_FOREARMS = 2


@dataclass(frozen=True, eq=False)
class Piece:
    cloth: Flags  # the part of the garment photo that it may show
    source: Source
    depth: Depth = Depth.TRUNK
    share: Callable[[Floats, Floats], Floats] | None = None  # where on the body it may show


def flat_pieces(pattern: Pattern, alignment: Alignment) -> list[Piece]:
    """The garment in one piece, as the paper places it."""
    return [Piece(~pattern.neck, alignment.source)]


def posed_pieces(pattern: Pattern, body: Body, alignment: Alignment, waistband: Floats | None) -> list[Piece]:
    """From back to front. `waistband` has the rows at which a tucked top is gathered."""
    if pattern.legs:
        return [_leg(pattern, body, alignment, side) for side in (0, 1)]
    trunk = _trunk_source(pattern, body, alignment, waistband)
    cloth, pieces = ~pattern.neck, list[Piece]()
    for sleeve, arm in zip(pattern.sleeves, body.arms, strict=True):
        if sleeve is not None:
            cloth &= ~(grow(sleeve, 4) & (sleeve | ~pattern.outline))
            pieces += _sleeve(sleeve, pattern, arm, trunk, alignment.width_scale, body.unit)
    if pieces:
        cloth &= grow(without_specks(cloth & pattern.outline, 0.02), 4)  # crumbs of sleeve would float in the air
    return sorted([*pieces, Piece(cloth, trunk)], key=lambda piece: piece.depth)


def _wrapped(own: Tube, own_along: Floats, on: Tube, scale: float, drape: Floats | float, softness: float) -> Source:
    """Maps (along, across) on a body's tube to the garment's. Cloth stretches to cover, and else partly drapes."""
    own_radius = own.radius_at(own_along)
    needed = 1.04 * on.radius / own_radius
    ratio = np.clip(needed + drape * np.maximum(scale - needed, 0), 0.6 * scale, 1.45 * scale)
    ratio = smooth(ratio, softness / (on.along[1] - on.along[0]))

    def source(along: Floats, across: Floats) -> tuple[Floats, Floats]:
        slope = (own_along[-1] - own_along[0]) / np.ptp(on.along)
        at = own_along[0] + (along - on.along[0]) * slope
        return own.axis.point(
            at, own.centre_at(at) + (across - on.centre_at(along)) / np.interp(along, on.along, ratio)
        )

    return source


def _trunk_source(pattern: Pattern, body: Body, alignment: Alignment, waistband: Floats | None) -> Source:
    parsing, unit = body.parsing, body.unit
    rows = alignment.body_row(np.linspace(pattern.box.top, pattern.box.bottom, _SAMPLES))
    # Below the hips a garment hangs round both legs.
    low = np.minimum(*(leg.centre_at(rows) - leg.radius_at(rows) for leg in body.legs))
    high = np.maximum(*(leg.centre_at(rows) + leg.radius_at(rows) for leg in body.legs))
    hanging = ramp(rows, parsing.trunk_row(1), parsing.trunk_row(1.5))
    centre = body.trunk.centre_at(rows) + hanging * ((low + high) / 2 - body.trunk.centre_at(rows))
    radius = body.trunk.radius_at(rows) + hanging * ((high - low) / 2 - body.trunk.radius_at(rows))
    is_lower = pattern.garment.category is Category.LOWER
    if not is_lower:
        centre += (alignment.on_body[0] - body.trunk.centre[0]) * ramp(rows, body.trunk.along[0], rows[0])
    on = Tube(DOWN, rows, smooth(centre, 0.12 * unit / (rows[1] - rows[0])), radius)
    drape = _TRUNK_DRAPE + (0.95 - _TRUNK_DRAPE) * ramp(rows, parsing.trunk_row(0.8), parsing.trunk_row(1.5))
    if waistband is not None:
        tucked_at = float(np.median(waistband))
        drape *= ramp(rows, tucked_at - 0.1 * unit, tucked_at - 0.5 * unit)
    wrapped = _wrapped(pattern.trunk, alignment.garment_row(rows), on, alignment.width_scale, drape, 0.15 * unit)
    shoulder_tilt, hip_tilt = (_tilt(parsing.pair(joint)) for joint in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    columns = body.shoulder_columns
    drop = shoulder_tilt * (columns - alignment.on_body[0])
    if not is_lower:
        drop += _shoulder_gap(pattern, body, wrapped(np.full_like(columns, rows[0]), columns)[0], alignment, drop)

    def source(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        lower = ramp(y, parsing.trunk_row(-0.1), parsing.trunk_row(0.8))
        sag = (1 - lower) * np.interp(x, columns, drop) + lower * 0.5 * hip_tilt * (x - on.centre_at(y))
        return wrapped(y - sag, x)

    return source


def _tilt(pair: Floats) -> float:
    return float(np.clip((pair[1, 1] - pair[0, 1]) / max(pair[1, 0] - pair[0, 0], 1), -0.3, 0.3))


def _shoulder_gap(pattern: Pattern, body: Body, own_columns: Floats, alignment: Alignment, drop: Floats) -> Floats:
    """How far each column of the garment must move down to lie on the shoulder, where it has cloth there."""
    strips = pattern.outline[:, np.clip(own_columns, 0, pattern.outline.shape[1] - 1).astype(int)]
    gap = body.shoulder_line - 0.012 * body.unit - alignment.body_row(strips.argmax(axis=0)) - drop
    across = np.abs(body.shoulder_columns - body.shoulder_columns.mean()) / body.unit
    resting = strips.any(axis=0) & (np.abs(gap) < 0.13 * body.unit) & (across > 0.24) & (across < 0.54)
    if not resting.any():
        return np.zeros_like(gap)
    return smooth(np.interp(body.shoulder_columns, body.shoulder_columns[resting], gap[resting]), 6)


def _sleeve(cloth: Flags, pattern: Pattern, arm: Arm, trunk: Source, scale: float, unit: float) -> Iterator[Piece]:
    shoulder = arm.upper.axis.origin
    root = np.array(trunk(*shoulder[:, None]))[:, 0]
    points = np.argwhere(cloth)[::7, ::-1]
    reach = np.linalg.norm(points - root, axis=1)
    axis = Axis.between(root, points[reach >= np.quantile(reach, 0.5)].mean(axis=0))
    length = max(float(axis.local(*points.T)[0].max()), 4)
    along = np.linspace(0, length, _SAMPLES)
    guess = Tube(axis, along, 0 * along, np.full(_SAMPLES, 0.5 * unit / scale))
    low, high = guess.extent(cloth, 1)
    # The armhole and the cuff are cut on a slant.
    slanted = (along < min(0.4 * unit / scale, 0.6 * length)) | (
        along > max(length - 0.15 * unit / scale, 0.8 * length)
    )
    low[slanted] = high[slanted] = np.nan
    own = guess.between(low, high, 0.08 * unit / scale)

    elbow, arm_length = arm.upper.along[-1], arm.upper.along[-1] + arm.fore.along[-1]
    full_length = length * scale > _LONG_SLEEVE * min(arm_length, 1.65 * unit)
    length_scale = arm_length / length if full_length else scale
    with_seam = grow(cloth, 3) & (cloth | ~pattern.outline)
    armhole = np.s_[: max(0, int(root[1] + 0.35 * unit / scale))]
    with_seam[armhole] = (grow(cloth, 0.18 * unit / scale) & ~pattern.neck)[armhole]
    upper, fore = (
        _wrapped(own, (start + bone.along) / length_scale, bone, scale, _SLEEVE_DRAPE, 0.15 * unit)
        for bone, start in ((arm.upper, 0), (arm.fore, elbow))
    )

    def upper_source(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        # At the shoulder the sleeve moves with the trunk, so the seam stays closed.
        free = ramp(np.hypot(x - shoulder[0], y - shoulder[1]), 0.08 * unit, 0.6 * unit)
        on_trunk, on_arm = np.array(trunk(x, y)), np.array(upper(*arm.upper.axis.local(x, y)))
        source_x, source_y = on_trunk + free * (on_arm - on_trunk)
        return source_x, source_y

    def ending_at_elbow(bone: Tube, at: float, sign: int) -> Callable[[Floats, Floats], Floats]:
        def share(x: Floats, y: Floats) -> Floats:
            along, across = bone.axis.local(x, y)
            past = sign * (along - at)
            radius = max(1.04 * float(bone.radius_at(at)), 0.9 * scale * float(own.radius_at(elbow / length_scale)))
            cap = ramp(np.hypot(past, across - bone.centre_at(at)), radius + 1, radius - 1)
            # Far from the bone, the map folds back onto the sleeve.
            reach = max(bone.radius.max(), scale * own.radius.max()) + 0.12 * unit
            near = ramp(np.abs(across - bone.centre_at(along)), reach, reach - 3) * (along > -0.35 * unit)
            return near * np.maximum(ramp(past, 2, 0), cap * (1 if sign > 0 else ramp(past, radius, 0)))

        return share

    yield Piece(with_seam, upper_source, Depth.BEHIND_TRUNK, ending_at_elbow(arm.upper, elbow, 1))
    if length * length_scale > elbow:
        depth = Depth.BEFORE_FOREARMS if arm.fore_in_front else Depth.BEHIND_TRUNK
        yield Piece(with_seam, lambda x, y: fore(*arm.fore.axis.local(x, y)), depth, ending_at_elbow(arm.fore, 0, -1))


def _leg(pattern: Pattern, body: Body, alignment: Alignment, side: int) -> Piece:
    cloth, leg, trunk, parsing = pattern.legs[side], body.legs[side], body.trunk, body.parsing
    low, high = pattern.trunk.extent(cloth, 1.2)
    low[:3] = high[:3] = low[-10:] = high[-10:] = np.nan
    own = pattern.trunk.between(low, high, 0.02 * pattern.box.size[1])
    top, hem = alignment.body_row(np.array([pattern.box.top, pattern.box.bottom]))
    ankle = leg.along[-1]
    if pattern.box.size[1] > _FULL_LENGTH * pattern.trunk.radius[0]:
        hem = np.clip(hem, ankle, ankle + 0.1 * body.unit)
    rows = np.linspace(top, hem, _SAMPLES)
    # Above the crotch, a leg is its half of the trunk.
    apart = ramp(rows, parsing.trunk_row(1.05), parsing.trunk_row(1.5))
    half = trunk.radius_at(rows) / 2
    centre = (1 - apart) * (trunk.centre_at(rows) + (2 * side - 1) * half) + apart * leg.centre_at(rows)
    on = Tube(DOWN, rows, smooth(centre, 2), (1 - apart) * half + apart * leg.radius_at(rows))
    own_rows = np.linspace(pattern.box.top, pattern.box.bottom, _SAMPLES)
    wrapped = _wrapped(own, own_rows, on, alignment.width_scale, 0.8 * apart, 0.1 * body.unit)
    return Piece(grow(cloth, 4), lambda x, y: wrapped(y, x))
