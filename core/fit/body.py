"""The body beneath a model's clothes, estimated from the joints and the outline."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats
from core.fit.tube import DOWN, Axis, Tube
from core.masks.parts import CLOTHES, Joint, Parsing, Part

# A typical figure. Heights are in trunk lengths below the shoulders; widths are in shoulder widths.
ARMPIT = 0.28
_TRUNK_ROWS, _TRUNK_RADII = (ARMPIT, 0.45, 0.65, 1.0, 1.15), (0.47, 0.44, 0.41, 0.5, 0.52)
_SHOULDER_COLUMNS, _SHOULDER_RISES = (0.0, 0.17, 0.24, 0.5, 0.6, 0.66), (0.34, 0.32, 0.23, 0.115, 0.04, -0.1)
_UPPER_ARM_RADII, _FOREARM_RADII = (0.145, 0.15, 0.135, 0.115), (0.115, 0.12, 0.09, 0.072)
_LEG_RADII = (0.27, 0.235, 0.16, 0.165, 0.115, 0.085)  # hip, thigh, knee, calf, shin, ankle
_SAMPLES = 48


@dataclass(frozen=True, eq=False)
class Arm:
    upper: Tube  # from the shoulder to the elbow
    fore: Tube  # from the elbow to the wrist
    fore_in_front: bool  # of the trunk


@dataclass(frozen=True, eq=False)
class Body:
    """In the parsing's pixels. Pairs run from the picture's left to its right."""

    parsing: Parsing
    unit: float  # the width between the shoulder joints, were they seen square on
    trunk: Tube  # from the armpits to the crotch
    arms: tuple[Arm, ...]
    legs: tuple[Tube, ...]
    shoulder_columns: Floats
    shoulder_line: Floats  # the row of the shoulders' top in each of those columns

    def shoulder_row(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self.shoulder_columns, self.shoulder_line))


def estimate_body(parsing: Parsing) -> Body:
    shoulders = parsing.pair(Joint.LEFT_SHOULDER)
    width = max(float(np.linalg.norm(shoulders[1] - shoulders[0])), 0.4 * parsing.trunk_length)
    unit = (width + 0.66 * parsing.trunk_length) / 2
    figure, skin = parsing.where(*CLOTHES, Part.SKIN), parsing.where(Part.SKIN)
    sides = zip(shoulders, parsing.pair(Joint.LEFT_ELBOW), parsing.pair(Joint.LEFT_WRIST), strict=True)
    arms = tuple(_arm(joints, parsing.arms & figure, skin, unit) for joints in sides)
    legs = _legs(parsing, figure & ~parsing.arms, skin, unit)
    return Body(parsing, unit, _trunk(parsing, figure, width), arms, legs, *_shoulder_line(parsing, figure, width))


def _trunk(parsing: Parsing, figure: Flags, width: float) -> Tube:
    shares = np.linspace(_TRUNK_ROWS[0], _TRUNK_ROWS[-1], _SAMPLES)
    rows = parsing.trunk_row(0) + shares * parsing.trunk_length
    ends = [parsing.pair(joint)[:, 0].mean() for joint in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP)]
    typical = Tube(DOWN, rows, np.interp(shares, (0, 1), ends), width * np.interp(shares, _TRUNK_ROWS, _TRUNK_RADII))
    # An edge counts only where it is seen, not where an arm or hair lies over it.
    low, high = typical.extent(figure & ~parsing.arms, 1.45)
    low[typical.centre - low < 0.7 * typical.radius] = np.nan
    high[high - typical.centre < 0.7 * typical.radius] = np.nan
    return typical.between(low, high, 0.07 * parsing.trunk_length)


def _shoulder_line(parsing: Parsing, figure: Flags, width: float) -> tuple[Floats, Floats]:
    left, right = parsing.pair(Joint.LEFT_SHOULDER)
    across = np.linspace(-0.66, 0.66, 2 * _SAMPLES)
    middle, tilt = (left + right) / 2, (right[1] - left[1]) / width
    columns = middle[0] + across * width
    typical = middle[1] + width * (tilt * across - np.interp(np.abs(across), _SHOULDER_COLUMNS, _SHOULDER_RISES))
    # Seen from the side, the shoulders' top is one edge of a level tube.
    level = Tube(Axis(np.zeros(2), np.array([1.0, 0.0])), columns, -typical, np.full_like(typical, 0.16 * width))
    top = level.extent(figure, 1)[1]
    sky = level.extent(parsing.where(Part.BACKGROUND), 1)[0]
    seen = (np.abs(top - sky) < 0.03 * width) & (np.abs(across) > 0.25) & (np.abs(across) < 0.56)
    if not seen.any():
        return columns, typical
    edge = np.where(seen, top, np.nan)
    return columns, -level.between(edge - level.radius, edge + level.radius, 0.04 * width).centre


def _arm(joints: tuple[Floats, Floats, Floats], arms: Flags, skin: Flags, unit: float) -> Arm:
    bones, joints = [], (*joints[:2], _cuff(*joints[1:], arms & ~skin, unit))
    for start, end, radii in ((*joints[:2], _UPPER_ARM_RADII), (*joints[1:], _FOREARM_RADII)):
        along = np.linspace(0, max(float(np.linalg.norm(end - start)), 0.2 * unit), _SAMPLES)
        radius = unit * np.interp(along, np.linspace(0, along[-1], len(radii)), radii)
        bones.append(Tube(Axis.between(start, end), along, 0 * along, radius))
    upper, fore = (_limb(bone, arms, skin, unit, from_share) for bone, from_share in zip(bones, (0.3, 0), strict=True))
    # A forearm that ends in no hand goes behind the back, or into a pocket.
    hand = Tube(
        fore.axis, np.linspace(0.8, 1.5, 8) * fore.along[-1], np.full(8, fore.centre[-1]), np.full(8, 0.2 * unit)
    )
    return Arm(upper, fore, bool(np.isfinite(hand.extent(arms & skin, 1)[0]).mean() > 0.3))


def _cuff(elbow: Floats, wrist: Floats, sleeves: Flags, unit: float) -> Floats:
    """The wrist, moved on to the old sleeve's end where that is further, so that a drawn arm meets the hand."""
    axis, length = Axis.between(elbow, wrist), float(np.linalg.norm(wrist - elbow))
    beyond = Tube(axis, length + np.linspace(0, 0.4 * unit, 16), np.zeros(16), np.full(16, 0.15 * unit))
    sleeved = np.isfinite(beyond.extent(sleeves, 1)[0])
    return elbow + axis.direction * beyond.along[-1 if sleeved.all() else sleeved.argmin()]


def _legs(parsing: Parsing, figure: Flags, skin: Flags, unit: float) -> tuple[Tube, ...]:
    hips, knees, ankles = (parsing.pair(joint) for joint in (Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE))
    length = parsing.trunk_length
    # Joints below the frame are guesses that fall short, so such legs are given a typical length.
    hip = parsing.trunk_row(1)
    knee = max(
        parsing.row(Joint.LEFT_KNEE), hip + (0.75 if knees[:, 1].max() > 0.97 * parsing.size[1] else 0.3) * length
    )
    ankle = max(
        parsing.row(Joint.LEFT_ANKLE), knee + (0.72 if ankles[:, 1].max() > 0.99 * parsing.size[1] else 0.3) * length
    )
    rows = np.linspace(hip, ankle, 2 * _SAMPLES)
    stations = [hip, hip + 0.35 * (knee - hip), knee, knee + 0.3 * (ankle - knee), knee + 0.7 * (ankle - knee), ankle]
    radius = unit * np.interp(rows, stations, _LEG_RADII)
    hip_columns = hips[:, 0].mean() + np.array([-0.25, 0.25]) * unit
    centres = [
        np.interp(rows, (hip, knee, ankle), columns)
        for columns in zip(hip_columns, knees[:, 0], ankles[:, 0], strict=True)
    ]
    between_legs = np.interp(np.arange(parsing.size[1]), rows, (centres[0] + centres[1]) / 2)
    on_left = np.arange(parsing.size[0]) < between_legs[:, None]
    return tuple(
        _limb(Tube(DOWN, rows, centre, radius), figure & half, skin, unit, 0)
        for centre, half in zip(centres, (on_left, ~on_left), strict=True)
    )


def _limb(typical: Tube, outline: Flags, skin: Flags, unit: float, from_share: float) -> Tube:
    """Bare skin gives a limb's width. Cloth gives only its middle, and a width that it cannot exceed."""
    low, high = typical.extent(outline, 2)
    radius = (high - low) / 2
    bare = np.isfinite(typical.extent(outline & skin, 0.4)[0])
    trusted = (radius > 0.6 * typical.radius) & (radius < 1.75 * typical.radius)
    trusted &= typical.along >= typical.along[0] + from_share * np.ptp(typical.along)
    radius = np.where(bare, np.minimum(radius, 1.4 * typical.radius), np.minimum(0.95 * radius, 1.05 * typical.radius))
    centre = np.where(trusted, (low + high) / 2, np.nan)
    low, high = centre - radius, centre + radius
    if from_share:
        low[0], high[0] = typical.centre[0] - typical.radius[0], typical.centre[0] + typical.radius[0]
    return typical.between(low, high, 0.1 * unit)
