"""The middle of the window: the steps, and the canvas that they share."""

import asyncio
from weakref import WeakKeyDictionary

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoGroup
from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout, QWidget

from core.images import Photo
from core.project.store import Role
from studio.canvas.picture import CanvasPicture
from studio.canvas.tool import Tool
from studio.canvas.view import Canvas
from studio.panels.controls import action, button, row
from studio.panels.mask_step import GarmentStep, MaskStep, ModelStep
from studio.panels.place_step import PlaceStep
from studio.panels.result_step import ResultStep
from studio.panels.step import StepPanel
from studio.state.session import Session


class Workspace(QWidget):
    said = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._showing: asyncio.Task[None] | None = None
        self._pictures: WeakKeyDictionary[Photo, CanvasPicture] = WeakKeyDictionary()
        self._behind = False
        self._histories = QUndoGroup(self)
        self.canvas = canvas = Canvas()
        self.steps: list[StepPanel] = [
            kind(session, canvas) for kind in (ModelStep, GarmentStep, PlaceStep, ResultStep)
        ]
        self.tabs, self._controls = QTabBar(drawBase=False), QStackedWidget()
        for number, step in enumerate(self.steps, 1):
            self.tabs.setTabToolTip(self.tabs.addTab(f"{number}  {step.title}"), f"{step.title} ({number})")
            self._controls.addWidget(step)
            step.said.connect(self.said)
            step.history_changed.connect(self._use_history)
            action(self, step.title, lambda step=step: self.go_to(type(step)), [str(number), *step.keys])  # type: ignore[misc]
        # A mask step's own B and E work while it shows; from the other steps they lead back to the model's mask.
        self._to_brush = [
            action(self, name, lambda erases=erases: self._back_to_brush(erases), [key])  # type: ignore[misc]
            for name, key, erases in (("Brush", "B", False), ("Erase", "E", True))
        ]
        self.undo = action(self, "&Undo", lambda: self._step_history(-1), ["Ctrl+Z"], "undo")
        self.redo = action(self, "&Redo", lambda: self._step_history(1), ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
        for each, possible in (
            (self.undo, self._histories.canUndoChanged),
            (self.redo, self._histories.canRedoChanged),
        ):
            each.setEnabled(False)
            possible.connect(each.setEnabled)
        self.zooms = [
            action(self, "Zoom &In", lambda: canvas.zoom_by(1.4), ["Ctrl++", "Ctrl+="], "magnify-plus-outline"),
            action(self, "Zoom &Out", lambda: canvas.zoom_by(1 / 1.4), ["Ctrl+-"], "magnify-minus-outline"),
            action(self, "&Fit", canvas.fit, ["Ctrl+0"], "fit-to-screen-outline"),
            action(self, "&Actual Size", canvas.actual_size, ["Ctrl+1"]),
        ]
        shared = (button(each, with_text=False) for each in (self.undo, self.redo, *self.zooms[:3]))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.tabs)
        layout.addWidget(row(self._controls, *shared))
        layout.addWidget(canvas, 1)
        self.tabs.currentChanged.connect(self._refresh)
        self.tabs.currentChanged.connect(lambda: canvas.setFocus())
        session.changed.connect(self._refresh_when_free)
        canvas.released.connect(self._catch_up)
        session.runner.started.connect(lambda: self.go_to(ResultStep))
        session.runner.ended.connect(self._after_run)
        self._refresh()

    @property
    def step(self) -> StepPanel:
        return self.steps[self.tabs.currentIndex()]

    def go_to(self, kind: type[StepPanel]) -> None:
        if isinstance(self.step, kind):
            self._refresh()
        self.tabs.setCurrentIndex([type(step) for step in self.steps].index(kind))

    def _refresh_when_free(self) -> None:
        """The other photo may finish loading in the middle of a stroke."""
        self._behind = True
        if not self.canvas.using_tool:
            self._refresh()

    def _catch_up(self) -> None:
        if self._behind:
            self._refresh()

    def _after_run(self) -> None:
        if isinstance(self.step, ResultStep) and not self._session.workers.closing.is_set():
            self._refresh()

    def _back_to_brush(self, erases: bool) -> None:
        self.go_to(ModelStep)
        if isinstance(self.step, MaskStep):
            (self.step.eraser if erases else self.step.brush).trigger()

    def _step_history(self, direction: int) -> None:
        self.canvas.finish_gesture()
        (self._histories.undo if direction < 0 else self._histories.redo)()

    def _use_history(self, history: object) -> None:
        self._histories.setActiveStack(history)  # type: ignore[arg-type]

    def _refresh(self) -> None:
        self._behind = False
        if self._showing:
            self._showing.cancel()
        self.canvas.use_tool(Tool())
        for step in self.steps:
            step.leave()
        self._use_history(None)
        self._controls.setCurrentWidget(self.step)
        for each in self._to_brush:
            each.setEnabled(not isinstance(self.step, MaskStep))
        self._showing = self._session.workers.start(self._show(self.step))

    async def _show(self, step: StepPanel) -> None:
        session = self._session
        for role in [step.role] if isinstance(step, MaskStep) else Role:
            problem = session.problems.get(role) if session.chosen(role) else f"Add a {role} photo to go on."
            if problem:
                if not (isinstance(step, ResultStep) and await step.show_result(None)):
                    self.canvas.show_picture(None, problem)
                    self.said.emit("")
                return
        self.said.emit("Finding the clothes…")
        if (photo := session.photos.get(step.role)) is None:
            return
        if photo not in self._pictures:
            self._pictures[photo] = await session.workers.on_cpu(CanvasPicture.of, photo.pixels)
        self.canvas.original = self._pictures[photo]
        self.canvas.show_picture(self.canvas.original)
        await step.enter(self.canvas.original)
