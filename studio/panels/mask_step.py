"""Steps 1 and 2: correct a model's masks, and a garment's cut-out."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QColor, QWheelEvent
from PySide6.QtWidgets import QComboBox, QSlider

from core.masks.parts import Category
from core.project.store import Role
from studio.canvas.brush import Brush, BrushTip
from studio.canvas.picture import CanvasPicture
from studio.canvas.view import Canvas
from studio.panels.controls import action, button, label, row
from studio.panels.step import StepPanel
from studio.state.open_photo import Layer
from studio.state.session import Session

_OVERLAY_COLOURS = (QColor("#ff2d95"), QColor("#00d0ff"))
_KINDS = {Category.UPPER: "Top", Category.LOWER: "Bottom", Category.DRESS: "Dress"}
_HINTS = {
    Layer.REPLACE: "The coloured area comes off. Brush in any of the old garment that it misses.",
    Layer.FRONT: "The coloured area stays in front of the new garment: hair, hands, a bag.",
    Layer.CUTOUT: "The coloured area goes on the model. Erase anything that is not the garment.",
}


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # a zoom that strays onto it must not change it


class MaskStep(StepPanel):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self.choice = choice = _Choice()
        self._tip = BrushTip()
        self.brush = action(self, "Brush", lambda: self._set_erasing(False), ["B"], "brush", checkable=True)
        self.eraser = action(self, "Erase", lambda: self._set_erasing(True), ["E"], "eraser", checkable=True)
        tools = QActionGroup(self)
        for tool in (self.brush, self.eraser):
            tools.addAction(tool)
        self.brush.setChecked(True)
        action(self, "Swap Brush and Eraser", lambda: self._set_erasing(not self._tip.erases), ["X"])
        size = QSlider(Qt.Orientation.Horizontal)
        size.setRange(1, 200)
        size.setValue(self._tip.width)
        size.setToolTip("Size ([ and ])")
        size.setAccessibleName("Brush size")
        size.setMaximumWidth(120)
        size.valueChanged.connect(self._set_width)
        action(self, "Smaller Brush", lambda: size.setValue(int(size.value() / 1.25)), ["["])
        action(self, "Larger Brush", lambda: size.setValue(int(size.value() * 1.25) + 1), ["]"])
        self.reset = action(self, "Reset", lambda: session.workers.start(self._reset()), icon="backup-restore")
        self.reset.setToolTip("Go back to the predicted mask")
        self.lay_out(
            row(choice, button(self.brush), button(self.eraser), label("Size"), size, button(self.reset), None)
        )

    @property
    def layer(self) -> Layer:
        raise NotImplementedError

    async def enter(self, photo: CanvasPicture) -> None:
        opened = self.session.opened(self.role)
        if opened is None:
            return
        mask = await opened.mask(self.layer, self.session.category)
        under = opened.photo.pixels[::16, ::16][mask.live[::16, ::16] > 0]
        is_reddish = under.size and under[:, 0].mean() > under[:, 1].mean() + 20
        self.canvas.use_tool(Brush(mask, self._tip, _OVERLAY_COLOURS[1 if is_reddish else 0]))
        self.history_changed.emit(mask.history)
        self.said.emit(
            _HINTS[self.layer] if under.size else "Nothing was found here. Brush the area in, if there is one."
        )

    def _set_erasing(self, erases: bool) -> None:
        self._tip.erases = erases
        (self.eraser if erases else self.brush).setChecked(True)
        self.canvas.update()

    def _set_width(self, width: int) -> None:
        self._tip.width = width
        self.canvas.update()

    async def _reset(self) -> None:
        if opened := self.session.opened(self.role):
            layer, category = self.layer, self.session.category
            predicted = await self.session.workers.on_cpu(opened.predicted, layer, category)
            (await opened.mask(layer, category)).set(predicted, "Reset Mask")


class ModelStep(MaskStep):
    title = "Model mask"

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self.choice.setAccessibleName("Mask to edit")
        self.choice.addItems(["Comes off for a bottom", "Stays in front"])
        self.choice.currentIndexChanged.connect(session.changed)

    @property
    def layer(self) -> Layer:
        return (Layer.REPLACE, Layer.FRONT)[self.choice.currentIndex()]

    async def enter(self, photo: CanvasPicture) -> None:
        self.choice.setItemText(0, f"Comes off for a {_KINDS[self.session.category].lower()}")
        await super().enter(photo)


class GarmentStep(MaskStep):
    title = "Garment cut-out"
    role = Role.GARMENT

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self.choice.setAccessibleName("Kind of garment")
        self.choice.addItems(list(_KINDS.values()))
        self.choice.activated.connect(lambda index: session.set_category(list(Category)[index]))

    @property
    def layer(self) -> Layer:
        return Layer.CUTOUT

    async def enter(self, photo: CanvasPicture) -> None:
        self.choice.setCurrentIndex(list(Category).index(self.session.category))
        await super().enter(photo)
