"""The project's model photos and garment photos."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from core.catalog.importing import Import
from core.catalog.whereabouts import Survey, survey
from core.progress import count_of, listing, quietly
from core.project.store import Entry, Project, Role
from studio.state.history import Change, History
from studio.state.picture_list import PictureList
from studio.state.predictor import Predictor
from studio.state.workers import Workers


class Catalog(QObject):
    progressed = Signal(str, int, int)  # of an import
    import_ended = Signal()
    reported = Signal(str)
    put_in = Signal(object, int)  # the entries; and the row that one of them has left, if any has
    retouched = Signal(str, str)  # the digest that a photo had, and the one that it has
    checked = Signal()  # `missing` may have changed

    def __init__(self, project: Project, workers: Workers, predictor: Predictor, history: History) -> None:
        super().__init__()
        self._project, self._workers, self._predictor, self._history = project, workers, predictor, history
        self.known = {entry.digest: entry for entry in project.entries(with_removed=True)}
        self.missing: set[str] = set()
        self.lists = {
            role: PictureList(partial(self._of_role, role), attrgetter("label"), attrgetter("words")) for role in Role
        }
        self.agrees: Callable[[str], Awaitable[bool]] | None = None  # asks the user about a download
        self._importing, self._checking = asyncio.Lock(), asyncio.Lock()
        self._imports: set[asyncio.Task[None]] = set()

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.known.values() if not entry.removed]

    def find(self, digest: str | None) -> Entry | None:
        entry = self.known.get(digest or "")
        return entry if entry and not entry.removed else None

    async def add(self, paths: list[Path], role: Role | None = None) -> None:
        """Adds photos, folders and product lists, after any that are still being added."""
        self._imports.add(task := self._workers.start(self._import(paths, role)))
        task.add_done_callback(self._imports.discard)
        await asyncio.wait([task])

    def cancel(self) -> None:
        """What has been added so far stays."""
        for task in self._imports:
            task.cancel()

    def put(self, *entries: Entry) -> None:
        """Adds each entry, or updates the one with the same content, or with its `previous` content."""
        rows_left = []
        retouched = {e.previous: e.digest for e in entries if e.digest not in self.known and e.previous in self.known}
        for old, new in retouched.items():
            self.known[new] = self.known.pop(old)
        for entry in entries:
            known = self.known.get(entry.digest, entry)
            if (known.role, known.removed, known.digest) != (entry.role, entry.removed, entry.digest):
                rows_left.append(self.lists[known.role].row_of(known.digest) or 0)
            if (known.path, known.stamp) != (entry.path, entry.stamp):
                self.missing.discard(entry.digest)
            self.known[entry.digest] = entry
        self._workers.save(self._project.save_entry, *entries)
        for role, listed in self.lists.items():
            if rows_left:
                listed.refresh()
            else:
                listed.put([entry for entry in entries if entry.role is role])
        for old, new in retouched.items():
            self.retouched.emit(old, new)
        self.put_in.emit(entries, min(rows_left, default=0))

    def set_removed(self, entries: list[Entry], removed: bool) -> None:
        """A removed photo keeps its masks, placements and results."""

        def mark(value: bool) -> None:
            self.put(*(replace(self.known[e.digest], removed=value) for e in entries if e.digest in self.known))

        text = f"{'Remove' if removed else 'Restore'} {count_of(len(entries), 'photo')}"
        self._history.push(Change(text, partial(mark, removed), partial(mark, not removed)))

    async def check(self) -> None:
        """Finds the photos that have been moved, deleted or changed."""
        async with self._checking:
            known = self.known.copy()
            found = await self._workers.reporting(partial(survey, self._project, known), quietly)
            found.missing = {digest for digest in found.missing if self.known.get(digest) is known[digest]}
            lost = [known[digest].path.name for digest in found.missing - self.missing]
            back, self.missing = self.missing - found.missing - found.seen.keys(), found.missing
            if back:
                self.put(*(self.known[digest] for digest in back & self.known.keys()))
            self.take_up(found)
            if lost:
                self.reported.emit(f"Missing: {listing(sorted(lost))}. File > Find Moved Photos looks for them.")

    def take_up(self, found: Survey) -> None:
        entries = [seen.applied_to(self.known[digest]) for digest, seen in found.seen.items() if digest in self.known]
        changed = [entry.path.name for entry in entries if entry.digest not in self.known]
        self.missing -= found.seen.keys()
        if entries:
            self.put(*entries)
        self.checked.emit()
        if changed:
            self.reported.emit(f"Changed, so masks and results made earlier are out of date: {listing(changed)}.")

    def _of_role(self, role: Role) -> list[Entry]:
        return [entry for entry in self.known.values() if entry.role is role]

    async def _import(self, paths: list[Path], role: Role | None) -> None:
        workers, unread = self._workers, {each: dict[Path, None]() for each in Role}

        async def put(entries: list[Entry]) -> None:
            if entries:
                self.put(*entries)
            for its_role, files in unread.items():
                for entry in entries:
                    files.pop(entry.path, None)
                self.lists[its_role].expect(list(files))

        def keep(entries: list[Entry]) -> None:
            workers.on_main(put(entries))

        def expect(photos: dict[Role, list[Path]]) -> None:
            for its_role, files in unread.copy().items():
                files.update(dict.fromkeys(photos[its_role]))
            keep([])

        def end() -> None:
            unread.clear()  # a cancelled import may still hand over a batch
            for listed in self.lists.values():
                listed.expect([])
            self.import_ended.emit()

        async with self._importing:
            try:
                job = await workers.in_background(Import, self._project.folder, self.known, keep, self._predictor.parse)
                await workers.reporting(partial(job.add, paths, role, expect=expect), self.progressed.emit)
                end()
                if job.online and self.agrees and await self.agrees(job.download_question):
                    await workers.reporting(job.download, self.progressed.emit)
            finally:
                end()
        if not job.is_uneventful:
            self.reported.emit(str(job.outcome))
