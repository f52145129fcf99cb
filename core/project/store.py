"""A project folder. docs/project-format.md describes what is in it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from uuid import uuid4

from core.arrays import Mask, Pixels, Size
from core.errors import StudioError
from core.files import file_digest
from core.fit.corners import Point, as_points
from core.fit.hard_poses import hard_pose
from core.fit.placement import Placement
from core.images import Photo, load_mask, load_photo, save_image
from core.masks.parts import Category
from core.request import Request

FORMAT = 1
DATABASE = "project.sqlite"
_SCHEMA = f"""
BEGIN;
CREATE TABLE photos (digest TEXT PRIMARY KEY, path TEXT NOT NULL, role TEXT NOT NULL, category TEXT);
CREATE TABLE placements (
    model TEXT, garment TEXT, category TEXT, placement TEXT NOT NULL, PRIMARY KEY (model, garment, category)
);
CREATE TABLE poses (model TEXT PRIMARY KEY, joints TEXT NOT NULL);
CREATE TABLE results (
    id TEXT PRIMARY KEY, model TEXT NOT NULL, garment TEXT NOT NULL, name TEXT NOT NULL, settings TEXT NOT NULL,
    edits TEXT NOT NULL, flag TEXT NOT NULL, made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE approvals (digest TEXT, layer TEXT, PRIMARY KEY (digest, layer));
CREATE TABLE kept_on (digest TEXT PRIMARY KEY);
CREATE TABLE selection (role TEXT PRIMARY KEY, digest TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Role(StrEnum):
    MODEL = "model"
    GARMENT = "garment"


@dataclass(frozen=True)
class Entry:
    """A source photo."""

    digest: str
    path: Path
    role: Role
    category: Category | None = None  # of a garment; None leaves it to be recognised

    @property
    def name(self) -> str:
        return self.path.stem

    def load(self) -> Photo:
        if not self.path.exists():
            raise StudioError(f"{self.path} is no longer there: add it again from its new place.")
        if file_digest(self.path) != self.digest:
            raise StudioError(f"{self.path.name} has changed since it was added: add it again.")
        return load_photo(self.path)


@dataclass(frozen=True)
class Result:
    path: Path
    model: str  # digests
    garment: str
    name: str
    edits: str  # Request.edits_digest
    flag: str  # why it needs a close look, or empty


class Project:
    """Safe to use from any thread. Each change is on disk when its method returns."""

    def __init__(self, folder: Path) -> None:
        """Opens the project, or starts one if the folder is empty or new."""
        self.folder = folder.resolve()
        if folder.is_file():
            raise StudioError(f"{folder} is a file, and a project is a folder.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            names = [path.name for path in self.folder.iterdir() if not path.name.startswith(".")]
        except OSError as error:
            raise StudioError(f"{folder} cannot hold a project: {error.strerror}.") from error
        if names and DATABASE not in names:
            raise StudioError(f"{folder} is not a project, and a new project needs an empty folder.")
        with self._database() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise StudioError(f"{folder} was saved by a newer Try-On Studio: update to open it.")
            if version == 0:
                database.executescript(_SCHEMA)

    @classmethod
    def existing(cls, folder: Path) -> "Project":
        if not (folder / DATABASE).is_file():
            raise StudioError(f"{folder} is not a project.")
        return cls(folder)

    def entries(self) -> list[Entry]:
        rows = self._run("SELECT digest, path, role, category FROM photos ORDER BY rowid")
        return [
            Entry(digest, self.folder / path, Role(role), Category(category) if category else None)
            for digest, path, role, category in rows
        ]

    def save_entry(self, entry: Entry) -> None:
        path = entry.path.relative_to(self.folder) if entry.path.is_relative_to(self.folder) else entry.path
        self._run(
            "INSERT INTO photos VALUES (?, ?, ?, ?) ON CONFLICT (digest) DO UPDATE "
            "SET path = excluded.path, role = excluded.role, category = excluded.category",
            *(entry.digest, path.as_posix(), entry.role, entry.category),
        )

    def remove_entry(self, entry: Entry) -> None:
        """Its masks, placements and results stay, and are found again if the photo is added again."""
        self._run("DELETE FROM photos WHERE digest = ?", entry.digest)

    def selection(self) -> dict[Role, str]:
        return {Role(role): digest for role, digest in self._run("SELECT role, digest FROM selection")}

    def save_selection(self, entry: Entry) -> None:
        self._run("REPLACE INTO selection VALUES (?, ?)", entry.role, entry.digest)

    def kept_on(self) -> list[str]:
        """The garments that are worn together with the chosen one, oldest first."""
        return [digest for (digest,) in self._run("SELECT digest FROM kept_on ORDER BY rowid")]

    def keep_on(self, digest: str, kept: bool) -> None:
        self._run("REPLACE INTO kept_on VALUES (?)" if kept else "DELETE FROM kept_on WHERE digest = ?", digest)

    def correction(self, digest: str, layer: str, size: Size) -> Mask | None:
        path = self._mask_path(digest, layer)
        return load_mask(path, size) if path.exists() else None

    def set_correction_aside(self, digest: str, layer: str) -> None:
        """Keeps a file that cannot be read from being used or overwritten."""
        self.withdraw_approval(digest, layer)
        path = self._mask_path(digest, layer)
        path.replace(path.with_suffix(f".{uuid4().hex[:8]}.damaged"))

    def save_correction(self, digest: str, layer: str, mask: Mask) -> None:
        self.withdraw_approval(digest, layer)
        save_image(self._mask_path(digest, layer), mask)

    def has_correction(self, digest: str, layer: str) -> bool:
        return self._mask_path(digest, layer).exists()

    def approve(self, digest: str, layer: str) -> None:
        """Of a saved correction, and only until that changes."""
        self._run("REPLACE INTO approvals VALUES (?, ?)", digest, layer)

    def withdraw_approval(self, digest: str, layer: str) -> None:
        self._run("DELETE FROM approvals WHERE digest = ? AND layer = ?", digest, layer)

    def approvals(self) -> list[tuple[str, str]]:
        """The digest and layer of each, newest first."""
        return [(digest, layer) for digest, layer in self._run("SELECT * FROM approvals ORDER BY rowid DESC")]

    def delete_correction(self, digest: str, layer: str) -> None:
        self.withdraw_approval(digest, layer)
        path = self._mask_path(digest, layer)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StudioError(f"{path} cannot be deleted: {error.strerror}.") from error

    def placement(self, model: str, garment: str, category: Category) -> Placement:
        """A garment that is a jacket on one model is a jacket on all."""
        query = "SELECT model, placement FROM placements WHERE garment = ? AND category = ? ORDER BY rowid"
        saved = {digest: Placement.from_json(text) for digest, text in self._run(query, garment, category)}
        return replace(saved.get(model, Placement()), worn_over=next(reversed(saved.values()), Placement()).worn_over)

    def save_placement(self, model: str, garment: str, category: Category, placement: Placement) -> None:
        self._run("REPLACE INTO placements VALUES (?, ?, ?, ?)", model, garment, category, placement.to_json())

    def joints(self, model: str) -> tuple[Point, ...] | None:
        """None unless the user has moved one."""
        rows = self._run("SELECT joints FROM poses WHERE model = ?", model)
        return as_points(json.loads(rows[0][0])) if rows else None

    def save_joints(self, model: str, joints: tuple[Point, ...] | None) -> None:
        if joints is None:
            self._run("DELETE FROM poses WHERE model = ?", model)
        else:
            self._run("REPLACE INTO poses VALUES (?, ?)", model, json.dumps(joints))

    def results(self) -> list[Result]:
        """Newest first."""
        rows = self._run("SELECT id, model, garment, name, edits, flag FROM results ORDER BY rowid DESC")
        return [Result(self._result_path(key), *rest) for key, *rest in rows]

    def add_result(self, model: Entry, garment: Entry, request: Request, pixels: Pixels) -> Result:
        key = uuid4().hex
        garments = "+".join(Path(dressing.garment.photo.name).stem for dressing in request.outfit)
        name, flag = f"{garments}_{model.name}", hard_pose(request.model.parsing)
        columns = (model.digest, garment.digest, name, request.edits_digest(), flag)
        save_image(self._result_path(key), pixels)
        self._run(
            "INSERT INTO results (id, model, garment, name, edits, flag, settings) VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(key, *columns, json.dumps(asdict(request.settings))),
        )
        return Result(self._result_path(key), *columns)

    def _mask_path(self, digest: str, layer: str) -> Path:
        return self.folder / "masks" / f"{digest}-{layer}.png"

    def _result_path(self, key: str) -> Path:
        return self.folder / "results" / f"{key}.png"

    def _run(self, statement: str, *values: str | int | None) -> list[tuple[str, ...]]:
        with self._database() as database:
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.folder / DATABASE)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise StudioError(f"{self.folder / DATABASE} cannot be used: {error}.") from error
