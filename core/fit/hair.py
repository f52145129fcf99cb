"""Lifts hair off the old garment, strand by strand."""

import cv2
import numpy as np

from core.arrays import (
    Box,
    Flags,
    Floats,
    Mask,
    Pixels,
    blur,
    blur_within,
    coverage,
    distance_to,
    grow,
    mix,
    ramp,
    resize,
    size_of,
    spread,
    to_bytes,
)
from core.masks.regions import touching

_REACH = 0.2  # in shoulder widths, into the hair from the garment
_OPPONENTS = np.array([[0.09, 0.15, 0.06], [1.2, -1.2, 0], [0.5, 0.5, -1]], np.float32)


class HairMatte:
    """Where hair meets the old garment, each pixel is a mixture of the two. Its colour says in what shares."""

    def __init__(self, pixels: Pixels, hair: Flags, worn: Flags, unit: float) -> None:
        self._size = size_of(pixels)
        meeting = Box.around(hair & grow(worn, 2))
        self._box = meeting.widened(_REACH * unit, self._size)
        pixels, hair, worn = (np.ascontiguousarray(each[self._box.slices]) for each in (pixels, hair, worn))
        to_hair, to_worn = distance_to(hair) / unit, distance_to(worn) / unit
        sure_cloth = grow(worn, -1.5) & (to_hair > 0.015)
        self._is_empty = not (min(meeting.size) and sure_cloth.any())
        if self._is_empty:
            return
        self._cloth = spread(blur_within(pixels, sure_cloth, 0.04 * unit), sure_cloth)
        unlike_cloth = _length(pixels - self._cloth)
        sure_hair = hair & (unlike_cloth >= np.median(unlike_cloth[hair]))
        self._hair = spread(blur_within(pixels, sure_hair, 0.02 * unit), sure_hair)
        # On a print, or where the two are alike, the mask's own outline is the better guess.
        mistaken = _hairiness(pixels.astype(np.float32), self._hair, self._cloth)
        plainness = ramp(spread(blur_within(mistaken, sure_cloth, 0.05 * unit), sure_cloth), 0.3, 0.12)
        trust = plainness * ramp(_length(self._hair - self._cloth), 22, 40)
        # A glint in fair hair looks like pale cloth, but does not reach out to the garment.
        is_joined = grow(touching(worn | (mistaken < 0.35), worn), 2)
        self._thinning = (
            blur(is_joined, 1)
            * trust
            * ramp(to_worn, _REACH, 0.5 * _REACH)
            * ramp(blur(hair | worn, 1.5), 0.6, 0.95)
            * (to_hair < 0.01)
        )
        self._wisps = trust * ramp(to_hair, 0.035, 0.005) * worn

    def apply(self, photo: Pixels, front: Mask, removed: Mask) -> Pixels:
        """Refines the masks in place, and returns the photo with the old garment's colour out of the hair."""
        if self._is_empty:
            return photo
        box = self._box.rescaled(self._size, size_of(photo))
        area = box.slices
        hair, cloth, thinning, wisps = (
            resize(each, box.size) for each in (self._hair, self._cloth, self._thinning, self._wisps)
        )
        pixels, share = photo[area].astype(np.float32), coverage(front[area], box.size)
        hairiness = _hairiness(pixels, hair, cloth)
        share = np.maximum(share * (1 - thinning * (1 - hairiness)), wisps * hairiness**2)
        mixed = np.maximum(thinning, wisps)
        front[area] = to_bytes(255 * share)
        removed[area] = np.maximum(removed[area], to_bytes(255 * np.minimum(3 * mixed, 1)))
        clean = photo.copy()
        tinted = mixed * (1 - share**2)
        clean[area] = mix(photo[area], to_bytes(hair), tinted)
        return clean


def _hairiness(pixels: Floats, hair: Floats, cloth: Floats) -> Floats:
    from_cloth = _length(pixels - cloth)
    return ramp(from_cloth / (from_cloth + _length(pixels - hair) + 1), 0.33, 0.62)


def _length(colours: Floats) -> Floats:
    """Of differences in colour. Hair shades the cloth beneath it, so brightness counts for less than hue."""
    colours = cv2.transform(colours, _OPPONENTS)
    return np.sqrt(cv2.transform(colours * colours, np.ones((1, 3), np.float32)))
