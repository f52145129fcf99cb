"""The threads that do the work, so that the window never waits."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from core.errors import Cancelled, DiskError, StudioError
from core.progress import Report

log = logging.getLogger(__name__)
T = TypeVar("T")
_RETRY_MILLISECONDS = 2000
_REPORT_SECONDS = 0.05
UNEXPECTED = "Something went wrong. Help > Show Log File has the details."


class Workers(QObject):
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.closing = Event()
        self._device = ThreadPoolExecutor(1, "device")
        self._cpu = ThreadPoolExecutor(2, "cpu")
        self._disk = ThreadPoolExecutor(1, "disk")
        self._long = ThreadPoolExecutor(6, "cpu-long")  # more than there are kinds of long job, so none waits
        self._loop = asyncio.get_running_loop()
        self._backlog: deque[Callable[[], object]] = deque()  # only the disk thread changes it
        self.unsaved = ""  # why there are saves that the disk has not taken
        self._retry = QTimer(self, interval=_RETRY_MILLISECONDS, singleShot=True)
        self._retry.timeout.connect(lambda: self.save(lambda: None))
        self._idlers: set[asyncio.Future[Any]] = set()
        self._tasks: set[asyncio.Future[Any]] = set()
        self._saves: set[asyncio.Future[Any]] = set()

    async def on_device(self, work: Callable[..., T], *arguments: object) -> T:
        """Networks run only here. An engine's steps are separate calls, so other work fits between them."""
        return await asyncio.wrap_future(self._device.submit(work, *arguments))

    async def on_cpu(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._cpu.submit(work, *arguments))

    async def on_disk(self, work: Callable[..., T], *arguments: object) -> T:
        """Runs after every save before it, so a read sees them."""
        return await asyncio.wrap_future(self._disk.submit(work, *arguments))

    async def in_background(self, work: Callable[..., T], *arguments: object) -> T:
        """For work that nobody is waiting for, which must not hold up the threads that dragging uses."""
        return await asyncio.wrap_future(self._long.submit(work, *arguments))

    async def reporting(self, work: Callable[[Report], T], on_progress: Report) -> T:
        """The same with progress. If the caller is cancelled, the work stops at its next report."""
        over, last = Event(), 0.0

        def pass_on(text: str, done: int, total: int) -> None:
            if not over.is_set():
                on_progress(text, done, total)

        def report(text: str, done: int, total: int) -> None:
            nonlocal last
            if over.is_set():
                raise Cancelled
            if time.monotonic() - last > _REPORT_SECONDS or not done:
                last = time.monotonic()
                self._loop.call_soon_threadsafe(pass_on, text, done, total)

        try:
            return await self.in_background(work, report)
        finally:
            over.set()

    def on_main(self, job: Coroutine[Any, Any, T]) -> T:
        """Has background work wait for something that only the main thread may do."""
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()

    def save(self, work: Callable[..., object], *arguments: object) -> None:
        """Queues a write, which closing waits for. One that the disk refuses is tried again, and later ones wait."""
        saving = asyncio.wrap_future(self._disk.submit(self._write, partial(work, *arguments)))
        saving.add_done_callback(self._follow_backlog)
        self._watch(saving, self._saves)

    async def saved(self) -> None:
        """Returns when every save so far is on the disk, and raises if the disk refuses one."""
        if problem := await self.on_disk(self._write, lambda: None):
            raise DiskError(problem)

    def start(self, job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Runs a job in the background, and reports it if it fails."""
        task = asyncio.ensure_future(job)
        self._watch(task, self._tasks)
        return task

    def start_idler(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Starts a job that does not count against being `idle`, since that is what it waits for."""
        task = asyncio.ensure_future(job)
        self._watch(task, self._idlers)
        return task

    @property
    def idle(self) -> bool:
        return not self._tasks and not self._saves

    async def close(self) -> None:
        self.closing.set()
        for task in self._tasks | self._idlers:
            task.cancel()
        await asyncio.gather(*self._tasks, *self._idlers, return_exceptions=True)
        await asyncio.to_thread(self._long.shutdown)
        self.save(lambda: None)  # a last try
        await asyncio.gather(*self._saves, return_exceptions=True)
        self._retry.stop()
        for pool in (self._disk, self._cpu, self._device):
            await asyncio.to_thread(pool.shutdown)

    def _write(self, work: Callable[[], object]) -> str:
        self._backlog.append(work)
        while self._backlog:
            try:
                (oldest := self._backlog.popleft())()
            except DiskError as error:
                self._backlog.appendleft(oldest)
                return str(error)
        return ""

    def _follow_backlog(self, saving: asyncio.Future[str]) -> None:
        if saving.cancelled() or saving.exception():
            return
        was_unsaved, self.unsaved = self.unsaved, saving.result()
        if self.unsaved:
            self._retry.start()
        if self.unsaved and not was_unsaved:
            self.failed.emit(
                f"{self.unsaved} Your changes are kept while the window is open, and saved when they can be."
            )
        elif was_unsaved and not self.unsaved:
            self.failed.emit("The disk works again, and all your changes are saved.")

    def _watch(self, future: asyncio.Future[Any], group: set[asyncio.Future[Any]]) -> None:
        group.add(future)
        future.add_done_callback(group.discard)
        future.add_done_callback(self._report)

    def _report(self, future: asyncio.Future[Any]) -> None:
        error = None if future.cancelled() else future.exception()
        if isinstance(error, StudioError):
            self.failed.emit(str(error))
        elif error and not isinstance(error, Cancelled):
            log.error("A job failed.", exc_info=error)
            self.failed.emit(UNEXPECTED)
