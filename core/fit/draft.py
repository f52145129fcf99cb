"""The draft: the old garment off, the new one on, and hair and hands back in front."""

import math
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from core.arrays import Box, Floats, Mask, Pixels, Size, grow, marked_at, mask_at, resize, size_within
from core.errors import StudioError
from core.fit.corners import Corners
from core.fit.flow import settled
from core.fit.layout import Layout, lay_out
from core.fit.pins import LONGEST_PULL
from core.fit.placement import Placement
from core.fit.stage import Draft, Stage
from core.fit.warp import bounds, grid_over, on_sheet, prepare_cloth, warp
from core.masks.parts import WAIST, Category, Part
from core.request import Dressing, Model, Request
from core.settings import EngineName, Speed

if TYPE_CHECKING:
    from core.fit.seams import Seams

__all__ = ["Draft", "Fitting", "draft_outfit", "fitting_over"]

_LEAST_COVER = 0.03  # of what comes off
_ZOOM_STEP = 4 / 3
_SEWN_UNIT = 176  # pixels between the shoulders, when seams are matched
_SEWN_GRID = 384
_drafts = WeakKeyDictionary[Request, Draft]()


class Fitting:
    """One garment fitted to one model. Making it does the slow work once; `draft` is quick enough to drag."""

    def __init__(self, model: Model, dressing: Dressing, speed: Speed = Speed.FAST) -> None:
        self._model, self._placement = model, dressing.placement
        self._layout = layout = lay_out(model, dressing, speed)
        self.tucked = layout.is_tucked
        self._pieces = layout.pieces if layout.is_flat else settled(layout)
        whole = on_sheet(layout.swatch, self._pieces, np.zeros(layout.sheet.size[::-1], np.uint8))
        corners = bounds(whole[..., 3], layout.sheet)
        if corners is None:
            raise StudioError(f"No garment is marked in {dressing.garment.photo.name}.")
        self._posed = layout.sheet.cells(corners)
        self.proposed = Corners.of(_rescaled(corners, model.parsing.size, model.photo.size))
        self._stage = cache(partial(_stage, model, layout))
        self._cloth = lru_cache(maxsize=4)(partial(prepare_cloth, layout.garment, self._pieces))

    def draft(self, placement: Placement | None = None, max_side: int | None = None, is_sewn: bool = False) -> Draft:
        """The draft at the photo's size, or no longer than `max_side`. `placement` may differ in corners and pins."""
        full, placement = self._model.photo.size, placement or self._placement
        size = size_within(full, max_side or max(full))
        if not is_sewn or self._layout.is_flat:
            return self._stage(size).dressed(*self._warped(placement, size))
        seams = self._seams(placement)
        colours, cover, box = self._warped(placement, size, seams)
        draft = self._stage(size).dressed(*seams.trimmed(colours, cover, box, size), box)
        return seams.with_own_surroundings(draft, resize(self._model.photo.pixels, size))

    def _warped(self, placement: Placement, size: Size, seams: "Seams | None" = None) -> tuple[Pixels, Mask, Box]:
        corners, scale = np.array(placement.corners_given(self.proposed).points), size[1] / self._model.parsing.size[1]
        # A garment that the corners make smaller or larger is prepared again, in steps of a third.
        zoom = min(np.ptp(corners, axis=0) / np.ptp(self.proposed.points, axis=0))
        side = self._layout.drawn_side * scale * _ZOOM_STEP ** round(math.log(zoom, _ZOOM_STEP))
        cloth, points = self._cloth(max(32, round(1.1 * side))), _rescaled(corners, self._model.photo.size, size)
        margin = LONGEST_PULL * np.ptp(points, axis=0) * bool(placement.pins)
        margin += seams.margin(size) if seams else 0
        box = Box.within(size, *points.min(axis=0) - margin, *points.max(axis=0) + margin)
        grid = seams.shifted(grid_over(box, _SEWN_GRID), size) if seams else grid_over(box)
        over_trunk = self._stage(size).over_trunk[box.slices]
        return *warp(cloth, self._pieces, self._posed, Corners.of(points), placement.pins, grid, box, over_trunk), box

    def _seams(self, placement: Placement) -> "Seams":
        from core.fit.seams import Seams  # imports SciPy, which a live draft should not wait for

        layout, parsing = self._layout, self._model.parsing
        size = size_within(parsing.size, round(max(parsing.size) * _SEWN_UNIT / layout.body.unit))
        cover, (_, shown, box) = np.zeros(size[::-1], np.uint8), self._warped(placement, size)
        cover[box.slices] = shown
        is_placed = bool(placement.pins) or placement.corners_given(self.proposed) != self.proposed
        return Seams(layout, cover, keeps_shape=is_placed or placement.worn_over)


def draft_outfit(request: Request) -> Draft:
    """Made once for a request, which both its engine and its review ask for."""
    if request not in _drafts:
        _drafts[request] = _layered(request)
    return _drafts[request]


def _layered(request: Request) -> Draft:
    """Each garment goes on over the draft of those before it."""
    drafts = list[Draft]()
    for index, dressing in enumerate(request.outfit):
        fitting = fitting_over(request, dressing, request.outfit[:index], drafts[-1] if drafts else None)
        draft = fitting.draft(is_sewn=request.settings.engine is EngineName.DETAIL)
        if cv2.countNonZero(draft.cloth) < _LEAST_COVER * cv2.countNonZero(dressing.replace):
            names = dressing.garment.photo.name, request.model.photo.name
            raise StudioError("{} hardly shows on {}: check its corners.".format(*names))
        if drafts:
            last = drafts[-1]
            cloth, skin = (
                cv2.max(cv2.subtract(earlier, draft.edit), later)
                for earlier, later in ((last.cloth, draft.cloth), (last.skin, draft.skin))
            )
            draft = Draft(draft.pixels, cloth, skin, cv2.max(last.edit, draft.edit))
        drafts.append(draft)
    return drafts[-1]


def fitting_over(request: Request, dressing: Dressing, others: tuple[Dressing, ...], worn: Draft | None) -> Fitting:
    """On the model as `worn` shows them, in the `others` of the outfit."""
    model, parsing = request.model, request.model.parsing
    if worn and dressing.is_over and any(each.garment.category is not Category.LOWER for each in others):
        # What a jacket goes over is now the new top, and not the photo's.
        cloth, skin, edit = (marked_at(each, parsing.size) for each in (worn.cloth, worn.skin, worn.edit))
        was_top = marked_at(dressing.replace, parsing.size)
        above_waist = np.arange(len(cloth))[:, None] < parsing.trunk_row(WAIST)
        top = cloth & (above_waist | was_top | grow(parsing.arms, 0.04 * parsing.trunk_length))
        labels = np.select(
            [top, cloth, skin, edit & was_top & above_waist], [Part.UPPER, Part.LOWER, Part.SKIN, 0], parsing.labels
        )
        model = replace(model, parsing=replace(parsing, labels=labels.astype(np.uint8)))
        dressing = replace(dressing, replace=mask_at(top, model.photo.size))
    if worn:
        model = replace(model, photo=replace(model.photo, pixels=worn.pixels))
    return Fitting(model, dressing, request.settings.fit_speed)


def _stage(model: Model, layout: Layout, size: Size) -> Stage:
    return Stage(resize(model.photo.pixels, size), resize(layout.front, size), layout.layers)


def _rescaled(points: Floats, before: Size, after: Size) -> Floats:
    return (points + 0.5) * np.divide(after, before) - 0.5
