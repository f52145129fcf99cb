"""The undressed model at one size, and a warped garment's layers put together on it."""

from dataclasses import dataclass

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
    coverage,
    grow,
    masked,
    reduced,
    resize,
    size_of,
    size_within,
    to_bytes,
)
from core.fit.layers import Layers
from core.fit.undress import UNSEEN_CLOTH, Undressed
from core.fit.warp import as_gain, relit
from core.masks.regions import regions_where, touching

_MODEST = 0.45  # a garment that covers this much of the underwear is worn without it
_GRAIN = np.random.default_rng(0).normal(128, 1.4, (256, 256)).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Draft:
    pixels: Pixels
    cloth: Mask  # the new garments, where they show
    skin: Mask  # skin that was drawn
    edit: Mask  # how far each pixel is no longer the photo's; at 0 it is the photo's exactly


class Stage:
    """All that the corners do not change."""

    def __init__(self, photo: Pixels, front: Mask, layers: Layers) -> None:
        undressed, size = layers.undressed, size_of(photo)
        self._layers, self._photo = layers, photo
        self.over_trunk = _crisp(layers.over_trunk, size)
        self._ground = resize(undressed.ground, size)
        self._front: Mask = cv2.GaussianBlur(front, (0, 0), max(0.8, size[1] / 1300))
        if layers.over.any():
            self._front = cv2.max(self._front, _crisp(layers.over, size))
        self._removed = resize(to_bytes(255 * undressed.gone), size)
        self._hair = layers.hair.apply(photo, self._front, self._removed)
        area = Box.within(size, *Box.around(self._removed)).slices
        figure = _figure(photo, undressed)[area]
        self._bare = photo.copy()
        drawn = blend(self._ground[area], figure, _crisp(undressed.outline, size)[area])
        self._bare[area] = blend(photo[area], drawn, self._removed[area])
        self._skin = cv2.min(resize(as_mask(undressed.skin), size), self._removed)

    def dressed(self, colours: Pixels, cover: Mask, box: Box) -> Draft:
        """With a garment that has these colours and this cover within `box`."""
        layers, size, area = self._layers, size_of(self._photo), box.slices
        cloth = np.zeros(size[::-1], np.uint8)
        cloth[area] = cover
        small = coverage(cloth, size_of(layers.over))
        slivers = _crisp(self._slivers(small > 0.5), size)
        person = np.minimum(layers.undressed.outline, 1 - layers.over_trunk * (small < 0.5) * 0.6)
        cast = resize(as_gain(-0.42 * layers.undressed.light.cast(small, layers.scale, 0.014) * person), size)
        shadowed = cv2.compare(cast, np.array(128.0), cv2.CMP_LT)
        slits = _crisp(self._slits(small > 0.5), size)
        edit = cv2.max(cv2.max(self._removed, slivers), cv2.max(cv2.max(cloth, slits), shadowed))
        changed = Box.within(size, *Box.around(edit)).slices

        pixels = self._bare.copy()
        pixels[changed] = blend(relit(pixels[changed], cast[changed]), self._ground[changed], slivers[changed])
        if cv2.countNonZero(slits):
            coarse = size_within(box.size, 128)
            nearby = blur_within(reduced(colours, coarse), reduced(cover, coarse), 2)
            pixels[area] = blend(pixels[area], resize(to_bytes(0.7 * nearby), box.size), slits[area])
        # However a garment is placed, nobody is drawn naked.
        for underwear in layers.undressed.underwear:
            if underwear.any() and small[underwear].mean() < _MODEST:
                pixels = blend(pixels, np.full_like(pixels, UNSEEN_CLOTH), _crisp(blur(underwear, 0.8), size))
        pixels[area] = blend(pixels[area], relit(colours, resize(as_gain(layers.shadow), size)[area]), cover)
        pixels[changed] = blend(pixels[changed], self._hair[changed], self._front[changed])
        behind = ~self._front
        cloth = masked(cloth, behind)
        edit = cv2.max(cv2.min(edit, behind), cv2.min(self._removed, cv2.multiply(behind, np.array(8.0))))
        return Draft(pixels, cloth, cv2.subtract(cv2.min(self._skin, behind), cv2.max(cloth, slivers)), edit)

    def _slits(self, covered: Flags) -> Floats:
        width = min(0.022 * self._layers.undressed.light.unit * self._layers.scale, 6)
        slits = grow(grow(covered, width), -width) & ~covered & self._layers.armpits
        # Every inside corner closes a little, but only a slit is long.
        slits = regions_where(slits, lambda across, down: np.maximum(across, down) > 2.5 * width)
        return blur(grow(slits, 1.5), 0.7)

    def _slivers(self, covered: Flags) -> Floats:
        """Thin strips of body between the garment and the background: real cloth would cover them."""
        layers = self._layers
        width = 0.035 * layers.undressed.light.unit * layers.scale
        area = Box.around(covered).widened(5 * width, size_of(covered)).slices
        covered, outline, slivers = covered[area], layers.undressed.outline[area] > 0.5, np.zeros_like(covered)
        exposed, background = outline & ~covered, ~(outline | covered)
        thin = exposed & ~grow(grow(exposed, -width), 2.2 * width) & layers.trimmable[area]
        thin &= grow(covered, 2.5 * width) & grow(background, 2.5 * width)
        # A garment that spans the trunk goes right round it, so no flank shows beside it.
        flanks = layers.undressed.flanks[area]
        is_spanned = (flanks & covered).sum(axis=1) > 0.75 * flanks.sum(axis=1)
        is_spanned = grow(is_spanned[:, None], -2.5 * width)[:, 0]  # a slanting hem is no flank
        on_trunk = flanks & covered
        beside = ~(np.maximum.accumulate(on_trunk, axis=1) & np.maximum.accumulate(on_trunk[:, ::-1], axis=1)[:, ::-1])
        showing = exposed & flanks & is_spanned[:, None]
        thin |= showing & beside | touching(showing, grow(background, 1.5))
        slivers[area] = grow(thin, 2) & ~(exposed & ~thin)
        return blur(slivers, 1)


def _figure(photo: Pixels, undressed: Undressed) -> Pixels:
    """The small figure at the photo's size, with a photo's grain, and real cloth where some can be copied."""
    width, height = size = size_of(photo)
    grain = cv2.cvtColor(np.tile(_GRAIN, (height // 256 + 1, width // 256 + 1))[:height, :width], cv2.COLOR_GRAY2RGB)
    figure = cv2.addWeighted(resize(undressed.figure, size), 1, grain, 1, -127.5)
    share = resize(to_bytes(255 * undressed.copied), size)
    box = Box.around(share)
    if min(box.size):
        columns, rows = np.meshgrid(*(np.arange(*ends, dtype=np.float32) for ends in (box[::2], box[1::2])))
        sideways, down = cv2.split(undressed.source)
        columns += cv2.resize(sideways, size, interpolation=cv2.INTER_NEAREST_EXACT)[box.slices] * width  # it jumps
        rows += resize(down, size)[box.slices] * height
        copy = cv2.remap(photo, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        figure[box.slices] = blend(figure[box.slices], copy, share[box.slices])
    return figure


def _crisp(shares: Floats, size: Size) -> Mask:
    """A small soft mask at `size`, with an edge as sharp as a photo's."""
    sharpness = float(np.clip(1.15 * size[1] / len(shares), 1, 5))
    enlarged = resize(cv2.convertScaleAbs(shares, alpha=255), size)
    return cv2.addWeighted(enlarged, sharpness, enlarged, 0, 127.5 * (1 - sharpness))
