"""A grid of thumbnails."""

from collections.abc import Callable
from enum import Enum
from html import escape
from itertools import groupby
from typing import Any, Generic

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from studio.empty_state import EmptyState, Note
from studio.icons import Ink, icon
from studio.state.picture_list import Index, Item, PictureList
from studio.state.thumbnails import Thumbnails
from studio.theme import ACCENT

TILE = QSize(86, 128)
LARGE_TILE = QSize(218, 304)
_NO_MATCH = Note("Nothing matches. Clear the search or the filter.", icon="search-x")
_ROUNDING = 6
_HAIRLINE = QColor(128, 128, 128, 50)  # round a white photo on a white panel
_Flag = QItemSelectionModel.SelectionFlag


class Badge(Enum):
    APPROVED = ("check", "#1a9850", "Approved")
    REJECTED = ("x", "#c62828", "Rejected")
    KEPT_ON = ("lock", ACCENT.name(), "Kept on")
    DOUBTFUL = ("exclamation", "#e08600", "Worth a close look")
    OUT_OF_DATE = ("history", "#8e44ad", "Out of date: a photo has changed")
    MISSING = ("question", "#c62828", "The file is missing")


class Gallery(QListView, Generic[Item]):
    picked = Signal(int)  # by the user

    def __init__(self, listed: PictureList[Item], thumbnails: Thumbnails, name: str, when_empty: Note) -> None:
        super().__init__()
        self.listed: PictureList[Item] = listed
        self.tile, self._when_empty = TILE, when_empty
        self.badge_of: Callable[[int], Badge | None] = lambda row: None
        self.details_of: Callable[[Item], list[str]] = lambda item: []
        self._remembered: tuple[list[str], list[str]] = [], []
        self._last_row = -1
        self._empty_state = EmptyState(self.viewport(), icon_side=32, margin=8)
        self.setObjectName("gallery")
        self.setModel(listed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that the columns never jump
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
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
        for signal in (listed.refreshed, listed.rowsInserted, listed.rowsRemoved):
            signal.connect(self._say_if_empty)
        self._say_if_empty()

    @property
    def selected(self) -> list[Item]:
        spans = sorted((span.top(), span.bottom() + 1) for span in self.selectionModel().selection().toList())
        return [item for top, end in spans for item in self.listed.items[top:end]]

    def use_tile(self, tile: QSize) -> None:
        self.tile = tile
        self._spread()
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._spread()
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scrollTo(self.currentIndex())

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
        if not (isinstance(event, QHelpEvent) and 0 <= self.indexAt(event.pos()).row() < len(self.listed.items)):
            return super().viewportEvent(event)
        row: int = self.indexAt(event.pos()).row()
        badge = self.badge_of(row)
        lines = filter(None, [*self.details_of(self.listed.items[row]), badge.value[2] if badge else ""])
        QToolTip.showText(event.globalPos(), f"<p style='white-space: pre'>{'<br>'.join(map(escape, lines))}</p>", self)
        return True

    def _spread(self) -> None:
        """Shares the spare width among the columns."""
        width = self.viewport().width() - 1
        grid = QSize(max(width // max(width // self.tile.width(), 1), self.tile.width()), self.tile.height())
        if grid != self.gridSize():
            self.setGridSize(grid)

    def _say_if_empty(self) -> None:
        is_filtered = self.listed.search or self.listed.tests or self.listed.shows_removed
        self._empty_state.say(None if self.listed.rowCount() else _NO_MATCH if is_filtered else self._when_empty)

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
        is_read = index.row() < len(items := self._gallery.listed.items)  # else an import has only its name so far
        badge = self._gallery.badge_of(index.row()) if is_read else None
        frame, density = option.rect.adjusted(4, 4, -4, -20), painter.device().devicePixelRatioF()
        frame.translate((self._gallery.gridSize().width() - option.rect.width()) // 2, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(option.palette.alternateBase())
        painter.drawRoundedRect(frame, _ROUNDING, _ROUNDING)
        if is_read and (thumbnail := self._thumbnails.of(items[index.row()], frame.size() * density)):
            area = QRect(frame.topLeft(), thumbnail.size() / density)
            area.moveCenter(frame.center())
            brush = QBrush(thumbnail)
            brush.setTransform(QTransform(1 / density, 0, 0, 1 / density, area.left(), area.top()))
            painter.setBrush(brush)
            painter.setOpacity(0.4 if badge in (Badge.REJECTED, Badge.MISSING) else 1)
            painter.drawRoundedRect(area, _ROUNDING, _ROUNDING)
            painter.setOpacity(1)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(_HAIRLINE)
        painter.drawRoundedRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5), _ROUNDING, _ROUNDING)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(ACCENT, 2.5))
            painter.drawRoundedRect(QRectF(frame).adjusted(-1.75, -1.75, 1.75, 1.75), _ROUNDING + 1, _ROUNDING + 1)
        _paint_name(painter, option, QRect(frame.left(), frame.bottom() + 5, frame.width(), 16), index.data())
        if badge:
            _paint_badge(painter, QRect(frame.right() - 21, frame.top() + 4, 18, 18), badge)
        painter.restore()


def _paint_name(painter: QPainter, option: QStyleOptionViewItem, area: QRect, name: str) -> None:
    font = painter.font()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    painter.setFont(font)
    ink = Ink.Text if option.state & QStyle.StateFlag.State_Selected else Ink.PlaceholderText
    if option.state & QStyle.StateFlag.State_HasFocus:
        ink = Ink.HighlightedText
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ACCENT)
        painter.drawRoundedRect(area.adjusted(-3, 0, 3, 0), 4, 4)
    painter.setPen(option.palette.color(ink))
    fitting = painter.fontMetrics().elidedText(" ".join(name.split()), Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, fitting)


def _paint_badge(painter: QPainter, disc: QRect, badge: Badge) -> None:
    picture, colour, _ = badge.value
    painter.setPen(QPen(QColor("white"), 1.5))
    painter.setBrush(QColor(colour))
    painter.drawEllipse(disc)
    icon(picture, Ink.HighlightedText, 3.25).paint(painter, disc.adjusted(3, 3, -3, -3))
