"""Strokes that bring the original photo or the draft back into a result."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from core.arrays import Box, Pixels, blur, mix, size_of
from core.errors import DiskError
from core.fit.draft import draft_outfit
from core.images import save_image
from core.project.recipes import recorded_request, source_photo
from core.project.results import Result, touch_key
from core.project.store import Entry, Project

_SOFTNESS = 0.06  # of the brush's width


class Source(StrEnum):
    ORIGINAL = "original"
    DRAFT = "draft"


@dataclass(frozen=True)
class Stroke:
    source: Source
    width: int  # in the photo's pixels
    points: tuple[tuple[int, int], ...]

    def paint(self, pixels: Pixels, under: Pixels, source: Pixels) -> Box:
        """Writes `under` with this stroke of `source` into `pixels`, and returns where."""
        points, sigma = np.array(self.points, np.int32), _SOFTNESS * self.width + 0.3
        reach = self.width / 2 + 4 * sigma + 1
        box = Box.within(size_of(pixels), *points.min(axis=0) - reach, *points.max(axis=0) + reach)
        area = np.zeros(box.size[::-1], np.uint8)
        line = np.concatenate([points[:1], points]) - (box.left, box.top)  # a click is a line to itself
        cv2.polylines(area, [line.astype(np.int32)], False, 255, self.width)
        pixels[box.slices] = mix(under[box.slices], source[box.slices], blur(area, sigma) / 255)
        return box


def strokes_to_json(strokes: tuple[Stroke, ...]) -> str:
    return json.dumps([astuple(stroke) for stroke in strokes]) if strokes else ""


def strokes_from_json(text: str) -> tuple[Stroke, ...]:
    saved = json.loads(text or "[]")
    return tuple(Stroke(Source(source), width, tuple(map(tuple, points))) for source, width, points in saved)


def source_pixels(project: Project, result: Result, entries: Mapping[str, Entry], source: Source) -> Pixels:
    if source is Source.ORIGINAL:
        return source_photo(result, result.sources[0], entries).pixels
    return draft_outfit(recorded_request(project, result, entries)).pixels


def painted(made: Pixels, strokes: tuple[Stroke, ...], pixels_of: Callable[[Source], Pixels]) -> Pixels:
    pixels = made.copy()
    for stroke in strokes:
        stroke.paint(pixels, pixels, pixels_of(stroke.source))
    return pixels


def keep_touched(result: Result, pixels: Pixels) -> None:
    """The strokes are what is saved. This copy spares painting them again, and outlives the photos."""
    with suppress(DiskError, OSError):
        save_image(path := _touched_path(result), pixels)
        for earlier in set(result.folder.glob(f"{result.key}-*.png")) - {path}:
            earlier.unlink(missing_ok=True)


def final_pixels(project: Project, result: Result, entries: Mapping[str, Entry]) -> Pixels:
    """The result with its touch-ups."""
    if (path := _touched_path(result)).exists() or not result.touched:
        return project.results.read(path)
    saved = project.results.strokes(result)
    sources = cache(lambda source: source_pixels(project, result, entries, source))
    pixels = painted(project.results.read(result.path), strokes_from_json(saved), sources)
    if touch_key(saved) == result.touched:  # else it has been touched again meanwhile
        keep_touched(result, pixels)
    return pixels


def _touched_path(result: Result) -> Path:
    return result.folder / f"{result.picture_key}.png"
