"""The window of one project: it lays the panels out and joins them up."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QVBoxLayout, QWidget

from core.project.store import Role
from studio.menus import add_menus
from studio.panels.catalog_chores import CatalogChores
from studio.panels.controls import action
from studio.panels.dialogs import choose_folder, confirm
from studio.panels.engine_chores import EngineChores
from studio.panels.gallery import TILE, Gallery
from studio.panels.journey import Journey
from studio.panels.mask_chores import MaskChores
from studio.panels.mask_step import GarmentStep, MaskStep, ModelStep
from studio.panels.new_project_dialog import NewProjectDialog
from studio.panels.notice import Notice
from studio.panels.photos import PhotoPanel, dropped_paths
from studio.panels.queue_bar import QueueBar
from studio.panels.result_step import ResultStep
from studio.panels.results import ResultsPanel
from studio.panels.status import StatusPanel
from studio.panels.workspace import Workspace
from studio.state.doubts import Doubts
from studio.state.session import Session

_SIZE = QSize(1340, 720)


class Window(QMainWindow):
    closed = Signal()
    project_chosen = Signal(Path)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session
        doubts = Doubts(session)
        self.photos = {role: PhotoPanel(session, role, doubts) for role in Role}
        self.catalog_chores = CatalogChores(self, session)
        self.workspace, self.results = Workspace(session, self.catalog_chores.add_folder), ResultsPanel(session)
        self.engine_chores = EngineChores(self, session)
        self.status, self.notice, self.queue_bar = (
            StatusPanel(session, doubts, self.engine_chores),
            Notice(),
            QueueBar(session),
        )
        self.mask_chores = MaskChores(self, session, doubts, self.workspace)
        self.choose = action(self, "Choose Photos", self._focus_lists, ["0"], tip="Choose a model and a garment")
        self.journey = Journey(self)
        self._doubts = doubts
        self._last_picked: Gallery[Any] = self.photos[Role.MODEL].gallery
        self._may_lose_changes = False
        self.setWindowTitle(f"{session.project.folder.name} - Try-On Studio")
        self._lay_out()
        add_menus(self)
        for role, panel in self.photos.items():
            panel.gallery.picked.connect(lambda _, role=role: self._follow_pick(role))
        self.results.opened.connect(self._show_result)
        self.results.grid.toggled.connect(self._show_grid)
        self.workspace.step_changed.connect(self._follow_step)
        self.workspace.said.connect(self._say_of_step)
        self.status.queue_wanted.connect(lambda: session.workers.start(self._queue()))
        session.history.grew.connect(self._offer_undo)
        for said in (self.results.said, *(panel.said for panel in self.photos.values())):
            said.connect(self.status.hint.setText)
        session.workers.failed.connect(self.notice.add)
        for reported in (session.chores.reported, session.catalog.reported):
            reported.connect(self.notice.tell)
        self.resize(_SIZE.boundedTo(self.screen().availableSize()))
        settings = QSettings()
        self.restoreGeometry(settings.value("geometry", b""))  # type: ignore[arg-type]
        for name, splitter in self._splitters.items():
            splitter.restoreState(settings.value(name, b""))  # type: ignore[arg-type]
        self.workspace.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.session.workers.start(self.session.catalog.add(dropped_paths(event.mimeData())))

    def changeEvent(self, event: QEvent) -> None:
        """Photos are retouched in other programs, so coming back is the time to look at them."""
        is_back = event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if is_back and not self.session.workers.closing.is_set():
            self.session.workers.start(self.session.catalog.check())
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.canvas.finish_gesture()
        if self.session.workers.unsaved and not self._may_lose_changes:
            event.ignore()
            self.session.workers.start(self._leave(self.close))
        else:
            settings = QSettings()
            settings.setValue("geometry", self.saveGeometry())
            for name, splitter in self._splitters.items():
                settings.setValue(name, splitter.saveState())
            self.closed.emit()

    def _lay_out(self) -> None:
        self._lists = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for panel in self.photos.values():
            self._lists.addWidget(panel)
        self._columns = columns = QSplitter(childrenCollapsible=False)
        for column in (self._lists, self.workspace, self.results):
            columns.addWidget(column)
        columns.setStretchFactor(1, 1)
        self._splitters = {"lists": self._lists, "columns": columns}
        self.reset_layout()
        self.status.add_next(self.journey.next)
        central = QWidget()
        self.setCentralWidget(central)
        layout = QVBoxLayout(central)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.journey)
        layout.addWidget(self.notice)
        layout.addWidget(columns, 1)
        layout.addWidget(self.queue_bar)
        layout.addWidget(self.status)

    def reset_layout(self) -> None:
        is_narrow = self.screen().availableSize().width() < 1200
        lists, results = (2 if is_narrow else 3) * TILE.width() + 24, 2 * TILE.width() + 48
        self._columns.setSizes([lists, max(self.width() - lists - results, 1), results])
        self._lists.setSizes([self.height()] * 2)

    def focus_panel(self, by: int) -> None:
        """Goes round the lists and the photo. Tab cannot, since on the photo it shows the original."""
        parts = [*(panel.gallery for panel in self.photos.values()), self.workspace.canvas, self.results.gallery]
        shown: list[QWidget] = [part for part in parts if part.isVisible()]
        focused = QApplication.focusWidget()
        at = (shown.index(focused) + by) % len(shown) if focused in shown else 0
        shown[at].setFocus(Qt.FocusReason.TabFocusReason)

    def _focus_lists(self) -> None:
        self.results.grid.setChecked(False)
        is_second = self.photos[Role.MODEL].gallery.hasFocus()
        self.photos[Role.GARMENT if is_second else Role.MODEL].gallery.setFocus()
        self.status.hint.setText("Click a model and a garment in the lists on the left, or use the arrow keys and F6.")

    def cancel(self) -> None:
        if self.workspace.canvas.cancel_gesture():
            return
        if self.status.cancel.isEnabled():
            self.status.cancel.trigger()
        elif self.results.grid.isChecked():
            self.results.grid.setChecked(False)
        else:
            self.notice.dismiss()

    def _follow_pick(self, role: Role) -> None:
        self._last_picked = self.photos[role].gallery
        if isinstance(self.workspace.step, MaskStep):
            self.workspace.go_to(ModelStep if role is Role.MODEL else GarmentStep)

    def step_photo(self, by: int) -> None:
        step = self.workspace.step
        (self.photos[step.role].gallery if isinstance(step, MaskStep) else self._last_picked).step(by)

    def focus_search(self) -> None:
        finder = (self.results if self.results.grid.isChecked() else self.photos[Role.GARMENT]).finder
        finder.search.setFocus()
        finder.search.selectAll()

    def _show_result(self) -> None:
        self._last_picked = self.results.gallery
        self.workspace.go_to(ResultStep)

    def _show_grid(self, is_grid: bool) -> None:
        if is_grid:
            self._show_result()
            self.status.hint.setText(
                "K approves the selected results and R rejects them. Enter shows one at full size."
            )
        for widget in (self._lists, self.workspace):
            widget.setVisible(not is_grid)
        (self.results.gallery if is_grid else self.workspace.canvas).setFocus()
        self.session.changed.emit()

    def _follow_step(self) -> None:
        is_reviewing = isinstance(self.workspace.step, ResultStep)
        self.results.set_reviewing(is_reviewing)
        if not is_reviewing:
            self.results.grid.setChecked(False)

    def _say_of_step(self, text: str) -> None:
        if not self.results.grid.isChecked():
            self.status.hint.setText(text)

    def _offer_undo(self) -> None:
        if (text := self.session.history.done[-1].text).startswith("Remove"):
            self.notice.tell(
                f"{text.replace('Remove', 'Removed')}. Ctrl+Z undoes it; later, use the list's Removed filter."
            )

    async def _queue(self) -> None:
        dialogs = await self.session.workers.in_background(import_module, "studio.panels.queue_dialog")  # slow
        galleries = {role: panel.gallery for role, panel in self.photos.items()}
        await dialogs.QueueDialog(self, self.session, self._doubts, galleries).ask()

    async def _leave(self, go: Callable[[], object]) -> None:
        if problem := self.session.workers.unsaved:
            question = "Your last changes are not saved. Close the project and lose them?"
            self._may_lose_changes = await confirm(self, question, problem, "Lose Them", "Keep It Open")
        if self._may_lose_changes or not problem:
            go()

    async def new_project(self) -> None:
        if folder := await NewProjectDialog(self, self.session.workers).ask():
            self.open_project(folder)

    async def choose_project(self) -> None:
        if folder := await choose_folder(self, "Choose a project's folder"):
            self.open_project(folder)

    def open_project(self, folder: Path) -> None:
        self.session.workers.start(self._leave(partial(self.project_chosen.emit, folder)))
