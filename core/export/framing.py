"""Brings a result to a preset's shape and size."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Box, Pixels, Size, resize, size_of
from core.errors import StudioError
from core.export.backdrop import extended, whitened
from core.export.presets import Framing, Preset
from core.images import Photo
from core.masks.parts import Parsing, Part
from core.progress import listing
from core.project.store import Entry

_HEADROOM = 0.03  # of the crop's height


@dataclass(frozen=True)
class Frame:
    part: Size  # how much of the photo is used
    scaled: Size  # that part, in the export
    whole: Size  # with the padding


def frame_for(size: Size, preset: Preset, enlarge: bool = False) -> Frame | None:
    """None if the photo is too small. Padding adds no detail, so it does not count."""
    preset.check()
    box = preset.size or size
    fills, fits = (choose(size[0] / box[0], size[1] / box[1]) for choose in (min, max))
    part = _times(box, fills) if preset.framing is Framing.CROP else size
    to_box = 1 / (fills if preset.framing is Framing.CROP else fits)
    scale = min(1.0, to_box)
    if not preset.allows(part):
        if not (enlarge and preset.may_enlarge):
            return None
        (least_width, least_height), (width, height) = preset.least_size, part
        scale = max(least_width / width, least_height / height, preset.least_long_side / max(part))
    scaled = box if preset.framing is Framing.CROP and scale == to_box else _times(part, scale)
    whole = scaled
    if preset.framing is Framing.PAD:
        width, height = _times(box, scale / to_box)
        whole = max(width, scaled[0]), max(height, scaled[1])
    return Frame(part, scaled, whole) if preset.allows(whole) else None


def small_photos(models: list[Entry], preset: Preset, enlarge: bool = False) -> str:
    """Names those that are too small for the preset, if any are."""
    small = [entry for entry in models if any(entry.size) and not frame_for(entry.size, preset, enlarge)]
    return _refusal([(entry.path.name, entry.size) for entry in small], preset)


def framed(photo: Photo, preset: Preset, enlarge: bool, parsing: Callable[[], Parsing]) -> Pixels:
    """`parsing` is asked for only to find the backdrop, or to keep the person in a crop."""
    frame = frame_for(photo.size, preset, enlarge)
    if frame is None:
        raise StudioError(_refusal([(photo.name, photo.size)], preset))
    pixels = whitened(photo, parsing()) if preset.white_backdrop else photo.pixels
    if frame.part != photo.size:
        pixels = pixels[_crop(photo.size, frame.part, parsing()).slices]
    if frame.scaled[0] > frame.part[0]:
        pixels = cv2.resize(pixels, frame.scaled, interpolation=cv2.INTER_CUBIC)
    else:
        pixels = resize(pixels, frame.scaled)
    return pixels if frame.whole == size_of(pixels) else extended(pixels, frame.whole, preset.white_backdrop)


def _refusal(photos: list[tuple[str, Size]], preset: Preset) -> str:
    """A large photo is not to blame if its shape makes the largest size shrink it below the smallest."""
    cropped = " after cropping" if preset.framing is Framing.CROP else ""
    small = f"Too small for {preset.name}, which needs {preset.least}{cropped}"
    shrunk = f"The largest size of {preset.name} would bring these below {preset.least}"
    causes = defaultdict(list)
    for name, size in photos:
        is_shrunk = preset.framing is Framing.KEEP and preset.allows(size)
        causes[shrunk if is_shrunk else small].append(f"{name} ({size[0]} x {size[1]})")
    return " ".join(f"{cause}: {listing(names, 12)}." for cause, names in causes.items())


def _times(size: Size, scale: float) -> Size:
    return max(1, math.floor(size[0] * scale + 0.5)), max(1, math.floor(size[1] * scale + 0.5))


def _crop(size: Size, part: Size, parsing: Parsing) -> Box:
    """Round the person. Where they are too tall for it, the head stays."""
    figure = ~parsing.where(Part.BACKGROUND)
    left, top, right, bottom = np.multiply(Box.around(figure | ~figure.any()), size[1] / parsing.size[1])
    x = (left + right - part[0]) / 2
    y = min((top + bottom - part[1]) / 2, top - _HEADROOM * part[1])
    x, y = int(np.clip(x, 0, size[0] - part[0])), int(np.clip(y, 0, size[1] - part[1]))
    return Box(x, y, x + part[0], y + part[1])
