"""Gets photos onto the screen sooner than they can be decoded whole."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage

from core.arrays import Size
from core.errors import StudioError
from core.images import Photo, load_roughly
from core.project.store import Entry
from studio.pictures import to_image
from studio.state.workers import Workers

T = TypeVar("T")
_HEAD_START = 0.03  # seconds in which the window paints the chosen photo undisturbed
_LONGEST_YIELD = 0.15  # seconds for which decoding waits for the glimpse, which is quicker only of a JPEG


@dataclass(frozen=True)
class Glimpse:
    size: Size  # of the photo
    image: QImage  # no larger than the screen


class ReadAhead:
    """For one list: glimpses of the chosen photo and its neighbours, and the whole of the photo after it."""

    def __init__(self, workers: Workers, on_glimpse: Callable[[], None]) -> None:
        """`on_glimpse` is called when the chosen photo's becomes ready."""
        self._workers, self._on_glimpse = workers, on_glimpse
        self._chosen: Entry | None = None
        self._looking_around: asyncio.Task[None] | None = None
        self._ready: dict[Entry, Glimpse] = {}
        self._glimpses: dict[Entry, asyncio.Task[None]] = {}
        self._whole: dict[Entry, asyncio.Task[Photo | None]] = {}

    def move_to(self, entry: Entry, neighbours: list[Entry]) -> None:
        self._chosen = entry
        for tasks in (self._glimpses, self._whole):
            for other in tasks.keys() - {entry, *neighbours}:
                tasks.pop(other).cancel()
                self._ready.pop(other, None)
        if entry not in self._glimpses:
            self._glimpses[entry] = self._workers.start(self._glimpse(entry))
        if self._looking_around:
            self._looking_around.cancel()
        self._looking_around = self._workers.start(self._look_around(self._glimpses[entry], neighbours))

    def decode(self, entry: Entry) -> None:
        if entry not in self._whole:
            self._whole[entry] = self._workers.start(self._quietly(entry, entry.load))

    def glimpse(self, entry: Entry) -> Glimpse | None:
        return self._ready[entry] if entry in self._ready and entry.is_as_added() else None

    async def photo(self, entry: Entry) -> Photo:
        task = self._whole.pop(entry, None)
        if task and entry.is_as_added() and (photo := await task):
            return photo
        await asyncio.wait([self._glimpses[entry]], timeout=_LONGEST_YIELD)
        return await self._workers.on_cpu(entry.load)

    async def _look_around(self, first: asyncio.Task[None], neighbours: list[Entry]) -> None:
        await asyncio.wait([first])
        await asyncio.sleep(_HEAD_START)
        for entry in neighbours:
            if entry not in self._glimpses:
                self._glimpses[entry] = self._workers.start(self._glimpse(entry))

    async def _glimpse(self, entry: Entry) -> None:
        screen = QGuiApplication.primaryScreen()
        room = QSize(*entry.size).scaled(screen.size() * screen.devicePixelRatio(), Qt.AspectRatioMode.KeepAspectRatio)
        side = max(room.width(), room.height())
        if image := await self._quietly(entry, lambda: to_image(load_roughly(entry.path, side))):
            self._ready[entry] = Glimpse(entry.size, image)
            if entry == self._chosen:
                self._on_glimpse()

    async def _quietly(self, entry: Entry, read: Callable[[], T]) -> T | None:
        with suppress(StudioError):  # choosing the photo says why
            return await self._workers.in_background(lambda: read() if entry.is_as_added() else None)
        return None
