"""A mannequin's measurements and pose. The crown is at (0, 0); side +1 is the figure's left, the picture's right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Point, ramp
from core.rendering.fields import Field, Grid, intersection, length, mix, profile

SIDES = (1, -1)
NOSE, SHOULDER, ARMPIT, BUST, WAIST, HIP, CROTCH = 14.6, 36.4, 46.0, 49.0, 66.0, 85.0, 91.0
KNEE, ANKLE, SOLE = 126.0, 166.0, 177.0
UPPER_ARM, FOREARM = 28.5, 24.5
ARM = UPPER_ARM + FOREARM
ARM_RADII = ((0, 4.2), (6, 4.4), (14, 4.05), (27, 3.25), (34, 3.55), (50, 2.2), (55, 2.15))
LEG_RADII = ((-4, 7.3), (4, 8.45), (24, 6.9), (38, 5.0), (45, 4.8), (54, 5.3), (76, 2.7), (82, 2.9), (88, 3.7))


@dataclass(frozen=True)
class Limb:
    root: Point
    middle: Point
    end: Point

    def coordinates(self, grid: Grid) -> tuple[Field, Field]:
        """Each pixel's distance across the limb and along it from the root, bending smoothly at the middle joint."""
        x, y = grid.x - self.middle[0], grid.y - self.middle[1]
        (first_x, first_y), (second_x, second_y) = heading(self.root, self.middle), heading(self.middle, self.end)
        bend = ramp(x * (first_x + second_x) + y * (first_y + second_y), -7, 7)
        along_x, along_y = mix(first_x, second_x, bend), mix(first_y, second_y, bend)
        return x * along_y - y * along_x, x * along_x + y * along_y + math.dist(self.root, self.middle)


@dataclass(frozen=True)
class ArmPose:
    """Degrees away from the body, measured from straight down."""

    upper: float = 10
    lower: float = 8


HAND_ON_HIP = ArmPose(38, -39)


@dataclass(frozen=True)
class Body:
    """Breadths are half-widths; pairs are the figure's left, then right."""

    shoulders: float = 15.8
    chest: float = 14.4
    waist: float = 11.8
    hips: float = 17.0
    bust: float = 3.3
    limbs: float = 1.0
    arms: tuple[ArmPose, ArmPose] = (ArmPose(), ArmPose())
    stance: tuple[float, float] = (7.5, 7.5)

    @property
    def reach(self) -> float:
        """Half the width of the figure, sleeves and hands included."""
        return max(abs(x) for side in SIDES for x, _ in (self.arm(side).middle, self.arm(side).end)) + 7

    def arm(self, side: int) -> Limb:
        pose = self.arms[SIDES.index(side)]
        shoulder = (side * self.shoulders, SHOULDER)
        elbow = advance(shoulder, side * pose.upper, UPPER_ARM)
        return Limb(shoulder, elbow, advance(elbow, side * pose.lower, FOREARM))

    def leg(self, side: int) -> Limb:
        hip, ankle = self.hips - 8.4 * self.limbs, self.stance[SIDES.index(side)]
        return Limb((side * hip, HIP), (side * ((hip + ankle) / 2 - 0.7), KNEE), (side * ankle, ANKLE))

    def joints(self) -> Field:
        chains = ([self.arm(side) for side in SIDES], [self.leg(side) for side in SIDES])
        points = [(0.0, NOSE)]
        for left, right in chains:
            points += [left.root, right.root, left.middle, right.middle, left.end, right.end]
        return np.array(points, np.float32)

    def breadth(self, y: Field) -> Field:
        """The trunk's half-width at each height."""
        upper = [(SHOULDER, self.shoulders), (BUST, self.chest), (WAIST, self.waist)]
        return profile(y, [*upper, (76, 0.35 * self.waist + 0.65 * self.hips), (HIP + 2, self.hips)])

    def trunk(self, grid: Grid, breadth: Field, ease: float = 0) -> Field:
        """Everything under the slope of the shoulders and within `breadth`; it has no lower end."""
        return intersection(breadth - np.abs(grid.x), self.under_shoulders(grid, ease), 1.0)

    def under_shoulders(self, grid: Grid, ease: float = 0) -> Field:
        slope = profile(np.abs(grid.x), [(0, 24.5), (5, 27.2), (9, 29.7), (self.shoulders, 32.4), (30, 38.5)])
        return np.asarray((grid.y - slope) * 0.92 + ease)

    def pelvis(self, grid: Grid, ease: float = 0) -> Field:
        """The trunk, narrowing to the crotch where the thighs take over."""
        return intersection(
            self.trunk(grid, self.breadth(grid.y) + ease), CROTCH + 1.5 + ease - grid.y - 0.011 * grid.x**2, 4
        )

    def tube(self, across: Field, along: Field, radii: Sequence[Point], ease: Field | float = 0) -> Field:
        """A limb of this build with a round top and no lower end."""
        return np.asarray(profile(along, radii) * self.limbs + ease - length(across, np.minimum(along + 2, 0)))

    def chest_relief(self, grid: Grid, softness: float) -> Field:
        """The bust, which cloth of greater `softness` bridges instead of following."""
        pair = grid.bump_pair((7.2, BUST + 0.8), (4.8 + softness, 4.2 + 0.6 * softness))
        rise = grid.bump_pair((6.8, BUST - 3.5), (6 + softness, 7))
        return np.asarray(self.bust * (0.7 * pair + 0.4 * rise))


def arm_in_view(trunk: Field, arm: Field, along: Field) -> Field:
    """The part of an arm that shows: it passes behind the chest, and in front of the hips."""
    return np.asarray(np.minimum(arm, 20 * ramp(along, UPPER_ARM, UPPER_ARM + 22) - trunk))


def join_arm(trunk: Field, arm: Field, along: Field) -> Field:
    """Blend an arm into the shoulder, and keep a crease between the two below the armpit."""
    crease = np.abs(arm_in_view(trunk, arm, along)) - 0.2 + 1.5 * ramp(along, 12, 3)
    return np.asarray(
        np.minimum(np.maximum(trunk, arm), crease + 9 * ramp(np.abs(trunk - arm), 3, 6) * ramp(arm, 0.9, 0.5))
    )


def advance(start: Point, degrees: float, distance: float) -> Point:
    angle = math.radians(degrees)
    return start[0] + distance * math.sin(angle), start[1] + distance * math.cos(angle)


def heading(start: Point, end: Point) -> Point:
    distance = math.dist(start, end)
    return (end[0] - start[0]) / distance, (end[1] - start[1]) / distance
