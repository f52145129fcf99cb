"""A garment photo read as a sewing pattern: a trunk with sleeves, a skirt, or two legs."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from core.arrays import Box, Flags, Floats, flags_at, marked_at, reduced, resize, size_of, size_within
from core.errors import StudioError
from core.fit.armholes import trunk_and_sleeves
from core.fit.neckline import Neckline, find_neckline
from core.fit.tube import DOWN, SIDES, Tube, smooth
from core.fit.upright import upright
from core.images import Photo
from core.masks.parts import Category, Parsing
from core.request import Garment

_SAMPLES = 96
_SIDE = 512  # outlines are read on a copy no longer than this
_FLAT_SPREAD = 1.25
_SMALLEST = 4  # pixels


@dataclass(frozen=True, eq=False)
class Pattern:
    """In the pixels of `outline`. Pairs run from the picture's left to its right."""

    garment: Garment
    outline: Flags
    box: Box
    trunk: Tube  # all but the sleeves
    neck: Flags  # the inside of the back, which the wearer hides
    sleeves: tuple[Flags | None, ...] = (None, None)
    shoulders: tuple[Floats, ...] = ()  # (n, 2) points of the top edge that rest on each shoulder, from the neck out
    legs: tuple[Flags, ...] = ()
    is_laid_flat: bool = False  # then its width is half its girth, which is more than a wearer's width

    @property
    def has_sleeves(self) -> bool:
        return any(sleeve is not None for sleeve in self.sleeves)

    @property
    def worn_radius(self) -> float:
        """Half the width of its chest or waistband, as it looks on a wearer."""
        return float(self.trunk.radius[0]) / (_FLAT_SPREAD if self.is_laid_flat else 1)

    @property
    def has_straps(self) -> bool:
        """Little cloth crosses the row just below its top, and none at the neck."""
        chest = self.trunk.radius[0]
        row = self.outline[min(int(self.box.top + 0.25 * chest), self.box.bottom - 1)]
        return bool(self.shoulders) and row.sum() < 0.6 * chest and not row[int(self.trunk.centre[0]) % len(row)]

    @property
    def trunk_length(self) -> float:
        """Of a wearer, as the parser sees it."""
        return self.garment.parsing.trunk_length * len(self.outline) / self.garment.parsing.size[1]


def read_pattern(garment: Garment) -> Pattern:
    is_laid_flat, garment = not _is_in_studio(garment), upright(garment)
    parsing = garment.parsing
    size = size_within(parsing.size, _SIDE)
    outline = marked_at(garment.cutout, size)
    box = Box.around(outline)
    if min(box.size) < _SMALLEST:
        raise StudioError(f"No garment is marked in {garment.photo.name}.")
    whole = _tube_round(box)
    if garment.category is Category.LOWER:
        trunk = tube_within(whole, outline)
        legs = _legs(outline, trunk)
        return Pattern(garment, outline, box, trunk, np.zeros_like(outline), legs=legs, is_laid_flat=is_laid_flat)
    trunk, sleeves = trunk_and_sleeves(outline, flags_at(parsing.arms, size), whole)
    neck = np.zeros_like(outline)
    if garment.has_back_collar:
        neck = flags_at(back_collar(garment.photo, parsing, marked_at(garment.cutout, parsing.size)).opening, size)
    is_strapless = _is_strapless(parsing, outline, box, trunk)
    shoulders = () if is_strapless else tuple(_shoulder(outline & ~neck, trunk, side) for side in SIDES)
    pattern = Pattern(garment, outline, box, trunk, neck, sleeves, shoulders, is_laid_flat=is_laid_flat)
    return replace(pattern, neck=neck | _between_straps(pattern)) if pattern.has_straps else pattern


def _between_straps(pattern: Pattern) -> Flags:
    """The ground that shows between a front strap and a back one."""
    pixels, outline = reduced(pattern.garment.photo.pixels, size_of(pattern.outline)), pattern.outline
    ground = np.median(np.vstack([pixels[::8, ::8][~outline[::8, ::8]], pixels[0, :1]]), axis=0)
    is_ground = cv2.inRange(pixels, ground - 16, ground + 16) > 0
    beside_neck = outline.sum(axis=1) < 0.6 * pattern.trunk.radius[0]
    return is_ground & beside_neck[:, None] & (is_ground[outline].mean() < 0.15)


def back_collar(photo: Photo, parsing: Parsing, outline: Flags) -> Neckline:
    """Where the photo of a top or a dress shows the inside of its back. `outline` has the parsing's size."""
    box = Box.around(outline)
    if min(box.size) >= _SMALLEST:
        trunk = trunk_and_sleeves(outline, parsing.arms, _tube_round(box))[0]
        if not _is_strapless(parsing, outline, box, trunk):
            pixels = resize(photo.pixels, parsing.size)
            return find_neckline(pixels, outline, float(trunk.centre[0]), float(trunk.radius[0]), parsing.inside)
    return Neckline(np.zeros_like(outline))


def _shoulder(outline: Flags, trunk: Tube, side: int) -> Floats:
    """From a strap's top or a collar's foot, outwards for as long as the edge slopes no more than a shoulder."""
    chest = float(trunk.radius[0])
    columns = np.clip(trunk.centre[0] + side * chest * np.linspace(0.12, 1, 45), 0, outline.shape[1] - 1).astype(int)
    strips = outline[:, columns]
    tops = np.where(strips.any(axis=0), strips.argmax(axis=0), len(outline))
    reach, drop = np.abs(columns - trunk.centre[0]) / chest, (tops - tops.min()) / chest
    start = int(np.flatnonzero(drop < 0.05)[-1])
    foot = min(start + 5, len(tops) - 1)
    if reach[start] < 0.6 and 0.13 < drop[foot] < 0.6:  # a collar that stands up round the neck
        start = foot
    gentle = (drop - drop[start] < 0.8 * (reach - reach[start]) + 0.08)[start:]
    end = start + (len(gentle) if gentle.all() else int(gentle.argmin()))
    return np.c_[columns, tops][start:end].astype(float)


def tube_within(guess: Tube, cloth: Flags) -> Tube:
    """Round a skirt or a trouser leg. Rows that narrow towards a curved waistband or hem are left out."""
    low, high = guess.extent(cloth, 1.5)
    widths, step = np.nan_to_num(high - low), guess.along[1] - guess.along[0]
    reach = max(1, min(round(0.2 * widths.max() / step), _SAMPLES // 5))
    first = int(np.argmax(widths[:-reach] > 0.86 * widths[reach:])) + 1
    is_whole = widths[reach:] > 0.8 * widths[:-reach]
    last = reach + int(np.append(0, np.flatnonzero(is_whole))[-1])
    low[:first] = high[:first] = low[last - 1 :] = high[last - 1 :] = np.nan
    return guess.between(low, high, 2 * step)


def _is_in_studio(garment: Garment) -> bool:
    """On a pale, even ground, or cut out already."""
    step = max(1, max(garment.photo.size) // 48)
    ground = garment.photo.pixels[::step, ::step][garment.cutout[::step, ::step] == 0].min(axis=1, initial=255)
    if garment.photo.alpha is not None or not len(ground):
        return True
    darker, lighter = np.quantile(ground, (0.25, 0.75))
    return bool(darker > 185 and lighter - darker < 18)


def _tube_round(box: Box) -> Tube:
    rows = np.linspace(box.top + 1, box.bottom - 2, _SAMPLES)
    return Tube(DOWN, rows, np.full(_SAMPLES, (box.left + box.right) / 2), np.full(_SAMPLES, box.size[0] / 2))


def _is_strapless(parsing: Parsing, outline: Flags, box: Box, trunk: Tube) -> bool:
    """Its top edge runs level across the chest, and goes on so into sleeves or has its wearer's shoulders on it."""
    chest, shoulder_row = trunk.radius[0], parsing.trunk_row(0) * len(outline) / parsing.size[1]
    columns = np.clip(trunk.centre[0] + chest * np.array([-0.92, 0.92, -1.35, 1.35, 0]), 0, outline.shape[1] - 1)
    strips = outline[:, columns.astype(int)]
    drops = np.where(strips.any(axis=0), strips.argmax(axis=0) - box.top, np.inf) / chest
    is_level = drops[:2].sum() < 0.3 and drops[4] < 0.45
    return bool(is_level and (drops[2:4].sum() < 0.36 or shoulder_row < box.top + 0.06 * chest))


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
