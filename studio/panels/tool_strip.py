"""The tools beside the canvas, which both mask steps share."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QSlider, QWidget

from core.hub import SAM
from studio.canvas.brush import Brush
from studio.canvas.click_select import ClickSelect
from studio.canvas.fill import Fill
from studio.canvas.mask_tool import MaskTool, ToolSettings
from studio.canvas.polygon import Polygon
from studio.panels.controls import Strip, action, label, slider
from studio.panels.dialogs import allow_download
from studio.state.operations import OPERATIONS, Operation
from studio.state.session import Session


class ToolStrip(Strip):
    wanted = Signal()  # a tool's key or button was pressed
    changed = Signal()  # the tool, or its settings
    operation_chosen = Signal(Operation)
    reset_wanted = Signal()

    def __init__(self, session: Session, owner: QWidget) -> None:
        """The keys belong to `owner`, so that they work while the strip is hidden."""
        super().__init__()
        self._session = session
        self.kind: type[MaskTool] = Brush
        self.settings = ToolSettings()
        choice = partial(action, owner, checkable=True)
        self.brush = choice("Brush", lambda: self._pick(Brush, subtracts=False), ["B"], "brush")
        self.eraser = choice("Erase", lambda: self._pick(Brush, subtracts=True), ["E"], "eraser")
        self.fill = choice("Fill", lambda: self._pick(Fill), ["F"], "paint-bucket", tip="Fill an area of one colour")
        self.polygon = choice("Polygon", lambda: self._pick(Polygon), ["P"], "pentagon", tip="Click round a shape")
        self.select = choice("Select", self._ask_for_select, ["S"], "mouse-pointer-click", tip="Click a whole thing")
        self.add = choice(
            "Add", lambda: self._pick(subtracts=False), icon="circle-plus", tip="The tool adds to the mask (X swaps)"
        )
        self.subtract = choice(
            "Subtract", lambda: self._pick(subtracts=True), icon="circle-minus", tip="The tool takes away (X swaps)"
        )
        self.tools = [self.brush, self.eraser, self.fill, self.polygon, self.select]
        for group in (self.tools, (self.add, self.subtract)):
            exclusive = QActionGroup(self)
            for each in group:
                exclusive.addAction(each)
        self.adjustments = [
            action(owner, "Swap Add and Subtract", lambda: self._pick(subtracts=not self.settings.subtracts), ["X"]),
            action(owner, "Less Size or Tolerance", lambda: self._nudge(-1), ["["]),
            action(owner, "More Size or Tolerance", lambda: self._nudge(1), ["]"]),
        ]
        self.operations = {operation.text: self._action_for(operation) for operation in OPERATIONS}
        self.reset = action(self, "Reset", self.reset_wanted.emit, icon="rotate-ccw", tip="Go back to the prediction")
        self._sliders = {
            "width": self._slider("width", "Brush size", 200),
            "tolerance": self._slider("tolerance", "How far a colour may differ and still be filled", 40),
        }
        self._slider_name = label(style="caption")
        self.add_section("Tools", *self.tools)
        self.add_section("Mode", self.add, self.subtract, self._slider_name, *self._sliders.values())
        self.add_section("Whole mask", *self.operations.values(), self.reset)
        self.column.addStretch()
        self._show_settings()
        session.selector.gave_up.connect(self._leave_select)

    def _action_for(self, operation: Operation) -> QAction:
        chosen = partial(self.operation_chosen.emit, operation)
        return action(self, operation.text, chosen, icon=operation.icon, tip=operation.tip)

    def _slider(self, setting: str, tip: str, most: int) -> QSlider:
        def store(value: int) -> None:
            setattr(self.settings, setting, value)
            self._show_settings()
            self.changed.emit()

        made = slider(f"{tip} ([ and ])", 1, most, getattr(self.settings, setting))
        made.valueChanged.connect(store)
        return made

    @property
    def _slider_in_use(self) -> QSlider:
        return self._sliders["tolerance" if self.kind is Fill else "width"]

    def _nudge(self, direction: int) -> None:
        value = self._slider_in_use.value()
        self._slider_in_use.setValue(int(value * 1.25) + 1 if direction > 0 else int(value / 1.25))
        self.wanted.emit()

    def _pick(self, kind: type[MaskTool] | None = None, subtracts: bool | None = None) -> None:
        self.kind = kind or self.kind
        if subtracts is not None:
            self.settings.subtracts = subtracts
        self._show_settings()
        self.changed.emit()
        self.wanted.emit()

    def _ask_for_select(self) -> None:
        async def ask() -> None:
            if await allow_download(self.window(), SAM):
                self._pick(ClickSelect)

        if self._session.selector.needs_download():
            self._show_settings()
            self._session.workers.start(ask())
        else:
            self._pick(ClickSelect)

    def _leave_select(self) -> None:
        if self.kind is ClickSelect:
            self.kind = Brush
            self._show_settings()
            self.changed.emit()

    def _show_settings(self) -> None:
        subtracts = self.settings.subtracts
        brush = self.eraser if subtracts else self.brush
        {Brush: brush, Fill: self.fill, Polygon: self.polygon, ClickSelect: self.select}[self.kind].setChecked(True)
        (self.subtract if subtracts else self.add).setChecked(True)
        self._slider_name.setText(f"{'Tolerance' if self.kind is Fill else 'Size'} {self._slider_in_use.value()}")
        for each in self._sliders.values():
            each.setVisible(each is self._slider_in_use)
        for widget in (self._slider_name, self._slider_in_use):
            widget.setEnabled(self.kind in (Brush, Fill))
