"""Writing and naming files so that nothing is lost."""

import hashlib
import os
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from pathvalidate import sanitize_filename

from core.errors import DiskError, StudioError

_ABANDONED_SECONDS = 60


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` whole, or not at all."""
    partial = path.with_name(f".{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise DiskError(f"{path} cannot be written: {path.parent} is not a folder.") from error
    except OSError as error:
        kind = StudioError if isinstance(error, IsADirectoryError) else DiskError
        raise kind(f"{path} cannot be written: {error.strerror or error}.") from error


def sweep_partial_files(folder: Path) -> None:
    """Deletes what `replacing` was writing when a process was killed."""
    for path in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


def file_stamp(path: Path) -> str:
    """SIZE:TIME. While it stays the same, a file need not be read to know its digest. Empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def folded(name: str) -> str:
    """Equal for names that look the same, or that Windows or macOS take for the same."""
    return unicodedata.normalize("NFKC", name.upper().casefold())


def file_digest(path: Path) -> str:
    """Identifies a file by its content."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise StudioError(f"{path} cannot be read: {error.strerror}.") from error


def safe_stem(text: str) -> str:
    """Users' text as a visible file's name that is valid on every system and stays in its folder."""
    composed = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    printable = "".join(character if character.isprintable() else "_" for character in composed)
    return sanitize_filename(printable.lstrip(". "), replacement_text="_", max_len=200) or "_"


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Source photos are never written, and no output replaces another, even where names ignore letter case."""

    def identity(path: Path) -> str:
        return folded(str(path.resolve()))

    sources, taken = {identity(path) for path in inputs}, set[str]()
    for output in outputs:
        name = identity(output)
        if name in sources:
            raise StudioError(f"{output} is one of the input files, so it will not be overwritten.")
        if name in taken:
            raise StudioError(f"{output} would be written twice: give the inputs different names.")
        taken.add(name)
