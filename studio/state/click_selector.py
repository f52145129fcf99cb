"""Gets click-select ready: fetches its network, and embeds photos on the device thread."""

import asyncio
from collections import OrderedDict
from threading import Event

from PySide6.QtCore import QObject, Signal

from core.errors import Cancelled
from core.hub import SAM, fetch, is_fetched
from core.masks.click_select import Embedding, embed
from studio.state.open_photo import OpenPhoto
from studio.state.workers import Workers

_KEPT_EMBEDDINGS = 8  # 4 MB each


class ClickSelector(QObject):
    downloading = Signal(float)  # the share done; 1 when it is over
    preparing = Signal(bool)
    gave_up = Signal()

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self._embeddings: OrderedDict[str, Embedding] = OrderedDict()
        self._working: asyncio.Task[None] | None = None
        self._stop_download = Event()

    def needs_download(self) -> bool:
        """Whether to ask the user before `embedding` is called."""
        return (self._working is None or self._working.done()) and not is_fetched(SAM)

    def cancel_download(self) -> None:
        self._stop_download.set()

    async def embedding(self, opened: OpenPhoto) -> Embedding:
        """One photo is embedded at a time, so those that the user merely passes over are skipped."""
        while opened.digest not in self._embeddings:
            if self._working is None or self._working.done():
                self._stop_download.clear()
                self._working = self._workers.start(self._embed(opened))
            working = self._working
            await asyncio.wait([working])
            if working.cancelled() or working.exception():
                raise Cancelled  # the failure has been reported
        self._embeddings.move_to_end(opened.digest)
        return self._embeddings[opened.digest]

    async def _embed(self, opened: OpenPhoto) -> None:
        self.preparing.emit(True)
        try:
            await self._workers.on_cpu(self._fetch)
            self._embeddings[opened.digest] = await self._workers.on_device(embed, opened.photo.pixels)
        except Exception:
            self.gave_up.emit()
            raise
        finally:
            self.preparing.emit(False)
        if len(self._embeddings) > _KEPT_EMBEDDINGS:
            self._embeddings.popitem(last=False)

    def _fetch(self) -> None:
        try:
            fetch(SAM, self._report)
        finally:
            self.downloading.emit(1)

    def _report(self, share: float) -> None:
        if self._stop_download.is_set():
            raise Cancelled
        self.downloading.emit(share)
