"""A photo that is open for work, with its masks."""

import asyncio

from PySide6.QtCore import QObject, Signal

from core.arrays import Mask
from core.images import Photo
from core.masks.layers import Layer, is_cut_out
from core.masks.parts import Category, Parsing
from core.project.store import Role
from studio.state.edits import EditableMask
from studio.state.photo_masks import PhotoMasks
from studio.state.tiled_mask import TiledMask
from studio.state.workers import Workers


class OpenPhoto(QObject):
    edited = Signal()  # anything made from its masks is out of date
    repredicted = Signal()

    def __init__(self, photo: Photo, parsing: Parsing, masks: PhotoMasks, workers: Workers) -> None:
        super().__init__()
        self.digest, self.photo, self.parsing, self.masks = masks.digest, photo, parsing, masks
        self._workers = workers
        self._predicted_from: dict[str, tuple[Parsing, Layer, Category]] = {}
        self._loading = asyncio.Lock()
        masks.edited.connect(self.edited)

    def predicted(self, layer: Layer, category: Category) -> Mask:
        return layer.predicted(self.photo, self.parsing, category)

    def confidence(self, layer: Layer, category: Category) -> float:
        return 1 if self._is_own_cutout(layer) else layer.confidence(self.parsing, category)

    def warning(self, layer: Layer, category: Category) -> str:
        return "" if self._is_own_cutout(layer) else layer.warning(self.photo.name, self.parsing, category)

    async def mask(self, layer: Layer, category: Category) -> EditableMask:
        """The user's correction if there is one, and else the prediction, once no edit is still being worked out."""
        mask = await self.editable(layer, category)
        await mask.settled()
        return mask

    async def editable(self, layer: Layer, category: Category) -> EditableMask:
        """The same without waiting for edits. A cut-out's prediction follows the category last asked for."""
        async with self._loading:
            return await self._up_to_date(layer, category)

    def repredict(self, parsing: Parsing) -> None:
        """Uncorrected masks follow the new parsing, as do Reset and undoing every step. Corrections stay."""
        self.parsing = parsing
        self._workers.start(self._refresh())
        self.edited.emit()
        self.repredicted.emit()

    def _is_own_cutout(self, layer: Layer) -> bool:
        return layer is Layer.CUTOUT and is_cut_out(self.photo, self.parsing)

    async def _refresh(self) -> None:
        async with self._loading:
            for _, layer, category in list(self._predicted_from.values()):
                await self._up_to_date(layer, category)

    async def _up_to_date(self, layer: Layer, category: Category) -> EditableMask:
        name = layer.saved_name(category)
        while self._predicted_from.get(name) != (source := (self.parsing, layer, category)):
            predicted = await self._workers.on_cpu(lambda: TiledMask.of(self.predicted(layer, category)))
            if name in self.masks.loaded:
                self.masks.loaded[name].repredict(predicted)
            else:
                role = Role.GARMENT if layer is Layer.CUTOUT else Role.MODEL
                await self.masks.load(name, role, self.photo, predicted)
            self._predicted_from[name] = source
        return self.masks.loaded[name]
