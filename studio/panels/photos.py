"""The list of models, or of garments."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from core.catalog.products import LIST_SUFFIXES
from core.images import PHOTO_SUFFIXES
from core.masks.layers import Layer
from core.masks.parts import Category
from core.progress import count_of
from core.project.store import Entry, Role
from studio.empty_state import Note
from studio.panels.controls import action, label, title_row
from studio.panels.details_dialog import edit_details
from studio.panels.dialogs import choose_files, replace_corrections
from studio.panels.finder import Finder
from studio.panels.gallery import Badge, Gallery
from studio.state import copying
from studio.state.doubts import Doubts
from studio.state.session import Session

LEAST_SURE_FIRST = "Least Sure First"
_WHEN_EMPTY = {
    Role.MODEL: Note("Drop model photos here: one person, standing, facing the camera.", icon="user-round"),
    Role.GARMENT: Note("Drop garment photos here: the garment alone, from the front.", icon="shirt"),
}
_Filters = Mapping[str, Callable[[Entry], object] | None]


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class PhotoPanel(QWidget):
    said = Signal(str)

    def __init__(self, session: Session, role: Role, doubts: Doubts) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._session, self._role, self._doubts = session, role, doubts
        self._other_role = Role.GARMENT if role is Role.MODEL else Role.MODEL
        self._listed = session.catalog.lists[role]
        self._title = label(style="heading")
        self.gallery = Gallery(self._listed, session.thumbnails, f"{role}s", _WHEN_EMPTY[role])
        self.gallery.badge_of = self._badge
        self.gallery.details_of = lambda entry: [entry.sku, entry.title, entry.path.name]
        self.gallery.picked.connect(self._pick)
        self.gallery.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.gallery.customContextMenuRequested.connect(self._show_menu)
        orders = {
            "In the Order Added": None,
            "By Name": lambda entry: entry.label.casefold(),
            LEAST_SURE_FIRST: doubts.trust,
        }
        self.finder = Finder(self._listed, f"{role}s", self._filters(), orders)
        self.menu = QMenu(self)
        self.add = action(self, f"Add {role.title()} Photos…", lambda: session.workers.start(self._add()), icon="plus")
        self.add.setToolTip(f"Add {role} photos (Ctrl+I adds a folder)")
        self.add.setIconText("Add")
        remove = action(self.gallery, "Remove", self._remove, ["Del"])
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(title_row(self._title, self.add))
        layout.addWidget(self.finder)
        layout.addWidget(self.gallery)
        doubts.all_found.connect(self.finder.choices[LEAST_SURE_FIRST].trigger)
        for signal in (doubts.changed, session.catalog.checked, session.catalog.put_in):
            signal.connect(self._repaint)
        for signal in (session.changed, self._listed.refreshed):
            signal.connect(self._mark_choice)
        for signal in (self._listed.rowsInserted, self._listed.refreshed):
            signal.connect(self._count)
        self._mark_choice()
        self._count()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete the photos
        event.accept()
        self._session.workers.start(self._session.catalog.add(dropped_paths(event.mimeData()), self._role))

    def _filters(self) -> list[_Filters]:
        doubts, catalog = self._doubts, self._session.catalog

        def is_of(category: Category, entry: Entry) -> bool:
            return doubts.category_of(entry) is category

        names = {Category.UPPER: "Tops", Category.LOWER: "Bottoms", Category.DRESS: "Dresses"}
        kinds: _Filters = {"All Kinds": None, **{name: partial(is_of, category) for category, name in names.items()}}
        states: _Filters = {
            "In Any State": None,
            "Doubtful": doubts.is_doubtful,
            "Not Approved": lambda entry: not doubts.is_approved(entry),
            "Approved": doubts.is_approved,
            "Without a Result": lambda entry: not self._session.review.has_result(entry.digest),
            "Changed": lambda entry: entry.previous,
            "Missing": lambda entry: entry.digest in catalog.missing,
        }
        return [kinds, states] if self._role is Role.GARMENT else [states]

    async def _add(self) -> None:
        suffixes = PHOTO_SUFFIXES + (LIST_SUFFIXES if self._role is Role.GARMENT else ())
        if paths := await choose_files(self, f"Add {self._role} photos", "Photos", suffixes):
            await self._session.catalog.add(paths, self._role)

    def _pick(self, at: int) -> None:
        if (entry := self._listed.items[at]).removed:
            self.said.emit(f"{entry.path.name} is removed. Right-click it to restore it.")
        else:
            self._session.choose(entry)

    def _show_menu(self, at: QPoint) -> None:
        if not 0 <= (row_at := self.gallery.indexAt(at).row()) < len(self._listed.items):
            return
        session, menu, entry, selected = self._session, self.menu, self._listed.items[row_at], self.gallery.selected
        menu.clear()
        if not entry.removed:
            menu.addAction("Details…", lambda: session.workers.start(self._edit(entry)))
            if changed := [each for each in selected if each.previous]:
                self._offer("Use Earlier Masks", partial(copying.use_earlier_masks, session, changed))
            if self._role is Role.GARMENT:
                others = [each for each in selected if each.digest != entry.digest]
                colourways = [e for e in session.catalog.entries if e.style == entry.style != "" and e is not entry]
                for noun, targets in (("colourway", colourways), ("other selected garment", others)):
                    if targets:
                        text = f"Copy Cut-out and Placement to {count_of(len(targets), noun).title()}"
                        self._offer(text, partial(self._copy, entry, targets))
            moved = [replace(each, role=self._other_role) for each in selected]
            menu.addAction(f"Move to {self._other_role.title()}s", lambda: session.catalog.put(*moved))
        menu.addAction("Restore" if entry.removed else "Remove from Project", self._remove_or_restore)
        menu.popup(self.gallery.viewport().mapToGlobal(at))

    def _offer(self, text: str, chore: Callable[[], Awaitable[str]]) -> None:
        chores = self._session.chores
        self.menu.addAction(text, lambda: chores.start(chore)).setEnabled(not chores.is_busy)

    async def _edit(self, entry: Entry) -> None:
        if (changes := await edit_details(self, entry)) and (current := self._session.catalog.find(entry.digest)):
            self._session.catalog.put(replace(current, **changes))

    async def _copy(self, source: Entry, targets: list[Entry]) -> str:
        await self._session.settled()
        fresh = [each for each in targets if not self._session.project.has_correction(each.digest, Layer.CUTOUT)]
        if len(fresh) < len(targets) and not await replace_corrections(self, len(targets) - len(fresh)):
            targets = fresh
        return await copying.copy_to_colourways(self._session, source, targets)

    def _remove(self) -> None:
        if not self._listed.shows_removed:
            self._remove_or_restore()

    def _remove_or_restore(self) -> None:
        if selected := self.gallery.selected:
            self._session.catalog.set_removed(selected, not self._listed.shows_removed)

    def _badge(self, at: int) -> Badge | None:
        entry, doubts = self._listed.items[at], self._doubts
        badges = {
            Badge.MISSING: entry.digest in self._session.catalog.missing,
            Badge.OUT_OF_DATE: entry.previous,
            Badge.KEPT_ON: self._role is Role.GARMENT and entry.digest in self._session.kept_on,
            Badge.APPROVED: doubts.is_approved(entry),
            Badge.DOUBTFUL: doubts.is_doubtful(entry),
        }
        return next((badge for badge, applies in badges.items() if applies), None)

    def _repaint(self) -> None:
        self.gallery.viewport().update()

    def _mark_choice(self) -> None:
        if not self._listed.shows_removed:
            entry = self._session.chosen(self._role)
            self.gallery.mark(entry.digest if entry else "")

    def _count(self) -> None:
        self._title.setText(f"{self._role.title()}s ({len(self._listed.items):,})")
