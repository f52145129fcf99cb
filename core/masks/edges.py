"""Moves outlines onto the photo's own edges."""

from collections.abc import Mapping

import cv2
import numpy as np

from core.arrays import Box, Flags, Floats, Mask, Pixels, blur, blur_within, resize, size_of, to_bytes
from core.masks.parts import Part

_TILE = 192
_NOISE = 8.0  # a colour gap this small, on the 0-255 scale, says nothing
_LIKENESS = (12 + np.arange(256, dtype=np.float32)) ** -1.5  # for each colour gap


def snap_to_edges(pixels: Pixels, mask: Mask, reach: float) -> Mask:
    """Within `reach` of the outline, each pixel joins the side whose nearby colour it has."""
    snapped, size, margin = mask.copy(), size_of(mask), int(4 * reach) + 2
    for top in range(0, size[1], _TILE):
        for left in range(0, size[0], _TILE):
            tile = np.s_[top : top + _TILE, left : left + _TILE]
            near = Box.within(size, left - reach, top - reach, left + _TILE + reach, top + _TILE + reach)
            if 0 < cv2.countNonZero(mask[near.slices]) < near.size[0] * near.size[1]:
                box = Box.within(size, left - margin, top - margin, left + _TILE + margin, top + _TILE + margin)
                inside = _snapped(pixels[box.slices], mask[box.slices] > 127, reach)
                snapped[tile] = inside[top - box.top :, left - box.left :][:_TILE, :_TILE] * np.uint8(255)
    return snapped


def sharp_labels(pixels: Pixels, shares: Mapping[Part, Floats]) -> Mask:
    """Enlarges the shares; near an outline, each pixel leans to the part whose nearby colour it has."""
    size, small_size = size_of(pixels), size_of(shares[Part.BACKGROUND])
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    small = resize(colours, small_size)
    labels, best = np.zeros(pixels.shape[:2], np.uint8), np.zeros(pixels.shape[:2], np.float32)
    for part, share in shares.items():
        if share.max() < 0.5:
            continue
        area = Box.within(size, *np.multiply(Box.around(share > 0.02), 2 * [*np.divide(size, small_size)])).slices
        nearby = resize(to_bytes(blur_within(small, share**6 + 1e-5, 2.5)), size)
        gap = cv2.transform(cv2.absdiff(colours[area], nearby[area]), np.array([[1, 2, 2]], np.float32))
        unlikeness = cv2.GaussianBlur(gap, (5, 5), 0.8)
        score = resize(share, size)[area] * cv2.LUT(unlikeness, _LIKENESS)
        np.copyto(labels[area], part.value, where=score > best[area])
        np.maximum(best[area], score, out=best[area])
    return labels


def _snapped(pixels: Pixels, inside: Flags, reach: float) -> Flags:
    side = 2 * blur(inside, reach / 1.6) - 1
    colours = cv2.GaussianBlur(pixels, (3, 3), 0.6).astype(np.float32)
    # A strap too thin to have a sure middle lends its colour all the same.
    within, without = (
        blur_within(colours, np.maximum(sign * side, 0) ** 8 + 1e-3 * (inside == (sign > 0)), 1.5 * reach)
        for sign in (1, -1)
    )
    leaning = np.log(_gap(colours, without) / _gap(colours, within))
    return np.where(np.abs(side) < 0.92, cv2.GaussianBlur(leaning, (0, 0), 0.8) + 0.3 * side > 0, inside)


def _gap(one: Floats, other: Floats) -> Floats:
    return cv2.transform(cv2.absdiff(one, other), np.ones((1, 3), np.float32)) + _NOISE
