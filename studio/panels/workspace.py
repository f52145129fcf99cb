"""The middle of the window: the steps, and the canvas that they share."""

import asyncio
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from core.images import Photo
from core.project.store import Role
from studio.canvas.mask_tool import MaskTool
from studio.canvas.picture import CanvasPicture
from studio.canvas.tool import Tool
from studio.canvas.view import Canvas
from studio.empty_state import Note
from studio.panels.controls import action, button
from studio.panels.mask_step import GarmentStep, MaskStep, ModelStep
from studio.panels.place_step import PlaceStep
from studio.panels.result_step import ResultStep
from studio.panels.step import StepPanel
from studio.panels.tool_strip import ToolStrip
from studio.state.history import History
from studio.state.session import Session

_NARROW = 640
_HOW_TO_ADD = "Drop photos or folders on this window.\nThey are sorted into models and garments, and never changed."


class Workspace(QWidget):
    said = Signal(str)
    step_changed = Signal()

    def __init__(self, session: Session, add_folder: QAction) -> None:
        super().__init__()
        self._session, self._add_folder = session, add_folder
        self._showing: asyncio.Task[None] | None = None
        self._pictures: WeakKeyDictionary[Photo, CanvasPicture] = WeakKeyDictionary()
        self._behind = False
        self._history: History | None = None
        self.canvas = canvas = Canvas()
        self.tools = ToolStrip(session, self)
        self.garment_step, self.result_step = GarmentStep(session, canvas, self.tools), ResultStep(session, canvas)
        self.steps: list[StepPanel] = [
            ModelStep(session, canvas, self.tools),
            self.garment_step,
            PlaceStep(session, canvas),
            self.result_step,
        ]
        self._undid_project_step = False
        self._controls, self._strips = QStackedWidget(), QStackedWidget()
        self.step_actions: dict[type[StepPanel], QAction] = {}
        for number, step in enumerate(self.steps, 1):
            self._controls.addWidget(step)
            self._strips.addWidget(step.strip)
            step.said.connect(self.said)
            step.history_changed.connect(self._use_history)
            step.gesture_changed.connect(self._enable_actions)
            step.wanted.connect(partial(self._controls.setCurrentWidget, step))
            go = partial(self.go_to, type(step))
            self.step_actions[type(step)] = action(self, step.title, go, [str(number)], tip=step.tip)
        self.addActions([tool for step in self.steps if isinstance(step, PlaceStep) for tool in step.tools.values()])
        self.undo = action(self, "&Undo", self._undo, ["Ctrl+Z"], "undo-2")
        self.redo = action(self, "&Redo", self._redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo-2")
        self._on_clicks = [
            action(self, "Finish", canvas.finish_gesture, ["Return", "Enter"]),
            action(self, "Take Back a Click", self._undo, ["Backspace"]),
        ]
        self.zooms = [
            action(self, "Zoom &In", lambda: canvas.zoom_by(1.4), ["Ctrl++", "Ctrl+="], "zoom-in"),
            action(self, "Zoom &Out", lambda: canvas.zoom_by(1 / 1.4), ["Ctrl+-"], "zoom-out"),
            action(self, "&Fit", canvas.fit, ["Ctrl+0"], "scan"),
            action(self, "&Actual Size", canvas.actual_size, ["Ctrl+1"]),
        ]
        self._lay_out()
        self.tools.wanted.connect(self._back_to_masks)
        for follow in (self._refresh, lambda: canvas.setFocus(), self.step_changed):
            self._controls.currentChanged.connect(follow)
        session.changed.connect(self._refresh_when_free)
        canvas.released.connect(self._catch_up)
        session.runner.started.connect(lambda: self.go_to(ResultStep))
        session.runner.ended.connect(self._after_run)
        self.result_step.step_wanted.connect(self._controls.setCurrentIndex)
        session.history.changed.connect(self._enable_actions)
        self._refresh()

    @property
    def step(self) -> StepPanel:
        return self.steps[self._controls.currentIndex()]

    @property
    def lacking(self) -> list[Role]:
        """The lists that are empty, of those that this step needs."""
        return [role for role in self._needed if not self._session.chosen(role)]

    def go_to(self, kind: type[StepPanel]) -> None:
        if isinstance(self.step, kind) and not self.step.is_up_to_date:
            self._refresh()
        self._controls.setCurrentIndex([type(step) for step in self.steps].index(kind))

    def resizeEvent(self, event: QResizeEvent) -> None:
        for each in self._spare_buttons:
            each.setVisible(self.width() > _NARROW)

    @property
    def _needed(self) -> list[Role]:
        return [self.step.role] if isinstance(self.step, MaskStep) else list(Role)

    def _lay_out(self) -> None:
        self._above = above = QFrame()
        above.setObjectName("controls")
        controls = QHBoxLayout(above)
        controls.setContentsMargins(12, 6, 6, 6)
        controls.setSpacing(0)
        controls.addWidget(self._controls, 1)
        shared = [button(each, with_text=False) for each in (self.undo, self.redo, *self.zooms[:3])]
        self._spare_buttons = shared[2:4]
        for each in shared:
            controls.addWidget(each)
        self._strips.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        beside = QHBoxLayout()
        beside.addWidget(self._strips)
        beside.addWidget(self.canvas, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(above)
        layout.addLayout(beside, 1)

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
        for each in (*self.tools.operations.values(), self.tools.reset):
            each.setEnabled(isinstance(tool, MaskTool))

    def _refresh(self) -> None:
        self._behind = False
        if self._showing:
            self._showing.cancel()
        self.canvas.use_tool(Tool())
        for step in self.steps:
            step.leave()
        self._use_history(None)
        self._strips.setCurrentWidget(self.step.strip)
        for controls in (self._above, self._strips):
            controls.setVisible(not self.lacking or (self.step is self.result_step and bool(self._session.result)))
        self._show_photo()  # now, so that one repaint shows the whole change
        self._showing = self._session.workers.start(self._show(self.step))

    def _obstacle(self) -> Note | None:
        if lacking := self.lacking:
            is_new = not any(map(self._session.chosen, Role))
            title = "Start with your photos" if is_new else f"Add a {lacking[0]} photo"
            return Note(_HOW_TO_ADD, title, "images", self._add_folder)
        problem = next(filter(None, map(self._session.problems.get, self._needed)), "")
        return Note(problem, "This photo cannot be opened", "image-off") if problem else None

    async def _show(self, step: StepPanel) -> None:
        session = self._session
        if note := self._obstacle():
            if not (isinstance(step, ResultStep) and await step.show_result(None)):
                self.canvas.show_picture(None, note)
                self.said.emit("")
            return
        self.said.emit("Finding the clothes…")
        if (photo := session.photos.get(step.role)) is None:
            return
        if photo not in self._pictures:
            self._pictures[photo] = await session.workers.on_cpu(CanvasPicture.of, photo.pixels)
        self._show_photo()
        await step.enter(self._pictures[photo])

    def _show_photo(self) -> None:
        """Or a glimpse of it, until it is decoded."""
        step, photo = self.step, self._session.photos.get(self.step.role)
        picture = self._pictures.get(photo) if photo else None
        if picture is None and (glimpse := self._session.glimpse(step.role)):
            picture = CanvasPicture(glimpse.size, (glimpse.image,))
        if picture and not self._obstacle():
            self.canvas.original = picture
            if not (isinstance(step, ResultStep) and step.keeps_canvas):
                self.canvas.show_picture(picture)
