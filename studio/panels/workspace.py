"""The middle of the window: the steps, and the canvas that they share."""

import asyncio
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from core.images import Photo
from core.project.store import Role
from studio.canvas.mask_tool import MaskTool
from studio.canvas.picture import CanvasPicture
from studio.canvas.tool import Tool
from studio.canvas.view import Canvas
from studio.panels.controls import action, button, row
from studio.panels.mask_step import GarmentStep, MaskStep, ModelStep
from studio.panels.place_step import PlaceStep
from studio.panels.result_step import ResultStep
from studio.panels.step import StepPanel
from studio.panels.tool_strip import ToolStrip
from studio.state.history import History
from studio.state.session import Session


class Workspace(QWidget):
    said = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._showing: asyncio.Task[None] | None = None
        self._pictures: WeakKeyDictionary[Photo, CanvasPicture] = WeakKeyDictionary()
        self._behind = False
        self._history: History | None = None
        self.canvas = canvas = Canvas()
        self.tools = ToolStrip(session, self)
        self.steps: list[StepPanel] = [
            *(kind(session, canvas, self.tools) for kind in (ModelStep, GarmentStep)),
            PlaceStep(session, canvas),
            result_step := ResultStep(session, canvas),
        ]
        self._review_strip = result_step.strip
        self._undid_project_step = False
        self.tabs, self._controls = QTabBar(drawBase=False), QStackedWidget()
        for number, step in enumerate(self.steps, 1):
            self.tabs.setTabToolTip(self.tabs.addTab(f"{number}  {step.title}"), f"{step.title} ({number})")
            self._controls.addWidget(step)
            step.said.connect(self.said)
            step.history_changed.connect(self._use_history)
            step.gesture_changed.connect(self._enable_actions)
            step.wanted.connect(partial(self.tabs.setCurrentIndex, number - 1))
            action(self, step.title, partial(self.go_to, type(step)), [str(number)])
        self.addActions([tool for step in self.steps if isinstance(step, PlaceStep) for tool in step.tools.values()])
        self.undo = action(self, "&Undo", self._undo, ["Ctrl+Z"], "undo")
        self.redo = action(self, "&Redo", self._redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
        self._on_clicks = [
            action(self, "Finish", canvas.finish_gesture, ["Return", "Enter"]),
            action(self, "Take Back a Click", self._undo, ["Backspace"]),
        ]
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
        beside = QHBoxLayout()
        beside.addWidget(self.tools)
        beside.addWidget(self._review_strip)
        beside.addWidget(canvas, 1)
        layout.addLayout(beside, 1)
        self.tools.wanted.connect(self._back_to_masks)
        self.tabs.currentChanged.connect(self._refresh)
        self.tabs.currentChanged.connect(lambda: canvas.setFocus())
        session.changed.connect(self._refresh_when_free)
        canvas.released.connect(self._catch_up)
        session.runner.started.connect(lambda: self.go_to(ResultStep))
        session.runner.ended.connect(self._after_run)
        result_step.step_wanted.connect(self.tabs.setCurrentIndex)
        session.history.changed.connect(self._enable_actions)
        self._refresh()

    @property
    def step(self) -> StepPanel:
        return self.steps[self.tabs.currentIndex()]

    def go_to(self, kind: type[StepPanel]) -> None:
        if isinstance(self.step, kind) and not self.step.is_up_to_date:
            self._refresh()
        self.tabs.setCurrentIndex([type(step) for step in self.steps].index(kind))

    def _refresh_when_free(self) -> None:
        """The other photo may finish loading in the middle of a gesture."""
        self._behind = not self.step.is_up_to_date
        if not self.canvas.using_tool:
            self._catch_up()

    def _catch_up(self) -> None:
        if self._behind:
            self._refresh()

    def _after_run(self) -> None:
        if isinstance(self.step, ResultStep) and not self._session.workers.closing.is_set():
            self._refresh()

    def _back_to_masks(self) -> None:
        if not isinstance(self.step, MaskStep):
            self.go_to(ModelStep)

    def _undo(self) -> None:
        if not self.canvas.tool.take_back():
            self.canvas.finish_gesture()
            if history := self._to_undo:
                self._undid_project_step = history is self._session.history
                history.undo()

    def _redo(self) -> None:
        self.canvas.finish_gesture()
        if history := self._to_redo:
            history.redo()

    @property
    def _to_undo(self) -> History | None:
        """Removals and decisions are undone only while nothing has been done since."""
        project = self._session.history
        return project if self._session.histories.is_latest(project) or not self.isVisible() else self._history

    @property
    def _to_redo(self) -> History | None:
        project = self._session.history
        return project if (self._undid_project_step and project.undone) or not self.isVisible() else self._history

    def _use_history(self, history: History | None) -> None:
        if self._history:
            self._history.changed.disconnect(self._enable_actions)
            self._history.revisited.disconnect(self._reveal)
        self._history = history
        if history:
            history.changed.connect(self._enable_actions)
            history.revisited.connect(self._reveal)
        self._enable_actions()

    def _reveal(self, subject: str) -> None:
        self.step.reveal(subject)

    def _enable_actions(self) -> None:
        tool, undoing, redoing = self.canvas.tool, self._to_undo, self._to_redo
        is_working = isinstance(tool, MaskTool) and bool(tool.mask.working_on)
        self.undo.setEnabled(tool.has_clicks or is_working or bool(undoing and undoing.done))
        self.redo.setEnabled(not (tool.has_clicks or is_working) and bool(redoing and redoing.undone))
        for each in self._on_clicks:
            each.setEnabled(tool.has_clicks)
        for each in self.tools.operations.values():
            each.setEnabled(isinstance(tool, MaskTool))

    def _refresh(self) -> None:
        self._behind = False
        if self._showing:
            self._showing.cancel()
        self.canvas.use_tool(Tool())
        for step in self.steps:
            step.leave()
        self._use_history(None)
        self._controls.setCurrentWidget(self.step)
        self.tools.setVisible(isinstance(self.step, MaskStep))
        self._review_strip.setVisible(isinstance(self.step, ResultStep))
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
        if not (isinstance(step, ResultStep) and step.keeps_canvas):
            self.canvas.show_picture(self.canvas.original)
        await step.enter(self.canvas.original)
