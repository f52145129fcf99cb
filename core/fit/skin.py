"""Draws the skin that the old garment hid, in the person's own tone."""

import cv2
import numpy as np

from core.arrays import Flags, Floats, Pixels, bell, blur, blur_within, distance_to, ramp, resize, size_of, spread
from core.fit.body import Body
from core.fit.forms import Forms, Limb
from core.fit.light import Light

_SHADOW_TINT = np.array([0.76, 1.0, 1.16], np.float32)  # skin reddens as it darkens
_SHEEN_TINT = np.array([1.5, 2.0, 2.4], np.float32)
_NEUTRAL_SKIN = np.array([196, 160, 140], np.float32)  # when a photo shows none
_BLACK_LEVEL = 12
_BRIGHTEST = 262
_FACE_TO_BODY = np.array([-0.01, 0.0, -0.03], np.float32)
_BANDS = 12  # across a limb


def drawn_skin(pixels: Pixels, seen: Flags, front: Flags, forms: Forms, body: Body, light: Light) -> Floats:
    """Skin everywhere, shaded as the body is, and matched to the `seen` skin where the two meet."""
    size = size_of(forms.inside)
    values = np.log(resize(pixels, size) + np.float32(_BLACK_LEVEL))
    seen = resize(seen.astype(np.float32), size) > 0.99
    shade = _chest(forms, body, light)
    for limb in forms.limbs:
        shade += limb.share * (_limb(limb, light) - shade)
    from_front = light.cast(resize(front.astype(np.float32), size), 1 / forms.step, 0.035)
    shade -= 0.42 * from_front * (forms.y < body.trunk.along[0])
    # Dark skin ranges further between highlight and shadow. Its highlights pale; fair skin's would only turn grey.
    fairness = float(np.interp(np.median(values[seen, 1]), np.log((90, 180)), (0, 1))) if seen.any() else 1
    shadows, highlights = np.minimum(shade, 0), np.maximum(shade, 0)
    tints = zip(_SHADOW_TINT * (1.45 - 0.4 * fairness), (1 - fairness) * _SHEEN_TINT + fairness * 0.7, strict=True)
    shading = cv2.merge([shadows * dark + highlights * bright for dark, bright in tints])
    if not seen.any():
        return resize(np.exp(shading) * _NEUTRAL_SKIN, size_of(pixels))
    below_jaw = seen & (forms.y > body.neck.along[len(body.neck.along) // 2])
    tone = _tone(values, shading, below_jaw, seen)
    residual = values - shading - tone
    # A shred of the old garment that passed for skin would stain everything near it.
    hue_gaps = np.abs(cv2.transform(residual, np.array([[1, -1, 0], [0, 1, -1]], np.float32)))
    seen &= hue_gaps @ np.ones(2, np.float32) < 0.3
    carried = np.zeros_like(residual)
    for limb in forms.limbs:
        carried += limb.share[..., None] * (_carried_along(limb, residual, seen, body.unit) - carried)
    seen &= below_jaw | ~below_jaw.any()
    if seen.any():
        rest = blur_within(residual - carried, seen, 0.8)
        distance = distance_to(seen) * forms.step / body.unit
        carried += spread(rest, seen) * (0.65 * ramp(distance, 0.6, 0) + 0.35 * ramp(distance, 0.1, 0))[..., None]
    mottle = blur(np.random.default_rng(0).standard_normal((*seen.shape, 3), np.float32), 1.6)
    mottle = cv2.transform(mottle, np.array([[0.05, 0, 0], [0.06, 0.025, 0], [0.065, 0.025, 0.02]], np.float32))
    # Pale skin has little room to brighten before a channel clips and the hue turns.
    lit = tone + shading + carried + mottle
    lit -= np.maximum(lit[..., :1] - np.log(_BRIGHTEST), 0) * np.float32(0.7)
    return resize(np.exp(lit) - _BLACK_LEVEL, size_of(pixels))


def _tone(values: Floats, shading: Floats, below_jaw: Flags, seen: Flags) -> Floats:
    """Of the lit skin. The face has make-up, eyes and lips, so it has less of a say than the neck and arms."""
    body, face = values[below_jaw] - shading[below_jaw], values[seen & ~below_jaw] + _FACE_TO_BODY
    samples = np.vstack([body, face[::2]])
    order = np.argsort(samples.sum(axis=1))
    return samples[order[int(0.25 * len(order)) : int(0.75 * len(order)) + 1]].mean(axis=0)


def _limb(limb: Limb, light: Light) -> Floats:
    shade = light.on_skin(limb.across)
    if limb.elbow is not None:
        down, inwards = limb.along / light.unit, -limb.side * np.clip(limb.across, -1, 1)
        shade *= 0.45 + 0.55 * ramp(down, -0.05, 0.25)
        shade -= 0.07 * ramp(down, 0, 0.3)  # a hanging arm takes less light than the face
        shade += 0.075 * bell(down, 0.16) - 0.03 * bell(down - 0.42 + 0.14 * inwards, 0.08)  # the shoulder's muscle
        shade -= 0.055 * bell(down - limb.elbow / light.unit, 0.07) * bell(inwards - 0.25, 0.6)  # the elbow's crook
        shade -= 0.16 * ramp(inwards, 0.1, 1) * ramp(down, 0.1, 0.32) * ramp(down, 1.1, 0.5)  # beside the trunk
    return shade


def _chest(forms: Forms, body: Body, light: Light) -> Floats:
    """The trunk as a rounded form, with the neck's shadow and the collarbones."""
    x, y, unit = forms.x, forms.y, np.float32(body.unit)
    left, right = (arm.cap for arm in body.arms)
    tilt = np.clip((right[1] - left[1]) / max(right[0] - left[0], 1), -0.4, 0.4)
    across = (x - np.float32(body.middle)) / unit
    below_caps = (y - np.float32((left[1] + right[1]) / 2)) / unit
    down = below_caps - np.float32(tilt) * across + 0.1  # from the throat's hollow
    out = np.abs(across)
    shade = light.on_skin((x - body.trunk.centre_at(y)) / body.trunk.radius_at(y)) * (0.25 + 0.6 * ramp(down, 0.2, 0.6))
    bone = down + 0.2 * out - 0.012 * np.sin(14 * out)
    along_bone = ramp(out, 0.025, 0.07) * ramp(out, 0.44, 0.2)
    shade += along_bone * (0.07 * bell(bone, 0.02) - 0.12 * bell(bone + 0.048, 0.03) - 0.05 * bell(bone - 0.048, 0.035))
    shade += 0.045 * bell(down - 0.24, 0.16) * bell(out, 0.35) - 0.09 * bell(out, 0.04) * bell(down + 0.02, 0.04)
    shade -= 0.07 * bell(out, 0.05) * ramp(down, 0.35, 0.55) * ramp(down, 0.8, 0.6) + 0.06 * bell(down - 0.85, 0.14)
    shade -= 0.09 * ramp(forms.inside / unit, 0.06, 0) * ramp(down, 0.2, 0)  # where the shoulders turn away
    off_middle = across - (body.trunk.centre_at(y) - body.middle) / unit
    navel = bell(off_middle, 0.02) * bell((y - body.parsing.trunk_row(0.74)) / unit, 0.035)
    shade -= 0.4 * navel + 0.045 * bell(across, 0.05) * ramp(down, 0.85, 1)
    round_neck = (x - body.neck.centre_at(y)) / body.neck.radius_at(y)
    on_neck = ramp(np.abs(round_neck), 1.35, 0.85) * ramp(down + 0.12 * np.abs(round_neck), 0.02, -0.14)
    return shade + on_neck * (0.8 * light.on_skin(round_neck) - 0.03 - 0.2 * ramp(down, -0.12, -0.34) - shade)


def _carried_along(limb: Limb, residual: Floats, seen: Flags, unit: float) -> Floats:
    """What the real part of a limb shows of the light, band by band across it, carried on under the old garment."""
    known = seen & (limb.share > 0.9) & (np.abs(limb.across) < 1) & (limb.along < limb.length)
    if known.sum() < 3 * _BANDS:
        return np.zeros_like(residual)
    along, place = limb.along[known], (np.clip(limb.across, -1, 1) + 1) * np.float32((_BANDS - 1) / 2)
    weights = bell(place[known] - np.arange(_BANDS, dtype=np.float32)[:, None], 1.2)
    weights *= ramp(along, along.min(), along.min() + 0.1 * unit) * ramp(along, along.min() + unit, along.min())
    profile = ((weights @ residual[known]) / (weights.sum(axis=1, keepdims=True) + 2)).astype(np.float32)
    bands = cv2.remap(profile[None], place, 0 * place, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return bands * (0.5 + 0.5 * ramp(limb.along, along.min() - 0.7 * unit, along.min()))[..., None]
