"""Turns a picture's backdrop white, or carries it on into padding."""

import cv2
import numpy as np

from core.arrays import (
    Pixels,
    Size,
    blur,
    coverage,
    distance_to,
    grow,
    marked_at,
    mix,
    ramp,
    resize,
    size_of,
    spread,
    to_bytes,
)
from core.errors import StudioError
from core.images import Photo
from core.masks.layers import worn_mask
from core.masks.parts import Parsing, Part
from core.settings import PredictorName

# What the predicted outline misses is kept if it is near and unlike the backdrop: faint hair just beside it, and an
# earring further off. Each is a distance as a share of the longer side, and the range of differences in level.
_STRAYS = ((0.008, (9, 45)), (0.03, (60, 100)))


def whitened(photo: Photo, parsing: Parsing) -> Pixels:
    """Pure white away from the person, who stays as they are."""
    if parsing.predictor is not PredictorName.ACCURATE:
        raise StudioError(f"{photo.name} cannot get a white backdrop until the accurate mask finder is downloaded.")
    person = worn_mask(photo, parsing, *(part for part in Part if part is not Part.BACKGROUND))
    figure, side = marked_at(person, parsing.size), max(parsing.size)
    if not figure.any():
        raise StudioError(f"{photo.name} shows nobody, so its backdrop cannot be found.")
    distance, small = distance_to(figure) / side, resize(photo.pixels, parsing.size)
    is_backdrop = distance > _STRAYS[0][0]
    backdrop = to_bytes(spread(small, is_backdrop))
    is_backdrop &= cv2.absdiff(small, cv2.medianBlur(backdrop, 15)).max(axis=2) < _STRAYS[0][1][1]
    backdrop = resize(to_bytes(spread(small, is_backdrop)), photo.size)
    difference = cv2.absdiff(photo.pixels, backdrop).max(axis=2).astype(np.float32)
    opacity = resize(ramp(blur(coverage(person, parsing.size), 1.2), 0.5, 0.98), photo.size)
    for reach, levels in _STRAYS:
        nearness = resize(ramp(distance, reach, 0.6 * reach), photo.size)
        opacity = np.maximum(opacity, ramp(difference, *levels) * nearness)
    # Where hair lets the backdrop through, the backdrop's share of the colour is lifted to white.
    lifted = mix(cv2.add(photo.pixels, 255 - backdrop), photo.pixels, opacity)
    return mix(np.full_like(lifted, 255), lifted, np.minimum(3 * opacity, 1))


def extended(pixels: Pixels, size: Size, white: bool) -> Pixels:
    """In the middle of a picture of `size`, with the backdrop at each edge carried outwards."""
    width, height = size_of(pixels)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    whole = np.full((size[1], size[0], 3), 255, np.uint8)
    rows, columns = slice(top, top + height), slice(left, left + width)
    whole[rows, columns] = pixels
    if not white:
        usual = np.median(np.concatenate([pixels[:, 0], pixels[:, -1], pixels[0]]), axis=0)
        whole[rows, :left], whole[rows, left + width :] = (_edge(pixels[:, at], usual)[:, None] for at in (0, -1))
        whole[:top], whole[top + height :] = (_edge(whole[at], usual) for at in (top, top + height - 1))
    return whole


def _edge(line: Pixels, usual: Pixels) -> Pixels:
    """A line of pixels, smoothed, and without the arms or legs that cross it."""
    is_backdrop = np.abs(line - usual).max(axis=1) < 30
    is_backdrop = grow(is_backdrop[None], -0.01 * len(line))[0]
    if not is_backdrop.any():
        return np.broadcast_to(to_bytes(usual), line.shape)
    places = np.arange(len(line))
    filled = np.stack([np.interp(places, places[is_backdrop], channel) for channel in line[is_backdrop].T], axis=1)
    return to_bytes(cv2.blur(filled[None], (len(line) // 16 + 1, 1))[0])
