"""The editor's operations, at a photo's own size.

They change the mask that they are given, and follow outlines where `regions` labels every pixel: at 24 megapixels
the labels alone would take 96 MB.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from core.arrays import Box, Flags, Mask, Pixels, Point, Size, mask_at, shrink, size_of

# In the points given here, pixel (0, 0) spans from (0, 0) to (1, 1).

_STEP_SHARE = 0.002  # of the longer side
_SPECK_SHARE = 0.01  # of the largest region's area
_FILL_SIDE = 2048
_LIGHTNESS_WEIGHT = 0.5  # folds and shadows change a fabric's lightness far more than its hue
_FRACTION_BITS = 4


def step_for(size: Size) -> int:
    """How many pixels one Grow or Shrink moves an outline: the same share of any photo."""
    return max(1, round(_STEP_SHARE * max(size)))


def grow_by(mask: Mask, radius: int) -> Mask:
    """A negative radius shrinks it, though not away from the photo's border, where a garment is merely cut off."""
    reach = abs(radius)
    near = Box.around(mask).widened(reach, size_of(mask)).slices
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    disc = (np.hypot(x, y) < reach + 0.5).view(np.uint8)
    mask[near] = (cv2.dilate if radius > 0 else cv2.erode)(mask[near], disc)
    return mask


def fill_holes(mask: Mask) -> Mask:
    box = Box.within(size_of(mask), *Box.around(mask))
    for outline in _outlines((mask[box.slices] > 127).view(np.uint8), holes=True):
        cv2.drawContours(mask, [outline], 0, 255, cv2.FILLED, offset=(box.left, box.top))
    return mask


def remove_specks(mask: Mask) -> Mask:
    outlines = _outlines(mask, holes=False)
    areas = [cv2.contourArea(outline) for outline in outlines]
    least = _SPECK_SHARE * max(areas, default=0)
    for outline, area in zip(outlines, areas, strict=True):
        if area < least:
            cv2.drawContours(mask, [outline], 0, 0, cv2.FILLED)
    return mask


def polygon_area(size: Size, corners: Sequence[Point]) -> Mask:
    points = np.round((np.array(corners) - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [points], 255, shift=_FRACTION_BITS)


def similar_area(pixels: Pixels, point: Point, tolerance: int) -> Mask:
    """What joins `point` and is within `tolerance` of its colour, in CIELAB units."""
    across, down = np.divide(point, size_of(pixels))
    return mask_at(_flood(shrink(pixels, _FILL_SIDE), across, down, tolerance), size_of(pixels))


def _flood(pixels: Pixels, across: float, down: float, tolerance: int) -> Flags:
    colours = cv2.medianBlur(pixels, 3)  # or grain and weave would leave pinholes
    cv2.cvtColor(colours, cv2.COLOR_RGB2Lab, colours)
    width, height = size_of(colours)
    limits = (tolerance * 2.55 / _LIGHTNESS_WEIGHT, tolerance, tolerance)  # 8-bit lightness runs to 255, not 100
    found = np.zeros((height + 2, width + 2), np.uint8)
    options = 4 | 1 << 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    cv2.floodFill(colours, found, (int(across * width), int(down * height)), 0, limits, limits, options)
    return cv2.morphologyEx(found[1:-1, 1:-1].copy(), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0


def _outlines(mask: Mask, holes: bool) -> list[NDArray[Any]]:
    outlines, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [outline for index, outline in enumerate(outlines) if (tree[0, index, 3] >= 0) == holes]
