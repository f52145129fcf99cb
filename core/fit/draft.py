"""The draft: the old garment off, the new one on, and hair and hands back in front."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from core.arrays import (
    Box,
    Flags,
    Floats,
    Mask,
    Pixels,
    Size,
    blur,
    coverage,
    grow,
    mix,
    resize,
    size_of,
    size_within,
    to_bytes,
)
from core.errors import StudioError
from core.fit.alignment import align, box_to_box
from core.fit.body import Body, estimate_body
from core.fit.corners import Corners
from core.fit.pattern import Pattern, read_pattern
from core.fit.pieces import flat_pieces, posed_pieces
from core.fit.pins import LONGEST_PULL
from core.fit.placement import Placement
from core.fit.tuck import tuck_line
from core.fit.undress import undress
from core.fit.warp import Cloth, bounds, prepare_cloth, warp
from core.masks.parts import Category, Parsing, Part
from core.request import Dressing, Model, Request
from core.settings import PredictorName, Speed

_JACKET_ROOM = 1.05  # for what is worn beneath
_LEAST_COVER = 0.03  # of what comes off


@dataclass(frozen=True, eq=False)
class Draft:
    pixels: Pixels
    cloth: Mask  # the new garments, where they show
    skin: Mask  # skin that was drawn
    edit: Mask  # how far each pixel is no longer the photo's; at 0 it is the photo's exactly


@dataclass(frozen=True, eq=False)
class _Stage:
    """All that the corners do not change, at one size."""

    photo: Pixels
    ground: Pixels
    bare: Pixels
    removed: Mask
    skin: Mask
    front: Mask
    over_trunk: Mask  # hides the garment's trunk but not its sleeves
    cloth: Cloth


class Fitting:
    """One garment fitted to one model. Making it does the slow work once; `draft` is quick enough to drag."""

    def __init__(self, model: Model, dressing: Dressing, speed: Speed = Speed.FAST) -> None:
        self._model, self._garment, self._placement = model, dressing.garment, dressing.placement
        parsing, category = model.parsing, dressing.garment.category
        worn = resize(dressing.replace, parsing.size) > 127
        if not worn.any():
            kind = "clothes" if category is Category.DRESS else category.noun
            raise StudioError(f"{model.photo.name} shows no {kind} to replace.")
        self._front = cv2.subtract(model.front, dressing.replace)
        body, pattern = estimate_body(parsing), read_pattern(dressing.garment)
        has_poses = parsing.predictor is dressing.garment.parsing.predictor is PredictorName.ACCURATE
        is_flat = speed is Speed.PAPER or not has_poses
        can_tuck = category is Category.UPPER and not is_flat and not dressing.is_over
        waistband = tuck_line(body, worn, dressing.placement.tucked) if can_tuck else None
        self.tucked = waistband is not None
        self._below_waistband = np.arange(parsing.size[1])[:, None] > (np.inf if waistband is None else waistband + 1)
        alignment = align(pattern, body, worn, self.tucked) if has_poses else box_to_box(pattern, worn)
        if dressing.is_over:
            alignment = replace(alignment, width_scale=_JACKET_ROOM * alignment.width_scale)
        beneath = _beneath_jacket(body, pattern, worn) if dressing.is_over else np.zeros_like(worn)
        self._pieces = flat_pieces(pattern, alignment) if is_flat else posed_pieces(pattern, body, alignment, waistband)
        self._cloth_scale, self._unit = alignment.width_scale, body.unit
        front = resize(self._front, parsing.size) > 127
        self._undressed = undress(resize(model.photo.pixels, parsing.size), body, worn & ~beneath, front, category)
        if is_flat:  # a flat garment's sleeves are part of its trunk, and arms must not cut them
            self._undressed = replace(self._undressed, forearms=0 * self._undressed.forearms)
        self._over = _top_above(parsing, worn) if category is Category.LOWER else np.zeros_like(worn)
        middle = np.array([alignment.on_body[0], alignment.body_row((pattern.box.top + pattern.box.bottom) / 2)])
        reach = 0.6 * pattern.box.size[1] * alignment.length_scale + 2 * body.unit
        corners = bounds(dressing.garment, self._pieces, middle, reach)
        if corners is None:
            raise StudioError(f"No garment is marked in {dressing.garment.photo.name}.")
        has_sleeves = any(sleeve is not None for sleeve in pattern.sleeves)
        # Under a sleeveless garment, a thin strip of arm is still the arm.
        self._trimmable = (
            self._undressed.skin & (has_sleeves | ~grow(parsing.arms, 0.05 * body.unit))
            | self._undressed.gone
            | beneath
        )
        self._posed = Corners.of(corners)
        self.proposed = Corners.of(_rescaled(corners, parsing.size, model.photo.size))
        self._stage = cache(self._make_stage)

    def draft(self, placement: Placement | None = None, max_side: int | None = None) -> Draft:
        """The draft at the photo's size, or no longer than `max_side`. `placement` may differ in corners and pins."""
        full, placement = self._model.photo.size, placement or self._placement
        size = size_within(full, max_side or max(full))
        stage = self._stage(size)
        points = _rescaled(np.array(placement.corners_given(self.proposed).points), full, size)
        margin = LONGEST_PULL * np.ptp(points, axis=0) * bool(placement.pins)
        box = Box.within(size, *points.min(axis=0) - margin, *points.max(axis=0) + margin)
        area = box.slices
        colours, cover = warp(
            stage.cloth, self._pieces, self._posed, Corners.of(points), placement.pins, box, stage.over_trunk[area]
        )
        cloth = np.zeros(size[::-1], np.uint8)
        cloth[area] = to_bytes(255 * cover)
        slivers = cv2.subtract(_soft(self._slivers(cloth), size), stage.front)
        cover *= 1 - coverage(stage.front[area], box.size)
        cloth[area] = to_bytes(255 * cover)
        edit = cv2.max(cv2.max(stage.removed, slivers), cloth)

        pixels = stage.bare.copy()
        trimmed = mix(pixels[area], stage.ground[area], coverage(slivers[area], box.size))
        pixels[area] = mix(trimmed, colours, coverage(cloth[area], box.size))
        return Draft(pixels, cloth, cv2.subtract(stage.skin, cv2.max(cloth, slivers)), edit)

    def _slivers(self, cloth: Mask) -> Flags:
        """Thin strips of body between the garment and the background: real cloth would cover them."""
        undressed, width = self._undressed, 0.035 * self._unit
        covered = resize(cloth, self._model.parsing.size) > 127
        area = Box.within(size_of(covered), *np.add(Box.around(covered), np.array([-1, -1, 1, 1]) * 5 * width)).slices
        covered, outline, slivers = covered[area], undressed.outline[area], np.zeros_like(covered)
        exposed = outline & ~covered
        thin = exposed & ~grow(grow(exposed, -width), 1.3 * width) & self._trimmable[area]
        thin &= grow(covered, 2.5 * width) & grow(~(outline | covered), 2.5 * width)
        slivers[area] = grow(thin, 3) & ~(exposed & ~thin)
        return slivers

    def _make_stage(self, size: Size) -> _Stage:
        undressed, working = self._undressed, self._model.parsing.size
        photo, ground = resize(self._model.photo.pixels, size), resize(undressed.ground, size)
        removed = _soft(undressed.gone, size)
        filled = mix(undressed.ground, undressed.figure, blur(undressed.outline, 0.9))
        bare = mix(photo, resize(filled, size), coverage(removed, size))
        skin = _soft(undressed.skin & undressed.gone, size)
        front = resize(self._front, size)
        front = cv2.max(cv2.GaussianBlur(front, (0, 0), 0.8 * max(1, size[1] / working[1])), _soft(self._over, size))
        over_trunk = np.maximum(
            undressed.forearms, blur(np.broadcast_to(self._below_waistband, undressed.gone.shape), 0.9)
        )
        drawn_side = max(self._garment.parsing.size) * self._cloth_scale * size[1] / working[1]
        cloth = prepare_cloth(self._garment, self._pieces, max(32, round(1.15 * drawn_side)))
        return _Stage(photo, ground, bare, removed, skin, front, resize(to_bytes(255 * over_trunk), size), cloth)


def draft_outfit(request: Request) -> Draft:
    """Each garment goes on over the draft of those before it."""
    model, drafts = request.model, list[Draft]()
    for dressing in request.outfit:
        draft = Fitting(model, dressing, request.settings.speed).draft()
        if cv2.countNonZero(draft.cloth) < _LEAST_COVER * cv2.countNonZero(dressing.replace):
            raise StudioError(f"{dressing.garment.photo.name} hardly shows on {model.photo.name}: check its corners.")
        if drafts:
            last = drafts[-1]
            cloth, skin = (
                cv2.max(cv2.subtract(earlier, draft.edit), later)
                for earlier, later in ((last.cloth, draft.cloth), (last.skin, draft.skin))
            )
            draft = Draft(draft.pixels, cloth, skin, cv2.max(last.edit, draft.edit))
        drafts.append(draft)
        model = replace(model, photo=replace(model.photo, pixels=draft.pixels))
    return drafts[-1]


def _beneath_jacket(body: Body, jacket: Pattern, worn: Flags) -> Flags:
    """What stays of the top: all of it under a waistcoat, and else its middle, since its sleeves would stick out."""
    if all(sleeve is None for sleeve in jacket.sleeves):
        return worn
    y, x = np.ogrid[: worn.shape[0], : worn.shape[1]]
    reach = body.trunk.radius_at(y) * np.interp(
        y, body.parsing.trunk_row(0) + np.array([0, 1]) * body.parsing.trunk_length, (0.8, 1.3)
    )
    return worn & ~body.parsing.arms & (np.abs(x - body.trunk.centre_at(y)) < reach)


def _top_above(parsing: Parsing, worn: Flags) -> Flags:
    """The top that stays on and hides a waistband: the top itself, and beside it wherever it spans the body."""
    top = parsing.where(Part.UPPER, Part.DRESS) & ~worn
    spans = (top & ~parsing.arms).sum(axis=1) > 0.3 * parsing.trunk_length
    return top | (spans & ~worn.any(axis=1))[:, None]


def _soft(flags: Flags, size: Size) -> Mask:
    return resize(cv2.GaussianBlur(flags.view(np.uint8) * np.uint8(255), (5, 5), 0.9), size)


def _rescaled(points: Floats, before: Size, after: Size) -> Floats:
    return (points + 0.5) * np.divide(after, before) - 0.5
