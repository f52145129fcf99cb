"""A list of pictures whose thumbnails load only when they are shown."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QImage, QPixmap

from core.errors import StudioError
from core.images import load_photo
from studio.pictures import to_image
from studio.state.workers import Workers

THUMBNAIL_SIDE = 240  # sharp at 200% scaling
_KEPT_THUMBNAILS = 1000
Index = QModelIndex | QPersistentModelIndex


class Pictured(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Pictured)


class PictureList(QAbstractListModel, Generic[Item]):
    def __init__(self, workers: Workers, items: list[Item]) -> None:
        super().__init__()
        self.items = items
        self._workers = workers
        self._thumbnails: dict[Path, QPixmap] = {}
        self._wanted: list[Path] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        item = self.items[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return item.name
        return self._thumbnail(item.path) if role == Qt.ItemDataRole.DecorationRole else None

    def row_where(self, test: Callable[[Item], bool]) -> int | None:
        return next((row for row, item in enumerate(self.items) if test(item)), None)

    def insert(self, row: int, item: Item) -> None:
        self.beginInsertRows(QModelIndex(), row, row)
        self.items.insert(row, item)
        self.endInsertRows()

    def replace(self, row: int, item: Item) -> None:
        self.items[row] = item
        self.dataChanged.emit(self.index(row), self.index(row))

    def sort_by(self, key: Callable[[Item], float]) -> None:
        self.beginResetModel()
        self.items.sort(key=key)
        self.endResetModel()

    def remove(self, row: int) -> None:
        self.beginRemoveRows(QModelIndex(), row, row)
        self._thumbnails.pop(self.items.pop(row).path, None)
        self.endRemoveRows()

    def _thumbnail(self, path: Path) -> QPixmap | None:
        if path not in self._thumbnails and path not in self._wanted:
            self._wanted.append(path)
            if len(self._wanted) == 1:
                self._workers.start(self._load_wanted())
        return self._thumbnails.get(path)

    async def _load_wanted(self) -> None:
        """One at a time, which leaves a thread free for dragging; newest first, since that is on screen."""
        while self._wanted:
            path = self._wanted[-1]
            self._thumbnails[path] = QPixmap.fromImage(await self._workers.on_cpu(_read_thumbnail, path))
            self._wanted.remove(path)
            if len(self._thumbnails) > _KEPT_THUMBNAILS:
                del self._thumbnails[next(iter(self._thumbnails))]
            self.dataChanged.emit(self.index(0), self.index(len(self.items) - 1), [Qt.ItemDataRole.DecorationRole])


def _read_thumbnail(path: Path) -> QImage:
    try:
        return to_image(load_photo(path, THUMBNAIL_SIDE).pixels)
    except StudioError:
        return QImage()  # choosing the photo says why
