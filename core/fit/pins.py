"""Pins: local pulls on a fitted garment."""

from dataclasses import astuple, dataclass

import numpy as np

from core.arrays import Floats, Point
from core.fit.corners import Corners

UNIT_SQUARE = Corners(((0, 0), (1, 0), (1, 1), (0, 1)))
REACH = 0.16  # of the garment's size: how far a pull is felt
LONGEST_PULL = 1.2 * REACH  # any further, and the cloth would fold over itself


@dataclass(frozen=True)
class Pin:
    """Both points are in the unit square of the four corners, so a pin moves with them."""

    held: Point  # where the cloth was
    pulled_to: Point


def unpulled(points: Floats, pins: tuple[Pin, ...], aspect: float) -> Floats:
    """Where the cloth at each of (..., 2) points came from. `aspect` is the garment's width over its height."""
    if not pins:
        return points
    held, targets = np.array([astuple(pin) for pin in pins]).transpose(1, 0, 2)
    stretch = np.sqrt([aspect, 1 / aspect])

    def influence(at: Floats) -> Floats:
        return np.exp(-np.square((at[..., None, :] - targets) * stretch).sum(axis=-1) / (2 * REACH**2))

    # The small term keeps two pins that are close together from wrenching the cloth round them.
    weights = np.linalg.solve(influence(targets) + 0.02 * np.eye(len(pins)), held - targets)
    return points + influence(points) @ weights
