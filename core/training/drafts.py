"""Makes a draft of a photo's own clothes, so that the photo shows what a draft lacks: shading and soft seams."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Flags, Pixels, blur_within, grow, size_of
from core.masks.parts import CLOTHES, Joint, Part
from core.training.views import View, painted, random_cloth, relative_light

_LEAST_PIXELS = 300


def photo_and_draft(view: View, swatches: list[Pixels], random: Generator) -> tuple[View, View]:
    photo = draft = view.pixels
    for item in np.unique(view.items[np.isin(view.labels, CLOTHES)]):
        region = view.items == item
        if region.sum() < _LEAST_PIXELS:
            continue
        light = relative_light(view.pixels, region)
        kept = random.choice([0, random.uniform(0, 0.6), 1], p=[0.45, 0.45, 0.1])
        if not _is_plain(view.pixels, region):
            # A print cannot be told from shading, except at a scale larger than the print.
            flat = view.pixels * np.exp((kept - 1) * blur_within(light, region, 12))[..., None]
        elif random.random() < 0.7:
            cloth = random_cloth(size_of(photo), swatches, random)
            # Pale cloth scatters light into its own shadows.
            depth = random.uniform(0.8, 1.1) * (1 - 0.55 * cloth.mean() / 255)
            light = depth * np.clip(light, -1, 0.45)[..., None]
            photo, flat = painted(photo, region, cloth * np.exp(light)), cloth * np.exp(kept * light)
        else:
            flat = (view.pixels + 24.0) * np.exp((kept - 1) * light)[..., None] - 24
        draft = painted(draft, region, flat)
    skin = view.labels == Part.SKIN
    if view.joints is not None:
        skin[: max(0, int(view.joints[[Joint.NOSE, Joint.LEFT_SHOULDER], 1] @ (0.4, 0.6)))] = False
    if skin.sum() > _LEAST_PIXELS and random.random() < 0.7:
        tone = blur_within(view.pixels, grow(skin, -1), random.uniform(8, 30))
        draft = painted(draft, skin & (tone.sum(axis=2) > 60), tone + random.uniform(0, 0.4) * (view.pixels - tone))
    return replace(view, pixels=photo), replace(view, pixels=draft)


def _is_plain(pixels: Pixels, region: Flags) -> bool:
    inner = grow(region, -2)
    if not inner.any():
        return False
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB).astype(np.float32)
    grain = np.abs(lab - blur_within(lab, inner, 3))[inner].mean(axis=0)
    spread = lab[inner].std(axis=0)
    return bool(grain[0] < 16 and spread[0] < 58 and spread[1:].sum() < 22)
