"""A garment photo read as a sewing pattern: a trunk with sleeves, a skirt, or two legs."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Box, Flags, resize
from core.errors import StudioError
from core.fit.armholes import trunk_and_sleeves
from core.fit.neckline import Neckline, find_neckline
from core.fit.tube import DOWN, Tube, smooth
from core.images import Photo
from core.masks.parts import Category, Parsing
from core.request import Garment

_SAMPLES = 96
_SMALLEST = 8  # pixels


@dataclass(frozen=True, eq=False)
class Pattern:
    """In the garment parsing's pixels. Pairs run from the picture's left to its right."""

    garment: Garment
    outline: Flags
    box: Box
    trunk: Tube  # all but the sleeves
    neck: Flags  # the inside of the back, which the wearer hides
    sleeves: tuple[Flags | None, ...] = (None, None)
    legs: tuple[Flags, ...] = ()
    is_strapless: bool = False


def read_pattern(garment: Garment) -> Pattern:
    outline = resize(garment.cutout, garment.parsing.size) > 127
    box = Box.around(outline)
    if min(box.size) < _SMALLEST:
        raise StudioError(f"No garment is marked in {garment.photo.name}.")
    whole = _tube_round(box)
    if garment.category is Category.LOWER:
        low, high = whole.extent(outline, 1)
        low[:3] = high[:3] = np.nan  # a waistband's top is curved
        trunk = whole.between(low, high, 0.02 * box.size[1])
        return Pattern(garment, outline, box, trunk, np.zeros_like(outline), legs=_legs(outline, trunk))
    trunk, sleeves = trunk_and_sleeves(outline, whole)
    neck = (
        back_collar(garment.photo, garment.parsing, outline).opening
        if garment.has_back_collar
        else np.zeros_like(outline)
    )
    is_strapless = _is_strapless(garment.parsing, outline, box, trunk)
    return Pattern(garment, outline, box, trunk, neck, sleeves, is_strapless=is_strapless)


def back_collar(photo: Photo, parsing: Parsing, outline: Flags) -> Neckline:
    """Where the photo of a top or a dress shows the inside of its back."""
    box = Box.around(outline)
    if min(box.size) >= _SMALLEST:
        trunk = trunk_and_sleeves(outline, _tube_round(box))[0]
        if not _is_strapless(parsing, outline, box, trunk):
            pixels = resize(photo.pixels, parsing.size)
            return find_neckline(pixels, outline, float(trunk.centre[0]), float(trunk.radius[0]), parsing.inside)
    return Neckline(np.zeros_like(outline))


def _tube_round(box: Box) -> Tube:
    rows = np.linspace(box.top + 1, box.bottom - 2, _SAMPLES)
    return Tube(DOWN, rows, np.full(_SAMPLES, (box.left + box.right) / 2), np.full(_SAMPLES, box.size[0] / 2))


def _is_strapless(parsing: Parsing, outline: Flags, box: Box, trunk: Tube) -> bool:
    """Its top edge runs level across the chest, and the parser puts its wearer's shoulders up there."""
    chest = trunk.radius[0]
    columns = np.clip(trunk.centre[0] + chest * np.array([-0.92, 0, 0.92]), box.left, box.right - 1)
    left, middle, right = (outline[:, columns.astype(int)].argmax(axis=0) - box.top) / chest
    return bool(left + right < 0.3 and middle < 0.3 and parsing.trunk_row(0) < box.top + 0.06 * chest)


def _legs(outline: Flags, trunk: Tube) -> tuple[Flags, ...]:
    """Trousers and shorts part in the middle for some way up from the hem; a skirt does not."""
    middle = Tube(DOWN, trunk.along, trunk.centre, 0.25 * trunk.radius)
    low, high = middle.extent(~outline, 1)
    parted = np.isfinite(low)
    if parted[-_SAMPLES // 4 : -_SAMPLES // 16].mean() < 0.5:
        return ()
    parted[: _SAMPLES // 5] = parted[-_SAMPLES // 16 :] = False
    offset = smooth(np.interp(trunk.along, trunk.along[parted], ((low + high) / 2 - trunk.centre)[parted]), 2)
    seam = np.interp(np.arange(len(outline)), trunk.along, trunk.centre + offset)
    on_left = np.arange(outline.shape[1]) < seam[:, None]
    return outline & on_left, outline & ~on_left
