"""The list of models, or of garments."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from core.images import PHOTO_SUFFIXES
from core.project.store import Role
from studio.panels.controls import action, button, label, row
from studio.panels.dialogs import choose_files
from studio.panels.gallery import Badge, Gallery
from studio.state.doubts import Doubts
from studio.state.session import Session


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class PhotoPanel(QWidget):
    def __init__(self, session: Session, role: Role, doubts: Doubts) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._session, self._role, self._doubts = session, role, doubts
        self._other_role = Role.GARMENT if role is Role.MODEL else Role.MODEL
        self._listed = session.catalog.lists[role]
        self._title = label(style="heading")
        self.gallery = Gallery(self._listed, f"{role}s", f"Drop {role} photos or folders here.")
        self.gallery.badge_of = self._badge
        doubts.changed.connect(self.gallery.viewport().update)
        self.gallery.picked.connect(lambda at: session.choose(self._listed.items[at]))
        self.gallery.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.gallery.customContextMenuRequested.connect(self._show_menu)
        self._menu = QMenu(self)
        self._menu.addAction(f"Move to {self._other_role.title()}s", self._move)
        self._menu.addAction("Remove from Project", self._remove)
        self.add = action(self, f"Add {role.title()} Photos…", lambda: session.workers.start(self._add()), icon="plus")
        self.add.setIconText("Add")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 0, 0)
        layout.addWidget(row(self._title, None, button(self.add), margin=4))
        layout.addWidget(self.gallery)
        session.changed.connect(self._mark_choice)
        self._listed.rowsInserted.connect(self._count)
        self._listed.rowsRemoved.connect(self._count)
        self._mark_choice()
        self._count()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete the photos
        event.accept()
        self._session.workers.start(self._session.catalog.add(dropped_paths(event.mimeData()), self._role))

    async def _add(self) -> None:
        if paths := await choose_files(self, f"Add {self._role} photos", "Photos", PHOTO_SUFFIXES):
            await self._session.catalog.add(paths, self._role)

    def _show_menu(self, at: QPoint) -> None:
        if self.gallery.indexAt(at).isValid():
            self._menu.popup(self.gallery.viewport().mapToGlobal(at))

    def _move(self) -> None:
        if entry := self._session.chosen(self._role):
            self._session.catalog.put(replace(entry, role=self._other_role))

    def _remove(self) -> None:
        if entry := self._session.chosen(self._role):
            self._session.catalog.remove(entry)

    def _badge(self, at: int) -> Badge | None:
        entry = self._listed.items[at]
        if self._role is Role.GARMENT and entry.digest in self._session.kept_on:
            return Badge.KEPT_ON
        return (
            Badge.APPROVED
            if self._doubts.is_approved(entry)
            else Badge.DOUBTFUL
            if self._doubts.is_doubtful(entry)
            else None
        )

    def _mark_choice(self) -> None:
        entry = self._session.chosen(self._role)
        self.gallery.mark(self._session.catalog.row_of(entry) if entry else None)

    def _count(self) -> None:
        self._title.setText(f"{self._role.title()}s ({len(self._listed.items)})")
