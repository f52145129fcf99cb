"""The window of one project: it lays the panels out and gives them a menu."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QUrl, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from core.project.store import Role
from studio import places
from studio.panels.controls import action
from studio.panels.dialogs import choose_folder
from studio.panels.gallery import TILE
from studio.panels.mask_chores import MaskChores
from studio.panels.mask_step import GarmentStep, MaskStep, ModelStep
from studio.panels.notice import Notice
from studio.panels.photos import PhotoPanel, dropped_paths
from studio.panels.result_step import ResultStep
from studio.panels.results import ResultsPanel
from studio.panels.status import StatusPanel
from studio.panels.workspace import Workspace
from studio.state.doubts import Doubts
from studio.state.session import Session


class Window(QMainWindow):
    closed = Signal()
    project_chosen = Signal(Path)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session
        doubts = Doubts(session)
        self.photos = {role: PhotoPanel(session, role, doubts) for role in Role}
        self.workspace, self.results = Workspace(session), ResultsPanel(session)
        self.status, self.notice = StatusPanel(session), Notice()
        self.mask_chores = MaskChores(self, session, doubts, self.workspace)
        self._last_picked = Role.MODEL
        self.setWindowTitle(f"{session.project.folder.name} - Try-On Studio")
        self._lay_out()
        self._make_menus()
        for role, panel in self.photos.items():
            panel.gallery.picked.connect(lambda _, role=role: self._follow_pick(role))
        self.results.opened.connect(lambda: self.workspace.go_to(ResultStep))
        self.workspace.said.connect(self.status.hint.setText)
        self.results.said.connect(self.status.hint.setText)
        session.workers.failed.connect(self.notice.add)
        session.chores.reported.connect(self.notice.add)
        session.catalog.refused.connect(
            lambda problems: self.notice.add("\n".join(f"Not added: {p}" for p in problems))
        )
        self.resize(1320, 720)
        self.restoreGeometry(QSettings().value("geometry", b""))  # type: ignore[arg-type]
        self.workspace.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.session.workers.start(self.session.catalog.add(dropped_paths(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.canvas.finish_gesture()
        QSettings().setValue("geometry", self.saveGeometry())
        self.closed.emit()

    def _lay_out(self) -> None:
        lists = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for panel in self.photos.values():
            lists.addWidget(panel)
        columns = QSplitter(childrenCollapsible=False)
        for column in (lists, self.workspace, self.results):
            columns.addWidget(column)
        columns.setStretchFactor(1, 1)
        columns.setSizes([3 * TILE.width() + 28, 700, 2 * TILE.width() + 32])
        central = QWidget()
        self.setCentralWidget(central)
        layout = QVBoxLayout(central)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.notice)
        layout.addWidget(columns, 1)
        layout.addWidget(self.status)

    def _make_menus(self) -> None:
        start, tools, chores = self.session.workers.start, self.workspace.tools, self.mask_chores
        menus: dict[str, list[QAction | None]] = {
            "&File": [
                action(self, "&New Project…", lambda: start(self._open("Choose an empty folder")), ["Ctrl+N"]),
                action(self, "&Open Project…", lambda: start(self._open("Choose a project's folder")), ["Ctrl+O"]),
                None,
                action(self, "Add &Folder…", lambda: start(self._add_folder()), ["Ctrl+I"]),
                *(panel.add for panel in self.photos.values()),
                None,
                self.results.export,
                self.results.export_all,
                None,
                chores.bring_in,
                chores.export_menu.menuAction(),
                None,
                action(self, "&Quit", self.close, ["Ctrl+Q"]),
            ],
            "&Edit": [
                self.workspace.undo,
                self.workspace.redo,
                None,
                self.status.run,
                action(self, "Cancel", self._cancel, ["Esc"]),
            ],
            "&Mask": [
                *tools.tools,
                None,
                *tools.adjustments,
                None,
                *tools.operations.values(),
                None,
                chores.find_doubtful,
                chores.learn,
                chores.forget,
            ],
            "&View": [
                *self.workspace.zooms,
                None,
                action(self, "&Previous Photo", lambda: self._step_photo(-1), ["A"]),
                action(self, "&Next Photo", lambda: self._step_photo(1), ["D"]),
            ],
            "&Help": [
                action(self, "Show &Log File", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(places.log_file())))
            ],
        }
        for title, entries in menus.items():
            menu = self.menuBar().addMenu(title)
            for entry in entries:
                menu.addAction(entry or menu.addSeparator())

    def _cancel(self) -> None:
        if not self.workspace.canvas.cancel_gesture() and self.status.cancel.isEnabled():
            self.status.cancel.trigger()

    def _follow_pick(self, role: Role) -> None:
        self._last_picked = role
        if isinstance(self.workspace.step, MaskStep):
            self.workspace.go_to(ModelStep if role is Role.MODEL else GarmentStep)

    def _step_photo(self, by: int) -> None:
        step = self.workspace.step
        self.photos[step.role if isinstance(step, MaskStep) else self._last_picked].gallery.step(by)

    async def _open(self, title: str) -> None:
        if folder := await choose_folder(self, title):
            self.project_chosen.emit(folder)

    async def _add_folder(self) -> None:
        if folder := await choose_folder(self, "Add a folder of models and garments"):
            await self.session.catalog.add([folder])
