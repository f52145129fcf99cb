"""Gets a photo's parsing from the project's cache, or else from the device thread."""

from PySide6.QtCore import QObject, Signal

from core.errors import Cancelled
from core.hub import DINO, fetch
from core.images import Photo
from core.masks.parts import Parsing
from core.project.predictions import cache_parsing, cached_parsing
from core.project.store import Project
from studio.state.workers import Workers


class Predictor(QObject):
    downloading = Signal(float)  # the share done; 1 when it is over

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__()
        self._project, self._workers = project, workers

    async def parsing(self, digest: str, photo: Photo) -> Parsing:
        parsing = await self._workers.on_cpu(cached_parsing, self._project, digest)
        if parsing is None:
            parsing = await self._workers.on_device(self._parse, photo)
            self._workers.save(cache_parsing, self._project, digest, parsing)
        return parsing

    def _parse(self, photo: Photo) -> Parsing:
        try:
            fetch(DINO, self._report)
        finally:
            self.downloading.emit(1)
        from core.masks.predict import parse  # imports torch, which the window must not wait for

        return parse(photo)

    def _report(self, share: float) -> None:
        if self._workers.closing.is_set():
            raise Cancelled
        self.downloading.emit(share)
