"""Operations on connected regions."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from core.arrays import Flags, Floats, distance_to


def without_specks(flags: Flags, share: float) -> Flags:
    """Only the regions with at least `share` of the largest one's area."""
    regions, stats = _regions(flags)
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return (areas >= max(1, share * areas.max()))[regions]


def largest(flags: Flags) -> Flags:
    return without_specks(flags, 1)


def filled(flags: Flags) -> Flags:
    """With every enclosed hole closed."""
    outlines, _ = cv2.findContours(flags.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(flags.shape, np.uint8), outlines, -1, 1, cv2.FILLED) > 0


def touching(flags: Flags, seeds: Flags) -> Flags:
    """The regions of `flags` that hold a seed."""
    regions, stats = _regions(flags)
    return (np.bincount(regions[seeds & flags], minlength=len(stats)) > 0)[regions]


def roomiest_point(flags: Flags) -> tuple[int, int, float]:
    """The x and y furthest inside `flags` and from the picture's border, and how far that is."""
    room = distance_to(np.pad(~flags, 1, constant_values=True))[1:-1, 1:-1]
    y, x = np.unravel_index(room.argmax(), room.shape)
    return int(x), int(y), float(room.max())


def regions_where(flags: Flags, test: Callable[[Floats, Floats], Flags]) -> Flags:
    """The regions whose width and height pass `test`."""
    regions, stats = _regions(flags)
    return flags & test(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])[regions]


def _regions(flags: Flags) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each pixel's region, 0 outside them all, and OpenCV's statistics for each region."""
    _, regions, stats, _ = cv2.connectedComponentsWithStats(flags.view(np.uint8))
    return regions, stats
