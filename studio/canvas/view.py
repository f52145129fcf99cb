"""The zoomable view of one picture, with a tool over it."""

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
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
from studio.canvas.tool import Pointer, Tool, two_tone
from studio.empty_state import EmptyState, Note

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_HELD_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Space, Qt.Key.Key_M)
_ZOOM_LIMITS = (0.01, 40.0)
_POINTER_STRIDE = 4  # times a nudge
_CROSS_ARM = 9


class Canvas(QWidget):
    released = Signal()

    def __init__(self, margin: int = 28) -> None:
        super().__init__()
        self._margin = margin
        self.picture: CanvasPicture | None = None
        self.original: CanvasPicture | None = None  # shown while Tab is held
        self.tool = Tool()
        self.note: Note | None = None  # shown when there is no picture
        self._empty_state = EmptyState(self, icon_side=56, margin=40)
        self._key_pointer: QPointF | None = None  # on the screen, while the keyboard stands in for the mouse
        self._zoom, self._origin = 1.0, QPointF()
        self._fitted: QRectF | None = None  # what is kept in view, until the user zooms or pans
        self._held: set[int] = set()
        self._panning_from: QPointF | None = None
        self._tool_button: Qt.MouseButton | None = None
        self.setBackgroundRole(QPalette.ColorRole.Dark)
        self.setMouseTracking(True)
        self.setTabletTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 240)
        self.setAccessibleName("Photo")

    @property
    def to_screen(self) -> QTransform:
        return QTransform(self._zoom, 0, 0, self._zoom, self._origin.x(), self._origin.y())

    @property
    def using_tool(self) -> bool:
        return self._tool_button is not None

    def show_picture(self, picture: CanvasPicture | None, note: Note | None = None) -> None:
        """The zoom stays while the pictures are of one size."""
        another_size = picture and (not self.picture or self.picture.size != picture.size)
        self.picture, self.note = picture, note
        self._empty_state.say(note)
        if picture is None:
            self._held.clear()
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
            painter.fillRect(event.rect(), self.palette().brush(self.backgroundRole()))
            if self.picture and Qt.Key.Key_Tab in self._held:
                (self.original or self.picture).paint(painter, self.to_screen)
            elif self.picture:
                self.picture.paint(painter, self.to_screen)
                self.tool.paint(painter, self.to_screen)
                if (at := self._key_pointer) is not None:
                    arms = QPointF(_CROSS_ARM, 0), QPointF(0, _CROSS_ARM)
                    for _ in two_tone(painter):
                        painter.drawLines([QLineF(at - arm, at + arm) for arm in arms])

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
        if self._key_pointer is not None:
            self._key_pointer = None
            self.update()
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
            step = QPointF(*direction) * (10 if Qt.KeyboardModifier.ShiftModifier in event.modifiers() else 1)
            if Qt.Key.Key_Space in self._held:
                self._move(self._zoom, self._origin - step * _POINTER_STRIDE)
            elif not self.tool.nudge(step / self._zoom):
                pointer = self._move_key_pointer(step * _POINTER_STRIDE)
                (self.tool.drag if self.using_tool else self.tool.hover)(pointer)
        elif event.key() == Qt.Key.Key_H:
            self.tool.choose_next()
        else:
            super().keyPressEvent(event)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.setFocus()  # so that Space and Tab act on what is under the pointer

    def leaveEvent(self, event: QEvent) -> None:
        self.tool.hover(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._let_go(Qt.Key.Key_M)
        self._held.clear()
        self._key_pointer = None
        self.update()

    def event(self, event: QEvent) -> bool:
        # Here and not in keyPressEvent, which Tab never reaches. Shift+Tab still moves the focus.
        is_key = event.type() in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease)
        if not (is_key and isinstance(event, QKeyEvent) and event.key() in _HELD_KEYS and self.picture):
            return super().event(event)
        if event.key() == Qt.Key.Key_Tab and self.original is None and event.key() not in self._held:
            return super().event(event)
        if not event.isAutoRepeat():
            (self._hold if event.type() == QEvent.Type.KeyPress else self._let_go)(event.key())
            self._update_cursor()
            self.update()
        return True

    def _hold(self, key: int) -> None:
        self._held.add(key)
        if key == Qt.Key.Key_M and not self.using_tool:
            self._tool_button = Qt.MouseButton.NoButton
            self.tool.press(self._move_key_pointer(QPointF()))

    def _let_go(self, key: int) -> None:
        self._held.discard(key)
        if key == Qt.Key.Key_M and self._tool_button == Qt.MouseButton.NoButton:
            self._release()

    def _move_key_pointer(self, by: QPointF) -> Pointer:
        at = (QRectF(self.rect()).center() if self._key_pointer is None else self._key_pointer) + by
        self._key_pointer = QPointF(min(max(at.x(), 0), self.width()), min(max(at.y(), 0), self.height()))
        self.update()
        return Pointer((self._key_pointer - self._origin) / self._zoom, self._zoom)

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
