"""What lies behind and in front of a garment."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Flags, Floats, Mask, as_mask, blur, flags_at, grow, resize, size_within
from core.fit.body import Body
from core.fit.hair import HairMatte
from core.fit.pattern import Pattern
from core.fit.undress import Undressed, undress
from core.images import Photo
from core.masks.parts import Category, Parsing, Part

_SIDE = 512  # of the pictures on which the model is undressed


@dataclass(frozen=True, eq=False)
class Layers:
    """In pictures of the undressed model's size."""

    undressed: Undressed
    hair: HairMatte
    front: Floats  # all that hides the garment
    over: Floats  # the part of that which is a top that stays on, and hides a waistband
    over_trunk: Floats  # hides the garment's trunk but not its sleeves
    shadow: Floats  # log light on the garment, from what is in front of it
    trimmable: Flags  # body that may give way to background beside the garment
    armpits: Flags  # where a slit between a sleeve and the trunk is a crease, and shows no skin
    scale: float  # these pixels for each of the parsing's


def find_layers(
    photo: Photo,
    front: Mask,
    body: Body,
    pattern: Pattern,
    worn: Flags,
    kept: Flags,
    waistband: Floats | None,
    cuff_row: float,
    is_flat: bool,
) -> Layers:
    """`worn` is the garment whose place this one takes, and `kept` the part of that which stays on beneath it."""
    parsing, category = body.parsing, pattern.garment.category
    size = size_within(parsing.size, _SIDE)
    scale = size[1] / parsing.size[1]
    unit, rows = body.unit * scale, np.arange(size[1], dtype=np.float32)[:, None]
    pixels, off, front = (resize(each, size) for each in (photo.pixels, as_mask(worn & ~kept), front))
    is_front = front > 127
    undressed = undress(pixels, body, off, is_front, category)

    # A flat garment's sleeves are part of its trunk, and arms must not cut them.
    over_trunk = arms = undressed.arms * (not is_flat)
    if waistband is not None:
        over_trunk = np.maximum(over_trunk, _edge(rows - scale * (cv2.resize(waistband[None], (size[0], 1)) + 2)))
    if pattern.has_straps and not is_flat:  # they go over the shoulders, and do not stand above them
        shoulders = scale * body.shoulder_row(np.arange(size[0]) / scale) - 0.012 * unit
        over_trunk = np.maximum(over_trunk, _edge(shoulders - rows))
    over = blur(flags_at(_top_above(parsing, worn), size), 0.6) if category is Category.LOWER else np.zeros_like(arms)
    in_front = np.maximum(front * np.float32(1 / 255), over)
    from_front, from_arms = undressed.light.cast(in_front, scale, 0.022), undressed.light.cast(arms, scale, 0.035)
    shadow = -0.33 * from_front - 0.3 * from_arms * (1 - arms)

    trimmable = (undressed.skin | (undressed.gone > 0.5) | flags_at(kept, size)) & ~grow(is_front, 0.05 * unit)
    # Below a cuff, or beside a sleeveless garment, a thin strip of arm or shoulder is meant to show.
    is_sleeved = pattern.has_sleeves & (rows < cuff_row * scale)
    if pattern.has_straps or not pattern.shoulders:
        is_sleeved &= rows > body.trunk.along[0] * scale
    near_arms = grow(flags_at(parsing.arms, size) | undressed.on_arms, 0.06 * unit)
    trimmable &= is_sleeved | ~(near_arms | (rows < body.trunk.along[0] * scale))
    from_middle = np.abs(np.arange(size[0]) / scale - body.trunk.centre_at(rows / scale))
    sides = from_middle > 0.6 * body.trunk.radius_at(rows / scale)
    armpits = sides & (rows > parsing.trunk_row(-0.15) * scale) & undressed.skin & pattern.has_sleeves
    hair = HairMatte(pixels, flags_at(parsing.where(Part.HAIR), size) & is_front, off > 127, unit)
    return Layers(undressed, hair, in_front, over, over_trunk, shadow, trimmable, armpits, scale)


def beneath_jacket(body: Body, jacket: Pattern, worn: Flags) -> Flags:
    """What stays of the top: all of it under a waistcoat, and else its middle, since its sleeves would stick out."""
    if not jacket.has_sleeves:
        return worn
    y, x = np.ogrid[: worn.shape[0], : worn.shape[1]]
    reach = body.trunk.radius_at(y) * np.interp(y, (body.parsing.trunk_row(0), body.parsing.trunk_row(1)), (0.8, 1.3))
    return worn & ~body.parsing.arms & (np.abs(x - body.trunk.centre_at(y)) < reach)


def _edge(inside: Floats) -> Floats:
    return np.clip(inside / 2 + 0.5, 0, 1).astype(np.float32)


def _top_above(parsing: Parsing, worn: Flags) -> Flags:
    """The top that stays on and hides a waistband: the top itself, and beside it wherever it spans the body."""
    top = parsing.where(Part.UPPER, Part.DRESS) & ~worn
    spans = (top & ~parsing.arms).sum(axis=1) > 0.3 * parsing.trunk_length
    return (top | (spans & ~worn.any(axis=1))[:, None]) & ~grow(worn, 2)
