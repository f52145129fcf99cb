"""Takes the old garment off: what it hid becomes background, skin, or more of the other garment."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import (
    Flags,
    Floats,
    Mask,
    Pixels,
    Size,
    as_mask,
    blur,
    coverage,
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
from core.fit.forms import Forms, body_forms
from core.fit.hips import hidden_hips
from core.fit.light import Light, read_light
from core.fit.skin import drawn_skin
from core.masks.parts import CLOTHES, Category, Part

FRINGE = 1.9  # of these pictures' pixels round a garment are tinted by it; on the background, twice as many
UNSEEN_CLOTH = 45  # the grey of clothes that a photo does not show


@dataclass(frozen=True, eq=False)
class Undressed:
    """Small pictures: all that is drawn is smooth. Shares run from 0 to 1, and cross a half at their outline."""

    light: Light
    ground: Pixels  # the scene without the person
    figure: Pixels  # the person without the garment, continued past the outline
    outline: Floats  # of that person
    skin: Flags  # of that person, real or drawn
    flanks: Flags  # the drawn trunk below the armpits
    underwear: tuple[Flags, ...]  # drawn skin that must not be left bare
    gone: Floats  # how far the photo's own pixels cannot be kept
    arms: Floats  # where they lie in front of the trunk
    on_arms: Flags
    copied: Floats  # how far the figure is the photo's own pixels, from elsewhere
    source: Floats  # (H, W, 2): how far away those are, as shares of the picture's sides


def undress(pixels: Pixels, body: Body, worn: Mask, front: Flags, category: Category) -> Undressed:
    """The pictures share a size, which may be less than the parsing's."""
    parsing, size = body.parsing, size_of(pixels)
    scale = size[1] / parsing.size[1]
    unit, labels = body.unit * scale, cv2.resize(parsing.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    forms = body_forms(body, _halved(size), category is not Category.UPPER)
    was_worn, worn_share = worn > 127, coverage(worn, size)
    person = np.maximum(coverage(as_mask(parsing.labels > 0), size), worn_share)
    to_worn = distance_to(was_worn)
    gone = (to_worn < FRINGE + (labels == Part.BACKGROUND) * np.float32(FRINGE)) & ~front | was_worn
    real_skin, on_arms = (labels == Part.SKIN) & ~was_worn, coverage(as_mask(parsing.arms), size) > 0.3
    others = (labels > 0) & ~was_worn & ~real_skin
    others &= grow(others & (to_worn > FRINGE), 1.5 * FRINGE)  # else it is the old garment's own rim
    light = read_light(pixels, real_skin, scale, body.unit)

    # A body is never wider than its clothes were, but it has none of their ripples.
    clothed = blur(distance_to(person < 0.5) - distance_to(person >= 0.5), 0.045 * unit) - 0.7
    inside = np.minimum(resize(forms.inside, size) * scale, clothed)
    # Skin just below an old sleeve is in its shadow, which leaves with it.
    below_cuff = distance_to(was_worn & on_arms & (inside > 0.05 * unit)) / unit
    shadowed = ramp(below_cuff, 0.12, 0.055) * (real_skin & ~front & on_arms)
    figure = drawn_skin(pixels, real_skin & ~gone & (shadowed < 0.9), front, forms, body, light)
    old_bottom = (labels == Part.LOWER) & was_worn & (category is Category.DRESS)
    sleeves = gone & (category is not Category.LOWER) & ~old_bottom
    arms = _arms_in_front(forms, body, real_skin & on_arms, sleeves, scale)
    arm_shares = resize(np.maximum(*(limb.share for limb in forms.limbs[-2:])), size)
    if (others & gone).any():
        figure = mix(figure, _continued(pixels, others & ~gone), blur(others, 0.9) * (1 - arms))
    is_cloth, copied, source = others, np.zeros_like(inside), np.zeros((1, 1, 2), np.float32)
    if category is Category.UPPER:
        hips = hidden_hips(np.isin(labels, CLOTHES) & ~was_worn & ~on_arms, body, scale)
        gone |= hips.shadowed & ~front & (to_worn < 0.06 * unit)
        covered = hips.outline & gone & ~real_skin
        on_arm = resize(np.maximum(*(limb.inside for limb in forms.limbs)), size) * scale
        inside = np.where(hips.below_waist, np.minimum(inside, on_arm), inside)
        inside[covered] = np.maximum(inside[covered], np.minimum(clothed[covered], 1))
        share = blur(covered, 0.7) * (1 - np.maximum(arms, np.clip(on_arm + 0.5, 0, 1) * blur(on_arms, 1)))
        shown = hips.shown & ~gone
        lower = _continued(pixels, shown) if shown.any() else 0 * figure + UNSEEN_CLOTH
        figure = mix(figure, lower * hips.light[..., None], share)
        usable, source = hips.copying(shown)
        copied = usable * share * hips.light**3
        is_cloth = others | (share > 0.5)
    stays = np.maximum(person - worn_share, 0)
    room = np.maximum(worn_share, gone * (1 - stays))
    outline = ramp(blur(stays + room * np.clip(inside + 0.5, 0, 1), max(0.011 * unit, 0.6)), 0.15, 0.85)
    skin = (real_skin | (outline > 0.5) & was_worn) & ~is_cloth
    on_limbs = arm_shares > 0.5
    drawn_trunk = skin & was_worn & ~on_limbs
    flanks = drawn_trunk & (np.arange(size[1]) > (body.trunk.along[0] + 0.1 * body.unit) * scale)[:, None]
    bra, briefs = (each & drawn_trunk for each in _underwear(body, forms, size))
    underwear = (bra,) if category is Category.UPPER else (bra, briefs)
    removed = np.maximum(blur(gone, 0.5), shadowed)
    ground = _ground(pixels, labels, gone, person, body, scale)
    return Undressed(
        light, ground, to_bytes(figure), outline, skin, flanks, underwear, removed, arms, on_limbs, copied, source
    )


def _halved(size: Size) -> Size:
    return max(1, size[0] // 2), max(1, size[1] // 2)


def _continued(pixels: Pixels, known: Flags) -> Floats:
    """`spread`, at half the size: only its smooth part is wanted."""
    small = _halved(size_of(pixels))
    is_known = resize(as_mask(known), small) > 250
    return resize(spread(resize(pixels, small), is_known), size_of(pixels)) if is_known.any() else spread(pixels, known)


def _ground(pixels: Pixels, labels: Mask, gone: Flags, person: Floats, body: Body, scale: float) -> Pixels:
    """Behind the neck and shoulders there may be more hair."""
    ground, hair = _continued(pixels, ~grow(person > 0.5, 2.5 * FRINGE)), (labels == Part.HAIR) & ~gone
    if (hair & grow(gone, 2)).any():
        nearer = ramp(distance_to(labels == Part.BACKGROUND) - distance_to(hair), -2, 4)
        nearer *= ramp(np.arange(len(labels)) / scale, body.parsing.trunk_row(0.2), body.parsing.trunk_row(0))[:, None]
        ground = mix(ground, _continued(pixels, grow(hair, -1)), nearer)
    return to_bytes(ground)


def _arms_in_front(forms: Forms, body: Body, real: Flags, worn: Flags, scale: float) -> Floats:
    """An arm comes forward at the armpit, from its outer edge inwards."""
    size, unit = size_of(real), body.unit
    drawn, forward = np.full((2, *forms.inside.shape), -unit, np.float32)
    for arm, limb in zip(body.arms, forms.limbs[-2:], strict=True):
        opening = 0.13 * unit * (arm.side * np.clip(limb.across, -3, 3) + 1) + 0.75 * (limb.along - 0.38 * unit)
        if not arm.in_front:
            opening = np.minimum(opening, 0.04 * unit - forms.trunk)
        near_arm = limb.inside + np.clip(limb.along - 0.3 * unit, 0.1 * unit, unit)
        forward = np.maximum(forward, np.minimum(opening, near_arm))
        if arm.in_front:
            drawn = np.maximum(drawn, limb.inside)
    drawn, forward = (np.clip(resize(each, size) * scale + 0.5, 0, 1) for each in (drawn, forward))
    return blur(np.minimum(np.maximum(drawn * worn, real), forward), 0.6)


def _underwear(body: Body, forms: Forms, size: Size) -> list[Flags]:
    parsing = body.parsing
    shares = (forms.y - parsing.trunk_row(0)) / parsing.trunk_length
    across = np.abs(forms.x - body.trunk.centre_at(forms.y)) / body.trunk.radius_at(forms.y)
    below_bust = forms.y - parsing.trunk_row(0) - 0.52 * body.unit
    cups = 1 - np.hypot((across - 0.48) / 0.36, below_bust / (0.15 * body.unit))
    briefs = 8 * np.minimum(np.minimum(shares - 0.9, 1.3 - shares), 1.1 - across)
    return [resize(each.astype(np.float32), size) > 0 for each in (cups, briefs)]
