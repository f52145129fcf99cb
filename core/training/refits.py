"""Examples for the compact detail network: a photo's own garment flattened and fitted again, with the limbs redrawn.

The photo then shows what the fit lacks. One example serves for cloth of any colour, since only its light is kept.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace

import cv2
import numpy as np
import torch
from numpy.random import Generator

from core.arrays import (
    Flags,
    Floats,
    Pixels,
    as_mask,
    blur,
    blur_within,
    grow,
    resize,
    spread,
    to_bytes,
)
from core.encoder.vit import garment_square
from core.engines.scene import Scene, frame_at_scale
from core.errors import StudioError
from core.fit.draft import draft_outfit
from core.images import Photo
from core.masks.layers import front_mask
from core.masks.parts import CLOTHES, Category, Joint, Parsing, Part, body_unit
from core.masks.regions import filled
from core.request import Dressing, Garment, Model, Request
from core.settings import Settings
from core.training import views
from core.training.examples import Example
from core.training.recut import Tailor
from core.training.views import View

GREY = 100
_ROWS = {Category.UPPER: (-0.85, 1.9), Category.LOWER: (-0.3, 3.3), Category.DRESS: (-0.7, 3.2)}  # in trunk lengths
_SIZE = (416, 560)
_LEAST_OVERLAP = 0.72
_LEAST_SKIN = 0.15  # square shoulder widths
_CONTRAST = 0.16  # of the light in a studio; in the street it is about twice that
MAPS = [each.name for each in fields(Scene)][1:]


def refits(
    people: list[Example], settings: Settings, scale: tuple[int, int, int], random: Generator
) -> Iterator[Example]:
    """`scale` is what `frame_at_scale` takes."""
    for person in people:
        pixels, labels, arms, joints = (person[name].numpy() for name in ("pixels", "labels", "arms", "joints"))
        whole = View(pixels, labels, as_mask(arms), joints)
        areas = np.bincount(labels.ravel(), minlength=len(Part))
        has_bare_arms = (arms & (labels == Part.SKIN)).sum() > 0.4 * arms.sum()
        top = Category.DRESS if areas[Part.DRESS] > areas[Part.UPPER] else Category.UPPER
        wanted = [top] * (1 + has_bare_arms) + [Category.LOWER] * int(areas[Part.LOWER] > 0.7 * areas[Part.UPPER])
        for category in wanted:
            with suppress(StudioError):  # some street poses cannot be fitted
                yield from _refit(_in_studio(whole, category, random), category, settings, scale, random)


def _in_studio(whole: View, category: Category, random: Generator) -> View:
    assert whole.joints is not None
    shoulders, hips = (whole.joints[[left, left + 1], 1].mean() for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    top, bottom = shoulders + np.array(_ROWS[category]) * max(hips - shoulders, 20)
    view = views.on_plain_ground(views.reframed(whole, top, bottom, _SIZE, random), random)
    return views.with_other_skin_tone(view, random) if random.random() < 0.25 else view


def _refit(
    view: View, category: Category, settings: Settings, scale: tuple[int, int, int], random: Generator
) -> Iterator[Example]:
    assert view.joints is not None
    own = np.isin(view.labels, CLOTHES) if category is Category.DRESS else view.labels == category.part
    real = Parsing(None, view.labels, (view.items > 0) & (view.labels > 0), view.joints)
    unit = body_unit(float(np.linalg.norm(np.diff(real.pair(Joint.LEFT_SHOULDER), axis=0))), real.trunk_length)
    if own.sum() < unit**2:
        return
    light, known = _light_on(view.pixels, own, unit)
    labels = np.where(own, np.uint8(category.part), view.labels)
    labels = Tailor(labels, view.joints, category.part, unit).covered_up(random)
    if not known.any() and ((labels != view.labels) & (view.labels == Part.SKIN)).sum() < _LEAST_SKIN * unit**2:
        return
    old, photo = replace(real, labels=labels), Photo("model", view.pixels)
    model = Model(photo, old, front_mask(photo, old))
    # Behind hair, hands and bags, the cloth goes on.
    cutout = filled(own | grow(grow(own, 0.15 * unit), -0.15 * unit) & (model.front > 127))
    flat = Photo("garment", cv2.merge([np.where(grow(cutout, 2), np.uint8(GREY), np.uint8(255))] * 3))
    pattern = Parsing(category, cutout * np.uint8(category.part), real.arms & cutout, view.joints)
    dressing = Dressing(Garment(flat, pattern, as_mask(cutout), category), as_mask(labels == category.part))
    draft = draft_outfit(Request(model, (dressing,), settings))
    cloth, skin = draft.cloth > 127, (draft.skin > 127) & grow(view.labels == Part.SKIN, -1)
    is_fitted = (cloth & own).sum() > _LEAST_OVERLAP * (cloth | own).sum() or not settings.warp
    if not is_fitted or not cloth.any() or (not known.any() and skin.sum() < _LEAST_SKIN * unit**2):
        return
    box, size = frame_at_scale(model, draft, *scale)
    scene = Scene.of(model, draft, box, size)
    targets = {
        "light": light,
        "light_known": known.astype(np.float32),
        "skin_change": _change_on_skin(view.pixels, draft.pixels, skin),
        "skin_known": (grow(skin, 0.03 * unit) * 1.0).astype(np.float32),
    }
    maps = {name: resize(each[box.slices], size) for name, each in targets.items()}
    maps |= {name: getattr(scene, name) for name in MAPS}
    shown = spread(view.pixels * np.exp(-light)[..., None], own)
    pictures = {"pixels": scene.pixels, "garment": garment_square(to_bytes(shown), as_mask(cutout), 112)}
    yield {name: torch.tensor(each).half() for name, each in maps.items()} | {
        name: torch.tensor(each) for name, each in pictures.items()
    }


def _light_on(pixels: Pixels, cloth: Flags, unit: float) -> tuple[Floats, Flags]:
    """The log light on a garment, and where it is known: on plain cloth of the main colour."""
    inner, light = grow(cloth, -1.5), views.relative_light(pixels, cloth)
    logs = blur(np.log(pixels + np.float32(24)), 1.5)
    tint = logs - logs.mean(axis=2, keepdims=True)
    main_tint = np.median(tint[cloth], axis=0)
    grain = blur_within(np.abs(light - blur_within(light, inner, 0.015 * unit)), inner, 0.06 * unit)
    known = inner & (np.linalg.norm(tint - main_tint, axis=2) < 0.09 + 0.3 * np.linalg.norm(main_tint))
    known = grow(known & (grain < 0.095) & (light > -1.4) & (light < 0.7) | ~inner, -1) & inner
    if known.sum() < 0.5 * cloth.sum() or np.median(pixels[cloth]) < 22:
        return np.zeros_like(light), np.zeros_like(cloth)
    light = spread(light, known)
    light -= 0.85 * blur_within(light, known, 0.5 * unit)  # where the sun stood cannot be learnt
    light *= min(1.0, _CONTRAST / float(light[known].std() + 1e-6))
    return light - light[known].mean(), grow(known, 0.04 * unit) & (known | ~inner)


def _change_on_skin(photo: Pixels, draft: Pixels, skin: Flags) -> Floats:
    if not skin.any():
        return np.zeros(photo.shape, np.float32)
    change = spread(np.log((photo + np.float32(12)) / (draft + np.float32(12))), skin)
    return change * min(1.0, _CONTRAST / float(np.sqrt(np.square(change[skin]).mean()) + 1e-6))
