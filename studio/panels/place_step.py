"""Step 3: move the garment by its four corners."""

from PySide6.QtGui import QImage

from core.masks.parts import Category
from studio.canvas.corners import CornerTool
from studio.canvas.picture import CanvasPicture
from studio.canvas.view import Canvas
from studio.panels.controls import action, button, row
from studio.panels.step import StepPanel
from studio.state.pair import Pair
from studio.state.session import Session


class PlaceStep(StepPanel):
    title = "Place"
    keys = ("C",)

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self._pair: Pair | None = None
        self.reset = action(self, "Reset Corners", self._reset, icon="backup-restore")
        self.tuck = action(self, "Tuck In", self._set_tucked, ["T"], "tshirt-crew-outline", checkable=True)
        self.lay_out(row(button(self.tuck), button(self.reset), None))

    async def enter(self, photo: CanvasPicture) -> None:
        self._pair = pair = self.session.pair
        self.tuck.setEnabled(pair is not None and pair.category is Category.UPPER)
        if pair:
            self.said.emit("Fitting the garment…")
            pair.drafted.connect(self._show_draft)
            pair.unfit.connect(self._show_problem)
            for photo_in_use in (pair.model, pair.garment):
                photo_in_use.edited.connect(self._redraw)  # an edit may still have been on its way
            self.history_changed.emit(pair.placement.history)
            pair.redraw()

    def leave(self) -> None:
        if self._pair:
            self._pair.drafted.disconnect(self._show_draft)
            self._pair.unfit.disconnect(self._show_problem)
            for photo_in_use in (self._pair.model, self._pair.garment):
                photo_in_use.edited.disconnect(self._redraw)
            self._pair = None

    def _redraw(self) -> None:
        if self._pair:
            self._pair.redraw()

    def _show_draft(self, draft: QImage) -> None:
        if self._pair:
            self.tuck.setChecked(self._pair.tucked)
            self.canvas.show_picture(CanvasPicture(self._pair.model.photo.size, (draft,)))
            if not isinstance(self.canvas.tool, CornerTool):
                self.canvas.use_tool(CornerTool(self._pair))
                self.canvas.refit()
                self.said.emit("Drag a corner to shape the garment, or its middle to move it. Then press Run.")

    def _show_problem(self, problem: str) -> None:
        self.canvas.show_picture(None, f"{problem}\nBrush the area in at step 1 or 2, or choose another photo.")
        self.said.emit("")

    def _set_tucked(self) -> None:
        if self._pair:
            self._pair.placement.tuck(self.tuck.isChecked())

    def _reset(self) -> None:
        if self._pair:
            self._pair.placement.drag(None)
            self._pair.placement.commit("Reset Corners")
