"""The stages of the job from left to right, with the one in hand marked, and the step that comes next."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout

from core.project.results import Decision
from core.project.store import Role
from studio.icons import IconLabel, Ink, icon
from studio.panels.controls import action, button
from studio.panels.mask_step import GarmentStep, ModelStep
from studio.panels.place_step import PlaceStep
from studio.panels.result_step import ResultStep

if TYPE_CHECKING:
    from studio.window import Window


class Journey(QFrame):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.setObjectName("journey")
        self.setMinimumWidth(1)  # with a large font on a narrow screen, its names are shortened
        self._window, session, steps = window, window.session, window.workspace.step_actions
        self._run, self._export = window.status.run, window.results.exports.image_set
        self._approve = window.results.decisions[Decision.APPROVED]
        self._following = self._run
        self.next = action(window, "&Next Step", lambda: self._following.trigger(), ["Ctrl+Right"])
        self.next.setAutoRepeat(False)
        self.stages: dict[QAction, QAction] = {}  # each button's action, by the one that it stands for
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 2, 12, 7)
        layout.setSpacing(4)
        layout.addStretch()
        for text, picture, target in (
            ("Choose", "images", window.choose),
            (ModelStep.title, "user-round", steps[ModelStep]),
            (GarmentStep.title, "shirt", steps[GarmentStep]),
            (PlaceStep.title, "vector-square", steps[PlaceStep]),
            ("Run", "play", self._run),
            (ResultStep.title, "circle-check", steps[ResultStep]),
            ("Export", "upload", self._export),
        ):
            if self.stages:
                layout.addWidget(IconLabel(icon("chevron-right", Ink.PlaceholderText), 14))
            stage = action(self, text, target.trigger, icon=picture, checkable=True, tip=target.toolTip())
            stage.triggered.connect(self._refresh)
            self.stages[target] = stage
            layout.addWidget(button(stage, "stage"))
        layout.addStretch()
        for signal in (
            session.changed,
            session.review.changed,
            session.runner.started,
            session.runner.ended,
            window.workspace.step_changed,
            *(each.enabledChanged for each in (self._run, self._export, self._approve)),
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        current, (text, self._following) = self._in_hand(), self._to_follow()
        for target, stage in self.stages.items():
            stage.setChecked(target is current)
            stage.setEnabled(target is current or target.isEnabled())
        self.next.setIconText(f"Next: {text}")
        self.next.setEnabled(self._following.isEnabled())
        self._window.status.offer_run(self._following is not self._run)

    def _in_hand(self) -> QAction:
        workspace, session = self._window.workspace, self._window.session
        is_reviewing = isinstance(workspace.step, ResultStep)
        if is_reviewing and (workspace.result_step.is_running or session.result):
            return self._run if workspace.result_step.is_running else workspace.step_actions[ResultStep]
        return self._window.choose if workspace.lacking else workspace.step_actions[type(workspace.step)]

    def _to_follow(self) -> tuple[str, QAction]:
        workspace, session = self._window.workspace, self._window.session
        if isinstance(workspace.step, ResultStep) and workspace.result_step.is_running:
            return "Review", self._run  # which is off until the run ends
        if isinstance(workspace.step, ResultStep) and session.result:
            has_approved = any(result.decision is Decision.APPROVED for result in session.review.known.values())
            if has_approved:
                return "Export", self._export
            if not session.result.decision:
                return "Approve", self._approve
        for role in Role:
            if not session.chosen(role):
                return f"Add {role.title()}s", self._window.photos[role].add
        if isinstance(workspace.step, ModelStep | GarmentStep):
            kind = GarmentStep if isinstance(workspace.step, ModelStep) else PlaceStep
            return kind.title, workspace.step_actions[kind]
        return "Run", self._run
