"""The body beneath a model's clothes, estimated from the joints and the outline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Flags, Floats
from core.fit.arms import Arm, find_arms
from core.fit.tube import DOWN, SIDES, Axis, Tube, smooth, steadied
from core.masks.parts import CLOTHES, Joint, Parsing, Part, body_unit

# A typical figure. Heights are in trunk lengths below the shoulders; widths are in shoulder widths.
_TRUNK_ROWS = (0.26, 0.42, 0.65, 1.0, 1.15)  # armpits, bust, waist, hips, crotch
_TRUNK_RADII = (0.44, 0.43, 0.385, 0.5, 0.52)
_LEG_RADII = (0.27, 0.235, 0.16, 0.165, 0.115, 0.085)  # hip, thigh, knee, calf, shin, ankle
_NECK_RADIUS, _NECK_RISE = 0.155, 0.27
_SHOULDER_SAG = 0.022  # below the straight line from the neck to the cap
_SAMPLES = 48


@dataclass(frozen=True, eq=False)
class Body:
    """In the parsing's pixels. Pairs run from the picture's left to its right."""

    parsing: Parsing
    unit: float  # from `body_unit`
    neck: Tube  # from the jaw to the collarbones
    trunk: Tube  # from the armpits to the crotch
    arms: tuple[Arm, ...]
    legs: tuple[Tube, ...]
    shoulder_columns: Floats
    shoulder_line: Floats  # the row of the shoulders' top in each of those columns

    def shoulder_row(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self.shoulder_columns, self.shoulder_line), np.float32)

    @cached_property
    def breastbone(self) -> float:
        """The column of the front's middle. When the body turns, the old neckline's lowest point moves with it."""
        rows = self.neck.along[0] + self.unit * np.linspace(0.15, 0.9, 32)
        chest = Tube(DOWN, rows, np.full(32, self.middle), np.full(32, 0.2 * self.unit))
        low, high = chest.run(self.parsing.where(Part.SKIN) & ~self.parsing.arms, 2)
        is_open = np.logical_and.accumulate(np.isfinite(low + high))
        lowest = ((low + high) / 2)[is_open][-4:]
        return float(np.median(lowest)) if len(lowest) else self.middle

    @property
    def middle(self) -> float:
        """The column at the base of the neck."""
        return float(self.neck.centre[-1])


def estimate_body(parsing: Parsing) -> Body:
    shoulders = parsing.pair(Joint.LEFT_SHOULDER)
    width = max(float(np.linalg.norm(shoulders[1] - shoulders[0])), 0.4 * parsing.trunk_length)
    unit = body_unit(width, parsing.trunk_length)
    figure, skin = parsing.where(*CLOTHES, Part.SKIN), parsing.where(Part.SKIN)
    arms, neck = find_arms(parsing, figure, unit), _neck(parsing, figure, unit)
    trunk = _trunk(parsing, figure, arms, (width + unit) / 2)
    legs = _legs(parsing, figure & ~parsing.arms, skin, unit)
    return Body(parsing, unit, neck, trunk, arms, legs, *_shoulder_line(parsing, figure, neck, arms, unit))


def _neck(parsing: Parsing, figure: Flags, unit: float) -> Tube:
    base = parsing.pair(Joint.LEFT_SHOULDER).mean(axis=0)
    rows = base[1] + unit * np.linspace(-0.5, -0.1, 16)
    towards_nose = np.clip(parsing.joints[Joint.NOSE, 0] - base[0], -0.4 * unit, 0.4 * unit)
    typical = Tube(DOWN, rows, base[0] + towards_nose * np.linspace(0.45, 0.15, 16), np.full(16, _NECK_RADIUS * unit))
    low, high = typical.run(figure, 2.2)
    radius = (high - low) / 2
    is_neck = (radius > 0.7 * typical.radius) & (radius < 1.35 * typical.radius)
    if not is_neck.any():
        return typical
    is_neck &= radius < 1.12 * radius[is_neck].min()
    shift = np.median(((low + high) / 2 - typical.centre)[is_neck]) * np.linspace(1, 0.75, 16)
    return Tube(DOWN, rows, typical.centre + shift, np.full(16, min(radius[is_neck].min(), 0.175 * unit)))


def _trunk(parsing: Parsing, figure: Flags, arms: tuple[Arm, ...], width: float) -> Tube:
    shares = np.linspace(_TRUNK_ROWS[0], _TRUNK_ROWS[-1], _SAMPLES)
    rows = parsing.trunk_row(0) + shares * parsing.trunk_length
    ends = [parsing.pair(joint)[:, 0].mean() for joint in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP)]
    typical = Tube(DOWN, rows, np.interp(shares, (0, 1), ends), width * np.interp(shares, _TRUNK_ROWS, _TRUNK_RADII))
    beside_arms = typical.run((figure | parsing.where(Part.ACCESSORY)) & ~parsing.arms, 1.6)
    outlines = typical.run(parsing.labels > 0, 2.4)
    edges = []
    for side, arm, edge, outline in zip(SIDES, arms, beside_arms, outlines, strict=True):
        own = typical.edge(side)
        bulge, room = side * (edge - own), side * (outline - own)
        is_seen = room - bulge < 0.04 * width
        is_bare = typical.sample_line(parsing.labels, edge + side * 0.05 * width) == Part.SKIN
        # Behind an arm the trunk goes on a little, and a sleeve's inner edge is a guess.
        trust = np.where(is_seen, 1, np.where(is_bare, 0.3, 0.08)) * (np.abs(bulge) < 0.22 * width)
        found = np.where(is_seen, bulge, bulge + 0.025 * width)
        is_top = typical.sample_line(parsing.labels, edge - side * 0.03 * width) == Part.UPPER
        found = np.where(is_top, np.minimum(found, 0.07 * width), found)  # a loose top stands off the body
        if not arm.in_front:  # what passes for this arm may be the trunk
            found = np.where(is_seen | is_bare, found, np.fmax(found, np.fmin(room, 0.02 * width)))
        found, trust = np.where(trust > 0, found, 0), np.maximum(trust, 0.02)
        edges.append(own + side * steadied(found, trust, 3.2))
    return typical.with_edges(*edges)


def _shoulder_line(
    parsing: Parsing, figure: Flags, neck: Tube, arms: tuple[Arm, ...], unit: float
) -> tuple[Floats, Floats]:
    """From each side of the neck out to the top of that shoulder's cap."""
    shoulders, shares = parsing.pair(Joint.LEFT_SHOULDER), np.linspace(0, 1, _SAMPLES // 2)
    halves = []
    for arm in arms:
        side, radius = arm.side, arm.tube.radius[0]
        end = arm.cap + radius * np.array([0.4 * side, -0.92])
        column = neck.edge(side)[-1]
        joints_row = np.interp(column, np.sort(shoulders[:, 0]), shoulders[:, 1])
        start = np.array([column, (joints_row - _NECK_RISE * unit + end[1] - 0.15 * unit) / 2])
        end[0] = column + side * max(side * (end[0] - column), 0.1 * unit)
        columns, typical = np.linspace(start, end, len(shares)).T
        typical = typical + _SHOULDER_SAG * unit * np.sin(np.pi * shares**0.7)
        # Seen from the side, the shoulders' top is one edge of a level tube.
        level = Tube(Axis(np.zeros(2), np.array([1.0, 0.0])), columns, -typical, np.full_like(typical, 0.14 * unit))
        top = level.run(figure, 1)[1]
        is_seen = level.sample_line(parsing.labels, top + 0.015 * unit) == Part.BACKGROUND
        is_bare = level.sample_line(parsing.labels, top - 0.015 * unit) == Part.SKIN
        rise = top + typical
        # A collar or a hood may stand above the shoulder, and hair hides it only from above.
        rise = np.where(is_bare, rise, np.minimum(rise - 0.008 * unit, 0.05 * unit))
        trust = np.where(is_seen, np.where(is_bare, 1, 0.4), 0.1 * (rise > 0))
        rise, trust = np.where(trust > 0, np.nan_to_num(rise), 0), np.maximum(trust, 0.01)
        if not is_bare[-1]:  # a padded or puffed shoulder is not the body's
            rise[-1], trust[-1] = 0, 2
        line = np.c_[columns, typical - steadied(rise, trust, 2.2)]
        round_cap = line[-1] + radius * np.array([(0.2 * side, 0.11), (0.37 * side, 0.28)])
        halves.append(np.vstack([line, round_cap])[::side])
    columns, rows = np.vstack(halves).T
    return columns, rows


def _legs(parsing: Parsing, figure: Flags, skin: Flags, unit: float) -> tuple[Tube, ...]:
    hips, knees, ankles = (parsing.pair(joint) for joint in (Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE))
    length = parsing.trunk_length
    # Joints below the frame are guesses that fall short, so such legs are given a typical length.
    hip = parsing.trunk_row(1)
    least_thigh = 0.75 if knees[:, 1].max() > 0.97 * parsing.size[1] else 0.3
    least_shin = 0.72 if ankles[:, 1].max() > 0.99 * parsing.size[1] else 0.3
    knee = max(parsing.row(Joint.LEFT_KNEE), hip + least_thigh * length)
    ankle = max(parsing.row(Joint.LEFT_ANKLE), knee + least_shin * length)
    rows = np.linspace(hip, ankle, 2 * _SAMPLES)
    stations = [hip, hip + 0.35 * (knee - hip), knee, knee + 0.3 * (ankle - knee), knee + 0.7 * (ankle - knee), ankle]
    radius = unit * np.interp(rows, stations, _LEG_RADII)
    hip_columns = hips[:, 0].mean() + np.array([-0.25, 0.25]) * unit
    centres = [
        np.interp(rows, (hip, knee, ankle), columns)
        for columns in zip(hip_columns, knees[:, 0], ankles[:, 0], strict=True)
    ]
    between_legs = np.interp(np.arange(parsing.size[1]), rows, (centres[0] + centres[1]) / 2)
    on_left = np.arange(parsing.size[0], dtype=np.int16) < between_legs.astype(np.int16)[:, None]
    return tuple(
        _leg(Tube(DOWN, rows, centre, radius), figure & half, skin, unit)
        for centre, half in zip(centres, (on_left, ~on_left), strict=True)
    )


def _leg(typical: Tube, outline: Flags, skin: Flags, unit: float) -> Tube:
    """Bare skin gives a leg's width. Cloth gives only its middle, and a width that it cannot exceed."""
    low, high = typical.extent(outline, 2)
    radius = (high - low) / 2
    bare = typical.sample_line(skin, (low + high) / 2)
    trusted = (radius > 0.6 * typical.radius) & (radius < 1.75 * typical.radius)
    radius = np.where(bare, np.minimum(radius, 1.4 * typical.radius), np.minimum(0.95 * radius, 1.05 * typical.radius))
    if (bare & trusted).any():  # a hem stands off the leg, so the skin below it is the better guide
        trusted &= (smooth(bare, 1.5) > 0.9) | (np.abs(typical.along[:, None] - typical.along[bare]).min(axis=1) > unit)
    centre = np.where(trusted, (low + high) / 2, np.nan)
    return typical.between(centre - radius, centre + radius, 0.1 * unit)
