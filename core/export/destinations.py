"""Where an image set goes: a folder or a ZIP file."""

import shutil
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol
from zipfile import ZipFile, ZipInfo

from core.errors import DiskError
from core.export.naming import Numbering, names_wanted
from core.files import folded, replacing, sweep_partial_files

_KeyOf = Callable[[Path], object]
OwnerOf = Callable[[Path], object]  # None for a file that is nobody's
_Place = tuple[str, Path | None]


class Destination(Protocol):
    path: Path

    def name_for(self, stem: str, suffix: str, key: object, key_of: _KeyOf, owner: object = None) -> _Place:
        """A name to write to; and the file, if one of that name, with any number, has this `key` already."""

    def write(self, name: str, content: BinaryIO) -> None: ...


@contextmanager
def open_destination(path: Path, replace: bool, sources: Iterable[Path], owner_of: OwnerOf) -> Iterator[Destination]:
    """A name that is taken gets a number, unless `replace` is set. `sources` and another owner's files always stay."""
    if path.suffix.lower() != ".zip":
        yield _Folder(path, replace, sources, owner_of)
        return
    name, _ = _Folder(path.parent, replace, sources, owner_of).name_for(path.stem, path.suffix, True, lambda _: False)
    with replacing(path.with_name(name)) as file, ZipFile(file, "w") as archive:
        yield _Archive(path.with_name(name), archive)


class _Folder:
    def __init__(self, path: Path, replace: bool, sources: Iterable[Path], owner_of: OwnerOf) -> None:
        self.path, self._replace, self._owner_of, self._numbering = path, replace, owner_of, Numbering()
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._present = {folded(file.name): file for file in path.iterdir()}
        except OSError as error:
            raise DiskError(f"{path} cannot be used as a folder: {error.strerror}.") from error
        sweep_partial_files(path)
        named_alike = (source for source in sources if folded(source.name) in self._present)
        self._protected = {folded(source.name) for source in named_alike if source.parent.resolve() == path.resolve()}
        self._namesakes = defaultdict[str, list[Path]](list)  # NAME.jpg and NAME-2.jpg, by NAME.jpg
        for name, file in sorted(self._present.items()):
            for wanted in names_wanted(name):
                self._namesakes[wanted].append(file)
        self._keyed: dict[str, dict[object, Path]] = {}
        self._left_for: dict[object, Path] = {}  # files that were passed over, by their owner

    def name_for(self, stem: str, suffix: str, key: object, key_of: _KeyOf, owner: object = None) -> _Place:
        if own := self._left_for.pop(owner, None):
            return own.name, own if key_of(own) == key else None
        if not self._replace and (same := self._by_key(folded(stem + suffix), key_of).get(key)):
            return same.name, same
        for name in self._numbering.candidates(stem, suffix):
            if (present := self._present.get(folded(name))) is None:
                return name, None
            if self._replace and present.is_file():
                if key_of(present) == key:
                    return present.name, present
                if folded(name) not in self._protected:
                    if (its_owner := self._owner_of(present)) in (None, owner):
                        return present.name, None
                    self._left_for.setdefault(its_owner, present)
        raise AssertionError("the candidates never end")

    def write(self, name: str, content: BinaryIO) -> None:
        with replacing(self.path / name) as file:
            shutil.copyfileobj(content, file)

    def _by_key(self, name: str, key_of: _KeyOf) -> dict[object, Path]:
        """Each file is read once, however many pictures want its name."""
        if name not in self._keyed:
            self._keyed[name] = {key_of(file): file for file in self._namesakes[name] if file.is_file()}
        return self._keyed[name]


class _Archive:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self._archive, self._numbering = path, archive, Numbering()

    def name_for(self, stem: str, suffix: str, key: object, key_of: _KeyOf, owner: object = None) -> _Place:
        return next(self._numbering.candidates(stem, suffix)), None

    def write(self, name: str, content: BinaryIO) -> None:
        member = ZipInfo(name, time.localtime()[:6])
        member.external_attr = (stat.S_IFREG | 0o644) << 16  # the default hides it from a web server
        with self._archive.open(member, "w", force_zip64=name.endswith(".pdf")) as file:
            shutil.copyfileobj(content, file)
