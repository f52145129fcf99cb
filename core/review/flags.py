"""Finds the results that need a close look."""

import cv2
import numpy as np

from core.arrays import Flags, Floats, Mask, Pixels, Size, flags_at, grow, resize, size_of, size_within
from core.fit.draft import Draft, draft_outfit
from core.fit.hard_poses import hard_pose
from core.masks.parts import CLOTHES, Category
from core.request import Request

DRIFT = "The garment's colour differs from its photo."
LEFTOVERS = "Some of the old garment seems to be left."

_SIDE = 384
_MOST_DRIFT = 5.0  # CIELAB distance, with lightness at half weight since shading changes it
_MOST_LEFT = 0.006  # of the old garment's area
_BINS = 24
_SAMPLES = 600


def flags_of(request: Request, result: Pixels) -> list[str]:
    """A sentence for each doubt."""
    draft = draft_outfit(request)
    doubts = {
        hard_pose(request.model.parsing): True,
        DRIFT: colour_drift(request, draft, result) > _MOST_DRIFT,
        LEFTOVERS: leftover_share(request, draft, result) > _MOST_LEFT,
    }
    return [sentence for sentence, applies in doubts.items() if sentence and applies]


def count_flags(text: str) -> int:
    """In the sentences of `flags_of`, joined. Whatever is not about colour or leftovers is the one about the pose."""
    return (DRIFT in text) + (LEFTOVERS in text) + bool(text.replace(DRIFT, "").replace(LEFTOVERS, "").strip())


def colour_drift(request: Request, draft: Draft, result: Pixels) -> float:
    """How far the worn cloth is from the draft on average, or from any colour of the garment photos."""
    size = size_within(size_of(result), _SIDE)
    cloth = grow(_flags(draft.cloth, size), -2)
    worn, drafted = (_colours(pixels, size)[cloth] for pixels in (result, draft.pixels))
    palette = []
    for dressing in request.outfit:
        garment = dressing.garment
        small = size_within(garment.photo.size, _SIDE)
        palette.append(_some(_colours(garment.photo.pixels, small)[_flags(garment.cutout, small)]))
    if not len(worn) or not len(known := np.concatenate(palette)):
        return 0
    nearest = np.linalg.norm(_some(worn)[:, None] - known, axis=2).min(axis=1)
    return float(max(np.median(nearest), np.linalg.norm(worn.mean(axis=0) - drafted.mean(axis=0))))


def leftover_share(request: Request, draft: Draft, result: Pixels) -> float:
    """The area at the old garment that still has colours which only it had, as a share of that garment."""
    taken_off = [dressing.replace for dressing in request.outfit if not dressing.is_over]
    size, model = size_within(size_of(result), _SIDE), request.model
    old = np.logical_or.reduce([_flags(mask, size) for mask in taken_off]) if taken_off else None
    if old is None or not (core := grow(old, -2)).any() or (near := grow(old, 0.05 * _SIDE)).all():
        return 0
    kinds = [dressing.garment.category for dressing in request.outfit]
    parts = CLOTHES if Category.DRESS in kinds else [kind.part for kind in kinds]
    before, after = _bins(model.photo.pixels, size), _bins(result, size)
    front, worn = _flags(model.front, size) & ~old, flags_at(model.parsing.where(*parts), size)
    in_old, elsewhere = _histogram(before[core]), _histogram(before[~(near | front | worn)])
    is_telltale = (in_old > 0.002 * core.sum()) & (in_old > 4 * elsewhere)
    kept = grow(_flags(draft.cloth, size) | front, 1)
    is_unchanged = np.linalg.norm(_colours(result, size) - _colours(model.photo.pixels, size), axis=2) < 6
    left = near & ~kept & is_unchanged & is_telltale[after]
    return float(grow(grow(left, -1.5), 1.5).sum() / old.sum())


def _small(image: Pixels | Mask, size: Size) -> Pixels | Mask:
    """Of a large photo, it averages only some of the pixels, which is enough to compare colours."""
    if len(image) > 4 * size[1]:
        image = cv2.resize(image, (3 * size[0], 3 * size[1]))
    return resize(image, size)


def _flags(mask: Mask, size: Size) -> Flags:
    return _small(mask, size) > 127


def _colours(pixels: Pixels, size: Size) -> Floats:
    return cv2.cvtColor(_small(pixels, size), cv2.COLOR_RGB2Lab) * np.array([50 / 255, 1, 1], np.float32)


def _some(colours: Floats) -> Floats:
    return colours[:: len(colours) // _SAMPLES + 1]


def _bins(pixels: Pixels, size: Size) -> Mask:
    """For each pixel, a number that similar colours share. Hue has the finer steps, since clothes differ less in it."""
    lab = cv2.cvtColor(_small(pixels, size), cv2.COLOR_RGB2Lab).astype(np.float32)
    steps = np.clip((lab - 128) / (256 / _BINS, 5, 5) + _BINS / 2, 0, _BINS - 1).astype(int)
    return np.ravel_multi_index(tuple(steps.transpose(2, 0, 1)), (_BINS,) * 3)


def _histogram(bins: Mask) -> Floats:
    return np.bincount(bins, minlength=_BINS**3)
