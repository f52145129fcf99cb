"""Draws a sleeve along an arm, its outer edge carrying on from the shoulder's."""

import numpy as np

from core.arrays import Flags, Floats, bell, grow, ramp
from core.fit.alignment import Alignment
from core.fit.arms import Arm
from core.fit.light import Light, creases
from core.fit.pattern import Pattern
from core.fit.sheet import Piece, Sheet
from core.fit.tube import Axis, Tube, smooth

_SAMPLES = 64
_LONG_SLEEVE = 1.53  # shoulder widths; a longer sleeve is worn to the wrist
_FLARE = 0.07
_DRAPE = 0.5  # how much of its spare width a sleeve keeps


def sleeve_piece(
    cloth: Flags,
    pattern: Pattern,
    arm: Arm,
    trunk: tuple[Floats, Floats],
    alignment: Alignment,
    sheet: Sheet,
    light: Light,
) -> Piece:
    """`trunk` is the pattern's point for each cell of the sheet, on the trunk."""
    side, tube, unit, scale = arm.side, arm.tube, light.unit, alignment.width_scale
    seam = float(pattern.trunk.edge(side)[0])
    tip = np.array([seam, _top_at(cloth, seam)])
    own = _own_tube(cloth, tip, side, unit / scale)
    x, y = sheet.points
    along, across = tube.axis.local(x, y)
    joint = np.unravel_index((np.square(trunk[0] - tip[0]) + np.square(trunk[1] - tip[1])).argmin(), along.shape)
    start = float(np.clip(along[joint], -0.2 * unit, 0.5 * unit))
    length, room = own.along[-1], max(tube.along[-1] + 0.02 * unit - start, 1)
    is_long = length * scale > 0.97 * room or length * alignment.body_scale > _LONG_SLEEVE * unit
    length_scale = room / length if is_long else scale

    if start + length * length_scale < arm.bend.elbow:  # a forearm that is bent back must not drag it
        along, across = arm.bend.upper.local(x, y)

    own_radius = own.radius_at((tube.along - start) / length_scale)
    needed = 1.03 * tube.radius + 0.008 * unit
    is_short = np.interp(length * scale / unit, (0.7, 1.1), (1, 0))
    # A short sleeve does not cling to the arm: it hangs straight from the shoulder, and stands off a little.
    hanging = np.maximum.accumulate(side * tube.centre + needed) + _FLARE * np.clip(tube.along, 0, 0.6 * unit)
    stand_off = is_short * (hanging - side * tube.centre - needed) * max(arm.bend.upper.direction[1], 0) ** 3 / 2
    centre, needed = tube.centre + side * stand_off, needed + stand_off
    ratio = (needed + _DRAPE * np.maximum(scale * own_radius - needed, 0)) / own_radius
    most = np.interp(length * scale / unit, (0.4, 0.9), (1.3, 1.6))  # a cap's width says little
    ratio = smooth(np.clip(ratio, 0.6 * scale, most * scale), 4)
    # Spare cloth stands off both sides of a hanging arm, and hangs below a lifted one.
    spare = 2 * np.maximum(ratio * own_radius - needed, 0) * max(arm.bend.upper.direction[1], 0) ** 3
    outer = centre + side * (needed + 0.55 * spare * np.clip(tube.along / (0.55 * unit) + 0.15, 0, 1))

    bent = min(abs(arm.bend.turn), 1.3) + 0.35
    gathered = 0.25 + bent * bell(along - arm.bend.elbow, 0.25 * unit) * (length * length_scale > arm.bend.elbow)
    inwards = (across - np.interp(along, tube.along, outer)) / np.interp(along, tube.along, ratio)
    at = (along - start) / length_scale
    round_arm = side + inwards / own.radius_at(at)
    ridges, ridge_light = creases(along * 5 / unit + 0.7 * side * round_arm + 9 * side, 0.7 * round_arm, light)
    at = at - (0.018 * np.maximum(1 - round_arm**2, 0) + 0.004 * gathered * ridges) * unit / scale
    source = np.array(own.axis.point(at, own.centre_at(at) + side * own.radius_at(at) + inwards))
    # At the shoulder the sleeve moves with the trunk, so the seam stays closed.
    held = bell(np.hypot(x - x[0, joint[1]], y - y[joint[0], 0]), 0.15 * unit)
    on_trunk = np.array(trunk)
    source += held * (on_trunk - source)[:, joint[0], joint[1], None, None]
    in_trunk = ramp(side * (trunk[0] - seam) * scale, 0.02 * unit, -0.1 * unit) * ramp(along, 0.45 * unit, 0.15 * unit)
    source_x, source_y = source + in_trunk * (on_trunk - source)

    past_seam = side * (source_x - pattern.trunk.centre_at(source_y)) - pattern.trunk.radius_at(source_y)
    on_arm = tube.radius_at(along) + 0.04 * unit + side * (across - tube.centre_at(along))
    forward = np.minimum(np.minimum(past_seam * scale, on_arm), on_arm + 0.75 * (along - 0.45 * unit))
    over_trunk = forward if arm.in_front else np.full_like(forward, -1)
    shading = (light.on_cloth(round_arm) + 0.055 * gathered * ridge_light) * ramp(along, -0.1 * unit, 0.25 * unit)
    inner_side = bell(side * round_arm + 1, 0.6)
    shading -= 0.1 * inner_side * ramp(along, 0.15 * unit, 0.4 * unit) * ramp(along, unit, 0.5 * unit)
    return Piece.of(_with_armhole(cloth, pattern, tip, unit / scale), (source_x, source_y), shading, over_trunk)


def _top_at(cloth: Flags, seam: float) -> float:
    columns = np.flatnonzero(cloth.any(axis=0))
    return float(cloth[:, columns[np.argsort(np.abs(columns - seam))[:4]]].any(axis=1).argmax())


def _own_tube(cloth: Flags, tip: Floats, side: int, unit: float) -> Tube:
    """The sleeve as it lies in its photo, measured from the shoulder's tip along its outer edge."""
    points = np.argwhere(cloth[::2, ::2])[:, ::-1] * 2 if cloth[::2, ::2].any() else tip[None]
    root = tip + unit * np.array([-0.04 * side, 0.13])
    reach = np.linalg.norm(points - root, axis=1)
    axis = Axis.between(root, points[reach >= np.median(reach)].mean(axis=0))
    for _ in range(2):
        axis = Axis(tip, axis.direction)
        along, across = axis.local(*points.T)
        stations = np.linspace(0, max(float(along.max()), 4), _SAMPLES)
        guess = Tube(axis, stations, np.full(_SAMPLES, across.mean()), np.full(_SAMPLES, 0.6 * unit))
        low, high = guess.extent(cloth, 1)
        outer = (low, high)[side > 0]
        between_ends = (stations > min(0.2 * unit, 0.3 * stations[-1])) & (stations < 0.8 * stations[-1])
        straight = np.isfinite(outer) & between_ends
        lean = np.clip(np.polyfit(stations[straight], outer[straight], 1)[0], -0.6, 0.6) if straight.sum() > 2 else 0
        axis = Axis.between(tip, np.array(axis.point(np.array(1), np.array(0.7 * lean))))
    # The armhole and the cuff are cut on a slant.
    length = stations[-1]
    is_whole = stations < max(length - 0.12 * unit, 0.8 * length)
    outer = np.where(is_whole & (stations > min(0.2 * unit, 0.4 * length)), outer, np.nan)
    width = np.where(is_whole & (stations > min(0.5 * unit, 0.62 * length)), high - low, np.nan)
    outer, width = _held(stations, outer, 0, 0.07 * unit), _held(stations, width, 0.3 * unit, 0.07 * unit)
    radius = np.maximum(width, 0.12 * unit) / 2
    return Tube(guess.axis, stations, outer - side * radius, radius)


def _held(stations: Floats, values: Floats, fallback: float, softness: float) -> Floats:
    known = np.isfinite(values)
    filled = np.interp(stations, stations[known], values[known]) if known.any() else np.full_like(stations, fallback)
    return smooth(filled, softness / stations[1])


def _with_armhole(cloth: Flags, pattern: Pattern, tip: Floats, unit: float) -> Flags:
    """With a strip of the trunk, which lies behind it and fills the armpit when the arm lifts."""
    rows, columns = np.ogrid[: cloth.shape[0], : cloth.shape[1]]
    inwards = np.abs(columns - tip[0])
    seam = np.flatnonzero((cloth & grow(pattern.outline & ~cloth, 1.5)).any(axis=1))
    end = min(seam[-1] if len(seam) else 0, tip[1] + 0.75 * unit)
    strip = (inwards < 0.25 * unit) & (rows > tip[1] + 0.9 * inwards) & (rows < end - 0.5 * inwards)
    return grow(cloth, 2) & (cloth | ~pattern.outline) | strip & ~pattern.neck
