"""Keeps track of a project's photos when their files move or change."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import StudioError
from core.files import file_digest, file_stamp, replacing
from core.images import find_photos, photo_size
from core.progress import Report, counting
from core.project.store import Entry, Project, normalised


@dataclass(frozen=True)
class Sighting:
    """A file as it is now."""

    path: Path
    digest: str
    stamp: str
    size: tuple[int, int]

    @classmethod
    def at(cls, path: Path) -> "Sighting":
        stamp = file_stamp(path)  # first, so that a change made while the file is read shows next time
        return cls(normalised(path), file_digest(path), stamp, photo_size(path))

    def applied_to(self, entry: Entry) -> Entry:
        """If the content is new, the masks that were made for the old content are out of date."""
        previous = entry.previous if self.digest == entry.digest else entry.digest
        return replace(entry, path=self.path, digest=self.digest, stamp=self.stamp, size=self.size, previous=previous)


@dataclass
class Survey:
    seen: dict[str, Sighting] = field(default_factory=dict)  # by the entry's digest; only where there is news
    missing: set[str] = field(default_factory=set)


def survey(project: Project, entries: Mapping[str, Entry], report: Report) -> Survey:
    """Reads only the files whose size or time has changed."""
    found, taken = Survey(), set(entries)
    doubtful = [each for each in entries.values() if not (each.removed or each.is_as_added())]
    nearby = project.nearby_paths(entry.digest for entry in doubtful) if doubtful else {}
    for entry in counting(report, "Checking photo", doubtful):
        try:
            is_in_place = entry.path.exists()
            seen = Sighting.at(entry.path if is_in_place else nearby.get(entry.digest, entry.path))
        except (StudioError, OSError):
            found.missing.add(entry.digest)
            continue
        if seen.digest == entry.digest or (is_in_place and seen.digest not in taken):
            found.seen[entry.digest] = seen
            taken.add(seen.digest)
        else:
            found.missing.add(entry.digest)
    return found


def relink(missing: list[Entry], folder: Path, report: Report) -> Survey:
    """Looks for these photos below `folder`, by their content, whatever they are called now."""
    found = Survey(missing={entry.digest for entry in missing})
    lengths = {entry.stamp.partition(":")[0] for entry in missing}
    candidates = [
        path for path in find_photos([folder]) if "" in lengths or file_stamp(path).partition(":")[0] in lengths
    ]
    for path in counting(report, "Looking at photo", candidates):
        with suppress(StudioError):
            if (digest := file_digest(path)) in found.missing:
                found.seen[digest] = Sighting.at(path)
                found.missing.remove(digest)
    return found


def copy_in(project: Project, entries: list[Entry], report: Report) -> Iterator[Sighting]:
    """Makes the project whole in itself. Each copy keeps its name."""
    outside = [entry for entry in entries if not entry.path.is_relative_to(project.folder)]
    for entry in counting(report, "Copying photo", outside):
        copy = project.folder / "photos" / entry.digest[:12] / entry.path.name
        with suppress(OSError), entry.path.open("rb") as source:  # a missing photo is marked as such
            with replacing(copy) as file:
                shutil.copyfileobj(source, file)
            if file_digest(copy) == entry.digest:
                yield Sighting(copy, entry.digest, file_stamp(copy), entry.size)
