"""Draws a garment's pieces at any size, through the perspective transform of the four corners."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Box, Floats, Mask, Pixels, as_mask, masked, reduced, resize, size_of, size_within
from core.fit.corners import Corners
from core.fit.pins import UNIT_SQUARE, Pin, unpulled
from core.fit.sheet import Piece, Sheet
from core.request import Garment

_GRID = 192  # warps are smooth, so they are worked out on a grid of this size and interpolated
# How far each level follows the light. Pale cloth scatters light into its own shadows.
_RESPONSE = np.interp(np.arange(256), (0, 100, 180, 255), (0, 100, 135, 140)).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Cloth:
    """A garment photo ready to warp, at about the size it will be drawn, so that stripes do not alias."""

    pictures: tuple[Mask, ...]  # RGBA, one for each piece
    scale: Floats  # from the pattern's pixels to these
    softness: float  # of its outline, which is blurred so that an enlarged one has no steps


def prepare_cloth(garment: Garment, pieces: list[Piece], max_side: int) -> Cloth:
    size = size_within(garment.photo.size, max_side)
    pixels, cutout = reduced(garment.photo.pixels, size), reduced(garment.cutout, size)
    # The outermost pixels are part backdrop, and would draw a halo: they take the colour from just inside.
    rim = max(1, round(max(size) / 800))
    core = cv2.compare(cv2.erode(cutout, np.ones((2 * rim + 1,) * 2, np.uint8)), np.array(250.0), cv2.CMP_GT)
    picture = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    sums = cv2.boxFilter(cv2.copyTo(picture, core), -1, (4 * rim + 3,) * 2)
    weight = cv2.extractChannel(sums, 3)
    inner = cv2.divide(sums, cv2.merge([weight] * 4), scale=255)
    cv2.copyTo(inner, cv2.subtract(cv2.compare(weight, np.array(12.0), cv2.CMP_GT), core), picture)
    alpha = cv2.GaussianBlur(cutout, (0, 0), 1.1 * rim)
    alphas = [cv2.min(alpha, resize(cv2.GaussianBlur(as_mask(piece.cloth), (3, 3), 0.6), size)) for piece in pieces]
    pictures = tuple(cv2.insertChannel(each, picture.copy(), 3) for each in alphas)
    return Cloth(
        pictures,
        np.divide(size, size_of(pieces[0].cloth)),
        float(np.clip(1.15 * rim * max_side / max(size), 1, 6)),
    )


def on_sheet(cloth: Cloth, pieces: list[Piece], over_trunk: Mask) -> Mask:
    """The garment as RGBA on the pieces' own sheet, its colour multiplied by its cover."""
    box = Box(0, 0, *size_of(over_trunk))
    colours, cover = _drawn(cloth, pieces, [piece.layout for piece in pieces], box, over_trunk)
    return np.dstack([masked(colours, cover), cover])


def bounds(cover: Mask, sheet: Sheet) -> Floats | None:
    """The four corners of the box that holds the garment, from its cover on the sheet."""
    box = Box.around(cover > 4)
    if not min(box.size):
        return None
    left, top, right, bottom = np.tile(sheet.origin, 2) + sheet.cell * (np.array(box) - 0.5)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def grid_over(box: Box, most: int = _GRID) -> Floats:
    """(rows, columns, 2): the picture's points at which a warp is worked out."""
    grid = size_within(box.size, most)
    axes = (
        (start + (np.arange(few) + 0.5) * many / few - 0.5).astype(np.float32)
        for start, few, many in zip(box[:2], grid, box.size, strict=True)
    )
    return np.dstack(np.meshgrid(*axes))


def warp(
    cloth: Cloth,
    pieces: list[Piece],
    posed: Floats,
    shown: Corners,
    pins: tuple[Pin, ...],
    grid: Floats,
    box: Box,
    over_trunk: Mask,
) -> tuple[Pixels, Mask]:
    """Colours and cover within `box`. `posed` is the four corners in the sheet's cells, and `shown` in the picture."""
    points = cv2.perspectiveTransform(grid, shown.transform_to(UNIT_SQUARE))
    # Past the transform's horizon, points would come back mirrored.
    points = unpulled(np.clip(points, -1, 2), pins, shown.aspect)
    cells = cv2.transform(points.astype(np.float32), np.c_[np.diag(posed[2] - posed[0]), posed[0]])
    layouts = [
        cv2.remap(piece.layout, cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for piece in pieces
    ]
    return _drawn(cloth, pieces, layouts, box, over_trunk)


def _drawn(cloth: Cloth, pieces: list[Piece], layouts: list[Floats], box: Box, over_trunk: Mask) -> tuple[Pixels, Mask]:
    """Each layout spans the box, on a coarser grid."""
    colours, cover = np.zeros((*box.size[::-1], 3), np.uint8), np.zeros(box.size[::-1], np.uint8)
    cell, over_trunk = np.divide(box.size, size_of(layouts[0])), over_trunk.copy()
    for piece, layout, picture in zip(pieces, layouts, cloth.pictures, strict=True):
        x, y, light, front = cv2.split(layout)
        x, y = ((each + 0.5) * np.float32(scale) - 0.5 for each, scale in zip((x, y), cloth.scale, strict=True))
        # A sleeve covers little of the picture, so each piece is drawn only where it lands.
        lands = Box.around(cv2.remap(picture, x, y, cv2.INTER_NEAREST)[..., 3] > 0)
        part = Box.within(box.size, *(np.add(lands, (-3, -3, 3, 3)) * np.tile(cell, 2)))
        area = part.slices
        drawn = cv2.remap(picture, _enlarged(x, cell, part), _enlarged(y, cell, part), cv2.INTER_CUBIC)
        alpha: Mask = cv2.extractChannel(drawn, 3)
        alpha = cv2.addWeighted(alpha, cloth.softness, alpha, 0, 127.5 * (1 - cloth.softness))
        if piece.is_trunk:
            alpha = masked(alpha, cv2.bitwise_not(over_trunk[area]))
        else:
            hiding = cv2.multiply(alpha, _enlarged(np.clip(front / 2 + 0.5, -4, 4), cell, part), dtype=cv2.CV_8U)
            over_trunk[area] = cv2.max(over_trunk[area], cv2.min(hiding, alpha))
        lit = relit(cv2.cvtColor(drawn, cv2.COLOR_RGBA2RGB), _enlarged(as_gain(light), cell, part))
        beneath = masked(cover[area], cv2.bitwise_not(alpha))
        colours[area] = cv2.blendLinear(colours[area], lit, beneath.astype(np.float32), alpha + np.float32(0.01))
        cover[area] = cv2.add(alpha, beneath)
    return colours, cover


def as_gain(light: Floats) -> Mask:
    """Log light as bytes, in which 128 leaves a colour as it is."""
    return cv2.convertScaleAbs(np.exp(light), alpha=128)


def relit(pixels: Pixels, gain: Mask) -> Pixels:
    response = cv2.LUT(pixels, _RESPONSE)
    return cv2.add(cv2.subtract(pixels, response), cv2.multiply(response, cv2.merge([gain] * 3), scale=1 / 128))


def _enlarged(grid: Floats, cell: Floats, part: Box) -> Floats:
    """Values on a grid of `cell` pixels, at each pixel of `part`."""
    to_grid = np.c_[np.diag(1 / cell), (np.array(part[:2]) + 0.5) / cell - 0.5]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grid, to_grid, part.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
