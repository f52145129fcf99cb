"""Draws a garment's pieces at any size, through the perspective transform of the four corners."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Box, Floats, Mask, Pixels, coverage, mix, resize, size_within
from core.fit.corners import Corners
from core.fit.pieces import Depth, Piece
from core.fit.pins import UNIT_SQUARE, Pin, unpulled
from core.request import Garment

_GRID = 256  # warps are smooth, so they are worked out on a grid of this size and interpolated


@dataclass(frozen=True, eq=False)
class Cloth:
    """A garment photo ready to warp, at about the size it will be drawn, so that stripes do not alias."""

    pixels: Pixels
    alphas: tuple[Mask, ...]  # one for each piece
    scale: Floats  # from the garment parsing's pixels to these


def prepare_cloth(garment: Garment, pieces: list[Piece], max_side: int) -> Cloth:
    size = size_within(garment.photo.size, max_side)
    pixels, cutout = resize(garment.photo.pixels, size), resize(garment.cutout, size)
    # The outermost pixels are part backdrop, and would draw a halo: they take the colour from just inside.
    rim = max(1, round(max(size) / 700))
    core = cv2.erode(cutout, np.ones((2 * rim + 1,) * 2, np.uint8)) > 250
    window = (4 * rim + 3,) * 2
    weight = cv2.boxFilter(core.view(np.uint8), cv2.CV_32F, window)
    edge = np.nonzero(~core & (weight > 0))
    inner = cv2.boxFilter(cv2.copyTo(pixels, core.view(np.uint8)), cv2.CV_32F, window)
    pixels = pixels.copy()
    pixels[edge] = inner[edge] / weight[edge][:, None]
    alpha = cv2.GaussianBlur(cutout, (0, 0), 0.7 * rim)
    regions = (
        resize(cv2.GaussianBlur(piece.cloth.view(np.uint8) * np.uint8(255), (0, 0), 1), size) for piece in pieces
    )
    alphas = tuple(cv2.min(alpha, region) for region in regions)
    return Cloth(pixels, alphas, np.divide(size, garment.parsing.size))


def bounds(garment: Garment, pieces: list[Piece], around: Floats, reach: float) -> Floats | None:
    """The four corners of the box that holds the warped garment, looking as far as `reach` from a point."""
    x, y = np.meshgrid(*(centre + np.linspace(-reach, reach, _GRID) for centre in around))
    cutout = resize(garment.cutout, garment.parsing.size)
    covered = np.zeros(x.shape, bool)
    for piece in pieces:
        maps = (each.astype(np.float32) for each in piece.source(x, y))
        shown = cv2.remap(cutout * piece.cloth, next(maps), next(maps), cv2.INTER_LINEAR) > 0
        covered |= shown if piece.share is None else shown & (piece.share(x, y) > 0)
    if not covered.any():
        return None
    step = 2 * reach / (_GRID - 1)
    (left, right), (top, bottom) = ((each[covered].min() - step, each[covered].max() + step) for each in (x, y))
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def warp(
    cloth: Cloth, pieces: list[Piece], posed: Corners, shown: Corners, pins: tuple[Pin, ...], box: Box, over_trunk: Mask
) -> tuple[Pixels, Floats]:
    """Colours and coverage within `box`. `posed` is in the pieces' pixels and `shown` in the picture's."""
    grid = size_within(box.size, _GRID)
    axes = (
        start + (np.arange(few) + 0.5) * many / few - 0.5
        for start, few, many in zip(box[:2], grid, box.size, strict=True)
    )
    points = cv2.perspectiveTransform(np.dstack(np.meshgrid(*axes)), shown.transform_to(UNIT_SQUARE))
    # Past the transform's horizon, points would come back mirrored.
    points = unpulled(np.clip(points, -1, 2), pins, shown.aspect)
    low, high = np.array(posed.points[0]), np.array(posed.points[2])
    x, y = (low + points * (high - low)).transpose(2, 0, 1)
    colours, cover = np.zeros((*box.size[::-1], 3), np.uint8), np.zeros(box.size[::-1], np.float32)
    cell = np.divide(box.size, grid)
    for piece, cloth_alpha in zip(pieces, cloth.alphas, strict=True):
        source = ((np.dstack(piece.source(x, y)) + 0.5) * cloth.scale - 0.5).astype(np.float32)
        share = np.ones(x.shape, np.float32) if piece.share is None else piece.share(x, y).astype(np.float32)
        # A sleeve covers little of the picture, so each piece is drawn only where its own box lands.
        own = Box.around(cloth_alpha)
        lands = Box.around((cv2.inRange(source, np.subtract(own[:2], 8), np.add(own[2:], 8)) > 0) & (share > 0))
        part = Box.within(box.size, *(np.add(lands, (-2, -2, 2, 2)) * np.tile(cell, 2)))
        source, area = _enlarged(source, cell, part), part.slices
        alpha = coverage(cv2.remap(cloth_alpha, source, None, cv2.INTER_LINEAR), part.size)
        alpha *= _enlarged(share, cell, part)
        if piece.depth is Depth.TRUNK:
            alpha *= 1 - coverage(over_trunk[area], part.size)
        cover[area] += alpha * (1 - cover[area])
        drawn = cv2.remap(cloth.pixels, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        colours[area] = mix(colours[area], drawn, alpha / np.maximum(cover[area], 1e-6))
    return colours, cover


def _enlarged(grid: Floats, cell: Floats, part: Box) -> Floats:
    """Values on a grid of `cell` pixels, at each pixel of `part`."""
    to_grid = np.c_[np.diag(1 / cell), (np.array(part[:2]) + 0.5) / cell - 0.5]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    # Two-channel pictures would be interpolated in steps of 1/32, which shows on a large photo.
    planes = (
        cv2.warpAffine(each, to_grid, part.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for each in cv2.split(grid)
    )
    return cv2.merge(list(planes))
