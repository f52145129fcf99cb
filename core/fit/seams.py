"""Draws a garment's edges onto the old garment's, where the two nearly meet.

There the photo's own silhouette, skin and contact shadows can stay, and no sliver has to be made up.
An edge that is further off belongs to another cut, and stays where it is.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from core.arrays import Flags, Floats, Mask, as_mask, blur, grow, marked_at, ramp, resize, size_of
from core.fit.layout import Layout

# Lengths are in shoulder widths.
REACH = 0.16  # how far an edge may go
NECK_REACH = 0.06
FINE_REACH = 0.02  # all that is allowed once the user has placed the garment
_SPREADS = (0.14, 0.09, 0.06, 0.06, 0.04, 0.04, 0.025, 0.016)  # how widely each pass moves the cloth
_MOST_STRAYS = 0.12
_FACING = 0.5
_STRAIN = 1.5
_RUN = 0.3  # of edge, that must match as a whole
_TURN = 0.07  # what a radian between two edges counts for
_SLACK = 0.12
_OLD_BLUR = 0.01


@dataclass(frozen=True, eq=False)
class _Edge:
    points: Floats  # (n, 2)
    normals: Floats

    @property
    def pixels(self) -> tuple[Floats, ...]:
        """Indexes a picture at each point."""
        return tuple(self.points.round().astype(int).T[::-1])


def seam_shift(layout: Layout, cover: Mask, is_placed: bool) -> Floats:
    """(H, W, 2): where each pixel takes its cloth from, relative to itself. `cover` spans the photo."""
    body, size = layout.body, size_of(cover)
    scale = size[1] / body.parsing.size[1]
    unit, old, hidden = body.unit * scale, resize(as_mask(layout.worn), size), marked_at(layout.front, size)
    # A neckline's shape is the garment's own, even between like cuts.
    y, x = np.indices(cover.shape, np.float32) / scale
    neck = ramp(np.abs(x - body.middle) / body.unit, 0.42, 0.3) * ramp(y, *map(body.parsing.trunk_row, (0.5, 0.35)))
    reach = np.minimum(REACH + neck * (NECK_REACH - REACH), FINE_REACH if is_placed else REACH)
    return _registered(cover, old, hidden, unit * reach, unit)


def _registered(cover: Mask, old: Mask, hidden: Flags, reach: Floats, unit: float) -> Floats:
    """Closest points, found again after each of several ever finer moves."""
    shift: Floats = np.zeros((*cover.shape, 2), np.float32)
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size_of(cover))))
    seen = ~grow(hidden, 0.02 * unit)
    seen[[0, 1, -2, -1]] = seen[:, [0, 1, -2, -1]] = False
    target, source = _edge(blur(old, _OLD_BLUR * unit), unit), _edge(cover, unit)
    if source is None or target is None:
        return shift
    # Near any stretch of either edge that the other lacks, the cuts differ: a sleeve is followed whole, or not at all.
    strays = np.zeros((*cover.shape, 2), np.float32)
    for own, other in ((target, source), (source, target)):
        gaps, turns = _gaps(own, other, unit)
        at = own.pixels
        is_stray = ramp(np.hypot(np.linalg.norm(gaps, axis=1), _FACING * turns) / reach[at], 0.8, 1.3)
        np.add.at(strays, at, np.c_[is_stray, np.ones_like(is_stray)] * seen[at][:, None])
    strays = blur(strays, _RUN * unit)
    likeness = ramp(strays[..., 0] / (strays[..., 1] + 1e-5), _MOST_STRAYS, _MOST_STRAYS / 4)
    reach = np.minimum(reach, FINE_REACH * unit) * (1 - likeness) + 1.3 * reach * likeness + 1e-3
    for spread in _SPREADS:
        sums: Floats = np.zeros((*cover.shape, 3), np.float32)
        for own, other, sign in ((target, source, 1), (source, target, -1)):
            gaps, turns = _gaps(own, other, unit)
            at = own.pixels
            # The whole way counts, so that an edge cannot creep further with each pass.
            way = np.linalg.norm(sign * gaps + shift[at], axis=1) / reach[at]
            is_near = ramp(np.linalg.norm(gaps, axis=1), _STRAIN * spread * unit, 0.6 * _STRAIN * spread * unit)
            trust = ramp(way, 1.2, 0.8) * is_near * seen[at]
            np.add.at(sums, at, np.c_[sign * gaps * trust[:, None], seen[at]])
        sums = blur(sums, spread * unit) * (2.5 * spread * unit / 2)  # 1 in the third plane, on an edge
        step = sums[..., :2] / np.hypot(sums[..., 2:], _SLACK)
        shift = step + cv2.remap(shift, grid + step, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        moved = cv2.remap(cover, grid + shift, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        source = _edge(moved, unit) or source
    return shift


def _edge(mask: Mask | Floats, unit: float) -> _Edge | None:
    outlines = cv2.findContours((mask > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    runs = [each[:, 0].astype(np.float32) for each in outlines if len(each) > 0.25 * unit]
    if not runs:
        return None
    ahead = np.vstack([gaussian_filter1d(run, 0.02 * unit, axis=0, order=1, mode="wrap") for run in runs])
    normals = ahead[:, ::-1] * (-1, 1) / np.maximum(np.linalg.norm(ahead, axis=1, keepdims=True), 1e-6)
    points = np.vstack([gaussian_filter1d(run, 1, axis=0, mode="wrap") for run in runs])
    return _Edge(points, normals)


def _gaps(own: _Edge, other: _Edge, unit: float) -> tuple[Floats, Floats]:
    """From each point to the other edge's nearest that faces the same way, and how unlike their facing is."""
    weight = _TURN * unit
    nearest = KDTree(np.c_[other.points, weight * other.normals]).query(np.c_[own.points, weight * own.normals])[1]
    return other.points[nearest] - own.points, weight * np.linalg.norm(other.normals[nearest] - own.normals, axis=1)
