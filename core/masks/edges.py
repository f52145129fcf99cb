"""Moves outlines onto the photo's own edges."""

from collections.abc import Mapping
from itertools import product

import cv2
import numpy as np

from core.arrays import (
    Box,
    Flags,
    Floats,
    Mask,
    Pixels,
    as_mask,
    blur,
    blur_within,
    distance_to,
    flags_at,
    grow,
    resize,
    size_of,
    size_within,
    spread,
    to_bytes,
)
from core.masks.parts import Part
from core.overlap import together

_TILE = 192
_STRAY_SIDE = 512
_NOISE = 5  # the least variety of any part's colours, on the 0-255 scale
_GAP_WEIGHTS = np.array([[1, 2, 2]], np.float32)  # light varies more within a part than hue does


def snap_to_edges(pixels: Pixels, mask: Mask, reach: float) -> Mask:
    """Within `reach` of the outline, each pixel joins the side whose nearby colour it has."""
    snapped, size, margin = mask.copy(), size_of(mask), int(4 * reach) + 2

    def snap(tile: Box) -> None:
        near = tile.widened(reach, size)
        if 0 < cv2.countNonZero(mask[near.slices]) < near.size[0] * near.size[1]:
            box = tile.widened(margin, size)
            inside = _snapped(pixels[box.slices], mask[box.slices] > 127, reach)
            snapped[tile.slices] = as_mask(inside)[tile.top - box.top :, tile.left - box.left :][:_TILE, :_TILE]

    corners = product(range(0, size[1], _TILE), range(0, size[0], _TILE))
    together(snap, (Box(left, top, left + _TILE, top + _TILE) for top, left in corners))
    return snapped


def sharp_labels(pixels: Pixels, shares: Mapping[Part, Floats]) -> Mask:
    """Enlarges the shares; near an outline, each pixel leans to the part whose nearby colour it has."""
    size, small_size = size_of(pixels), size_of(shares[Part.BACKGROUND])
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    labels, best = np.zeros(pixels.shape[:2], np.uint8), np.zeros(pixels.shape[:2], np.float32)
    for part, share in shares.items():
        if share.max() > 0.5:
            box = Box.around(share > 0.02)
            area = box.rescaled(small_size, size)
            likeness = _likeness(colours[area.slices], share[box.slices] ** 10, 4, 0.8)
            score = resize(share[box.slices], area.size) * likeness
            np.copyto(labels[area.slices], part.value, where=score > best[area.slices])
            np.maximum(best[area.slices], score, out=best[area.slices])
    return labels


def strays(pixels: Pixels, garment: Flags, other: Flags, reach: float) -> Flags:
    """Scraps of the garment, such as a cuff or a hem, that were taken for the `other` one beside it."""
    size = size_within(size_of(pixels), _STRAY_SIDE)
    colours, own, other = resize(pixels, size), flags_at(garment, size), flags_at(other, size)
    distance = distance_to(own)
    near = distance < min(reach * size[1] / len(pixels), 0.7 * distance[other].max(initial=0))
    if not (far := grow(other, -1.5) & ~near).any():
        return np.zeros_like(garment)

    def gap(sure: Flags) -> Floats:
        nearby = spread(blur_within(colours, sure, 1.5), sure)
        return cv2.transform(np.abs(colours - nearby), np.ones((1, 3), np.float32))

    from_garment = gap(grow(own, -1.5))
    found = blur(other & near & (from_garment < 60) & (gap(far) > 3 * from_garment + 45) | own, 2) > 0.6
    return flags_at(grow(found & other, 1), size_of(pixels))


def _snapped(pixels: Pixels, inside: Flags, reach: float) -> Flags:
    side = 2 * blur(inside, reach / 1.6) - 1
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    # A strap too thin to have a sure middle lends its colour all the same.
    weights = (np.maximum(sign * side, 0) ** 8 + np.float32(1e-3) * (inside == (sign > 0)) for sign in (1, -1))
    step = max(1, reach / 2)
    small = (max(1, round(side.shape[1] / step)), max(1, round(side.shape[0] / step)))
    within, without = (_likeness(colours, resize(weight, small), 1.5 * reach / step, 1.4) for weight in weights)
    return np.where(np.abs(side) < 0.92, np.log(within / without) + 0.8 * side > 0, inside)


def _likeness(colours: Pixels, weight: Floats, sigma: float, tolerance: float) -> Floats:
    """How usual each colour is in the nearby part that `weight`, a smaller picture, marks.

    A gap counts against the part's own variety, or a pale stripe would be taken for a plain ground. The higher
    `tolerance` is, up to 2, the less a varied part loses by being varied.
    """
    size, weight = size_of(colours), weight + np.float32(1e-5)
    nearby = resize(to_bytes(blur_within(resize(colours, size_of(weight)), weight, sigma)), size)
    gap = cv2.GaussianBlur(cv2.transform(cv2.absdiff(colours, nearby), _GAP_WEIGHTS), (5, 5), 0.8)
    variety = blur_within(resize(gap, size_of(weight)), weight, sigma) + _NOISE
    return resize(variety**tolerance, size) / cv2.pow(resize(variety, size) + gap, 2)
