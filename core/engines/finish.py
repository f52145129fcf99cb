"""Takes an engine's small picture back to the photo: the engine's light on the draft's detail."""

from dataclasses import replace

import cv2
import numpy as np

from core.arrays import Box, Floats, Pixels, Size, blend, blur, blur_within, coverage, mix, ramp, resize, size_of
from core.engines.interface import Picture
from core.fit.draft import Draft

_DETAIL = 1.2  # engine pixels; anything finer is the garment photo's
_EXACT_DETAIL = 0.6
_SKIN_SHARE = 0.4  # guidance that suits cloth makes shadows on skin too deep
_BROADEST = 22  # engine pixels
_HIGHLIGHTS = 0.3  # the share of them that is taken: the garment photo is already fully lit
_BLACK_LEVEL = 12  # keeps ratios of dark colours calm
_SKIN_LIGHT = (-0.2, 0.03)  # drawn skin that brightens no longer matches the real skin beside it
_PRINT_CONTRAST = 0.05  # of log brightness, over a few engine pixels


def finish(draft: Draft, picture: Picture) -> Pixels:
    if picture.pixels is draft.pixels:
        return draft.pixels
    area, size = picture.box.slices, size_of(picture.pixels)
    if picture.is_exact:
        return _pasted(draft, picture.box, _exactly_relit(draft, picture))
    drafted = _log_brightness(resize(draft.pixels[area], size))
    change = _log_brightness(picture.pixels) - drafted
    cloth, skin = coverage(draft.cloth[area], size), coverage(draft.skin[area], size)
    # Cloth and drawn skin take the engine's light. The background was filled from its surroundings, and has none.
    light = cloth * _shading(change, drafted, cloth)
    if picture.has_drafted_skin:
        light += skin * np.clip(_shading(change, drafted, skin), *_SKIN_LIGHT)
    relit = np.dstack([light * _away_from_cuts(picture.box, size_of(draft.pixels), size)] * 3)
    gain = resize(np.exp(relit), picture.box.size)
    return _pasted(draft, picture.box, cv2.multiply(draft.pixels[area], gain, dtype=cv2.CV_8U))


def unfinished(draft: Draft, picture: Picture) -> Pixels:
    """The engine's own pixels inside the edit, only enlarged."""
    if picture.has_own_background:
        draft = replace(draft, edit=np.full_like(draft.edit, 255))
    return _pasted(draft, picture.box, resize(picture.pixels, picture.box.size))


def _exactly_relit(draft: Draft, picture: Picture) -> Pixels:
    """Cloth and skin each take their own light right up to their edges, which are sharper than the engine's."""
    area, size = picture.box.slices, size_of(picture.pixels)
    relit = draft.pixels[area]
    small = resize(relit, size) + np.float32(_BLACK_LEVEL)
    change = np.log((picture.pixels + np.float32(_BLACK_LEVEL)) / small)
    cloth, skin = (coverage(mask[area], size) for mask in (draft.cloth, draft.skin))
    on_cloth = _held(blur_within(change.mean(axis=2), cloth**4, _EXACT_DETAIL), cloth, cloth * small.mean(axis=2))
    on_skin = _SKIN_SHARE * _without_glare(blur_within(change, skin**4, _EXACT_DETAIL))
    for mask, light in ((draft.cloth, cv2.merge([on_cloth] * 3)), (draft.skin, on_skin)):
        gain = resize(cv2.convertScaleAbs(np.exp(light), alpha=128), picture.box.size)
        relit = blend(relit, cv2.multiply(relit, gain, scale=1 / 128), mask[area])
    return relit


def _log_brightness(pixels: Pixels) -> Floats:
    return np.log(pixels.mean(axis=2, dtype=np.float32) + _BLACK_LEVEL)


def _shading(change: Floats, drafted: Floats, region: Floats) -> Floats:
    """The change in a region's log brightness, with its contrast and mean colour held."""
    total = region.sum() + 1e-6
    # Inversion fades a picture a little, which shows as a change in proportion to the print.
    pattern = drafted - (region * drafted).sum() / total
    fading = (region * pattern * change).sum() / ((region * pattern**2).sum() + total * _PRINT_CONTRAST**2)
    change = change - min(fading, 0) * pattern
    # Along a print's edges the change is mostly the autoencoder's error, so plain cloth nearby decides.
    contrast = blur(np.abs(drafted - blur(drafted, 2)), 3)
    trust = region / (1 + (contrast / _PRINT_CONTRAST) ** 4)
    fine, broad = blur_within(change, trust, _DETAIL), blur_within(change, region, 6 * _DETAIL)
    shading = broad + (fine - broad) * ramp(blur(trust, _DETAIL), 0.05, 0.6)
    return _held(shading, region, region * np.exp(drafted))


def _held(shading: Floats, region: Floats, amount: Floats) -> Floats:
    """Without its broadest part, which the draft already has, and keeping the region's total `amount` of light."""
    shading = shading - blur_within(shading, region, _BROADEST)
    return _without_glare(shading - np.log(((amount * np.exp(shading)).sum() + 1e-6) / (amount.sum() + 1e-6)))


def _without_glare(light: Floats) -> Floats:
    return np.minimum(light, _HIGHLIGHTS * light)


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
