"""A project folder. docs/project-format.md describes what is in it."""

import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from uuid import uuid4

from core.arrays import Mask, Point, Size
from core.errors import DiskError, StudioError
from core.files import file_digest, file_stamp, folded, replacing
from core.fit.corners import as_points
from core.fit.placement import Placement
from core.images import Photo, load_mask, load_photo, save_image
from core.masks.parts import Category
from core.project.database import Database
from core.project.jobs import Jobs
from core.project.results import Results
from core.project.schema import bring_up_to_date

DATABASE = "project.sqlite"
_PHOTO_COLUMNS = "digest, path, role, category, sku, title, style, synthetic, width, height, stamp, previous, removed"
_FOLLOW_A_CHANGED_PHOTO = (
    *((table, column) for table in ("results", "jobs") for column in ("model", "garment")),
    *((table, "digest") for table in ("selection", "kept_on")),
)


def normalised(path: Path | str) -> Path:
    """Absolute and without `..`, as a project keeps it. Links stay, since their names can give a role or a SKU."""
    return Path(os.path.abspath(path))  # noqa: PTH100


class Role(StrEnum):
    MODEL = "model"
    GARMENT = "garment"


@dataclass(frozen=True, slots=True)
class Entry:
    """A source photo."""

    digest: str
    path: Path
    role: Role
    category: Category | None = None  # of a garment; None leaves it to be recognised
    sku: str = ""
    title: str = ""
    style: str = ""  # shared by a garment's colourways
    synthetic: bool = False  # of a model: the person is wholly generated
    size: Size = (0, 0)  # until the file has been looked at
    stamp: str = ""  # file_stamp, when it last had this digest
    previous: str = ""  # the digest that its file had, while the masks made for that wait to be checked
    removed: bool = False
    words: str = field(init=False, repr=False, compare=False)  # what a search looks through

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", folded(f"{self.path.name} {self.sku} {self.title} {self.style}"))

    @property
    def key(self) -> str:
        return self.digest

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def picture_key(self) -> str:
        return self.digest

    @property
    def label(self) -> str:
        return self.sku or self.name

    def is_as_added(self) -> bool:
        """Whether its file surely still holds this photo, judged without reading it."""
        return bool(self.stamp) and file_stamp(self.path) == self.stamp

    def load(self) -> Photo:
        if not self.path.exists():
            raise StudioError(f"{self.path} is no longer there: add it again, or use File > Find Moved Photos.")
        if file_digest(self.path) != self.digest:
            raise StudioError(f"{self.path.name} has changed since it was added: add it again.")
        return replace(load_photo(self.path), digest=self.digest)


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
        self.database = Database(self.folder / DATABASE)
        bring_up_to_date(self.database)
        self._run = self.database.run
        self.results, self.jobs = Results(self.database), Jobs(self.database)

    @classmethod
    def existing(cls, folder: Path) -> "Project":
        if not (folder / DATABASE).is_file():
            raise StudioError(f"{folder} is not a project.")
        return cls(folder)

    def entries(self, with_removed: bool = False) -> list[Entry]:
        rows = self._run(f"SELECT {_PHOTO_COLUMNS} FROM photos WHERE ? OR NOT removed ORDER BY rowid", with_removed)
        return [
            Entry(
                digest,
                normalised(os.path.join(self.folder, path)),  # noqa: PTH118  (a third of the time)
                Role(role),
                Category(kind) if kind else None,
                sku,
                title,
                style,
                bool(synthetic),
                (width, height),
                stamp,
                previous,
                bool(removed),
            )
            for digest, path, role, kind, sku, title, style, synthetic, width, height, stamp, previous, removed in rows
        ]

    def save_entry(self, *entries: Entry) -> None:
        """An entry with a `previous` digest takes that one's place, and its results."""
        updates = ", ".join(f"{column} = excluded.{column}" for column in f"{_PHOTO_COLUMNS}, nearby".split(", "))
        with self.database.transaction() as database:
            for entry in entries:
                if entry.previous:
                    self._follow_change(database, entry.previous, entry.digest)
                path, nearby = self._saved_paths(entry.path)
                described = entry.role, entry.category, entry.sku, entry.title, entry.style, entry.synthetic
                database.execute(
                    f"INSERT INTO photos ({_PHOTO_COLUMNS}, nearby) VALUES ({', '.join('?' * 14)}) "
                    f"ON CONFLICT (digest) DO UPDATE SET {updates}",
                    (entry.digest, path, *described, *entry.size, entry.stamp, entry.previous, entry.removed, nearby),
                )

    def nearby_paths(self, digests: Iterable[str]) -> dict[str, Path]:
        """Where these photos are if they have moved together with the project."""
        saved = dict(self._run("SELECT digest, nearby FROM photos WHERE nearby != ''"))
        return {digest: (self.folder / saved[digest]).resolve() for digest in digests if digest in saved}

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
        try:
            path.replace(path.with_suffix(f".{uuid4().hex[:8]}.damaged"))
        except OSError as error:
            raise DiskError(f"{path} is damaged, and cannot be set aside: {error.strerror}.") from error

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
            raise DiskError(f"{path} cannot be deleted: {error.strerror}.") from error

    def placement(self, model: str, garment: str, category: Category) -> Placement:
        """A garment that is a jacket on one model is a jacket on all."""
        query = "SELECT model, placement FROM placements WHERE garment = ? AND category = ? ORDER BY rowid"
        saved = {digest: Placement.from_json(text) for digest, text in self._run(query, garment, category)}
        return replace(saved.get(model, Placement()), worn_over=next(reversed(saved.values()), Placement()).worn_over)

    def placed_with(self, digest: str) -> list[tuple[str, str, Category]]:
        """The model, garment and category of each saved placement of this photo."""
        query = "SELECT model, garment, category FROM placements WHERE ? IN (model, garment) ORDER BY rowid"
        return [(model, garment, Category(category)) for model, garment, category in self._run(query, digest)]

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

    def _follow_change(self, database: sqlite3.Connection, old: str, new: str) -> None:
        digests = {"old": old, "new": new}
        if not database.execute("UPDATE OR IGNORE photos SET digest = :new WHERE digest = :old", digests).rowcount:
            return
        for table, column in _FOLLOW_A_CHANGED_PHOTO:
            database.execute(f"UPDATE OR IGNORE {table} SET {column} = :new WHERE {column} = :old", digests)
        database.execute("UPDATE results SET others = replace(others, :old, :new) WHERE instr(others, :old)", digests)
        (unchecked,) = database.execute("SELECT previous FROM photos WHERE digest = :new", digests).fetchone()
        if unchecked:  # an entry remembers one earlier digest, so that one must lead to all the work
            self._hand_on(database, unchecked, old)

    def _hand_on(self, database: sqlite3.Connection, old: str, new: str) -> None:
        """Gives `new` those of the masks, placements and joints of `old` that it lacks."""
        for rows in (
            "placements SELECT :new, garment, category, placement FROM placements WHERE model = :old",
            "placements SELECT model, :new, category, placement FROM placements WHERE garment = :old",
            "poses SELECT :new, joints FROM poses WHERE model = :old",
        ):
            database.execute(f"INSERT OR IGNORE INTO {rows} ORDER BY rowid", {"old": old, "new": new})
        for mask in (self.folder / "masks").glob(f"{old}-*.png"):
            if not (copy := mask.with_name(mask.name.replace(old, new))).exists():
                with replacing(copy) as file:
                    file.write(mask.read_bytes())

    def _mask_path(self, digest: str, layer: str) -> Path:
        return self.folder / "masks" / f"{digest}-{layer}.png"

    def _saved_paths(self, path: Path) -> tuple[str, str]:
        if path.is_relative_to(self.folder):
            return path.relative_to(self.folder).as_posix(), ""
        with suppress(ValueError):  # on another drive
            return path.as_posix(), os.path.relpath(path, self.folder).replace(os.sep, "/")
        return path.as_posix(), ""
