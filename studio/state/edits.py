"""Things that a user edits. Each edit is one undo step, and is saved whenever it is done or undone."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from core.arrays import Mask
from studio.state.history import Change, History
from studio.state.tiled_mask import TiledMask
from studio.state.workers import Workers

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Stroke:
    area: TiledMask
    subtracts: bool


@dataclass(eq=False)
class _Job:
    """An edit that is being worked out."""

    text: str
    later_strokes: list[_Stroke] = field(default_factory=list)
    in_vain: bool = False


class EditableMask(QObject):
    changed = Signal()  # by the user, or by a new prediction
    corrected = Signal()  # by the user
    jobs_changed = Signal()
    unaffected = Signal(str)  # the name of an edit that found nothing to change

    def __init__(
        self, name: str, predicted: TiledMask, correction: TiledMask | None, history: History, workers: Workers
    ) -> None:
        super().__init__()
        self.name, self.history = name, history
        self.predicted, self.correction = predicted, correction
        self._workers = workers
        self._jobs: dict[asyncio.Task[None], _Job] = {}
        self._turn = asyncio.Lock()
        self._upsets = 0  # counts the changes that make a job start again

    @property
    def state(self) -> TiledMask:
        return self.correction or self.predicted

    @property
    def committed(self) -> Mask:
        """A new array each time."""
        return self.state.array()

    @property
    def working_on(self) -> str:
        return next((job.text for job in self._jobs.values()), "")

    def repredict(self, predicted: TiledMask) -> None:
        self.predicted = predicted
        if self.correction is None:
            self._upsets += 1
            self.changed.emit()

    def stroke(self, text: str, area: TiledMask, subtracts: bool) -> None:
        """Takes effect at once, and stays on top of any edit that is still being worked out."""
        stroke = _Stroke(area, subtracts)
        self._note(stroke, True)  # even if it changes nothing yet
        self._push(text, self.state.marked(area, subtracts), stroke)

    def mark(self, text: str, find_area: Callable[[], Awaitable[Mask]], subtracts: bool) -> asyncio.Task[None]:
        """Adds or takes away an area that takes time to find."""

        async def work(before: TiledMask) -> TiledMask:
            area = await find_area()
            return await self._workers.on_cpu(lambda: before.marked(TiledMask.of(area), subtracts))

        return self._start(text, work)

    def transform(self, text: str, change: Callable[[Mask], Mask]) -> asyncio.Task[None]:
        """`change` runs on another thread, on a copy."""
        return self._start(text, lambda before: self._workers.on_cpu(lambda: TiledMask.of(change(before.array()))))

    def reset(self) -> None:
        self.cancel_jobs()
        if not self._push("Reset", self.predicted):
            self.unaffected.emit("Reset")

    def cancel_jobs(self) -> bool:
        """False if there were none."""
        for task in self._jobs:
            task.cancel()
        return bool(self._jobs)

    def cancel_last_job(self) -> bool:
        """False unless the last thing that the user did is still being worked out."""
        for task, job in reversed(self._jobs.items()):
            if not task.cancelling():
                return not job.later_strokes and task.cancel()
        return False

    async def settled(self) -> None:
        while self._jobs:
            await asyncio.wait(self._jobs)

    def _start(self, text: str, work: Callable[[TiledMask], Awaitable[TiledMask]]) -> asyncio.Task[None]:
        job = _Job(text)
        task = self._workers.start(self._run(job, work))
        self._jobs[task] = job
        task.add_done_callback(self._end)
        self.jobs_changed.emit()
        return task

    async def _run(self, job: _Job, work: Callable[[TiledMask], Awaitable[TiledMask]]) -> None:
        async with self._turn:  # in the order asked for, each on the outcome of the last
            upsets = None
            while upsets != self._upsets:
                upsets = self._upsets
                after = await work(self.state)
            for stroke in job.later_strokes:
                after = after.marked(stroke.area, stroke.subtracts)
            job.in_vain = not self._push(job.text, after)

    def _end(self, task: asyncio.Task[None]) -> None:
        job = self._jobs.pop(task)
        self.jobs_changed.emit()
        if job.in_vain:
            self.unaffected.emit(job.text)

    def _push(self, text: str, state: TiledMask, stroke: _Stroke | None = None) -> bool:
        """False if there is nothing to change. A mask that is back at its prediction has no correction."""
        before, after = self.correction, None if state == self.predicted else state
        if state == self.state and not (state is self.predicted and before):  # Reset also frees a mask once approved
            return False

        def put(correction: TiledMask | None, forwards: bool) -> None:
            self.correction = correction
            self._note(stroke, forwards)
            self.changed.emit()
            self.corrected.emit()

        weight = state.bytes_apart_from(self.state) + (sum(map(len, stroke.area.tiles)) if stroke else 0)
        self.history.push(Change(text, lambda: put(after, True), lambda: put(before, False), self.name, weight))
        return True

    def _note(self, stroke: _Stroke | None, forwards: bool) -> None:
        """Tells the jobs of a change. A new stroke is laid over their outcome; anything else makes them start again."""
        if not (stroke and forwards):
            self._upsets += 1
        for job in self._jobs.values():
            job.later_strokes = [other for other in job.later_strokes if other is not stroke]
            if stroke and forwards:
                job.later_strokes.append(stroke)


class Draggable(QObject, Generic[T]):
    """A value that follows a drag, and is kept when the drag ends."""

    moved = Signal()
    changed = Signal()

    def __init__(self, value: T) -> None:
        super().__init__()
        self.committed = self.live = value

    def drag(self, value: T) -> None:
        self.live = value
        self.moved.emit()

    def commit(self, text: str, history: History) -> None:
        before, after = self.committed, self.live

        def put(value: T) -> None:
            self.committed = self.live = value
            self.changed.emit()

        if before != after:
            history.push(Change(text, lambda: put(after), lambda: put(before)))
