"""A project's results. A picture is written before its row, so a half-written file is never listed."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from core.arrays import Pixels
from core.files import file_stamp, folded
from core.images import load_photo, save_image
from core.project.database import Database


class Decision(StrEnum):
    NONE = ""
    APPROVED = "approved"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Result:
    key: str
    folder: Path
    model: str  # the digests that its photos have now
    garment: str
    name: str
    edits: str  # Request.edits_digest
    flag: str  # why it needs a close look, or empty
    made: str  # in UTC
    sources: tuple[str, ...]  # the digests that its photos had: the model, then the outfit from the inside out
    decision: Decision = Decision.NONE
    removed: bool = False
    touched: str = ""  # stands for its touch-ups, if it has any
    others: tuple[str, ...] = ()  # the digests that the rest of its outfit has now
    is_outfit_by_name: bool = False  # format 1 kept nothing but the names of an outfit's other garments

    @property
    def path(self) -> Path:
        """Of the picture as it was made."""
        return self.folder / f"{self.key}.png"

    @property
    def picture_key(self) -> str:
        """Changes whenever the picture does."""
        return f"{self.key}-{self.touched}" if self.touched else self.key

    @cached_property
    def words(self) -> str:
        """What a search looks through, besides its garment's."""
        return folded(f"{self.name} ")

    @property
    def photos(self) -> tuple[str, ...]:
        """The digests that its photos have now."""
        return self.model, self.garment, *self.others

    @property
    def look(self) -> tuple[str, str, str]:
        """The same for all versions of one outfit on one model."""
        return self.model, self.garment, self.name if len(self.sources) > 2 or self.is_outfit_by_name else ""

    def is_out_of_date(self, digests: Container[str]) -> bool:
        """Whether a photo that it was made from has changed. `digests` are those of the project's photos."""
        return set(self.sources) != set(self.photos) or any(each not in digests for each in self.others)

    def following(self, changes: Mapping[str, str]) -> "Result":
        """After photos have changed. `changes` gives each new digest by the old."""
        model, garment, *others = (changes.get(digest, digest) for digest in self.photos)
        return replace(self, model=model, garment=garment, others=tuple(others))


def touch_key(strokes: str) -> str:
    return hashlib.sha256(strokes.encode()).hexdigest()[:12] if strokes else ""


class Results:
    def __init__(self, database: Database) -> None:
        self.folder, self._database = database.path.parent / "results", database
        self._newest: dict[tuple[Path, str], Pixels] = {}

    def all(self) -> list[Result]:
        """Oldest first, with the removed ones."""
        return self._where("1 ORDER BY rowid")

    def made_by(self, recipe_key: str) -> Result | None:
        found = self._where("id IN (SELECT id FROM recipes WHERE key = ?) AND NOT removed", recipe_key)
        return next((result for result in found if result.path.exists()), None)

    def add(self, result: Result, pixels: Pixels, settings: str, recipe: str, recipe_key: str) -> None:
        save_image(result.path, pixels)
        self._newest = {(result.path, file_stamp(result.path)): pixels}
        described = result.model, result.garment, result.name, result.edits, result.flag, result.made
        with self._database.transaction() as database:
            database.execute(
                "INSERT INTO results (id, model, garment, name, edits, flag, made, sources, others, settings) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (result.key, *described, " ".join(result.sources), " ".join(result.others), settings),
            )
            database.execute("INSERT INTO recipes VALUES (?, ?, ?)", (result.key, recipe_key, recipe))

    def read(self, path: Path) -> Pixels:
        """The newest picture is about to be shown, so it is not decoded again."""
        pixels = self._newest.get((path, file_stamp(path)))
        return load_photo(path).pixels if pixels is None else pixels

    def save_state(self, *results: Result) -> None:
        """Their decisions, and whether they are removed."""
        with self._database.transaction() as database:
            states = ((result.decision, result.removed, result.key) for result in results)
            database.executemany("UPDATE results SET verdict = ?, removed = ? WHERE id = ?", states)

    def recipe(self, result: Result) -> str:
        """JSON. Empty for a result of format 1."""
        return self._text("SELECT recipe FROM recipes WHERE id = ?", result)

    def strokes(self, result: Result) -> str:
        """JSON. Empty unless it is touched up."""
        return self._text("SELECT strokes FROM touch_ups WHERE id = ?", result)

    def save_strokes(self, result: Result, strokes: str) -> None:
        with self._database.transaction() as database:
            database.execute("REPLACE INTO touch_ups VALUES (?, ?)", (result.key, strokes))
            database.execute("UPDATE results SET touched = ? WHERE id = ?", (touch_key(strokes), result.key))

    def delete(self, results: Iterable[Result]) -> None:
        keys = {result.key for result in results}
        with self._database.transaction() as database:
            for table in ("results", "recipes", "touch_ups"):
                database.executemany(f"DELETE FROM {table} WHERE id = ?", ((key,) for key in keys))
        for path in self.folder.glob("*.png"):
            if path.stem.partition("-")[0] in keys:
                with suppress(OSError):  # nothing lists it any more
                    path.unlink()

    def _text(self, query: str, result: Result) -> str:
        return next((text for (text,) in self._database.run(query, result.key)), "")

    def _where(self, condition: str, *values: str) -> list[Result]:
        columns = "id, model, garment, name, edits, flag, made, sources, verdict, removed, touched, others"
        columns += ", name LIKE '%+%' AND id NOT IN (SELECT id FROM recipes)"
        rows = self._database.run(f"SELECT {columns} FROM results WHERE {condition}", *values)
        return [
            Result(
                key,
                self.folder,
                model,
                garment,
                name,
                edits,
                flag,
                made,
                tuple(sources.split()),
                Decision(verdict),
                bool(removed),
                touched,
                tuple(others.split()),
                bool(outfit),
            )
            for key, model, garment, name, edits, flag, made, sources, verdict, removed, touched, others, outfit in rows
        ]
