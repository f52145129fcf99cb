"""The chosen garment on the chosen model, and its live draft."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal, SignalInstance
from PySide6.QtGui import QImage

from core.arrays import Floats, Mask, shrink
from core.errors import StudioError
from core.fit.corners import Corners
from core.fit.draft import Fitting, draft_outfit, fitting_over
from core.fit.hard_poses import hard_pose
from core.fit.placement import Placement
from core.masks.layers import Layer, is_cut_out
from core.masks.parts import Category
from core.project.making import wearable
from core.request import Dressing, Garment, Model, Request
from core.settings import Settings
from studio.pictures import to_image
from studio.state.open_photo import OpenPhoto
from studio.state.placements import Placing
from studio.state.workers import Workers

DRAG_SIDE = 720
RESTING_SIDE = 1600


class Pair(QObject):
    drafted = Signal(QImage)
    unfit = Signal(str)  # why there can be no draft

    def __init__(
        self,
        model: OpenPhoto,
        garment: OpenPhoto,
        category: Category,
        placing: Placing,
        settings: Settings,
        kept_on: Callable[["Pair"], Awaitable[list["Pair"]]],
        workers: Workers,
    ) -> None:
        super().__init__()
        self.model, self.garment, self.category, self.settings = model, garment, category, settings
        self.placement, self.history = placing.placement, placing.history
        self.pose, self.pose_history = placing.pose, placing.pose_history
        self.proposed: Corners | None = None
        self.tucked, self.flag = False, ""
        self._workers, self._kept_on = workers, kept_on
        self._fitting: Fitting | None = None
        self._is_outermost = True
        self._drawing: asyncio.Task[None] | None = None
        self._stale = False
        self._styling = self.placement.committed.styling
        for signal in (model.edited, garment.edited, self.pose.changed):
            signal.connect(self._forget_fitting)
        self.placement.changed.connect(self._follow_styling)

    @property
    def corners(self) -> Corners | None:
        return self.proposed and self.placement.live.corners_given(self.proposed)

    @property
    def joints(self) -> Floats:
        """In the model photo's pixels."""
        predicted = self.model.parsing.joints * (self.model.photo.size[1] / self.model.parsing.size[1])
        return np.array(self.pose.live or predicted, float)

    @property
    def changes(self) -> list[SignalInstance]:
        """The signals after which the draft is out of date."""
        return [self.model.edited, self.garment.edited, self.pose.changed, self.placement.moved, self.placement.changed]

    async def dressing(self) -> Dressing:
        worn, cutout = await self._mask(self.model, Layer.REPLACE), await self._mask(self.garment, Layer.CUTOUT)
        photo, parsing = self.garment.photo, self.garment.parsing
        garment = Garment(photo, parsing, cutout, self.category, is_cut_out(photo, parsing))
        return Dressing(garment, worn, self.placement.committed)

    async def request(self) -> Request:
        """With the garments that are kept on, less any whose place this one or a newer one takes."""
        own, kept_on = await self.dressing(), [await pair.dressing() for pair in await self._kept_on(self)]
        for dressing in kept_on:
            if not dressing.replace.any():
                names = self.model.photo.name, dressing.garment.photo.name
                self._workers.failed.emit("{} shows nothing for {} to replace, so it is left off.".format(*names))
        front = await self._mask(self.model, Layer.FRONT)
        model = Model(self.model.photo, self.model.parsing, front).with_joints(self.pose.committed)
        return Request(model, wearable(own, kept_on), self.settings)

    async def checked_request(self) -> Request:
        """Refuses a model that the prediction finds nothing to take off, until the user has marked something."""
        is_predicted = (await self.model.mask(Layer.REPLACE, self.category)).correction is None
        if is_predicted and (problem := self.model.warning(Layer.REPLACE, self.category)):
            raise StudioError(problem)
        return await self.request()

    def redraw(self) -> None:
        """At most one draft is being drawn, and the next is of the newest placement."""
        self._stale = True
        if self._drawing is None or self._drawing.done():
            self._drawing = self._workers.start(self._draw())

    async def _mask(self, of: OpenPhoto, layer: Layer) -> Mask:
        mask = await of.mask(layer, self.category)
        return await self._workers.on_cpu(lambda: mask.committed)

    def _follow_styling(self) -> None:
        if self._styling != self.placement.committed.styling:
            self._styling = self.placement.committed.styling
            self._forget_fitting()

    def _forget_fitting(self) -> None:
        self._fitting = None
        if self._drawing:
            self._drawing.cancel()
            self._drawing = None

    async def _draw(self) -> None:
        if self._fitting is None:
            try:
                request = await self.checked_request()
                own = next(each for each in request.outfit if each.garment.photo is self.garment.photo)
                self._fitting = await self._workers.on_cpu(_fitting, request, own)
                self._is_outermost = own is request.outfit[-1]
            except StudioError as error:
                self.proposed = None
                self.unfit.emit(str(error))
                return
            self.proposed, self.tucked = self._fitting.proposed, self._fitting.tucked
            self.flag = hard_pose(request.model.parsing)
        while self._stale:
            self._stale = False
            side = RESTING_SIDE if self.placement.live == self.placement.committed else DRAG_SIDE
            if side == RESTING_SIDE and not self._is_outermost:
                self.drafted.emit(await self._workers.on_cpu(_outfit_image, await self.request()))
            else:
                self.drafted.emit(await self._workers.on_cpu(_draft_image, self._fitting, self.placement.live, side))


def _fitting(request: Request, own: Dressing) -> Fitting:
    """On the model in the rest of the outfit, so that dragging redraws only this garment."""
    others = tuple(each for each in request.outfit if each is not own)
    return fitting_over(request, own, others, draft_outfit(replace(request, outfit=others)) if others else None)


def _outfit_image(request: Request) -> QImage:
    return to_image(shrink(draft_outfit(request).pixels, RESTING_SIDE))


def _draft_image(fitting: Fitting, placement: Placement, max_side: int) -> QImage:
    return to_image(fitting.draft(placement, max_side).pixels)
