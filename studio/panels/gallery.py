"""A grid of thumbnails."""

from collections.abc import Callable
from enum import Enum

import qtawesome
from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.canvas.tool import ACCENT
from studio.state.thumbnails import Index

TILE = QSize(86, 128)


class Badge(Enum):
    APPROVED = ("check-bold", "#1a9850")
    KEPT_ON = ("lock", ACCENT.name())
    DOUBTFUL = ("exclamation-thick", "#e08600")


class Gallery(QListView):
    picked = Signal(int)  # by the user

    def __init__(self, items: QAbstractListModel, name: str, when_empty: str) -> None:
        super().__init__()
        self._when_empty = when_empty
        self.badge_of: Callable[[int], Badge | None] = lambda row: None
        self.setModel(items)
        self.setAccessibleName(name)
        self.setItemDelegate(_Tile(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(24)
        self.pressed.connect(lambda index: self.picked.emit(index.row()))

    def mark(self, row: int | None) -> None:
        """Shows which item is chosen, without announcing it."""
        index = self.model().index(-1 if row is None else row, 0)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def step(self, by: int) -> None:
        if count := self.model().rowCount():
            self.picked.emit((self.currentIndex().row() + by) % count)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self.picked.emit(self.currentIndex().row())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging would move the mark without choosing anything."""

    def keyboardSearch(self, search: str) -> None:
        """Letters are the tools' keys."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                area = self.viewport().rect().adjusted(12, 0, -12, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._when_empty)


class _Tile(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return TILE

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        frame = option.rect.adjusted(4, 4, -4, -20)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(frame, option.palette.alternateBase())
        thumbnail = index.data(Qt.ItemDataRole.DecorationRole)
        if isinstance(thumbnail, QPixmap) and not thumbnail.isNull():
            area = QRect(frame.topLeft(), thumbnail.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(frame.center())
            sharp = area.size() * painter.device().devicePixelRatioF()
            painter.drawPixmap(area, thumbnail.scaled(sharp, mode=Qt.TransformationMode.SmoothTransformation))
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        name = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, frame.width())
        painter.drawText(QRect(frame.left(), frame.bottom() + 4, frame.width(), 16), Qt.AlignmentFlag.AlignCenter, name)
        if badge := self._gallery.badge_of(index.row()):
            (icon, colour), disc = badge.value, QRect(frame.right() - 21, frame.top() + 4, 18, 18)
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(disc)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            qtawesome.icon(f"mdi6.{icon}", color="white").paint(painter, disc.adjusted(2, 2, -2, -2))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(ACCENT, 3))
            painter.drawRoundedRect(frame.adjusted(-1, -1, 1, 1), 4, 4)
        painter.restore()
