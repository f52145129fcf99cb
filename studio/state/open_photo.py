"""A photo that is open for work, with its masks."""

from enum import StrEnum

from PySide6.QtCore import QObject, Signal

from core.arrays import Mask
from core.errors import StudioError
from core.images import Photo
from core.masks.layers import cutout_mask, front_mask, replace_mask
from core.masks.parts import Category, Parsing
from core.project.store import Project
from studio.state.edits import EditableMask
from studio.state.workers import Workers


class Layer(StrEnum):
    REPLACE = "replace"
    FRONT = "front"
    CUTOUT = "cutout"

    def saved_name(self, category: Category) -> str:
        """What comes off a model depends on what goes on, so each category has its own mask."""
        return f"{self}-{category}" if self is Layer.REPLACE else str(self)


class OpenPhoto(QObject):
    edited = Signal()

    def __init__(self, digest: str, photo: Photo, parsing: Parsing, project: Project, workers: Workers) -> None:
        super().__init__()
        self.digest, self.photo, self.parsing = digest, photo, parsing
        self._project, self._workers = project, workers
        self._masks: dict[str, EditableMask] = {}

    def predicted(self, layer: Layer, category: Category) -> Mask:
        if layer is Layer.FRONT:
            return front_mask(self.photo, self.parsing)
        return (replace_mask if layer is Layer.REPLACE else cutout_mask)(self.photo, self.parsing, category)

    async def mask(self, layer: Layer, category: Category) -> EditableMask:
        """The user's correction if there is one, and else the prediction."""
        name = layer.saved_name(category)
        if name not in self._masks:
            mask = await self._workers.on_disk(self._correction, name)
            if mask is None:
                mask = await self._workers.on_cpu(self.predicted, layer, category)
            self._masks.setdefault(name, self._editable(name, mask))
        return self._masks[name]

    def forget_predictions(self) -> None:
        """A worn garment's cut-out depends on its category."""
        self._masks = {name: mask for name, mask in self._masks.items() if mask.history.count()}

    def _correction(self, name: str) -> Mask | None:
        try:
            return self._project.correction(self.digest, name, self.photo.size)
        except StudioError:
            self._project.set_correction_aside(self.digest, name)
            self._workers.failed.emit(
                f"A corrected mask of {self.photo.name} is damaged, so the predicted one is used."
            )
            return None

    def _editable(self, name: str, mask: Mask) -> EditableMask:
        editable, saved = EditableMask(mask), mask

        def save_newest() -> None:
            nonlocal saved
            newest = editable.committed
            if newest is not saved:
                self._project.save_correction(self.digest, name, newest)
                saved = newest

        editable.changed.connect(lambda: self._workers.save(save_newest))
        editable.changed.connect(self.edited)
        return editable
