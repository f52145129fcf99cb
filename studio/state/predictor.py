"""Gets a photo's parsing from the project's cache, or else from the device thread."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QObject, Signal

from core.errors import Cancelled
from core.images import Photo
from core.masks.parts import Parsing
from core.masks.predict import best_predictor
from core.project.predictions import Predictions
from core.project.store import Project
from core.settings import PredictorName
from studio.state.workers import Workers


class Predictor(QObject):
    downloading = Signal(float)  # the share done; 1 when it is over
    parsed = Signal(str, Parsing)  # the photo's digest first
    relearnt = Signal()

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__()
        self._project, self._workers = project, workers
        self._predictions = Predictions(project)

    async def parsing(self, digest: str, photo: Photo | Callable[[], Photo]) -> Parsing:
        """`photo` may be a way to load it, which is used only if the cache has nothing."""
        predictions = self._predictions
        if predictions.problem:
            self._workers.failed.emit(predictions.problem)
        parsing = await self._workers.on_cpu(predictions.cached, digest)
        if parsing is None:
            photo = photo if isinstance(photo, Photo) else await self._workers.on_cpu(photo)
            parsing = await self._workers.on_device(predictions.parsing, digest, photo, lambda: self._name)
        if predictions is not self._predictions:
            return await self.parsing(digest, photo)
        self.parsed.emit(digest, parsing)
        return parsing

    def parse(self, digest: str, photo: Photo) -> Parsing:
        """`parsing`, for background work."""
        return self._workers.on_main(self.parsing(digest, photo))

    @property
    def parser(self) -> str:
        return self._predictions.parser

    def reload(self) -> bool:
        """Takes up what the project has learnt or forgotten. False if that is nothing."""
        predictions = Predictions(self._project)
        changed, self._predictions = predictions.weights != self._predictions.weights, predictions
        if changed:
            self.relearnt.emit()
        return changed

    @cached_property
    def _name(self) -> PredictorName:
        try:
            return best_predictor(self._workers.failed.emit, self._report)
        finally:
            self.downloading.emit(1)

    def _report(self, share: float) -> None:
        if self._workers.closing.is_set():
            raise Cancelled
        self.downloading.emit(share)
