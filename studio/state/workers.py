"""The threads that do the work, so that the window never waits."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from core.errors import Cancelled, StudioError

log = logging.getLogger(__name__)
T = TypeVar("T")


class Workers(QObject):
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.closing = Event()
        self._device = ThreadPoolExecutor(1, "device")
        self._cpu = ThreadPoolExecutor(2, "cpu")
        self._disk = ThreadPoolExecutor(1, "disk")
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

    def save(self, work: Callable[..., object], *arguments: object) -> None:
        """Queues a write, which closing waits for."""
        self._watch(asyncio.wrap_future(self._disk.submit(work, *arguments)), self._saves)

    def start(self, job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Runs a job in the background, and reports it if it fails."""
        task = asyncio.ensure_future(job)
        self._watch(task, self._tasks)
        return task

    @property
    def idle(self) -> bool:
        return not self._tasks and not self._saves

    async def close(self) -> None:
        self.closing.set()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, *self._saves, return_exceptions=True)
        for pool in (self._disk, self._cpu, self._device):
            await asyncio.to_thread(pool.shutdown)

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
            self.failed.emit("Something went wrong. Help > Show Log File has the details.")
