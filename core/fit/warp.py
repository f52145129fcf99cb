"""Draws a garment's pieces at any size, through the perspective transform of the four corners."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Box, Floats, Mask, Pixels, Size, coverage, mix, resize, size_of, size_within
from core.fit.corners import Corners
from core.fit.pieces import Depth, Piece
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
    cloth: Cloth, pieces: list[Piece], posed: Corners, shown: Corners, box: Box, forearms: Mask
) -> tuple[Pixels, Floats]:
    """Colours and coverage within `box`. `posed` is in the pieces' pixels and `shown` in the picture's."""
    grid = size_within(box.size, _GRID)
    axes = (
        start + (np.arange(few) + 0.5) * many / few - 0.5
        for start, few, many in zip(box[:2], grid, box.size, strict=True)
    )
    points = cv2.perspectiveTransform(np.dstack(np.meshgrid(*axes)), shown.transform_to(posed))
    # Past the transform's horizon, points would come back mirrored.
    low, high = np.array(posed.points[0]), np.array(posed.points[2])
    x, y = np.clip(points, 2 * low - high, 2 * high - low).transpose(2, 0, 1)
    colours, cover = np.zeros((*box.size[::-1], 3), np.uint8), np.zeros(box.size[::-1], np.float32)
    for piece, cloth_alpha in zip(pieces, cloth.alphas, strict=True):
        source = _enlarged((np.dstack(piece.source(x, y)) + 0.5) * cloth.scale - 0.5, box.size)
        alpha = coverage(cv2.remap(cloth_alpha, source, None, cv2.INTER_LINEAR), box.size)
        if piece.share is not None:
            alpha *= _enlarged(piece.share(x, y), box.size)
        if piece.depth is Depth.TRUNK:
            alpha *= 1 - coverage(forearms, size_of(alpha))
        cover += alpha * (1 - cover)
        drawn = cv2.remap(cloth.pixels, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        colours = mix(colours, drawn, alpha / np.maximum(cover, 1e-6))
    return colours, cover


def _enlarged(values: Floats, size: Size) -> Floats:
    return cv2.resize(values.astype(np.float32), size)
