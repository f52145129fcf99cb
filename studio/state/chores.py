"""Long jobs over the whole project. One runs at a time, with progress, and can be cancelled."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from core.progress import Report, counting
from studio.state.workers import Workers

T = TypeVar("T")


class Chores(QObject):
    progressed = Signal(str, int, int)  # what is happening; done, of how many, which is 0 if unknown
    busy_changed = Signal(bool)
    reported = Signal(str)  # how it turned out

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self._task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def start(self, chore: Callable[[], Awaitable[str]]) -> None:
        async def run() -> None:
            if outcome := await chore():
                self.reported.emit(outcome)

        if self._task is None:
            self._task = self._workers.start(run())
            self._task.add_done_callback(self._end)
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def counting(self, text: str, items: Sequence[T]) -> Iterator[T]:
        return counting(self.progressed.emit, text, items)

    async def in_background(self, work: Callable[[Report], T]) -> T:
        return await self._workers.reporting(work, self.progressed.emit)

    def _end(self, _: object) -> None:
        self._task = None
        self.busy_changed.emit(False)
