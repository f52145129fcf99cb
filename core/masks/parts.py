"""What is known about a photo once its masks are predicted."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property, reduce
from operator import or_

import numpy as np

from core.arrays import Flags, Floats, Mask, Size, size_of
from core.settings import PredictorName


class Part(IntEnum):
    BACKGROUND = 0
    UPPER = 1
    LOWER = 2
    DRESS = 3
    SKIN = 4
    HAIR = 5
    ACCESSORY = 6


class Category(StrEnum):
    UPPER = "upper"
    LOWER = "lower"
    DRESS = "dress"

    @property
    def part(self) -> Part:
        return Part[self.name]

    @property
    def noun(self) -> str:
        return {"upper": "top", "lower": "bottom"}.get(self, self.value)


class Joint(IntEnum):
    """Left is the person's own left."""

    NOSE = 0
    LEFT_SHOULDER = 1
    RIGHT_SHOULDER = 2
    LEFT_ELBOW = 3
    RIGHT_ELBOW = 4
    LEFT_WRIST = 5
    RIGHT_WRIST = 6
    LEFT_HIP = 7
    RIGHT_HIP = 8
    LEFT_KNEE = 9
    RIGHT_KNEE = 10
    LEFT_ANKLE = 11
    RIGHT_ANKLE = 12


WORKING_SIDE = 1024
PARSING_VERSION = 3  # part of the cache key: raise it when the same weights give another Parsing
WAIST = 0.68  # of the way from the shoulders to the hips
KINDS = (None, *Category)  # None is a model photo; the others are photos of a garment alone
CLOTHES = (Part.UPPER, Part.LOWER, Part.DRESS)
_LEAST_SHOWN = 0.002  # of a photo


def body_unit(shoulder_width: float, trunk_length: float) -> float:
    """The width between the shoulder joints, were they seen square on."""
    return (max(shoulder_width, 0.4 * trunk_length) + 0.66 * trunk_length) / 2


@dataclass(frozen=True, eq=False)
class Parsing:
    """The parts and the pose in a photo, on a copy no longer than WORKING_SIDE."""

    kind: Category | None  # the garment that the photo shows alone; None for a model photo
    labels: Mask  # values of Part
    arms: Flags  # arms and hands, sleeved or bare
    joints: Floats  # (13, 2) in the order of Joint; for a garment, where its wearer's would be
    confidences: tuple[float, ...] = (1.0,) * len(Part)  # from 0 to 1, for each Part
    inside: Floats | None = None  # coarse logits: where a garment alone shows the inside of its back
    predictor: PredictorName = PredictorName.ACCURATE  # `light` finds no arms or dresses, and guesses the joints

    @property
    def size(self) -> Size:
        return size_of(self.labels)

    def where(self, *parts: Part) -> Flags:
        return reduce(or_, (self.labels == part.value for part in parts))

    @cached_property
    def areas(self) -> Floats:
        """The share of the photo that each Part covers."""
        some = self.labels[::4, ::4].ravel()
        return np.bincount(some, minlength=len(Part)) / len(some)

    def confidence(self, *parts: Part) -> float:
        """Of the mask that these parts make up; 0 if there is none."""
        areas = self.areas[list(parts)]
        return float(areas @ np.take(self.confidences, parts) / max(areas.sum(), 1e-9))

    def shows(self, *parts: Part) -> bool:
        return bool(self.areas[list(parts)].sum() > _LEAST_SHOWN)

    @property
    def main_category(self) -> Category:
        return self.kind or max(Category, key=lambda category: self.areas[category.part])

    def pair(self, left: Joint) -> Floats:
        """(2, 2): a joint and its twin, the one on the picture's left first."""
        both = self.joints[[left, left + 1]]
        x = self.joints[:, 0]
        facing_us = x[Joint.LEFT_SHOULDER] + x[Joint.LEFT_HIP] >= x[Joint.RIGHT_SHOULDER] + x[Joint.RIGHT_HIP]
        return both[::-1] if facing_us else both

    def row(self, left: Joint) -> float:
        """The height of a joint and its twin."""
        return float(self.pair(left)[:, 1].mean())

    @property
    def trunk_length(self) -> float:
        """From the shoulders down to the hips."""
        return max(self.row(Joint.LEFT_HIP) - self.row(Joint.LEFT_SHOULDER), 0.05 * self.size[1], 4)

    def trunk_row(self, share: float) -> float:
        """The height that lies `share` of the way from the shoulders to the hips."""
        return self.row(Joint.LEFT_SHOULDER) + share * self.trunk_length
