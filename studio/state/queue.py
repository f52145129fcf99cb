"""Works through the project's jobs, one at a time, while the user does other things."""

import asyncio
import logging
import time
from collections import deque
from statistics import fmean
from threading import Event

from PySide6.QtCore import QObject, Signal

from core.errors import Cancelled, DiskError, StudioError
from core.project.jobs import Job, Tally
from core.project.making import JobReader
from core.project.store import Entry, Project
from core.provenance import settings_to_json
from core.settings import Settings
from studio.state.catalog import Catalog
from studio.state.predictor import Predictor
from studio.state.runner import Runner
from studio.state.workers import UNEXPECTED, Workers

log = logging.getLogger(__name__)


class Queue(QObject):
    changed = Signal()

    def __init__(
        self, project: Project, workers: Workers, catalog: Catalog, predictor: Predictor, runner: Runner
    ) -> None:
        super().__init__()
        self.tally, self.paused = Tally(), False
        self._project, self._jobs, self._workers = project, project.jobs, workers
        self._catalog, self._predictor, self._runner = catalog, predictor, runner
        self._working: asyncio.Task[None] | None = None
        self._stop = Event()  # of the job in hand
        self._seconds: deque[float] = deque(maxlen=30)
        self._reader = self._new_reader()
        predictor.relearnt.connect(self._start_afresh)

    @property
    def seconds_left(self) -> float | None:
        return fmean(self._seconds) * self.tally.waiting if self._seconds else None

    async def take_up(self) -> None:
        """Goes on from where the project was last closed, or crashed."""
        await self._count()
        self.paused = self.tally.paused
        self._wake()

    async def add(self, models: list[Entry], garments: list[Entry], worn_with: list[str], settings: Settings) -> None:
        digests = ([entry.digest for entry in entries] for entries in (models, garments))
        await self._workers.on_disk(self._jobs.add, *digests, worn_with, settings_to_json(settings))
        await self._resume()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._workers.save(self._jobs.set_paused, paused)
        if paused:
            self._stop.set()
        self._wake()

    async def cancel(self) -> None:
        """Drops what is waiting and what has failed. Finished results stay."""
        await self._workers.on_disk(self._jobs.clear)
        self._stop.set()
        self.paused = False
        await self._count()

    async def retry(self) -> None:
        await self._workers.on_disk(self._jobs.retry)
        await self._resume()

    async def failures(self) -> list[str]:
        def name(digest: str) -> str:
            return entry.label if (entry := self._catalog.known.get(digest)) else "a photo"

        jobs = await self._workers.on_disk(self._jobs.failed)
        return [f"{name(job.garment)} on {name(job.model)}: {job.problem}" for job in jobs]

    def _new_reader(self) -> JobReader:
        return JobReader(self._project, self._catalog.known, self._predictor.parse)

    def _start_afresh(self) -> None:
        self._reader = self._new_reader()

    async def _resume(self) -> None:
        await self._count()
        self.set_paused(False)

    async def _count(self) -> None:
        self.tally = await self._workers.on_disk(self._jobs.tally)
        self.changed.emit()

    def _wake(self) -> None:
        if self.tally.waiting and not self.paused and (self._working is None or self._working.done()):
            self._working = self._workers.start(self._work())
        self.changed.emit()

    async def _work(self) -> None:
        model = ""
        try:
            await self._catalog.check()
            while self.tally.waiting and not self.paused:
                self._stop = Event()
                await self._workers.saved()  # or the job would be made from masks that are out of date
                if job := await self._workers.on_disk(self._jobs.start_next, model):
                    model = job.model
                    await self._do(job)
                await self._count()
        except DiskError as error:
            self.set_paused(True)
            raise StudioError(f"The queue is paused. {error}") from error
        finally:
            self._start_afresh()

    async def _do(self, job: Job) -> None:
        workers, began = self._workers, time.monotonic()
        try:
            request = await workers.in_background(self._reader.request, job)
            await self._runner.make(request, job.garment, self._stop, is_queued=True)
        except Cancelled:
            workers.save(self._jobs.put_back, job)
        except (DiskError, asyncio.CancelledError):
            workers.save(self._jobs.put_back, job)
            raise
        except StudioError as error:
            await workers.on_disk(self._jobs.fail, job, str(error))
        except Exception:
            log.exception("A queued try-on failed.")
            await workers.on_disk(self._jobs.fail, job, UNEXPECTED)
        else:
            await workers.on_disk(self._jobs.finish, job)
            self._seconds.append(time.monotonic() - began)
