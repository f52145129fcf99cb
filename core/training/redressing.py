"""Dresses a refit in cloth of a new colour or print each time that it is learnt from."""

import numpy as np
from numpy.random import Generator

from core.arrays import (
    Floats,
    Mask,
    Pixels,
    blur_within,
    distance_to,
    mix,
    ramp,
    spread,
    to_bytes,
    weighted,
)
from core.engines.scene import Scene
from core.fit.warp import as_gain, relit
from core.training import views
from core.training.examples import Example
from core.training.refits import GREY, MAPS

_BROADEST = 10  # pixels of a scene
_HIGHLIGHTS = 0.5


def _hollows(light: Floats, region: Floats) -> Floats:
    """The part of street light that a studio shares: folds and hollows, but no broad slopes and no lit rims."""
    light = light - blur_within(light, region, _BROADEST)
    is_lit = np.atleast_3d(light).mean(axis=2) > 0
    return weighted(light, np.where(is_lit, _HIGHLIGHTS * ramp(distance_to(region < 0.5), 1, 5), np.float32(1)))


def in_random_cloth(example: Example, swatches: list[Pixels], random: Generator) -> tuple[Scene, Pixels, Floats]:
    """A refit's scene, the picture that it should become, and how far each pixel of that is known."""
    is_mirrored = random.random() < 0.5
    arrays = {
        name: np.ascontiguousarray(values.numpy()[:, :: -1 if is_mirrored else 1], np.float32)
        for name, values in example.items()
        if name not in ("garment", "context")
    }
    arrays["across"] *= -1 if is_mirrored else 1
    grey, cloth, skin = arrays["pixels"], arrays["cloth"], arrays["skin"]
    gain = spread(grey[..., 1] / GREY, cloth > 0.98).clip(0.3, 1.5)
    colours = to_bytes(views.random_cloth(cloth.shape[::-1], swatches, random))

    def dressed(figure: Floats, light: Floats) -> Pixels:
        lit: Mask = relit(colours, as_gain(light))
        return to_bytes(figure + cloth[..., None] * (lit - GREY * gain[..., None]))

    real_skin = mix(grey, (grey + 12) * np.exp(_hollows(arrays["skin_change"], skin)) - 12, skin)
    light = np.log(gain) + _hollows(arrays["light"], cloth)
    scene = Scene(dressed(grey, np.log(gain)), *(arrays[name] for name in MAPS))
    return scene, dressed(real_skin, light), cloth * arrays["light_known"] + skin * arrays["skin_known"]
