"""The project's model photos and garment photos."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from core.errors import StudioError
from core.files import file_digest
from core.images import find_photos, load_photo
from core.project.importing import named_by_folders
from core.project.store import Entry, Project, Role
from studio.state.predictor import Predictor
from studio.state.thumbnails import PictureList
from studio.state.workers import Workers


class Catalog(QObject):
    adding = Signal(int, int)  # photos done, of how many
    put_in = Signal(Entry)
    refused = Signal(list)  # a sentence for each file that could not be added

    def __init__(self, project: Project, workers: Workers, predictor: Predictor) -> None:
        super().__init__()
        self._project, self._workers, self._predictor = project, workers, predictor
        self._entries = {entry.digest: entry for entry in project.entries()}
        self.lists = {
            role: PictureList(workers, [entry for entry in self._entries.values() if entry.role is role])
            for role in Role
        }

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    def find(self, digest: str | None) -> Entry | None:
        return self._entries.get(digest or "")

    def row_of(self, entry: Entry) -> int | None:
        return self.lists[entry.role].row_where(lambda other: other.digest == entry.digest)

    async def add(self, paths: list[Path], role: Role | None = None) -> None:
        """Adds files and folders. In a folder, names such as models/ outrank `role`; with neither, it is recognised."""
        found = await self._workers.on_cpu(lambda: list(find_photos(paths)))
        problems = [] if found else [f"{paths[0].name} holds no photos."]
        for done, path in enumerate(found):
            self.adding.emit(done, len(found))
            try:
                self.put(await self._identify(path, role, chosen_itself=path in paths))
            except StudioError as error:
                problems.append(str(error))
        self.adding.emit(len(found), len(found))
        if problems:
            self.refused.emit(list(dict.fromkeys(problems)))

    def put(self, entry: Entry) -> None:
        """Adds the entry, or updates the one with the same content."""
        known = self.find(entry.digest)
        if known and known.role is not entry.role:
            self.remove(known)
        self._entries[entry.digest] = entry
        listed, row = self.lists[entry.role], self.row_of(entry) if known else None
        if row is None:
            listed.insert(len(listed.items), entry)
        else:
            listed.replace(row, entry)
        self._workers.save(self._project.save_entry, entry)
        self.put_in.emit(entry)

    def remove(self, entry: Entry) -> None:
        row = self.row_of(entry)
        if row is not None:
            del self._entries[entry.digest]
            self.lists[entry.role].remove(row)
            self._workers.save(self._project.remove_entry, entry)

    async def _identify(self, path: Path, role: Role | None, chosen_itself: bool) -> Entry:
        digest = await self._workers.on_cpu(file_digest, path)
        if known := self.find(digest):
            return replace(known, path=path.absolute(), role=role if role and chosen_itself else known.role)
        folder_role, category = named_by_folders(path)
        role = (role or folder_role) if chosen_itself else (folder_role or role)
        # Decoding even a tiny copy shows up a damaged file now, not later.
        photo = await self._workers.on_cpu(load_photo, path, 64 if role else None)
        if role is None:
            role = Role.GARMENT if (await self._predictor.parsing(digest, photo)).kind else Role.MODEL
        return Entry(digest, path.absolute(), role, category)
