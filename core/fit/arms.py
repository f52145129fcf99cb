"""The arms beneath a model's sleeves."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from core.arrays import Flags, Floats, distance_to
from core.fit.tube import SIDES, Axis, Bend, Tube, smooth, steadied
from core.masks.parts import Joint, Parsing, Part

# A typical arm's radii, in shoulder widths, from the shoulder (0) over the elbow (1) to the wrist (2).
_STATIONS = (0, 0.25, 0.55, 0.85, 1, 1.25, 1.65, 2)
_RADII = (0.135, 0.142, 0.141, 0.124, 0.12, 0.123, 0.096, 0.073)
_SAMPLES = 64
_COARSE = 4  # pixels; joints are moved on a copy this much smaller
_NUDGES = np.array(list(product(np.linspace(-0.12, 0.12, 7), repeat=2)))


@dataclass(frozen=True, eq=False)
class Arm:
    tube: Tube  # from the middle of the shoulder's cap to the wrist
    bend: Bend  # its axis
    side: int
    in_front: bool  # of the trunk

    @property
    def cap(self) -> Floats:
        return np.array(self.bend.point(np.array(0.0), self.tube.centre[0]))


def find_arms(parsing: Parsing, figure: Flags, unit: float) -> tuple[Arm, ...]:
    """`figure` is skin and clothes."""
    arms = parsing.arms & figure
    skin = arms & parsing.where(Part.SKIN)
    depth = np.minimum(distance_to(np.ascontiguousarray(~arms[::_COARSE, ::_COARSE])) * _COARSE / unit, 0.12)
    joints = zip(*map(parsing.pair, (Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST)), strict=True)
    typical = []
    for side, (shoulder, elbow, wrist) in zip(SIDES, joints, strict=True):
        cap = _cap(shoulder, elbow, side, parsing, figure, unit)
        elbow, wrist = _centred(cap, elbow, wrist, depth, unit)
        typical.append(_typical(cap, elbow, _at_hand(elbow, wrist, skin, unit), unit))
    runs = [tube.run(skin, 2.2) for tube in typical]
    ratios = [(high - low) / 2 / tube.radius for tube, (low, high) in zip(typical, runs, strict=True)]
    # Beside a slanting hem only part of the arm shows, so the samples there are left out.
    bare = [smooth((ratio > 0.62) & (ratio < 1.5), 0.8) > 0.9 for ratio in ratios]
    seen = np.concatenate([ratio[is_bare][:-6] for ratio, is_bare in zip(ratios, bare, strict=True)])
    build = float(np.median(np.append(seen, [1] * 5)))
    found = []
    for side, tube, run, own, other in zip(SIDES, typical, runs, bare, bare[::-1], strict=True):
        assert isinstance(tube.axis, Bend)
        # Sleeves come in pairs: an arm that shows much less skin than the other is behind the trunk.
        beyond_elbow = tube.sample_line(parsing.labels, tube.centre)[tube.along > tube.axis.elbow]
        in_front = (beyond_elbow == Part.LOWER).sum() < 0.3 * len(beyond_elbow)  # else the hips hide it
        in_front &= _ends_in_hand(tube, skin, unit) and (other.mean() - own.mean() < 0.45 or abs(tube.axis.turn) > 0.9)
        fitted = _fitted(tube, side, run, own, arms, parsing, build)
        found.append(Arm(fitted, tube.axis, side, bool(in_front)))
    return tuple(found)


def _cap(shoulder: Floats, elbow: Floats, side: int, parsing: Parsing, figure: Flags, unit: float) -> Floats:
    """The middle of the circle that fills the shoulder's corner."""
    radius, typical = _RADII[0] * unit, shoulder + unit * np.array([-0.02 * side, 0.03])
    outwards = np.array(Axis(np.zeros(2), Axis.between(shoulder, elbow).direction).point(np.array(0), np.array(side)))
    rays = np.linspace((0.25 * side, -1), outwards, 6)
    rays /= np.maximum(np.linalg.norm(rays, axis=1, keepdims=True), 1e-6)
    reach = np.linspace(0, 2.2 * radius, 48)
    points = (typical + rays[:, None] * reach[:, None]).astype(np.float32)
    labels = cv2.remap(parsing.labels, points, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    leaving = (cv2.remap(figure.view(np.uint8), points, None, cv2.INTER_NEAREST) == 0).argmax(axis=1)
    first, last = (labels[np.arange(len(rays)), at] for at in (leaving, np.maximum(leaving - 3, 0)))
    seen = (first == Part.BACKGROUND) & (reach[leaving] > 0.3 * radius)
    # A sleeve may stand far off the shoulder.
    room = np.where(last == Part.SKIN, reach[leaving] - radius, np.minimum(reach[leaving] - 1.1 * radius, 0.3 * radius))
    return typical + np.linalg.solve(rays[seen].T @ rays[seen] + 0.15 * np.eye(2), rays[seen].T @ room[seen])


def _centred(cap: Floats, elbow: Floats, wrist: Floats, depth: Floats, unit: float) -> tuple[Floats, Floats]:
    """The elbow and wrist, nudged so that the bones run down the middle of the arm's outline."""
    elbows, wrists = elbow + unit * _NUDGES, wrist + unit * _NUDGES
    shares = np.linspace(0.1, 1, 8)[:, None]

    def inside(starts: Floats, ends: Floats) -> Floats:
        points = (starts[..., None, :] + shares * (ends - starts)[..., None, :]) / _COARSE
        return cv2.remap(depth, points.reshape(-1, len(shares), 2).astype(np.float32), None, cv2.INTER_LINEAR).mean(1)

    cost = 0.7 * np.square(_NUDGES).sum(axis=1)
    fore = inside(elbows[:, None], wrists[None]).reshape(len(elbows), -1)
    best = np.unravel_index(((inside(cap, elbows) - cost)[:, None] + fore - cost).argmax(), fore.shape)
    sideways = Axis.between(elbow, wrist).direction[::-1] * (1, -1)  # a wrist would slide up to where the arm is thick
    return elbows[best[0]], wrist + sideways * (sideways @ (wrists[best[1]] - wrist))


def _at_hand(elbow: Floats, wrist: Floats, skin: Flags, unit: float) -> Floats:
    """The wrist, moved to where the hand comes out of a long sleeve, so that a drawn arm meets it."""
    axis, length = Axis.between(elbow, wrist), float(np.linalg.norm(wrist - elbow))
    along = length + unit * np.linspace(-0.25, 0.45, 29)
    low, high = Tube(axis, along, 0 * along, np.full(29, 0.16 * unit)).run(skin, 1.9)
    is_hand = high - low > 0.07 * unit
    if not is_hand.any():  # it goes on behind the back, or into a pocket
        return wrist + axis.direction * 0.25 * unit
    if is_hand[0]:
        return wrist
    first = int(is_hand.argmax())
    middle = np.nanmedian((low + high)[first : first + 3]) / 2
    return np.array(axis.point(np.maximum(along[first] + 0.03 * unit, length), middle))


def _typical(cap: Floats, elbow: Floats, wrist: Floats, unit: float) -> Tube:
    bend = Bend.through(cap, elbow, wrist, 0.2 * unit)
    ends = np.cumsum([0, max(bend.elbow, 0.1 * unit), max(float(np.linalg.norm(wrist - elbow)), 0.1 * unit)])
    along = np.linspace(0, ends[-1], _SAMPLES)
    return Tube(bend, along, 0 * along, unit * np.interp(np.interp(along, ends, (0, 1, 2)), _STATIONS, _RADII))


def _ends_in_hand(arm: Tube, skin: Flags, unit: float) -> bool:
    """A forearm that ends in no hand goes behind the back."""
    hand = Tube(arm.axis, arm.along[-1] + np.linspace(-0.2, 0.3, 8) * unit, np.zeros(8), np.full(8, 0.2 * unit))
    return bool(np.isfinite(hand.extent(skin, 1)[0]).mean() > 0.3)


def _fitted(
    typical: Tube, side: int, skin: tuple[Floats, Floats], bare: Flags, arms: Flags, parsing: Parsing, build: float
) -> Tube:
    """Bare skin gives an arm's edges. A sleeve gives only a width that it cannot exceed and, if snug, its middle."""
    low, high = typical.run(arms, 2.6)
    sleeve = (high - low) / 2 / typical.radius
    is_sleeved = ~bare & (sleeve > 0.6) & (typical.along > 2.5 * typical.radius[0])
    radius = typical.radius * np.interp(np.arange(_SAMPLES), (0, 16), (1 + 0.3 * (build - 1), build))
    # A sleeve's inner edge against the trunk is a guess, but its outer edge is plain to see.
    outer = (low, high)[side > 0]
    is_outlined = typical.sample_line(parsing.labels, outer + 3 * side) == Part.BACKGROUND
    spare = np.maximum((high - low) / 2 - radius, 0.08 * radius)
    narrowed = np.minimum(radius, 0.94 * (high - low) / 2)
    centre = np.where(is_outlined, outer - side * (narrowed + 0.7 * spare), (low + high) / 2)
    # An arm that is half behind the trunk still shows its outer edge.
    rim = skin[side > 0]
    is_rim = (typical.sample_line(parsing.labels, rim + 3 * side) == Part.BACKGROUND) & (typical.along > radius)
    trust = np.where(bare | is_rim, 4, np.where(is_sleeved, 0.15 / (1 + (spare / (0.2 * radius)) ** 2), 0))
    if (bare | is_rim)[: _SAMPLES // 2].any():  # a short sleeve stands off the arm
        trust[~(bare | is_rim)] *= 0.1
    trust[0] = 3
    is_pinned = not bare[-4:].any()  # to the hand
    trust[-1] = max(trust[-1], 6 * is_pinned)
    edges = []
    for sign, seen in zip(SIDES, skin, strict=True):
        shown = np.where(bare, seen, np.where(is_rim, rim + (sign - side) * radius, centre + sign * narrowed))
        found = shown - sign * radius
        found[0], found[-1] = 0, 0 if is_pinned else found[-1]
        edges.append(sign * radius + steadied(found, trust, 2.2))
    return typical.with_edges(*edges)
