"""Thumbnails, which load only when they are shown."""

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPixmap, QPixmapCache

from core.arrays import resize, size_of
from core.errors import StudioError
from core.project.results import Result
from core.project.store import Entry, Project
from core.project.thumbnails import thumbnail
from studio.pictures import to_image
from studio.state.catalog import Catalog
from studio.state.workers import Workers

_MOST_WAITING = 300  # those asked for before that have been scrolled past
_SCREENFULS = 2  # kept in memory


class Thumbnails(QObject):
    loaded = Signal()

    def __init__(self, project: Project, workers: Workers, catalog: Catalog) -> None:
        super().__init__()
        self._project, self._workers, self._catalog = project, workers, catalog
        self._waiting: dict[str, tuple[Entry | Result, QSize]] = {}
        self._is_loading = False
        self._unreadable: set[str] = set()
        catalog.put_in.connect(lambda *_: self._unreadable.clear())
        screens = (screen.size() * screen.devicePixelRatio() for screen in QGuiApplication.screens())
        kilobytes = max((size.width() * size.height() * 4 * _SCREENFULS // 1024 for size in screens), default=0)
        QPixmapCache.setCacheLimit(max(QPixmapCache.cacheLimit(), kilobytes))

    def of(self, item: Entry | Result, room: QSize) -> QPixmap | None:
        """`room` is in the screen's own dots."""
        key, found = f"{item.picture_key} {room.width()}", QPixmap()
        if QPixmapCache.find(key, found):
            return found
        if key not in self._unreadable:
            self._waiting.pop(key, None)
            self._waiting[key] = item, room
            if len(self._waiting) > _MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
            if not (self._is_loading or self._workers.closing.is_set()):
                self._is_loading = True
                self._workers.start(self._load())
        return None

    async def _load(self) -> None:
        """One at a time, and newest first, since that is on screen."""
        try:
            while self._waiting:
                key, (item, room) = self._waiting.popitem()
                try:
                    QPixmapCache.insert(
                        key, QPixmap.fromImage(await self._workers.in_background(self._read, item, room))
                    )
                except StudioError:
                    self._unreadable.add(key)  # choosing it says why
                self._waiting.pop(key, None)
                self.loaded.emit()
        finally:
            self._is_loading = False

    def _read(self, item: Entry | Result, room: QSize) -> QImage:
        pixels = thumbnail(self._project, item, self._catalog.known)
        size = QSize(*size_of(pixels)).scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        return to_image(resize(pixels, (size.width(), size.height())))
