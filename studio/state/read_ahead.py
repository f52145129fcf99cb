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


@dataclass(frozen=True)
class Glimpse:
    size: Size  # of the photo
    image: QImage  # no larger than the screen


class ReadAhead:
    """For one list: glimpses of the chosen photo and its neighbours, and the whole of the photo after it."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._glimpses: dict[Entry, asyncio.Task[Glimpse | None]] = {}
        self._whole: dict[Entry, asyncio.Task[Photo | None]] = {}

    def move_to(self, entry: Entry, neighbours: list[Entry]) -> None:
        for tasks in (self._glimpses, self._whole):
            for other in tasks.keys() - {entry, *neighbours}:
                tasks.pop(other).cancel()
        for each in (entry, *neighbours):
            if each not in self._glimpses:
                self._glimpses[each] = self._workers.start(self._glimpse(each, 0 if each is entry else _HEAD_START))

    def decode(self, entry: Entry) -> None:
        if entry not in self._whole:
            self._whole[entry] = self._workers.start(self._quietly(entry, entry.load))

    async def glimpse(self, entry: Entry) -> Glimpse | None:
        task = self._glimpses.get(entry)
        return await asyncio.shield(task) if task and entry.is_as_added() else None

    async def photo(self, entry: Entry) -> Photo:
        task = self._whole.pop(entry, None)
        return (await task if task and entry.is_as_added() else None) or await self._workers.on_cpu(entry.load)

    async def _glimpse(self, entry: Entry, delay: float) -> Glimpse | None:
        await asyncio.sleep(delay)
        screen = QGuiApplication.primaryScreen()
        room = QSize(*entry.size).scaled(screen.size() * screen.devicePixelRatio(), Qt.AspectRatioMode.KeepAspectRatio)
        side = max(room.width(), room.height())
        return await self._quietly(entry, lambda: Glimpse(entry.size, to_image(load_roughly(entry.path, side))))

    async def _quietly(self, entry: Entry, read: Callable[[], T]) -> T | None:
        with suppress(StudioError):  # choosing the photo says why
            return await self._workers.in_background(lambda: read() if entry.is_as_added() else None)
        return None
