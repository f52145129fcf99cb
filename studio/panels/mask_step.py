"""Steps 1 and 2: correct a model's masks, and a garment's cut-out."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox

from core.errors import StudioError
from core.masks.layers import Layer
from core.masks.parts import Category
from core.project.store import Role
from studio.canvas.heat_map import HeatMap
from studio.canvas.mask_tool import MaskTool
from studio.canvas.overlay import Overlay
from studio.canvas.picture import CanvasPicture
from studio.canvas.view import Canvas
from studio.panels.controls import action, row
from studio.panels.step import StepPanel
from studio.panels.tool_strip import ToolStrip
from studio.panels.verdict import Verdict
from studio.state.attention import attention_on
from studio.state.open_photo import OpenPhoto
from studio.state.operations import Operation
from studio.state.session import Session

_MEANINGS = {
    Layer.REPLACE: "The coloured area comes off.",
    Layer.FRONT: "The coloured area stays in front: hair, hands, a bag.",
    Layer.CUTOUT: "The coloured area goes on the model.",
}


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # a zoom that strays onto it must not change it


class MaskStep(StepPanel):
    def __init__(self, session: Session, canvas: Canvas, tools: ToolStrip) -> None:
        super().__init__(session, canvas)
        self.choice = _Choice(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.setMinimumWidth(90)  # it gives way on a narrow screen
        self.tool: MaskTool | None = None  # while this step's mask is on the canvas
        self.strip = self._tools = tools
        self._entered_for: object = None
        self.verdict = Verdict(session, canvas)
        self.lay_out(row(self.choice, self.verdict, None))
        tools.changed.connect(self._follow_tools)
        tools.reset_wanted.connect(self._reset)
        tools.operation_chosen.connect(self._operate)

    @property
    def layer(self) -> Layer:
        raise NotImplementedError

    @property
    def category(self) -> Category:
        """Of the mask in view."""
        return self.session.category

    @property
    def is_up_to_date(self) -> bool:
        return self.tool is not None and self._entered_for == self._subject

    async def enter(self, photo: CanvasPicture) -> None:
        opened = self.session.opened(self.role)
        if opened is None:
            return
        self._entered_for = self._subject
        self.history_changed.emit(opened.masks.histories[self.role])
        mask = await opened.editable(self.layer, self.category)
        self._take_tool(opened, await Overlay.of(mask, opened.photo.pixels, self.session.workers))
        self.verdict.show_mask((opened, mask, self.layer, self.category))
        mask.changed.connect(self._say_hint)
        mask.jobs_changed.connect(self._say_hint)
        mask.unaffected.connect(self._say_unaffected)

    def leave(self) -> None:
        if self.tool:
            self.tool.mask.changed.disconnect(self._say_hint)
            self.tool.mask.jobs_changed.disconnect(self._say_hint)
            self.tool.mask.unaffected.disconnect(self._say_unaffected)
            self.tool = None
            self.verdict.show_mask(None)

    @property
    def _subject(self) -> object:
        return self.session.chosen(self.role), self.layer, self.category, self.session.category

    def _take_tool(self, opened: OpenPhoto, overlay: Overlay) -> None:
        self.tool = self._tools.kind(self.session, opened, overlay, self._tools.settings)
        self.tool.progressed.connect(self._say_hint)
        self.canvas.use_tool(self.tool)
        self._say_hint()

    def _follow_tools(self) -> None:
        if self.tool and not isinstance(self.tool, self._tools.kind):
            self._take_tool(self.tool.opened, self.tool.overlay)
        self.canvas.update()
        self._say_hint()

    def _operate(self, operation: Operation) -> None:
        if self.tool:
            self.canvas.finish_gesture()
            self.tool.mask.transform(operation.text, partial(operation.change, self.tool.opened.photo.pixels))

    def _reset(self) -> None:
        if self.tool:
            self.canvas.cancel_gesture()
            self.tool.mask.reset()

    def _say_hint(self) -> None:
        if self.tool is None:
            return
        mask = self.tool.mask
        if mask.working_on:
            state = f"{mask.working_on} is being worked out (Esc cancels)."
        elif self.category is not self.session.category:
            state = f"This mask is for a {self.category.noun}, which the chosen garment is not."
        elif mask.correction is None and (warning := self.tool.opened.warning(self.layer, self.category)):
            state = warning
        elif mask.state.is_empty and not self.tool.has_clicks:
            state = "Nothing was found here." if mask.correction is None else "Nothing is marked."
        else:
            state = _MEANINGS[self.layer]
        self.said.emit(f"{state} {self.tool.hint}")
        self.verdict.refresh()
        self.gesture_changed.emit()

    def _say_unaffected(self, edit: str) -> None:
        self.said.emit(f"{edit} found nothing to change.")


class ModelStep(MaskStep):
    title = "Correct Model"
    tip = "Correct what comes off the model"

    def __init__(self, session: Session, canvas: Canvas, tools: ToolStrip) -> None:
        super().__init__(session, canvas, tools)
        # Undo can lead to the mask for another kind of garment. It shows until anything else is chosen.
        self._visit: tuple[Category, object] | None = None
        self.choice.setAccessibleName("Mask to edit")
        self.choice.addItems([_comes_off(Category.UPPER), "Stays in front"])
        self.choice.currentIndexChanged.connect(self._follow_choice)

    @property
    def layer(self) -> Layer:
        return Layer.FRONT if self.choice.currentIndex() == 1 else Layer.REPLACE

    @property
    def category(self) -> Category:
        return self._visit[0] if self._visit and self._visit[1] == self._photos else self.session.category

    async def enter(self, photo: CanvasPicture) -> None:
        if self.category is self.session.category:
            self._visit = None
        self._show_choice(self.layer)
        await super().enter(photo)

    def reveal(self, subject: str) -> None:
        if subject != self.layer.saved_name(self.category):
            category = next((each for each in Category if Layer.REPLACE.saved_name(each) == subject), None)
            self._visit = (category, self._photos) if category else None
            self._show_choice(Layer.REPLACE if category else Layer.FRONT)
            self.session.changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._visit = None

    @property
    def _photos(self) -> object:
        return [self.session.chosen(role) for role in Role]

    def _follow_choice(self) -> None:
        self._visit = None
        self.session.changed.emit()

    def _show_choice(self, layer: Layer) -> None:
        with QSignalBlocker(self.choice):
            self.choice.setItemText(0, _comes_off(self.session.category))
            self.choice.removeItem(2)
            if visiting := self.category is not self.session.category:
                self.choice.addItem(_comes_off(self.category))
            self.choice.setCurrentIndex(2 if visiting else 1 if layer is Layer.FRONT else 0)


class GarmentStep(MaskStep):
    title = "Correct Garment"
    tip = "Correct the garment's cut-out"
    role = Role.GARMENT

    def __init__(self, session: Session, canvas: Canvas, tools: ToolStrip) -> None:
        super().__init__(session, canvas, tools)
        self.choice.setAccessibleName("Kind of garment")
        self.choice.addItems([category.noun.title() for category in Category])
        self.choice.activated.connect(lambda index: session.set_category(list(Category)[index]))
        self.attention = action(self, "Show What the &Engine Notices", session.changed.emit, checkable=True)
        self.attention.setEnabled(False)
        tools.wanted.connect(self._back_to_mask)

    @property
    def layer(self) -> Layer:
        return Layer.CUTOUT

    async def enter(self, photo: CanvasPicture) -> None:
        self.choice.setCurrentIndex(list(Category).index(self.session.category))
        if not self.attention.isChecked():
            await super().enter(photo)
        elif opened := self.session.opened(self.role):
            await self._show_attention(opened)

    def showEvent(self, event: QShowEvent) -> None:
        self.attention.setEnabled(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.attention.setChecked(False)
            self.attention.setEnabled(False)

    @property
    def _subject(self) -> object:
        return super()._subject, self.attention.isChecked()

    async def _show_attention(self, opened: OpenPhoto) -> None:
        """Choosing anything else cancels this, and so drops its answer."""
        self.said.emit("Looking at the garment…")
        try:
            found = await attention_on(opened, self.category, self.session.workers)
        except StudioError as error:
            self.session.workers.failed.emit(str(error))
            self._back_to_mask()
        else:
            self.canvas.use_tool(HeatMap(opened.photo.size, found.heat, found.keypoints))
            self.said.emit("The engine looks most at the bright places, and dots are its key points. B goes back.")

    def _back_to_mask(self) -> None:
        if self.attention.isChecked():
            self.attention.trigger()


def _comes_off(category: Category) -> str:
    return f"Comes off for a {category.noun}"
