"""On a plain ground, colour settles what the parser only estimates: straps, gaps and the exact edge."""

import cv2
import numpy as np

from core.arrays import Flags, Pixels, blur_within, grow, resize, shrink, size_of, spread
from core.masks.regions import filled, touching

# Colour differences from the ground, in CIELAB units.
_PLAIN = 3.0
_DEEPEST_SHADOW = 24.0
_SHADOW_TINT = 9.0
_STUDIO_WHITE = 85  # lightness


def against_plain_ground(pixels: Pixels, garment: Flags) -> Flags:
    """`garment`, corrected. On any other ground it is returned as it is."""
    away = ~grow(garment, 0.02 * max(garment.shape))
    if not away.any() or not garment.any():
        return garment
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2LAB)
    usual = away & (np.abs(lab - np.median(lab[away][::50], axis=0)) @ np.ones(3, np.float32) < 12)
    small = shrink(lab, 128)
    known = resize(usual.astype(np.float32), size_of(small)) > 0.99
    gap = lab - resize(cv2.GaussianBlur(spread(small, known), (0, 0), 3), size_of(lab))
    tint = np.hypot(gap[..., 1], gap[..., 2])
    difference = np.hypot(gap[..., 0], tint)
    plainness = (difference[away] < _PLAIN).mean()
    if plainness < 0.65:
        return garment
    surely_cloth = (np.abs(gap[..., 0]) > _DEEPEST_SHADOW) | (tint > _SHADOW_TINT)
    # Pale cloth or a pale stripe can match the ground, so colour takes away only beside cloth that does not.
    inner = grow(garment, -5)
    is_distinct = blur_within(difference < 12, inner, 8) < 0.03
    tolerance = np.minimum(0.4 * blur_within(difference, inner, 6), 0.6 * _DEEPEST_SHADOW)
    ground_like = is_distinct & (difference < tolerance)
    rim = ground_like & ~inner
    gaps = touching(ground_like & (difference < _PLAIN / 2), ~garment)
    cloth = garment & ~rim & ~gaps
    if plainness > 0.9 and np.median(lab[away][::50, 0]) > _STUDIO_WHITE:  # elsewhere shadows run deeper
        cloth |= touching(surely_cloth, garment)
    return cloth | filled(cloth) & ~touching(~cloth, grow(~cloth & (difference < _PLAIN), -2))
