"""Step 4: watch a run, then compare its result with the photo."""

from pathlib import Path

from core.images import load_photo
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
        session, running = self.session, self.session.runner.pair
        if running and session.pair and running.placement is session.pair.placement:
            preview = Preview()
            session.runner.stepped.connect(preview.show_step)
            self.canvas.use_tool(preview)
            self.said.emit("The preview is rough. The finished picture has the photo's full detail.")
        elif session.result:
            self.canvas.show_picture(await session.workers.on_cpu(_picture, session.result.path))
            if self.compare.isChecked():
                self.canvas.use_tool(Wipe(photo))
            self.said.emit("Hold Tab to see the original. Export when you are happy with it.")
        elif session.pair:
            self.canvas.show_picture(None, "Press Run to try this garment on this model.")
            self.said.emit("")


def _picture(path: Path) -> CanvasPicture:
    return CanvasPicture.of(load_photo(path).pixels)
