"""What is known about a photo once its masks are predicted."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

import numpy as np

from core.arrays import Floats, Mask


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


CLOTHES = (Part.UPPER, Part.LOWER, Part.DRESS)


@dataclass(frozen=True, eq=False)
class Parsing:
    """The parts and the pose in a model photo."""

    labels: Mask  # (H, W) uint8 values of Part, at the photo's size
    joints: Floats  # (13, 2) in the order of Joint, as shares of the width and height; may lie outside 0-1


def mask_of(labels: Mask, *parts: Part) -> Mask:
    table = np.zeros(256, np.uint8)
    table[list(parts)] = 255
    return table[labels]
