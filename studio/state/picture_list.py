"""The part of a collection that a gallery shows, in order."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt, Signal

from core.files import folded
from core.project.results import Result
from core.project.store import Entry

Index = QModelIndex | QPersistentModelIndex
Item = TypeVar("Item", Entry, Result)
_ROWS_AT_ONCE = 1000  # the time that Qt takes to insert rows grows with the square of their number
_CHOOSABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemNeverHasChildren


class PictureList(QStringListModel, Generic[Item]):
    """An item that changes keeps its place until `refresh`, so that nothing jumps from under the user.

    Rows after the last item are files that an import has yet to read. They have only a name, and cannot be chosen.

    The strings are blanks. They let Qt count the rows, which it does once for each row, without calling Python.
    """

    refreshing = Signal()
    refreshed = Signal()

    def __init__(
        self, source: Callable[[], Iterable[Item]], label: Callable[[Item], str], words: Callable[[Item], str]
    ) -> None:
        super().__init__()
        self.items: list[Item] = []
        self.search = ""
        self.tests: list[Callable[[Item], object]] = []
        self.shows_removed = False
        self.order: Callable[[Item], Any] | None = None  # None keeps the source's
        self._source: Callable[[], Iterable[Item]] = source
        self._words: Callable[[Item], str] = words
        self.label: Callable[[Item], str] = label
        self._rows: dict[str, int] | None = None
        self._expected: list[Path] = []
        self.refresh()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if (beyond := index.row() - len(self.items)) < 0:
            return self.label(self.items[index.row()])
        return self._expected[beyond].stem if beyond < len(self._expected) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _CHOOSABLE if 0 <= index.row() < len(self.items) else Qt.ItemFlag.NoItemFlags

    def expect(self, files: list[Path]) -> None:
        self._expected = files
        self._count_rows()

    def neighbours(self, key: str) -> list[Item]:
        """The next item and then the one before, going round at the ends."""
        row = self.row_of(key)
        return [] if row is None else [self.items[(row + by) % len(self.items)] for by in (1, -1)]

    def row_of(self, key: str) -> int | None:
        if self._rows is None:
            self._rows = {item.key: row for row, item in enumerate(self.items)}
        return self._rows.get(key)

    def refresh(self) -> None:
        self.refreshing.emit()
        items = self._wanted(self._source())
        self.items, self._rows = sorted(items, key=self.order) if self.order else items, None
        self._count_rows()
        self.refreshed.emit()

    def put(self, items: list[Item]) -> None:
        """Takes up new items, and changes to those that it shows."""
        new = []
        for item in items:
            if (row := self.row_of(item.key)) is None:
                new.append(item)
            else:
                self.items[row] = item
        if not (new := self._wanted(new)):
            return
        if self.order and len(new) > 1:
            self.refresh()
            return
        row = bisect_left(self.items, self.order(new[0]), key=self.order) if self.order else len(self.items)
        self.items[row:row], self._rows = new, None
        self.insertRows(row, len(new))

    def _count_rows(self) -> None:
        """Not by a reset, which would scroll to the top."""
        is_filtered = self.search or self.tests or self.shows_removed
        before, after = self.rowCount(), len(self.items) + (0 if is_filtered else len(self._expected))
        if after < before:
            self.removeRows(after, before - after)
        for row in range(before, after, _ROWS_AT_ONCE):
            self.insertRows(row, min(_ROWS_AT_ONCE, after - row))

    def _wanted(self, items: Iterable[Item]) -> list[Item]:
        wanted = [item for item in items if item.removed == self.shows_removed]
        for word in folded(self.search).split():
            wanted = [item for item in wanted if word in self._words(item)]
        for test in self.tests:
            wanted = list(filter(test, wanted))
        return wanted
