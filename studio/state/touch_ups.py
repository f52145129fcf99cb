"""Touching results up. Each stroke is one undo step, and is saved at once."""

import asyncio
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from core.arrays import Pixels
from core.project.results import Result, touch_key
from core.project.store import Project
from core.review.touch_up import (
    Source,
    Stroke,
    keep_touched,
    painted,
    source_pixels,
    strokes_from_json,
    strokes_to_json,
)
from studio.state.catalog import Catalog
from studio.state.edits import Draggable
from studio.state.history import Histories, History
from studio.state.review import Review
from studio.state.workers import Workers

Strokes = Draggable[tuple[Stroke, ...]]


class TouchUps(QObject):
    repainted = Signal(str, object, object)  # the result's key, its strokes and its pixels

    def __init__(
        self, project: Project, workers: Workers, catalog: Catalog, review: Review, histories: Histories
    ) -> None:
        super().__init__()
        self._project, self._workers, self._catalog = project, workers, catalog
        self._review, self._histories = review, histories
        self._opened: dict[str, tuple[Strokes, History]] = {}
        self._sources: dict[tuple[str, Source], Pixels] = {}  # of one result
        self._painting = asyncio.Lock()

    def history_of(self, result: Result) -> History | None:
        return self._opened[result.key][1] if result.key in self._opened else None

    async def open(self, result: Result) -> tuple[Strokes, History]:
        saved = await self._workers.on_disk(self._project.results.strokes, result)
        if result.key not in self._opened:
            strokes = Draggable(strokes_from_json(saved))
            strokes.changed.connect(lambda: self._save(result, strokes))
            self._opened[result.key] = strokes, self._histories.new()
        return self._opened[result.key]

    async def source(self, result: Result, source: Source) -> Pixels:
        if (pixels := self._sources.get((result.key, source))) is None:
            pixels = await self._workers.in_background(
                source_pixels, self._project, result, self._catalog.known, source
            )
            self._sources = {key: each for key, each in self._sources.items() if key[0] == result.key}
            self._sources[result.key, source] = pixels
        return pixels

    async def settled(self) -> None:
        await asyncio.sleep(0)  # lets the last stroke's job take its turn
        async with self._painting:
            pass

    def _save(self, result: Result, strokes: Strokes) -> None:
        self._workers.save(self._project.results.save_strokes, result, strokes_to_json(strokes.committed))
        self._workers.start(self._repaint(result, strokes, strokes.committed))

    async def _repaint(self, result: Result, newest: Strokes, strokes: tuple[Stroke, ...]) -> None:
        async with self._painting:
            if strokes is not newest.committed:
                return
            sources = {source: await self.source(result, source) for source in {stroke.source for stroke in strokes}}
            pixels = await self._workers.on_cpu(
                lambda: painted(self._project.results.read(result.path), strokes, sources.__getitem__)
            )
            self.repainted.emit(result.key, strokes, pixels)
            touched = touch_key(strokes_to_json(strokes))
            if touched:
                await self._workers.in_background(keep_touched, replace(result, touched=touched), pixels)
            if result.key in self._review.known:
                self._review.update(replace(self._review.known[result.key], touched=touched))
