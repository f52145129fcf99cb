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
    distance_to,
    flags_at,
    grow,
    marked_at,
    ramp,
    resize,
    size_of,
    spread,
    to_bytes,
)
from core.fit.edge import Edge
from core.fit.layout import Layout
from core.masks.parts import Part
from core.masks.regions import touching

# Lengths are in shoulder widths.
REACH = 0.2  # how far cloth may be drawn, between like cuts
NECK_REACH = 0.06
FINE_REACH = 0.02  # between unlike cuts, and once the user has placed the garment
_TRIM = 0.06  # how far an edge may then be cut back or let out
_MOST_STRAYS = {1: 0.16, 0.35: 0.1, 0.14: 0.3}  # within each distance, the share of edge that may go unmatched
_THINNEST_PART = 0.2
_MOST_UNSHARED = 0.04  # of the area nearby
_SPREADS = (0.14, 0.09, 0.06, 0.06, 0.04, 0.04, 0.025, 0.016)  # how widely each pass moves the cloth
_STRAIN = 2.5  # a pass closes no gap wider than this many of its spreads, which would tear the cloth
_MET = 0.07
_MOST_STRETCH, _MOST_TORN = 0.7, 0.03
_SLACK = 0.08  # lets a move die out away from the edge, so that prints keep their shape
_OLD_BLUR = 0.006
_TRIM_RUN = 0.12


class Seams:
    """Worked out on `cover`: the garment as the fit places it, on a small picture of the whole photo."""

    def __init__(self, layout: Layout, cover: Mask, is_placed: bool) -> None:
        body, size = layout.body, size_of(cover)
        scale = size[1] / body.parsing.size[1]
        self._unit = unit = body.unit * scale
        self._old = blur(resize(as_mask(layout.worn), size), _OLD_BLUR * unit)
        self._hidden = marked_at(layout.front, size)
        self._seen = ~grow(self._hidden, 0.02 * unit)
        self._seen[[0, 1, -2, -1]] = self._seen[:, [0, 1, -2, -1]] = False
        self._likeness = np.zeros(cover.shape, np.float32)
        self._shift: Floats = np.zeros((*cover.shape, 2), np.float32)
        old, new = Edge.of(self._old, unit), Edge.of(cover, unit)
        if old and new:
            # A neckline's shape is the garment's own, even between like cuts.
            y, x = np.indices(cover.shape, np.float32) / scale
            neck = ramp(np.abs(x - body.middle) / body.unit, 0.42, 0.3) * ramp(
                y, *map(body.parsing.trunk_row, (0.5, 0.35))
            )
            reach = REACH + neck * (NECK_REACH - REACH)
            if not is_placed:
                skin = flags_at(body.parsing.where(Part.SKIN) & ~layout.worn, size)
                self._likeness = self._alike(old, new, unit * reach) * self._clear_of_other_parts(cover, skin)
                # A move that tears the cloth, or gets only part of the way, is worse than none.
                moved = self._draw_together(cover, old, new, reach)
                self._likeness *= self._alike(old, moved, np.full_like(reach, _MET * unit)) * self._unstrained(cover)
            self._draw_together(cover, old, new, reach)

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
        most = unit * (FINE_REACH + (_TRIM - FINE_REACH) * self._likeness)
        on_edges = ((np.abs(new) < 1) | (np.abs(new + gap) < 1)) & self._seen
        squares, count = (
            blur(each, _TRIM_RUN * unit) for each in (on_edges * np.minimum(gap / most, 3).clip(-3) ** 2, on_edges)
        )
        share = ramp(np.sqrt((squares + 0.01) / (count + 0.002)), 1.3, 0.7)
        depth = blur(new + share * np.clip(gap, -2.5 * most, 2.5 * most), 0.4)
        # Bytes enlarge several times faster than floats.
        steps, share = (_over(to_bytes(each), box, photo) for each in (127.5 + 64 * depth, 255 * ramp(share, 0, 0.25)))
        sharpness = min(255 / 64 * photo[1] / len(small) / 1.5, 20)
        trim = cv2.addWeighted(steps, sharpness, steps, 0, 127.5 * (1 - sharpness))
        coarse = box.rescaled(photo, size_of(small)).size
        beyond = resize(to_bytes(spread(resize(colours, coarse), resize(cover, coarse) > 250)), box.size)
        return blend(beyond, colours, cv2.multiply(cover, np.array(2.0))), blend(cover, trim, share)

    def _alike(self, old: Edge, new: Edge, reach: Floats) -> Floats:
        """0 near any stretch of either edge that the other lacks: a sleeve is followed whole, or not at all."""
        strays = np.zeros((*reach.shape, 2), np.float32)
        for own, other in ((old, new), (new, old)):
            (gaps, turns), at = own.gaps_to(other), own.pixels
            is_stray = ramp(np.hypot(np.linalg.norm(gaps, axis=1), turns / 2) / reach[at], 0.8, 1.3)
            np.add.at(strays, at, np.c_[is_stray, np.ones_like(is_stray)] * self._seen[at][:, None])
        counts = ((blur(strays, distance * self._unit), most) for distance, most in _MOST_STRAYS.items())
        return np.min([ramp(each[..., 0] / (each[..., 1] + 1e-5), most, most / 4) for each, most in counts], axis=0)

    def _clear_of_other_parts(self, cover: Mask, skin: Flags) -> Floats:
        """0 near a part that only one garment has, such as a long sleeve, whose edges may still lie near the other's."""
        unshared, half = ((cover > 127) != (self._old > 127)) & ~self._hidden, _THINNEST_PART / 2 * self._unit
        parts = touching(grow(unshared, -half / 3), grow(unshared, -half))
        parts |= unshared & skin  # however thin: a far arm's sleeve shows as no more than a strip
        return ramp(blur(parts, 0.35 * self._unit), _MOST_UNSHARED, _MOST_UNSHARED / 2)

    def _draw_together(self, cover: Mask, old: Edge, new: Edge, most: Floats) -> Edge:
        """Closest points, found again after each of several ever finer moves. Returns the edge as it then lies."""
        reach, self._shift = self._unit * (FINE_REACH + (1.3 * most - FINE_REACH) * self._likeness), 0 * self._shift
        grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size_of(cover))))
        for width in self._unit * np.array(_SPREADS):
            sums: Floats = np.zeros((*cover.shape, 3), np.float32)
            for own, other, sign in ((old, new, 1), (new, old, -1)):
                moves, at = sign * own.gaps_to(other)[0], own.pixels
                # The whole way counts, so that an edge cannot creep further with each pass.
                trust = ramp(np.linalg.norm(moves + self._shift[at], axis=1) / reach[at], 1.2, 0.8) * self._seen[at]
                trust *= ramp(np.linalg.norm(moves, axis=1) / width, _STRAIN, 0.6 * _STRAIN)
                np.add.at(sums, at, np.c_[moves * trust[:, None], self._seen[at]])
            sums = blur(sums, width) * np.float32(1.25 * width)  # the third plane is then 1 on an edge
            step = sums[..., :2] / np.hypot(sums[..., 2:], _SLACK)
            self._shift = step + _taken_at(self._shift, grid + step)
            new = Edge.of(_taken_at(cover, grid + self._shift), self._unit) or new
        return new

    def _unstrained(self, cover: Mask) -> Floats:
        stretch = np.linalg.norm(np.dstack(np.gradient(self._shift, axis=(0, 1))), axis=2)
        return ramp(blur((stretch > _MOST_STRETCH) & (cover > 127), 0.2 * self._unit), _MOST_TORN, _MOST_TORN / 3)


def _taken_at(picture: Floats, points: Floats) -> Floats:
    return cv2.remap(picture, points.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _depth(mask: Mask | Floats) -> Floats:
    """Pixels inside the outline, which a soft edge places between pixels."""
    inside: Flags = mask > 127
    whole = np.where(inside, distance_to(~inside) - 0.5, 0.5 - distance_to(inside))
    return np.where(np.abs(whole) < 0.9, (whole + 2 * (mask / np.float32(255) - 0.5)) / 2, whole).astype(np.float32)


def _over(small: Mask, box: Box, photo: Size) -> Mask:
    return np.ascontiguousarray(resize(small, photo)[box.slices])
