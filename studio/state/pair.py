"""The chosen garment on the chosen model, and its live draft."""

import asyncio

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from core.errors import StudioError
from core.fit.corners import Corners
from core.fit.draft import Fitting
from core.masks.layers import Layer
from core.masks.parts import Category
from core.request import Dressing, Garment, Model, Request
from studio.pictures import to_image
from studio.state.edits import Placement
from studio.state.open_photo import OpenPhoto
from studio.state.workers import Workers

DRAG_SIDE = 720
RESTING_SIDE = 1600


class Pair(QObject):
    drafted = Signal(QImage)
    unfit = Signal(str)  # why there can be no draft

    def __init__(
        self, model: OpenPhoto, garment: OpenPhoto, category: Category, placement: Placement, workers: Workers
    ) -> None:
        super().__init__()
        self.model, self.garment, self.category, self.placement = model, garment, category, placement
        self.proposed: Corners | None = None
        self.tucked = False
        self._workers = workers
        self._fitting: Fitting | None = None
        self._drawing: asyncio.Task[None] | None = None
        self._stale = False
        for signal in (placement.moved, placement.changed):
            signal.connect(self.redraw)
        for signal in (model.edited, garment.edited, placement.restyled):
            signal.connect(self._forget_fitting)

    @property
    def corners(self) -> Corners | None:
        return self.placement.live or self.proposed

    async def request(self) -> Request:
        front, replace = [await self.model.mask(layer, self.category) for layer in (Layer.FRONT, Layer.REPLACE)]
        cutout = await self.garment.mask(Layer.CUTOUT, self.category)
        photo = self.garment.photo
        garment = Garment(photo, self.garment.parsing, cutout.committed, self.category, photo.alpha is not None)
        dressing = Dressing(garment, replace.committed, self.placement.committed, self.placement.tucked)
        return Request(Model(self.model.photo, self.model.parsing, front.committed), (dressing,))

    async def checked_request(self) -> Request:
        """Refuses a model that the prediction finds nothing to take off, until the user has marked something."""
        is_predicted = (await self.model.mask(Layer.REPLACE, self.category)).correction is None
        if is_predicted and (problem := self.model.warning(Layer.REPLACE, self.category)):
            raise StudioError(problem)
        return await self.request()

    def redraw(self) -> None:
        """At most one draft is being drawn, and the next is of the newest corners."""
        self._stale = True
        if self._drawing is None or self._drawing.done():
            self._drawing = self._workers.start(self._draw())

    def _forget_fitting(self) -> None:
        self._fitting = None
        if self._drawing:
            self._drawing.cancel()
            self._drawing = None

    async def _draw(self) -> None:
        if self._fitting is None:
            try:
                request = await self.checked_request()
                self._fitting = await self._workers.on_cpu(Fitting, request.model, request.outfit[0])
            except StudioError as error:
                self.proposed = None
                self.unfit.emit(str(error))
                return
            self.proposed, self.tucked = self._fitting.proposed, self._fitting.tucked
        while self._stale:
            self._stale = False
            side = RESTING_SIDE if self.placement.live == self.placement.committed else DRAG_SIDE
            self.drafted.emit(await self._workers.on_cpu(_draft_image, self._fitting, self.placement.live, side))


def _draft_image(fitting: Fitting, corners: Corners | None, max_side: int) -> QImage:
    return to_image(fitting.draft(corners, max_side).pixels)
