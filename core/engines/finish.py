"""Takes an engine's small picture back to the photo: the engine's light on the draft's detail."""

import cv2
import numpy as np

from core.arrays import Box, Floats, Pixels, Size, blur, blur_within, coverage, mix, ramp, resize, size_of
from core.engines.interface import Picture
from core.fit.draft import Draft

_DETAIL = 1.2  # engine pixels; anything finer is the garment photo's
_BLACK_LEVEL = 12  # keeps ratios of dark colours calm
_PRINT_CONTRAST = 0.12  # of log brightness, over a few engine pixels


def finish(draft: Draft, picture: Picture) -> Pixels:
    if picture.pixels is draft.pixels:
        return draft.pixels
    area, size = picture.box.slices, size_of(picture.pixels)
    drafted = np.log(resize(draft.pixels[area], size).astype(np.float32) + _BLACK_LEVEL)
    change = np.log(picture.pixels.astype(np.float32) + _BLACK_LEVEL) - drafted
    cloth, skin = coverage(draft.cloth[area], size), coverage(draft.skin[area], size)
    shading = _shading(change, drafted, cloth)
    relit = mix(blur_within(change, 1.001 - cloth, _DETAIL), shading, cloth)
    # The background was filled from its surroundings: there the engine only has the seam to mend.
    relit *= (np.clip(2 * blur(cloth + skin, 1), 0, 1) * _away_from_cuts(picture.box, size_of(draft.pixels), size))[
        ..., None
    ]
    gain = resize(np.exp(relit), picture.box.size)
    return _pasted(draft, picture.box, cv2.multiply(draft.pixels[area], gain, dtype=cv2.CV_8U))


def unfinished(draft: Draft, picture: Picture) -> Pixels:
    """The engine's own pixels inside the edit, only enlarged."""
    return _pasted(draft, picture.box, resize(picture.pixels, picture.box.size))


def _shading(change: Floats, drafted: Floats, cloth: Floats) -> Floats:
    """The change in the garment's brightness, with its hue and mean colour held."""
    light = drafted.mean(axis=2)
    # Along a print's edges the change is mostly the autoencoder's error, so plain cloth nearby decides.
    contrast = blur(np.abs(light - blur(light, 2)), 1.5)
    trust = cloth / (1 + (contrast / _PRINT_CONTRAST * 3) ** 4)
    brightness = change.mean(axis=2)
    fine, broad = blur_within(brightness, trust, _DETAIL), blur_within(brightness, cloth, 6 * _DETAIL)
    shading = broad + (fine - broad) * ramp(blur(trust, _DETAIL), 0.05, 0.6)
    amount = cloth * np.exp(light)
    shading -= np.log(((amount * np.exp(shading)).sum() + 1e-6) / (amount.sum() + 1e-6))
    return np.repeat(shading[..., None], 3, axis=2)


def _away_from_cuts(box: Box, photo: Size, size: Size) -> Floats:
    """Fades to 0 at each side of the box that cuts through the photo, in case the garment goes on past it."""
    width, height = photo
    y, x = np.indices(size[::-1], np.float32)
    sides = ((box.left, x), (box.top, y), (width - box.right, x[:, ::-1]), (height - box.bottom, y[::-1]))
    return np.prod([ramp(distance, 0, 8) if rest else np.ones_like(x) for rest, distance in sides], axis=0)


def _pasted(draft: Draft, box: Box, pixels: Pixels) -> Pixels:
    result = draft.pixels.copy()
    result[box.slices] = mix(draft.pixels[box.slices], pixels, coverage(draft.edit[box.slices], box.size))
    return result
