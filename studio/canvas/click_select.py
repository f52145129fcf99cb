"""Adds or subtracts a whole thing from clicks on it."""

import asyncio
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from core.arrays import Mask, size_within
from core.masks.click_select import Click, Selection, select
from studio.canvas.mask_tool import MaskTool, ToolSettings, sign
from studio.canvas.overlay import Overlay, Sketch
from studio.canvas.tool import Pointer
from studio.state.open_photo import OpenPhoto
from studio.state.session import Session
from studio.theme import ACCENT

_SKETCH_SIDE = 2048
_CLICK_RADIUS = 7
_SUBTRACTING = QColor("#d92d20")


@dataclass(eq=False)
class _Gesture:
    """The first click says whether the thing is added or subtracted. Clicks of the other sign are not on it."""

    subtracts: bool
    clicks: list[Click] = field(default_factory=list)
    answers: list[asyncio.Task[Selection]] = field(default_factory=list)  # one for each click


class ClickSelect(MaskTool):
    def __init__(self, session: Session, opened: OpenPhoto, overlay: Overlay, settings: ToolSettings) -> None:
        super().__init__(session, opened, overlay, settings)
        self._gesture: _Gesture | None = None
        self._sketching: asyncio.Task[None] | None = None
        self._preparing = session.workers.start(session.selector.embedding(opened))

    @property
    def hint(self) -> str:
        if self._gesture:
            return "Click where it is wrong: + puts in, \N{MINUS SIGN} leaves out. Enter keeps it; Esc cancels."
        return f"Click a thing to {self.verb} it; the right button does the opposite."

    @property
    def has_clicks(self) -> bool:
        return self._gesture is not None

    def press(self, pointer: Pointer) -> None:
        if pointer.double_click or not self.is_on_photo(pointer):
            return
        subtracts = self.subtracts(pointer)
        gesture = self._gesture = self._gesture or _Gesture(subtracts)
        gesture.clicks.append(Click((pointer.point.x(), pointer.point.y()), subtracts == gesture.subtracts))
        earlier = gesture.answers[-1] if gesture.answers else None
        gesture.answers.append(self.session.workers.start(self._answer(gesture.clicks.copy(), earlier)))
        self._refresh()

    def finish(self) -> None:
        """Clicks that still wait for the photo's embedding take effect when it comes, even out of view."""
        if (gesture := self._gesture) is None:
            return

        async def find_area() -> Mask:
            return await self.session.workers.on_cpu((await gesture.answers[-1]).mask, self.opened.photo.size)

        sketching, self._gesture, self._sketching = self._sketching, None, None
        job = self.mask.mark("Select", find_area, gesture.subtracts)
        job.add_done_callback(lambda _: self._drop(gesture, sketching))
        self._refresh()

    def take_back(self) -> bool:
        if self._gesture is None:
            return super().take_back()
        if len(self._gesture.clicks) == 1:
            return self.cancel()
        self._gesture.clicks.pop()
        self._gesture.answers.pop().cancel()
        self._refresh()
        return True

    def cancel(self) -> bool:
        if self._gesture is None:
            return super().cancel()
        self._drop(self._gesture, self._sketching)
        self._gesture = None
        self._refresh()
        return True

    def put_down(self) -> None:
        self._preparing.cancel()

    def paint_gesture(self, painter: QPainter, to_screen: QTransform) -> None:
        if gesture := self._gesture:
            for click in gesture.clicks:
                at, subtracts = to_screen.map(QPointF(*click.point)), click.inside == gesture.subtracts
                painter.setPen(QPen(QColor("white"), 1.5))
                painter.setBrush(_SUBTRACTING if subtracts else ACCENT)
                painter.drawEllipse(at, _CLICK_RADIUS, _CLICK_RADIUS)
                painter.drawLines(sign(at, _CLICK_RADIUS / 2, subtracts))

    async def _answer(self, clicks: list[Click], earlier: asyncio.Task[Selection] | None) -> Selection:
        before = await asyncio.shield(earlier) if earlier else None
        embedding = await self.session.selector.embedding(self.opened)
        return await self.session.workers.on_cpu(select, embedding, clicks, before)

    async def _sketch(self, gesture: _Gesture) -> None:
        selection = await asyncio.shield(gesture.answers[-1])
        area = await self.session.workers.on_cpu(selection.mask, size_within(self.opened.photo.size, _SKETCH_SIDE))
        self.overlay.sketch(gesture, Sketch(area, gesture.subtracts))

    def _refresh(self) -> None:
        if self._sketching:
            self._sketching.cancel()
        self._sketching = self.session.workers.start(self._sketch(self._gesture)) if self._gesture else None
        self.repaint()
        self.progressed.emit()

    def _drop(self, gesture: _Gesture, sketching: asyncio.Task[None] | None) -> None:
        for task in filter(None, (sketching, *gesture.answers)):
            task.cancel()
        self.overlay.sketch(gesture, None)
