"""Step 4: watch a run, then compare its result with the photo."""

from pathlib import Path

from core.images import load_photo
from core.project.store import Role
from studio.canvas.picture import CanvasPicture
from studio.canvas.preview import Preview
from studio.canvas.view import Canvas
from studio.canvas.wipe import Wipe
from studio.panels.controls import action, button, row
from studio.panels.step import StepPanel
from studio.state.session import Session


class ResultStep(StepPanel):
    title = "Result"

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self.compare = action(self, "Before / After", session.changed.emit, ["W"], "compare-horizontal", checkable=True)
        self.lay_out(row(button(self.compare), None))

    async def enter(self, photo: CanvasPicture) -> None:
        session = self.session
        if self._is_running:
            preview = Preview()
            session.runner.stepped.connect(preview.show_step)
            self.canvas.use_tool(preview)
            self.said.emit("The preview is rough. The finished picture has the photo's full detail.")
        elif not await self.show_result(photo) and session.pair:
            busy = "Another try-on is running. " if session.runner.pair else ""
            self.canvas.show_picture(None, f"{busy}Press Run to try this garment on this model.")
            self.said.emit("")

    async def show_result(self, photo: CanvasPicture | None) -> bool:
        """False if there is none. A result outlives its photos, so `photo` may be missing, or another model's."""
        session, result, pair = self.session, self.session.result, self.session.pair
        if result is None:
            return False
        model = session.chosen(Role.MODEL)
        self.canvas.original = before = photo if model and model.digest == result.model else None
        self.canvas.show_picture(await session.workers.on_cpu(_picture, result.path))
        if before and self.compare.isChecked():
            self.canvas.use_tool(Wipe(before))
        advice = result.flag or "Export when you are happy with it."
        self.said.emit(f"{advice} Hold Tab to see the original." if before else advice)
        if pair and (pair.model.digest, pair.garment.digest) == (result.model, result.garment):
            request = await pair.request()
            if await session.workers.on_cpu(request.edits_digest) != result.edits:
                self.said.emit("This was made before your last change. Press Run to make it again.")
        return True

    @property
    def _is_running(self) -> bool:
        running, chosen = self.session.runner.pair, self.session.pair
        return bool(running and chosen and running.placement is chosen.placement)


def _picture(path: Path) -> CanvasPicture:
    return CanvasPicture.of(load_photo(path).pixels)
