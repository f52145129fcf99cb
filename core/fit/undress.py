"""Takes the old garment off: what it hid becomes background, skin, or more of the other garment."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import (
    Flags,
    Floats,
    Pixels,
    blur,
    blur_within,
    distance_to,
    grow,
    mix,
    ramp,
    resize,
    size_of,
    spread,
    to_bytes,
)
from core.fit.body import Body
from core.fit.tube import smooth
from core.masks.parts import CLOTHES, WAIST, Category, Part
from core.masks.regions import without_specks

FRINGE = 3.5  # pixels round a garment that are tinted by it
_SHADOW_TINT = np.array([0.8, 1.0, 1.1], np.float32)  # skin reddens as it darkens
_NEUTRAL_SKIN = (196, 160, 140)  # when a photo shows none
_UNSEEN_CLOTH = 45  # the grey of clothes that a photo does not show


@dataclass(frozen=True, eq=False)
class Undressed:
    """In the parsing's pixels."""

    ground: Pixels  # the scene without the person
    figure: Pixels  # the person without the garment, continued past the outline
    outline: Flags  # of that person
    skin: Flags  # of that person, real or drawn
    gone: Flags  # where the photo's own pixels cannot be kept
    forearms: Floats  # how far each pixel lies in front of the trunk


def undress(pixels: Pixels, body: Body, worn: Flags, front: Flags, category: Category) -> Undressed:
    parsing = body.parsing
    person = ~parsing.where(Part.BACKGROUND) | worn
    gone = grow(worn, FRINGE) & ~front | worn
    ground = spread(pixels, ~grow(person, 2 * FRINGE))
    real_skin = parsing.where(Part.SKIN) & ~worn
    trunk, limbs, forearms = _depths(body, with_legs=category is not Category.UPPER)
    # A body is never wider than its clothes were.
    hips = _hips(body, worn) if category is Category.UPPER else np.zeros_like(worn)
    inside = ((np.maximum(trunk, limbs) > 0) | hips) & worn
    outline = (blur(inside | (person & ~worn), 0.012 * body.unit) > 0.5) & gone | (person & ~worn)
    skin = real_skin | (outline & worn)
    figure = _drawn_skin(pixels, real_skin & ~gone, trunk, limbs, outline, body.unit)
    in_front = blur((forearms > -0.15) & (real_skin & grow(parsing.arms, 4) | worn & (forearms > 0)), 0.8)

    others = person & ~worn & ~real_skin
    if (others & gone).any():
        figure = mix(figure, spread(pixels, others & ~gone), blur(others, 0.8))
    if (covered := hips & gone & ~real_skin & (in_front < 0.5)).any():
        figure = mix(figure, _continued_lower(pixels, body, gone), blur(covered, 0.8))
        skin &= ~covered
    underwear = _underwear(body, trunk, limbs) & outline & worn & skin & (in_front < 0.5)
    figure = mix(figure, np.full_like(figure, _UNSEEN_CLOTH), blur(underwear, 0.8))
    skin &= ~underwear
    return Undressed(to_bytes(ground), to_bytes(figure), outline, skin, gone, in_front)


def _depths(body: Body, with_legs: bool) -> tuple[Floats, ...]:
    """Tube depths of the trunk, of all limbs, and of the forearms in front. They are smooth, so made small."""
    width, height = body.parsing.size
    small = (max(1, width // 4), max(1, height // 4))
    x, y = np.meshgrid(
        *((np.arange(few) + 0.5) * many / few - 0.5 for few, many in zip(small, (width, height), strict=True))
    )
    trunk = 1 - np.abs(x - body.trunk.centre_at(y)) / body.trunk.radius_at(y)
    # Above the armpits all that was clothed is body, out to the arms.
    trunk += 0.45 * ramp(y, body.trunk.along[0], body.parsing.trunk_row(0))
    trunk -= 2 * ramp(y, body.trunk.along[-1] - 0.1 * body.unit, body.trunk.along[-1] + 0.3 * body.unit)
    tubes = [*(body.legs if with_legs else ()), *(bone for arm in body.arms for bone in (arm.upper, arm.fore))]
    limbs = np.max([tube.depth(x, y) for tube in tubes], axis=0)
    forearms = np.full_like(x, -1)
    for arm in (arm for arm in body.arms if arm.fore_in_front):
        # The upper arm comes forward gradually, or its elbow would bite into the garment.
        behind = ramp(arm.upper.axis.local(x, y)[0] / arm.upper.along[-1], 1.1, 0.35)
        forearms = np.max([forearms, arm.fore.depth(x, y), arm.upper.depth(x, y) - behind], axis=0)
    return tuple(resize(each.astype(np.float32), (width, height)) for each in (trunk, limbs, forearms))


def _drawn_skin(pixels: Pixels, seen: Flags, trunk: Floats, limbs: Floats, outline: Flags, unit: float) -> Floats:
    """The person's own tone, shaded as rounded forms, and matched to the real skin wherever the two meet."""
    depth = np.minimum(np.maximum(trunk, limbs), distance_to(~outline) / (0.13 * unit))
    facing = np.sqrt(1 - (1 - np.clip(blur(depth, 0.012 * unit), 0, 1)) ** 2)
    shade = np.exp((0.36 * (facing - 0.88))[..., None] * _SHADOW_TINT)
    if not seen.any():
        return (shade * _NEUTRAL_SKIN).astype(np.float32)
    samples = pixels[seen][:: max(1, int(seen.sum()) // 4000)]
    order = np.argsort(samples.sum(axis=1))
    tone = samples[order[int(0.45 * len(order)) : int(0.85 * len(order)) + 1]].mean(axis=0).astype(np.float32)
    drawn = shade * tone
    # A shred of the old garment that passed for skin would stain everything near it.
    hue = cv2.transform(pixels.astype(np.float32), np.array([[1, -1, 0], [0, 1, -1]], np.float32))
    seen = seen & ~grow(seen & (np.abs(hue + np.diff(tone)).sum(axis=2) > 45), 3)
    # Skin right at the old hem is in the hem's shadow, which leaves with it.
    near = spread(blur_within(pixels - drawn, seen, 1.5), seen)
    broad = spread(blur_within(pixels - drawn, seen, 0.06 * unit), seen)
    distance = distance_to(seen)
    residual = mix(broad * 0.8 * ramp(distance, 0.9 * unit, 0)[..., None], near, ramp(distance, 0.07 * unit, FRINGE))
    grain = blur(np.random.default_rng(0).standard_normal(seen.shape, np.float32), 0.8) * 2.5
    return drawn + residual + grain[..., None]


def _underwear(body: Body, trunk: Floats, limbs: Floats) -> Flags:
    """However a garment is placed, nobody is drawn naked."""
    parsing = body.parsing
    shares = (np.arange(parsing.size[1])[:, None] - parsing.trunk_row(0)) / parsing.trunk_length
    chest = (shares > 0.34) & (shares < 0.52) & (trunk > 0.12)
    return (chest | (shares > 0.9) & (shares < 1.3) & (np.maximum(trunk, limbs) > -0.1)) & ~parsing.arms


def _lower_garment(body: Body, hidden: Flags) -> Flags:
    lower = body.parsing.where(*CLOTHES) & ~hidden & ~body.parsing.arms
    lower[: max(0, int(body.parsing.trunk_row(0.45)))] = False
    return without_specks(lower, 0.1)


def _hips(body: Body, worn: Flags) -> Flags:
    """Where the lower garment goes on beneath the old top: from the waist down to what shows of it."""
    parsing, lower = body.parsing, _lower_garment(body, worn)
    hems = lower.argmax(axis=0)[lower.any(axis=0)]
    hem = float(np.median(hems)) if len(hems) else parsing.trunk_row(1.3)
    waist = float(np.clip(hem - 0.04 * body.unit, parsing.trunk_row(0.45), parsing.trunk_row(WAIST + 0.05)))
    rows = np.linspace(waist, max(waist, hem), 8)
    trunk = [np.c_[body.trunk.centre_at(rows) + side * body.trunk.radius_at(rows), rows] for side in (-1, 1)]
    shown = np.argwhere(lower[: max(0, int(hem + 0.3 * body.unit))])[:, ::-1]
    hull = cv2.convexHull(np.vstack([*trunk, shown[shown[:, 1] > waist]]).astype(np.int32))
    return cv2.fillConvexPoly(np.zeros(worn.shape, np.uint8), hull, 1) > 0


def _continued_lower(pixels: Pixels, body: Body, gone: Flags) -> Floats:
    """The lower garment carried upwards, as its own mirror image in the old hem."""
    lower = grow(_lower_garment(body, gone), -2)
    present = np.flatnonzero(lower.sum(axis=0) > 0.05 * body.unit)
    if not len(present):
        return np.full(pixels.shape, _UNSEEN_CLOTH, np.float32)
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size_of(gone)))
    hem = np.interp(columns[0], present, lower.argmax(axis=0)[present])
    mirror = (smooth(hem, 0.04 * body.unit) + 0.02 * body.unit).astype(np.float32)
    source = mirror + np.abs(rows - mirror)
    return cv2.remap(spread(pixels, lower), columns, source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
