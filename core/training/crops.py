"""The augmented views of a garment that DINO compares."""

import math

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance, ImageFilter

from core.arrays import Floats, Pixels

GLOBAL_AREA, LOCAL_AREA = (0.25, 1), (0.05, 0.25)  # as shares of the photo's
_JITTER = ((ImageEnhance.Brightness, 0.4), (ImageEnhance.Contrast, 0.4), (ImageEnhance.Color, 0.2))
_HUE = 25  # of 256


def crop_box(size: tuple[int, int], area: tuple[float, float], centre: Floats | None, random: Generator) -> Floats:
    """Left, top, right and bottom. It is about `centre`, a share of the photo, as far as the photo's edges allow."""
    pixels, aspect = math.prod(size) * random.uniform(*area), math.exp(random.uniform(-1, 1) * math.log(4 / 3))
    width = min(max(math.sqrt(pixels * aspect), pixels / size[1]), size[0])
    sides = np.array([width, min(pixels / width, size[1])])
    room = size - sides
    corner = random.uniform(0, 1, 2) * room if centre is None else np.clip(centre * size - sides / 2, 0, room)
    return np.concatenate([corner, np.minimum(corner + sides, size)])


def augmented(photo: Pixels, box: Floats, side: int, random: Generator) -> Pixels:
    """A bicubic resized crop, then a flip, colour jitter and a Gaussian blur, each by chance."""
    left, top, right, bottom = box.tolist()
    view = Image.fromarray(photo).resize((side, side), Image.Resampling.BICUBIC, (left, top, right, bottom))
    if random.random() < 0.5:
        view = view.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if random.random() < 0.8:
        for enhancer, most in _JITTER:
            view = enhancer(view).enhance(1 + random.uniform(-most, most))
        hues = cv2.cvtColor(np.asarray(view), cv2.COLOR_RGB2HSV_FULL)
        hues[..., 0] += np.uint8(random.integers(-_HUE, _HUE + 1) % 256)
        view = Image.fromarray(cv2.cvtColor(hues, cv2.COLOR_HSV2RGB_FULL))
    if random.random() < 0.5:
        view = view.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2) * side / 224))
    return np.asarray(view)
