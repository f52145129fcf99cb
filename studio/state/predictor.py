"""Gets a photo's parsing from the project's cache, or else from the device thread."""

from functools import cached_property

from PySide6.QtCore import QObject, Signal

from core.errors import Cancelled
from core.images import Photo
from core.masks.parts import Parsing
from core.masks.predict import Weights, best_predictor, parse
from core.project.predictions import Predictions
from core.project.store import Project
from core.settings import PredictorName
from studio.state.workers import Workers


class Predictor(QObject):
    downloading = Signal(float)  # the share done; 1 when it is over

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__()
        self.predictions = Predictions(project)  # replaced when the project learns
        self._workers = workers

    async def parsing(self, digest: str, photo: Photo) -> Parsing:
        predictions = self.predictions
        parsing = await self._workers.on_cpu(predictions.cached, digest)
        if parsing is None:
            parsing = await self._workers.on_device(self._parse, photo, predictions.weights)
            self._workers.save(predictions.keep, digest, parsing)
        return parsing if predictions is self.predictions else await self.parsing(digest, photo)

    @cached_property
    def _name(self) -> PredictorName:
        try:
            return best_predictor(self._workers.failed.emit, self._report)
        finally:
            self.downloading.emit(1)

    def _parse(self, photo: Photo, weights: Weights) -> Parsing:
        return parse(photo, self._name, weights)

    def _report(self, share: float) -> None:
        if self._workers.closing.is_set():
            raise Cancelled
        self.downloading.emit(share)
