"""The icons in resources/icons. Each is read when it is first drawn, and takes the colour that the theme has then."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QIconEngine, QPainter, QPaintEvent, QPalette, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

import resources

Ink = QPalette.ColorRole


@cache
def icon(name: str, ink: Ink = Ink.WindowText, stroke: float = 1.75) -> QIcon:
    """`stroke` is in 24ths of its side."""
    return QIcon(_Tinted(name, ink, stroke))


class IconLabel(QWidget):
    """A QLabel would keep the colour of the theme before."""

    def __init__(self, shown: QIcon, side: int) -> None:
        super().__init__()
        self.setFixedSize(side, side)
        self._icon = shown

    def show_icon(self, shown: QIcon) -> None:
        self._icon = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class _Tinted(QIconEngine):
    def __init__(self, name: str, ink: Ink, stroke: float) -> None:
        super().__init__()
        self._name, self._ink, self._stroke = name, ink, stroke

    def clone(self) -> QIconEngine:
        return _Tinted(self._name, self._ink, self._stroke)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        painter.drawPixmap(rect, self.pixmap(rect.size() * painter.device().devicePixelRatioF(), mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        palette = QGuiApplication.palette()
        if mode is QIcon.Mode.Disabled:
            colour = palette.color(QPalette.ColorGroup.Disabled, Ink.WindowText).name()
        else:
            colour = palette.color(Ink.Link if state is QIcon.State.On else self._ink).name()
        key, drawn = f"{self._name} {colour} {self._stroke} {size.width()} {size.height()}", QPixmap()
        if not QPixmapCache.find(key, drawn):
            source = (resources.ROOT / "icons" / f"{self._name}.svg").read_text(encoding="utf-8")
            source = source.replace("currentColor", colour).replace('width="2"', f'width="{self._stroke}"', 1)
            renderer, drawn = QSvgRenderer(source.encode()), QPixmap(size)
            renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
            drawn.fill(Qt.GlobalColor.transparent)
            with QPainter(drawn) as painter:
                renderer.render(painter, QRectF(drawn.rect()))
            QPixmapCache.insert(key, drawn)
        return drawn
