"""The bottom of the window: what to do next, progress, Run and Cancel."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QSizePolicy

from core.engines.interface import Step
from core.hub import DINO, SAM, HubModel
from core.project.store import Role
from studio.panels.controls import action, button, label, paragraph
from studio.panels.engine_chores import EngineChores
from studio.state.doubts import Doubts
from studio.state.session import Session


class StatusPanel(QFrame):
    queue_wanted = Signal()

    def __init__(self, session: Session, doubts: Doubts, engines: EngineChores) -> None:
        super().__init__()
        self.setObjectName("status")
        self._session = session
        self._activities: dict[str, tuple[str, int, int]] = {}
        self._background = ""
        self.hint, self.activity = paragraph(), label(style="aside")
        self.hint.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.activity.setMinimumWidth(1)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.cancel = action(self, "Cancel", self._cancel, tip="Cancel (Esc)")
        self.run = action(
            self, "&Run", session.run, ["Ctrl+Return", "Ctrl+Enter"], "play", tip="Try this garment on this model"
        )
        keys, tip = ["Ctrl+Shift+Return", "Ctrl+Shift+Enter"], "Try many garments on many models"
        self.queue = action(self, "&Queue…", self.queue_wanted.emit, keys, "list-plus", tip=tip)
        self._run_button = button(self.run, "outlined")
        self._cancel_button = button(self.cancel, "outlined")
        self._row = layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 12, 6)
        layout.addWidget(self.hint, 1)
        for widget in (
            self.activity,
            self.progress,
            self._cancel_button,
            offer := button(engines.offer, "outlined"),
            button(engines.advanced),
            button(self.queue, "outlined"),
            self._run_button,
        ):
            layout.addWidget(widget)
        offer.hide()
        engines.offer.visibleChanged.connect(lambda: offer.setVisible(engines.offer.isVisible()))
        session.changed.connect(self._refresh)
        session.runner.started.connect(lambda: self._report("run", "Starting…", 0, 0))
        session.runner.stepped.connect(self._report_step)
        session.runner.ended.connect(lambda: self._end("run"))
        session.catalog.progressed.connect(lambda *progress: self._report("add", *progress))
        session.catalog.import_ended.connect(lambda: self._end("add"))
        session.said.connect(self.hint.setText)
        doubts.progressed.connect(self._report_background)
        session.predictor.downloading.connect(self._report_first_download)
        session.selector.downloading.connect(self._report_select_download)
        session.selector.preparing.connect(self._report_preparing)
        session.chores.progressed.connect(lambda *progress: self._report("chore", *progress))
        session.chores.busy_changed.connect(lambda: self._end("chore"))
        self._refresh()

    def add_next(self, next_step: QAction) -> None:
        self._row.addWidget(button(next_step, "primary"))

    def offer_run(self, is_offered: bool) -> None:
        """Not while it is the next step, which has a button of its own."""
        self._run_button.setVisible(is_offered)

    def _report_step(self, step: Step) -> None:
        self._report("run", f"Step {step.done} of {step.total}", step.done, step.total)

    def _report_background(self, left: int) -> None:
        self._background = f"Finding masks: {left:,} to go" if left else ""
        self._refresh()

    def _report_first_download(self, share: float) -> None:
        self._report_download(DINO, share)

    def _report_select_download(self, share: float) -> None:
        self._report_download(SAM, share)

    def _report_download(self, model: HubModel, share: float) -> None:
        if share < 1:
            self._report(model.repository, f"One-time download, {model.megabytes} MB", int(100 * share), 100)
        else:
            self._end(model.repository)

    def _report_preparing(self, preparing: bool) -> None:
        if preparing:
            self._report("select", "Studying the photo; your clicks are kept", 0, 0)
        else:
            self._end("select")

    def _cancel(self) -> None:
        if self._session.runner.pair:
            self._session.runner.cancel()
        elif "chore" in self._activities:
            self._session.chores.cancel()
        elif "add" in self._activities:
            self._session.catalog.cancel()
        else:
            self._session.selector.cancel_download()

    def _report(self, kind: str, text: str, done: int, total: int) -> None:
        self._activities[kind] = (text, done, total)
        self._refresh()

    def _end(self, kind: str) -> None:
        self._activities.pop(kind, None)
        self._refresh()

    def _refresh(self) -> None:
        running = self._session.runner.pair is not None
        self.run.setEnabled(self._session.pair is not None and not running)
        self.queue.setEnabled(all(map(self._session.chosen, Role)))
        self.cancel.setEnabled(running or not self._activities.keys().isdisjoint((SAM.repository, "chore", "add")))
        self._cancel_button.setVisible(self.cancel.isEnabled())
        text, done, total = next(reversed(self._activities.values()), (self._background, 0, 1))
        self.activity.setText(text)
        self.progress.setVisible(bool(self._activities))
        self.progress.setRange(0, total)
        self.progress.setValue(done)
