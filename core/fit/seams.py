"""Sews a garment's edges onto the old garment's, where the two nearly meet.

There the photo's own silhouette, skin and contact shadows can stay, and no sliver has to be made up.
An edge that is further off belongs to another cut, and stays where it is.
"""

import cv2
import numpy as np

from core.arrays import (
    Box,
    Flags,
    Floats,
    Mask,
    Pixels,
    Size,
    as_mask,
    blend,
    blur,
    blur_within,
    distance_to,
    flags_at,
    grow,
    marked_at,
    masked,
    mix,
    ramp,
    resize,
    size_of,
    spread,
    to_bytes,
)
from core.fit.edge import Edge, steadied
from core.fit.layout import Layout
from core.fit.stage import Draft
from core.masks.parts import Category

# Lengths are in shoulder widths.
REACH = 0.25  # how far cloth may be drawn, between like cuts
NECK_REACH = 0.12
_TRIM = 0.08  # how far an edge may then be cut back or let out
FINE_TRIM = 0.022  # all that is done between unlike cuts, to a jacket, and once the user has placed the garment
# Between like cuts, four fifths of the edges keep within this gap. A trouser leg's cut is its width.
_LIKE_GAPS = {Category.UPPER: 0.065, Category.DRESS: 0.04, Category.LOWER: 0.025}
_STRAY_RUN = 0.2
_MOST_STRAYS = 0.3  # the share of edge, within that run, that may go unmatched
_SPREADS = (0.14, 0.09, 0.06, 0.06, 0.04, 0.04, 0.025, 0.016)  # how widely each pass moves the cloth
_STRAIN = 2.5  # a pass closes no gap wider than this many of its spreads, which would tear the cloth
_SLACK = 0.08  # lets a move die out away from the edge
_BORDER = (0.03, 0.25)  # the depths between which the cloth stiffens
_STIFFNESS = 0.3
_RIM = 0.008  # round the old garment is tinted by it
_TRIM_RUN = 0.12


class Seams:
    """Worked out on `cover`: the garment as the fit places it, on a small picture of the whole photo."""

    def __init__(self, layout: Layout, cover: Mask, keeps_shape: bool) -> None:
        body, size = layout.body, size_of(cover)
        scale = size[1] / body.parsing.size[1]
        self._unit = unit = body.unit * scale
        self._old = steadied(as_mask(layout.worn), body.unit, size)
        self._worn = resize(as_mask(layout.worn), size) > 0
        self._person = flags_at(body.parsing.labels > 0, size)
        self._hidden = marked_at(layout.front, size)
        self._seen = ~grow(self._hidden, 0.02 * unit)
        self._seen[[0, 1, -2, -1]] = self._seen[:, [0, 1, -2, -1]] = False
        self._likeness = np.zeros(cover.shape, np.float32)
        self._shift: Floats = np.zeros((*cover.shape, 2), np.float32)
        old, new = Edge.of(self._old, unit), Edge.of(cover, unit)
        if old and new:
            # A neckline's shape is the garment's own, so it follows less.
            y, x = np.indices(cover.shape, np.float32) / scale
            on_chest = ramp(y, body.parsing.trunk_row(0.5), body.parsing.trunk_row(0.35))
            neck = on_chest * ramp(np.abs(x - body.middle) / body.unit, 0.42, 0.3)
            reach = REACH + neck * (NECK_REACH - REACH)
            if not keeps_shape:
                self._likeness = self._alike(old, new, unit * reach, _LIKE_GAPS[layout.garment.category])
            if self._likeness.any():
                self._draw_together(cover, old, new, unit * reach)

    def margin(self, photo: Size) -> float:
        """How far the cloth may come to lie outside its corners, in a photo of this size."""
        return (np.abs(self._shift).max() + 2.5 * _TRIM * self._unit) * photo[1] / len(self._shift)

    def shifted(self, points: Floats, photo: Size) -> Floats:
        """Where each of a photo's points takes its cloth from."""
        scale = np.divide(size_of(self._shift), photo).astype(np.float32)
        return points + _taken_at(self._shift, (points + 0.5) * scale - 0.5) / scale

    def trimmed(self, colours: Pixels, cover: Mask, box: Box, photo: Size) -> tuple[Pixels, Mask]:
        """Closes what gaps are left after the shift. The pictures fill `box`, of a photo of this size."""
        whole = np.zeros(photo[::-1], np.uint8)
        whole[box.slices] = cover
        unit, small = self._unit, resize(whole, size_of(self._old))
        new = _depth(small)
        gap = _depth(np.where(self._hidden, small, self._old)) - new
        most = unit * (FINE_TRIM + (_TRIM - FINE_TRIM) * self._likeness)
        on_edges = ((np.abs(new) < 1) | (np.abs(new + gap) < 1)) & self._seen
        squares, count = (blur(each, _TRIM_RUN * unit) for each in (on_edges * (gap / most).clip(-3, 3) ** 2, on_edges))
        share = ramp(np.sqrt((squares + 0.01) / (count + 0.002)), 1.3, 0.7)
        # Cutting back an unlike garment would bare slivers of drawn skin.
        depth = blur(new + share * np.clip(gap, -2.5 * most * self._likeness, 2.5 * most), 0.4)
        # Bytes enlarge several times faster than floats.
        steps, share = (_over(to_bytes(each), box, photo) for each in (127.5 + 64 * depth, 255 * ramp(share, 0, 0.25)))
        sharpness = min(255 / 64 * photo[1] / len(small) / 1.9, 20)
        trim = cv2.addWeighted(steps, sharpness, steps, 0, 127.5 * (1 - sharpness))
        coarse = box.rescaled(photo, size_of(small)).size
        beyond = resize(to_bytes(spread(resize(colours, coarse), resize(cover, coarse) > 250)), box.size)
        trimmed = blend(cover, trim, share)
        own = cv2.divide(cv2.add(cover, np.array(1.0)), cv2.add(trimmed, np.array(1.0)), scale=255)
        return blend(beyond, colours, cv2.multiply(own, own, scale=1 / 255)), trimmed

    def with_own_surroundings(self, draft: Draft, photo: Pixels) -> Draft:
        """Where the new garment covers just what the old one did, the skin and shadows beside it can stay."""
        if not self._likeness.any():
            return draft
        unit, old, new = self._unit, self._old > 127, marked_at(draft.cloth, size_of(self._old))
        unshared = grow((old != new) & ~self._hidden, -_RIM * unit)
        near = self._likeness * ramp(distance_to(unshared) / unit, 0.04, 0.12)
        near *= blur(self._person, _RIM * unit)  # on the background, a speck that the mask missed would come back
        clear = ramp(distance_to(self._worn) / unit, 0.5 * _RIM, 1.5 * _RIM)
        # The rim takes the colour that is next to it, where there is one.
        is_clear, sigma = clear > 0.5, _RIM * unit
        beside = to_bytes(blur_within(resize(photo, size_of(clear)), is_clear, sigma))
        near *= ramp(blur(is_clear, sigma), 0.002, 0.02)
        size = size_of(photo)
        kept: Mask = cv2.min(resize(to_bytes(255 * near), size), ~draft.cloth)
        untinted = resize(to_bytes(255 * clear), size)
        skin, edit = masked(draft.skin, ~kept), masked(draft.edit, ~np.minimum(kept, untinted))
        pixels = blend(draft.pixels, blend(resize(beside, size), photo, untinted), kept)
        return Draft(cv2.copyTo(photo, as_mask(edit == 0), pixels), draft.cloth, skin, edit)

    def _alike(self, old: Edge, new: Edge, reach: Floats, like_gap: float) -> Floats:
        """0 unless the outlines agree as a whole, and even then near any stretch of one that the other lacks."""
        strays, all_ways = np.zeros((*reach.shape, 2), np.float32), [np.zeros(1)]
        for own, other in ((old, new), (new, old)):
            (gaps, turns), at = own.gaps_to(other), own.pixels
            ways, is_seen = np.hypot(np.linalg.norm(gaps, axis=1), turns / 2), self._seen[at]
            np.add.at(strays, at, np.c_[ramp(ways / reach[at], 0.7, 1.1) * is_seen, is_seen])
            all_ways.append(ways[is_seen] / self._unit)
        strays = blur(strays, _STRAY_RUN * self._unit)
        overall = ramp(np.quantile(np.concatenate(all_ways), [0.8]), 4 / 3 * like_gap, like_gap)
        return overall * ramp(strays[..., 0] / (strays[..., 1] + 1e-5), _MOST_STRAYS, _MOST_STRAYS / 3)

    def _draw_together(self, cover: Mask, old: Edge, new: Edge, reach: Floats) -> None:
        """Closest points, found again after each of several ever finer moves."""
        grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size_of(cover))))
        for width in self._unit * np.array(_SPREADS):
            sums: Floats = np.zeros((*cover.shape, 3), np.float32)
            for own, other, sign in ((old, new, 1), (new, old, -1)):
                moves, at = sign * own.gaps_to(other)[0], own.pixels
                # The whole way counts, so that an edge cannot creep further with each pass.
                trust = ramp(np.linalg.norm(moves + self._shift[at], axis=1) / reach[at], 1.2, 0.8) * self._likeness[at]
                trust *= ramp(np.linalg.norm(moves, axis=1) / width, _STRAIN, 0.6 * _STRAIN) * self._seen[at]
                np.add.at(sums, at, np.c_[moves * trust[:, None], self._seen[at]])
            sums = blur(sums, width) * np.float32(1.25 * width)  # the third plane is then 1 on an edge
            step = sums[..., :2] / np.hypot(sums[..., 2:], _SLACK)
            self._shift = step + _taken_at(self._shift, grid + step)
            new = Edge.of(_taken_at(cover, grid + self._shift), self._unit) or new
        # Further in, where a print may be, the cloth moves only as a whole.
        inner = ramp(distance_to(_taken_at(cover, grid + self._shift) < 128) / self._unit, *_BORDER)
        self._shift = mix(self._shift, blur(self._shift, _STIFFNESS * self._unit), inner)


def _taken_at(picture: Floats, points: Floats) -> Floats:
    return cv2.remap(picture, points.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _depth(mask: Mask | Floats) -> Floats:
    """Pixels inside the outline, which a soft edge places between pixels."""
    inside: Flags = mask > 127
    whole = np.where(inside, distance_to(~inside) - 0.5, 0.5 - distance_to(inside))
    return blur(np.where(np.abs(whole) < 0.9, mask / np.float32(255) - 0.5, whole), 0.5)


def _over(small: Mask, box: Box, photo: Size) -> Mask:
    return np.ascontiguousarray(resize(small, photo)[box.slices])
