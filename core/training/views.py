"""Turns street photos into views like a shop's: other framings, plain grounds, other cloth and skin tones."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Flags, Floats, Mask, Pixels, Size, blur, blur_within, grow, resize, size_of, to_bytes
from core.masks.parts import CLOTHES, Joint, Part
from core.masks.regions import roomiest_point


@dataclass(frozen=True, eq=False)
class View:
    pixels: Pixels
    labels: Mask  # values of Part
    items: Mask  # tells a coat from the shirt beneath it
    joints: Floats | None  # (13, 2) in pixels


MIRRORED_JOINTS = [0] + [joint + (1 if joint % 2 else -1) for joint in Joint if joint]


def reframed(view: View, top: float, bottom: float, size: Size, random: Generator) -> View:
    """The rows from `top` to `bottom` about the subject, slightly turned, and mirrored half the time."""
    scale = size[1] / (bottom - top)
    subject = np.nonzero(view.labels[max(0, int(top)) : int(bottom)])[1]
    centre = float(subject.mean()) if len(subject) else view.labels.shape[1] / 2
    pivot = (centre + random.normal(0, 0.04) * size[0] / scale, (top + bottom) / 2)
    matrix = cv2.getRotationMatrix2D(pivot, random.normal(0, 3), scale)
    matrix[:, 2] += np.divide(size, 2) - pivot
    joints = view.joints
    if random.random() < 0.5:
        matrix[0] = (0, 0, size[0] - 1) - matrix[0]
        joints = None if joints is None else joints[MIRRORED_JOINTS]
    sharp_enough = view.pixels if scale > 0.8 else cv2.GaussianBlur(view.pixels, (0, 0), 0.35 / scale)
    return View(
        cv2.warpAffine(sharp_enough, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE),
        cv2.warpAffine(view.labels, matrix, size, flags=cv2.INTER_NEAREST),
        cv2.warpAffine(view.items, matrix, size, flags=cv2.INTER_NEAREST),
        None if joints is None else (joints @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32),
    )


def shop_framing(view: View, framing: str, size: Size, random: Generator) -> View:
    """`framing` is whole, upper (head to about the thighs), torso or headless."""
    rows = np.flatnonzero(view.labels.any(axis=1))
    height = rows[-1] - rows[0]
    (top_least, top_most), (bottom_least, bottom_most) = {
        "whole": ((-0.15, -0.01), (1.01, 1.15)),
        "upper": ((-0.06, 0.05), (0.46, 0.72)),
        "torso": ((0.04, 0.14), (0.48, 0.7)),
        "headless": ((0.08, 0.17), (0.55, 1.1)),
    }[framing]
    top, bottom = rows[0] + height * random.uniform((top_least, bottom_least), (top_most, bottom_most))
    return reframed(view, top, bottom, size, random)


def on_plain_ground(view: View, random: Generator) -> View:
    size = size_of(view.pixels)
    lightness = random.uniform(222, 262) if random.random() < 0.8 else random.uniform(60, 222)
    tint = random.normal(0, 12 if random.random() < 0.2 else 2, 3)
    ground = resize(random.normal(lightness, random.uniform(0, 7), (2, 2)).astype(np.float32), size)
    if random.random() < 0.4:
        shadow = np.roll(blur(view.labels > 0, random.uniform(2, 14)), random.integers(-8, 12, 2), (0, 1))
        ground = ground * (1 - random.uniform(0.05, 0.3) * shadow)
    return on_ground(view, ground[..., None] + tint)


def on_ground(view: View, ground: Floats) -> View:
    subject = view.labels > 0
    # Labels take in a little of the street, which would outline the subject.
    core = grow(subject, -2.5)
    inner = np.where((core | ~grow(core, 4))[..., None], view.pixels, blur_within(view.pixels, core, 1.5))
    cover = np.clip((blur(subject, 1.5) - 0.5) * 3 + 0.5, 0, 1)[..., None]
    labels = np.where(cover[..., 0] > 0.5, view.labels, 0).astype(np.uint8)
    return replace(view, pixels=to_bytes(inner * cover + ground * (1 - cover)), labels=labels)


def relative_light(pixels: Pixels, region: Flags) -> Floats:
    """Log brightness about the region's median: on plain cloth or skin, that is its shading."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    light = np.log(grey + 24)  # the offset calms the noise of black cloth
    return light - float(np.median(light[region]))


def random_cloth(size: Size, swatches: list[Pixels], random: Generator) -> Floats:
    """Unshaded cloth: a plain colour, stripes, or a tiled piece of a real garment."""

    def colour() -> Floats:
        grey = random.choice([random.uniform(20, 235), 232.0], p=[0.8, 0.2])
        mixed = grey + random.choice([0.05, 0.5, 1]) * (random.uniform(10, 240, 3) - grey)
        return np.broadcast_to(mixed.astype(np.float32), (size[1], size[0], 3))

    choice = random.random()
    if choice < 0.5:
        return colour()
    if choice < 0.62:
        across = np.indices(size[::-1])[int(random.random() < 0.3)]
        stripes = blur(np.sin(across / random.uniform(0.7, 7)) > random.uniform(-0.5, 0.5), 0.6)[..., None]
        return colour() * stripes + colour() * (1 - stripes)
    swatch = swatches[random.integers(len(swatches))]
    side = int(random.uniform(0.15, 0.5) * size[1])
    swatch = resize(swatch, (side, side)).astype(np.float32) * random.uniform(1, 1.5)
    tiled = np.pad(swatch, ((0, size[1]), (0, size[0]), (0, 0)), mode="reflect")
    return np.minimum(tiled[: size[1], : size[0]], 245)


def painted(pixels: Pixels, region: Flags, paint: Floats) -> Pixels:
    cover = np.clip((blur(region, 1.2) - 0.4) * 3 + 0.5, 0, 1)[..., None]
    return to_bytes(paint * cover + pixels * (1 - cover))


def in_other_cloth(view: View, swatches: list[Pixels], random: Generator) -> View:
    for part in CLOTHES:
        if random.random() < 0.7:
            view = _recut(view, view.labels == part, swatches, random)
    return view


def as_separates(view: View, swatches: list[Pixels], random: Generator) -> View:
    """A dress as a top and a skirt, which the street photos seldom show without a coat."""
    dress = view.labels == Part.DRESS
    if view.joints is None or not dress.any():
        return view
    shoulders, hips = (view.joints[[left, left + 1]] for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    waist = shoulders.mean(0) + random.uniform(0.55, 0.95) * (hips.mean(0) - shoulders.mean(0))
    y, x = np.indices(dress.shape)
    hem = waist[1] + random.normal(0, 0.06) * (x - waist[0]) + 2 * np.sin(x / random.uniform(5, 20))
    skirt = dress & (y > hem)
    labels = np.select([skirt, dress], [Part.LOWER, Part.UPPER], view.labels).astype(np.uint8)
    return _recut(replace(view, labels=labels), skirt if random.random() < 0.5 else dress & ~skirt, swatches, random)


def portrait(view: View) -> Pixels:
    """The head and shoulders."""
    rows = np.flatnonzero(view.labels.any(axis=1))
    side = max(2, (rows[-1] - rows[0]) // 5)
    left = max(0, int(np.nonzero(view.labels[rows[0] : rows[0] + side])[1].mean()) - side // 2)
    return view.pixels[rows[0] : rows[0] + side, left : left + side].copy()


def with_print(view: View, picture: Pixels, random: Generator) -> View:
    """A picture on the chest, so that a printed face is learnt as cloth."""
    cloth = np.isin(view.labels, (Part.UPPER, Part.DRESS))
    x, y, room = roomiest_point(cloth)
    reach = int(random.uniform(0.55, 0.9) * room)
    if reach < 8:
        return view
    area, region, paint = np.s_[y - reach : y + reach, x - reach : x + reach], np.zeros_like(cloth), view.pixels.copy()
    region[area], paint[area] = True, resize(picture, (2 * reach, 2 * reach))
    return replace(view, pixels=painted(view.pixels, region & cloth, paint))


def bleached(view: View, region: Flags, random: Generator) -> View:
    """White on white is the hard case."""
    if not region.any():
        return view
    light = np.exp(random.uniform(0.04, 0.2) * relative_light(view.pixels, region))
    white = light[..., None] * random.normal(random.uniform(228, 250), 2, 3)
    return replace(view, pixels=painted(view.pixels, region, white))


def _recut(view: View, region: Flags, swatches: list[Pixels], random: Generator) -> View:
    if not region.any():
        return view
    light = np.exp(random.uniform(0.05, 0.5) * relative_light(view.pixels, region))
    cloth = random_cloth(size_of(region), swatches, random) * light[..., None]
    return replace(view, pixels=painted(view.pixels, region, cloth))


def with_other_skin_tone(view: View, random: Generator) -> View:
    skin = view.labels == Part.SKIN
    darker = random.uniform(0.3, 0.9) ** np.array([0.9, 1.05, 1.12], np.float32)
    return replace(view, pixels=painted(view.pixels, skin, view.pixels * darker))
