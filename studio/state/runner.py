"""Runs a try-on on the device thread, one step at a time."""

from threading import Event

from PySide6.QtCore import QObject, Signal

from core.engines.interface import Step
from core.pipeline import advance, try_on
from core.project.store import Entry, Project, Result
from studio.state.pair import Pair
from studio.state.thumbnails import PictureList
from studio.state.workers import Workers


class Runner(QObject):
    started = Signal()
    stepped = Signal(Step)
    ended = Signal(object)  # the Result, or None if it was cancelled or failed

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__()
        self.results = PictureList(workers, project.results())
        self.pair: Pair | None = None  # while it runs
        self._project, self._workers = project, workers
        self._cancel = Event()

    def run(self, pair: Pair, model: Entry, garment: Entry) -> None:
        if self.pair is None:
            self.pair, self._cancel = pair, Event()
            self._workers.start(self._run(pair, model, garment))
            self.started.emit()

    def cancel(self) -> None:
        self._cancel.set()

    async def _run(self, pair: Pair, model: Entry, garment: Entry) -> None:
        result: Result | None = None
        try:
            request = await pair.checked_request()
            steps = try_on(request, self._cancel)
            while isinstance(outcome := await self._workers.on_device(advance, steps), Step):
                self.stepped.emit(outcome)
            result = await self._workers.on_disk(self._project.add_result, model, garment, request, outcome)
            self.results.insert(0, result)
        finally:
            self.pair = None
            self.ended.emit(result)
