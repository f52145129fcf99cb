"""A grid of thumbnails."""

from collections.abc import Callable
from enum import Enum
from functools import cache
from html import escape
from itertools import groupby
from typing import Any, Generic

import qtawesome
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from studio.canvas.tool import ACCENT
from studio.state.picture_list import Index, Item, PictureList
from studio.state.thumbnails import Thumbnails

TILE = QSize(86, 128)
LARGE_TILE = QSize(218, 304)
_Flag = QItemSelectionModel.SelectionFlag


class Badge(Enum):
    APPROVED = ("check-bold", "#1a9850", "Approved")
    REJECTED = ("close-thick", "#c62828", "Rejected")
    KEPT_ON = ("lock", ACCENT.name(), "Kept on")
    DOUBTFUL = ("exclamation-thick", "#e08600", "Worth a close look")
    OUT_OF_DATE = ("history", "#8e44ad", "Out of date: a photo has changed")
    MISSING = ("help", "#c62828", "The file is missing")


class Gallery(QListView, Generic[Item]):
    picked = Signal(int)  # by the user

    def __init__(self, listed: PictureList[Item], thumbnails: Thumbnails, name: str, when_empty: str) -> None:
        super().__init__()
        self.listed: PictureList[Item] = listed
        self.tile, self._when_empty = TILE, when_empty
        self.badge_of: Callable[[int], Badge | None] = lambda row: None
        self.details_of: Callable[[Item], list[str]] = lambda item: []
        self._remembered: tuple[list[str], list[str]] = [], []
        self._last_row = -1
        self.setModel(listed)
        self.setAccessibleName(name)
        self.setItemDelegate(_Tile(self, thumbnails))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(24)
        self.pressed.connect(self._pick)
        thumbnails.loaded.connect(self.viewport().update)
        listed.refreshing.connect(self._remember_selection)
        listed.refreshed.connect(self._restore_selection)

    @property
    def selected(self) -> list[Item]:
        spans = sorted((span.top(), span.bottom() + 1) for span in self.selectionModel().selection().toList())
        return [item for top, end in spans for item in self.listed.items[top:end]]

    def use_tile(self, tile: QSize) -> None:
        self.tile = tile
        self.doItemsLayout()

    def mark(self, key: str) -> None:
        """Shows which item is chosen, without announcing it. A selection that it leads stays."""
        row = self.listed.row_of(key)
        index = self.listed.index(-1 if row is None else row)
        if row is None or index != self.currentIndex() or not self.selectionModel().isSelected(index):
            self.selectionModel().setCurrentIndex(index, _Flag.ClearAndSelect)
        self._last_row = self._last_row if row is None else row

    def step(self, by: int) -> None:
        """If the chosen item has left the list, its successor is next."""
        if count := len(self.listed.items):
            row = self.currentIndex().row()
            self.picked.emit((row + by if row >= 0 else max(self._last_row, 0) + min(by, 0)) % count)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self._pick(self.currentIndex())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging would move the mark without choosing anything."""

    def keyboardSearch(self, search: str) -> None:
        """Letters are the tools' keys."""

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and self.indexAt(event.pos()).isValid()):
            return super().viewportEvent(event)
        row: int = self.indexAt(event.pos()).row()
        badge = self.badge_of(row)
        lines = filter(None, [*self.details_of(self.listed.items[row]), badge.value[2] if badge else ""])
        QToolTip.showText(event.globalPos(), f"<p style='white-space: pre'>{'<br>'.join(map(escape, lines))}</p>", self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.listed.items:
            is_filtered = self.listed.search or self.listed.tests or self.listed.shows_removed
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                area, flags = (
                    self.viewport().rect().adjusted(12, 0, -12, 0),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                )
                painter.drawText(area, flags, "Nothing matches." if is_filtered else self._when_empty)

    def _pick(self, index: Index) -> None:
        if self.selectionModel().isSelected(index):
            self.picked.emit(index.row())

    def _remember_selection(self) -> None:
        current = [self.listed.items[row].key] if (row := self.currentIndex().row()) >= 0 else []
        self._remembered = current, [item.key for item in self.selected]
        self.selectionModel().clear()

    def _restore_selection(self) -> None:
        current, selected = (
            sorted(row for row in map(self.listed.row_of, keys) if row is not None) for keys in self._remembered
        )
        selection = QItemSelection()
        for _, places in groupby(enumerate(selected), lambda place: place[1] - place[0]):
            rows = [row for _, row in places]
            selection.select(self.listed.index(rows[0]), self.listed.index(rows[-1]))
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(self.listed.index(next(iter(current), -1)), _Flag.NoUpdate)
        self.setAutoScroll(True)
        self.selectionModel().select(selection, _Flag.ClearAndSelect)
        self.viewport().update()


class _Tile(QStyledItemDelegate):
    def __init__(self, gallery: Gallery[Any], thumbnails: Thumbnails) -> None:
        super().__init__(gallery)
        self._gallery, self._thumbnails = gallery, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.tile

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, badge = self._gallery.listed.items[index.row()], self._gallery.badge_of(index.row())
        frame, density = option.rect.adjusted(4, 4, -4, -20), painter.device().devicePixelRatioF()
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(frame, option.palette.alternateBase())
        if thumbnail := self._thumbnails.of(item, frame.size() * density):
            area = QRect(frame.topLeft(), thumbnail.size() / density)
            area.moveCenter(frame.center())
            painter.setOpacity(0.4 if badge in (Badge.REJECTED, Badge.MISSING) else 1)
            painter.drawPixmap(area, thumbnail)
            painter.setOpacity(1)
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        name = painter.fontMetrics().elidedText(
            " ".join(index.data().split()), Qt.TextElideMode.ElideRight, frame.width()
        )
        painter.drawText(QRect(frame.left(), frame.bottom() + 4, frame.width(), 16), Qt.AlignmentFlag.AlignCenter, name)
        if badge:
            (icon, colour, _), disc = badge.value, QRect(frame.right() - 21, frame.top() + 4, 18, 18)
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(disc)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            _icon(icon).paint(painter, disc.adjusted(2, 2, -2, -2))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(ACCENT, 3))
            painter.drawRoundedRect(frame.adjusted(-1, -1, 1, 1), 4, 4)
        painter.restore()


@cache
def _icon(name: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color="white")
