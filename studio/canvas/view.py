"""The zoomable view of one picture, with a tool over it."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QEnterEvent,
    QFocusEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPointingDevice,
    QResizeEvent,
    QSinglePointEvent,
    QTabletEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from studio.canvas.picture import CanvasPicture
from studio.canvas.tool import Pointer, Tool

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_ZOOM_LIMITS = (0.01, 40.0)


class Canvas(QWidget):
    released = Signal()

    def __init__(self, margin: int = 28) -> None:
        super().__init__()
        self._margin = margin
        self.picture: CanvasPicture | None = None
        self.original: CanvasPicture | None = None  # shown while Tab is held
        self.tool = Tool()
        self.note = ""  # shown when there is no picture
        self._zoom, self._origin = 1.0, QPointF()
        self._fitted: QRectF | None = None  # what is kept in view, until the user zooms or pans
        self._held: set[int] = set()
        self._panning_from: QPointF | None = None
        self._tool_button: Qt.MouseButton | None = None
        self.setMouseTracking(True)
        self.setTabletTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 320)
        self.setAccessibleName("Photo")

    @property
    def to_screen(self) -> QTransform:
        return QTransform(self._zoom, 0, 0, self._zoom, self._origin.x(), self._origin.y())

    @property
    def using_tool(self) -> bool:
        return self._tool_button is not None

    def show_picture(self, picture: CanvasPicture | None, note: str = "") -> None:
        """The zoom stays while the pictures are of one size."""
        another_size = picture and (not self.picture or self.picture.size != picture.size)
        self.picture, self.note = picture, note
        if another_size:
            self.fit()
        self.update()

    def use_tool(self, tool: Tool) -> None:
        self.finish_gesture()
        self.tool.put_down()
        self.tool.blockSignals(True)
        self.tool = tool
        tool.dirty.connect(self._repaint_area)
        self._update_cursor()
        self.update()

    def finish_gesture(self) -> None:
        self._release()
        self.tool.finish()

    def cancel_gesture(self) -> bool:
        """False if there is none."""
        cancelled = self.tool.cancel()
        self._release()
        return cancelled

    def fit(self) -> None:
        if self.picture:
            self._frame(QRectF(0, 0, *self.picture.size).united(self.tool.reach()))

    def refit(self) -> None:
        """Fits again, unless the user has chosen a view."""
        if self._fitted and not self.using_tool:
            self.fit()

    def actual_size(self) -> None:
        self.zoom_by(1 / (self._zoom * self.devicePixelRatioF()))

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = QRectF(self.rect()).center() if about is None else about
        zoom = min(max(self._zoom * factor, _ZOOM_LIMITS[0]), _ZOOM_LIMITS[1])
        self._move(zoom, about - (about - self._origin) * (zoom / self._zoom))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setClipRect(event.rect())
            window = self.palette().color(QPalette.ColorRole.Window)
            painter.fillRect(event.rect(), window.darker(112 if window.lightness() > 127 else 140))
            if self.picture is None:
                area = self.rect().adjusted(60, 0, -60, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.note)
            elif Qt.Key.Key_Tab in self._held:
                (self.original or self.picture).paint(painter, self.to_screen)
            else:
                self.picture.paint(painter, self.to_screen)
                self.tool.paint(painter, self.to_screen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self._frame(self._fitted)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.2 ** (event.angleDelta().y() / 120), event.position())
        self.tool.hover(self._pointer(event))

    def mousePressEvent(self, event: QSinglePointEvent) -> None:
        if self.using_tool:
            return  # a second button
        if event.button() == Qt.MouseButton.MiddleButton or Qt.Key.Key_Space in self._held:
            self._panning_from = event.position()
        elif event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton) and self.picture:
            self._tool_button = event.button()
            self.tool.press(self._pointer(event))
        self._update_cursor()

    def mouseMoveEvent(self, event: QSinglePointEvent) -> None:
        if self._panning_from is not None:
            self._move(self._zoom, self._origin + event.position() - self._panning_from)
            self._panning_from = event.position()
        elif self.using_tool:
            self.tool.drag(self._pointer(event))
        else:
            self.tool.hover(self._pointer(event))
            self._update_cursor()

    def mouseReleaseEvent(self, event: QSinglePointEvent) -> None:
        self._panning_from = None
        if event.button() == self._tool_button:
            self._release()
        self._update_cursor()

    def tabletEvent(self, event: QTabletEvent) -> None:
        handlers = {QEvent.Type.TabletPress: self.mousePressEvent, QEvent.Type.TabletRelease: self.mouseReleaseEvent}
        handlers.get(event.type(), self.mouseMoveEvent)(event)
        event.accept()  # or it would come again as a mouse event

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := _ARROWS.get(event.key()):
            screen_pixels = 10 if Qt.KeyboardModifier.ShiftModifier in event.modifiers() else 1
            self.tool.nudge(QPointF(*direction) * screen_pixels / self._zoom)
        else:
            super().keyPressEvent(event)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.setFocus()  # so that Space and Tab act on what is under the pointer

    def leaveEvent(self, event: QEvent) -> None:
        self.tool.hover(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._held.clear()
        self.update()

    def event(self, event: QEvent) -> bool:
        # Here and not in keyPressEvent, which Tab never reaches. Shift+Tab still moves the focus.
        is_key = event.type() in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease)
        if not (is_key and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Space)):
            return super().event(event)
        if not event.isAutoRepeat():
            (self._held.add if event.type() == QEvent.Type.KeyPress else self._held.discard)(event.key())
            self._update_cursor()
            self.update()
        return True

    def _frame(self, area: QRectF) -> None:
        room = QRectF(self.rect()).adjusted(self._margin, self._margin, -self._margin, -self._margin)
        zoom = min(room.width() / area.width(), room.height() / area.height())
        self._move(zoom, room.center() - area.center() * zoom)
        self._fitted = area

    def _move(self, zoom: float, origin: QPointF) -> None:
        self._zoom, self._origin, self._fitted = zoom, origin, None
        self.update()

    def _release(self) -> None:
        if self.using_tool:
            self._tool_button = None
            self.tool.release()
            self.released.emit()

    def _pointer(self, event: QSinglePointEvent) -> Pointer:
        alt = Qt.KeyboardModifier.AltModifier in event.modifiers()
        return Pointer(
            (event.position() - self._origin) / self._zoom,
            self._zoom,
            opposite=alt or self._tool_button == Qt.MouseButton.RightButton,
            eraser_end=event.pointerType() == QPointingDevice.PointerType.Eraser,
            pressure=event.pressure() if isinstance(event, QTabletEvent) else 1,
            double_click=event.type() == QEvent.Type.MouseButtonDblClick,
        )

    def _repaint_area(self, area: QRectF) -> None:
        self.update(self.rect() if area.isNull() else self.to_screen.mapRect(area).toRect().adjusted(-4, -4, 4, 4))

    def _update_cursor(self) -> None:
        if self._panning_from is not None:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        else:
            self.setCursor(Qt.CursorShape.OpenHandCursor if Qt.Key.Key_Space in self._held else self.tool.cursor())
