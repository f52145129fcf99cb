"""Step 3: place the garment by its four corners, the model's joints, and pins."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QActionGroup, QImage
from PySide6.QtWidgets import QSizePolicy

from core.masks.parts import Category
from core.project.store import Role
from studio.canvas.corners import CornerTool
from studio.canvas.handles import HandleTool
from studio.canvas.joints import JointTool
from studio.canvas.picture import CanvasPicture
from studio.canvas.pins import PinTool
from studio.canvas.view import Canvas
from studio.empty_state import Note
from studio.panels.controls import Strip, action, label
from studio.panels.step import StepPanel
from studio.state.pair import Pair
from studio.state.session import Session

TOOLS: dict[type[HandleTool], tuple[str, str, str]] = {
    CornerTool: ("Corners", "C", "vector-square"),
    JointTool: ("Joints", "J", "person-standing"),
    PinTool: ("Pins", "N", "pin"),
}
_REMEDY = "Brush the area in at Correct Model or Correct Garment, or choose another photo."


class PlaceStep(StepPanel):
    title = "Place"
    tip = "Place the garment on the model"

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self._pair: Pair | None = None
        self._kind: type[HandleTool] = CornerTool
        self.tools, group = {}, QActionGroup(self)
        for kind, (text, key, icon) in TOOLS.items():
            self.tools[kind] = group.addAction(action(self, text, partial(self._use, kind), [key], icon, True))
        self.tools[CornerTool].setChecked(True)
        self.reset = action(self, "Reset", self._reset, icon="rotate-ccw", tip="Reset all that was done with this tool")
        switch = partial(action, self, checkable=True)
        self.tuck = switch("Tuck In", self._set_tucked, ["T"], "arrow-down-to-line")
        self.over = switch("Wear Over", self._set_worn_over, ["O"], "layers", tip="Wear it as a jacket, over the top")
        self.keep_on = switch(
            "Keep On", self._set_kept_on, icon="lock", tip="Keep it on while you choose another, to make an outfit"
        )
        self.strip = Strip()
        self.strip.add_section("Adjust", *self.tools.values(), self.reset)
        self.strip.add_section("Wear", self.tuck, self.over, self.keep_on)
        self.strip.column.addStretch()
        self._names = label(style="aside")
        self._names.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.lay_out(self._names)

    async def enter(self, photo: CanvasPicture) -> None:
        self._pair = pair = self.session.pair
        for each in (self.tuck, self.over):
            each.setEnabled(pair is not None and pair.category is Category.UPPER)
        self.keep_on.setEnabled(pair is not None)
        model, garment = map(self.session.chosen, Role)
        self._names.setText(f"{garment.label} on {model.label}" if model and garment else "")
        if pair:
            self.keep_on.setChecked(pair.garment.digest in self.session.kept_on)
            self.said.emit("Fitting the garment…")
            pair.drafted.connect(self._show_draft)
            pair.unfit.connect(self._show_problem)
            for change in pair.changes:
                change.connect(self._redraw)
            self._offer_history()
            pair.redraw()

    def leave(self) -> None:
        if self._pair:
            self._pair.drafted.disconnect(self._show_draft)
            self._pair.unfit.disconnect(self._show_problem)
            for change in self._pair.changes:
                change.disconnect(self._redraw)
            self._pair = None

    def _redraw(self) -> None:
        if self._pair:
            self._pair.redraw()

    def _offer_history(self) -> None:
        if pair := self._pair:
            self.history_changed.emit(pair.pose_history if self._kind is JointTool else pair.history)

    def _use(self, kind: type[HandleTool]) -> None:
        self._kind = kind
        self.wanted.emit()
        self._offer_history()
        self._redraw()

    def _show_draft(self, draft: QImage) -> None:
        if pair := self._pair:
            self.tuck.setChecked(pair.tucked)
            self.over.setChecked(pair.placement.committed.worn_over)
            self.canvas.show_picture(CanvasPicture(pair.model.photo.size, (draft,)))
            if not isinstance(self.canvas.tool, self._kind):
                self.canvas.use_tool(self._kind(pair))
                self.canvas.refit()
            self.said.emit(pair.flag if pair.flag and self._kind is CornerTool else self._kind.hint)

    def _show_problem(self, problem: str) -> None:
        self.canvas.show_picture(None, Note(f"{problem}\n{_REMEDY}", "Nothing to place", "image-off"))
        self.said.emit("")

    def _set_tucked(self) -> None:
        if pair := self._pair:
            pair.placement.drag(replace(pair.placement.committed, tucked=self.tuck.isChecked(), worn_over=False))
            pair.placement.commit("Tuck", pair.history)

    def _set_worn_over(self) -> None:
        if pair := self._pair:
            pair.placement.drag(replace(pair.placement.committed, worn_over=self.over.isChecked()))
            pair.placement.commit("Wear Over", pair.history)

    def _set_kept_on(self) -> None:
        if self._pair:
            self.session.keep_on(self._pair.garment.digest, self.keep_on.isChecked())

    def _reset(self) -> None:
        if pair := self._pair:
            placed = pair.placement.committed
            if self._kind is JointTool:
                pair.pose.drag(None)
            else:
                pair.placement.drag(
                    replace(placed, pins=())
                    if self._kind is PinTool
                    else replace(placed, corners=None, moved_from=None)
                )
            pair.pose.commit("Reset", pair.pose_history)
            pair.placement.commit("Reset", pair.history)
