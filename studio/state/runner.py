"""Runs a try-on on the device thread, one step at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from threading import Event

from PySide6.QtCore import QObject, Signal

from core.engines.interface import Step
from core.pipeline import advance, try_on
from core.project.making import keep_result
from core.project.recipes import record
from core.project.results import Result
from core.project.store import Project
from core.request import Request
from studio.state.pair import Pair
from studio.state.review import Review
from studio.state.workers import Workers


class Runner(QObject):
    started = Signal()
    stepped = Signal(Step)
    ended = Signal(object)  # the Result, or None if it was cancelled or failed

    def __init__(self, project: Project, workers: Workers, review: Review) -> None:
        super().__init__()
        self.pair: Pair | None = None  # while it runs
        self._project, self._workers, self._review = project, workers, review
        self._cancel = Event()

    def start(self, pair: Pair, request: Callable[[], Awaitable[Request]]) -> None:
        if self.pair is None:
            self.pair, self._cancel = pair, Event()
            self._workers.start(self._run(pair, request))
            self.started.emit()

    def cancel(self) -> None:
        self._cancel.set()

    async def make(self, request: Request, garment: str, cancel: Event, is_queued: bool = False) -> Result:
        """A queued try-on is not made if the project has it already, and gives way to one that the user waits for."""
        workers, project = self._workers, self._project
        recipe = asyncio.ensure_future(workers.in_background(record, project, request))  # beside the try-on
        result = await workers.on_disk(project.results.made_by, (await recipe).key) if is_queued else None
        if result is None:
            steps = try_on(request, cancel)
            while isinstance(outcome := await workers.on_device(advance, steps), Step):
                if not is_queued:
                    self.stepped.emit(outcome)
                while is_queued and self.pair:
                    await asyncio.sleep(0.05)
            result = await workers.in_background(keep_result, project, request, await recipe, garment, outcome)
        self._review.add(result)
        return result

    async def _run(self, pair: Pair, request: Callable[[], Awaitable[Request]]) -> None:
        result: Result | None = None
        try:
            result = await self.make(await request(), pair.garment.digest, self._cancel)
        finally:
            self.pair = None
            self.ended.emit(result)
