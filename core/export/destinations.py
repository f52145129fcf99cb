"""Where an image set goes: a folder or a ZIP file."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol
from zipfile import ZipFile, ZipInfo

from core.errors import DiskError
from core.export.naming import Numbering
from core.files import folded, replacing, sweep_partial_files


class Destination(Protocol):
    path: Path

    def name_for(self, stem: str, suffix: str, is_same: Callable[[Path], bool]) -> tuple[str, Path | None]:
        """A name to write to; and the file, if `is_same` finds that it is there already."""

    def write(self, name: str, content: BinaryIO) -> None: ...


@contextmanager
def open_destination(path: Path, replace: bool, sources: Iterable[Path]) -> Iterator[Destination]:
    """A name that is taken gets a number, unless `replace` is set. The `sources` are never replaced."""
    if path.suffix.lower() != ".zip":
        yield _Folder(path, replace, sources)
        return
    name, _ = _Folder(path.parent, replace, sources).name_for(path.stem, path.suffix, lambda _: False)
    with replacing(path.with_name(name)) as file, ZipFile(file, "w") as archive:
        yield _Archive(path.with_name(name), archive)


class _Folder:
    def __init__(self, path: Path, replace: bool, sources: Iterable[Path]) -> None:
        self.path, self._replace, self._numbering = path, replace, Numbering()
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._present = {folded(file.name): file for file in path.iterdir()}
        except OSError as error:
            raise DiskError(f"{path} cannot be used as a folder: {error.strerror}.") from error
        sweep_partial_files(path)
        named_alike = (source for source in sources if folded(source.name) in self._present)
        self._protected = {folded(source.name) for source in named_alike if source.parent.resolve() == path.resolve()}

    def name_for(self, stem: str, suffix: str, is_same: Callable[[Path], bool]) -> tuple[str, Path | None]:
        for name in self._numbering.candidates(stem, suffix):
            if (present := self._present.get(folded(name))) is None:
                return name, None
            if is_same(present):
                return present.name, present
            if self._replace and folded(name) not in self._protected and present.is_file():
                return present.name, None
        raise AssertionError("the candidates never end")

    def write(self, name: str, content: BinaryIO) -> None:
        with replacing(self.path / name) as file:
            shutil.copyfileobj(content, file)


class _Archive:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self._archive, self._numbering = path, archive, Numbering()

    def name_for(self, stem: str, suffix: str, is_same: Callable[[Path], bool]) -> tuple[str, Path | None]:
        return next(self._numbering.candidates(stem, suffix)), None

    def write(self, name: str, content: BinaryIO) -> None:
        with self._archive.open(ZipInfo(name, time.localtime()[:6]), "w", force_zip64=name.endswith(".pdf")) as file:
            shutil.copyfileobj(content, file)
