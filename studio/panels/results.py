"""The project's results: a narrow list beside the canvas, or a grid that fills the window."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QMenu, QSizePolicy, QVBoxLayout, QWidget

from core.progress import count_of
from core.project.results import Decision, Result
from studio.empty_state import Note
from studio.panels.controls import action, button, label, row, title_row
from studio.panels.dialogs import confirm
from studio.panels.exports import Exports
from studio.panels.finder import Finder
from studio.panels.gallery import LARGE_TILE, TILE, Badge, Gallery
from studio.state.session import Session

_DECISIONS = {
    Decision.APPROVED: ("Approve", "K", "check"),
    Decision.REJECTED: ("Reject", "R", "x"),
    Decision.NONE: ("Undecided", "U", ""),
}
_WHEN_EMPTY = Note("Try-ons appear here, ready to review and export.", icon="images")
_BADGES = {Decision.APPROVED: Badge.APPROVED, Decision.REJECTED: Badge.REJECTED}


class ResultsPanel(QWidget):
    opened = Signal()
    said = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._review, self._listed = session, session.review, session.review.listed
        self._title = label(style="heading")
        self.gallery = Gallery(self._listed, session.thumbnails, "results", _WHEN_EMPTY)
        self.gallery.badge_of = self._badge
        self.gallery.details_of = lambda result: [self._review.label(result), result.flag]
        self.gallery.picked.connect(self._open)
        self.gallery.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.gallery.customContextMenuRequested.connect(self._show_menu)
        self.finder = self._finder()
        self.exports = Exports(self, session, self.gallery)
        self.grid = action(self, "Results in a &Grid", lambda: None, ["G"], "layout-grid", checkable=True)
        self.grid.setIconText("Grid")
        self.gallery.activated.connect(lambda: self.grid.setChecked(False))
        self.grid.toggled.connect(self._follow_grid)
        self.decisions: dict[Decision, QAction] = {
            decision: action(self, text, partial(self._decide, decision), [key], icon)
            for decision, (text, key, icon) in _DECISIONS.items()
        }
        for each in self.decisions.values():
            each.setAutoRepeat(False)  # a key held down would decide on pictures that nobody has seen
        self.remove = action(self.gallery, "Remove Result", self._remove_or_restore, ["Del"])
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.delete_removed = action(self, "Delete Removed Results…", lambda: session.workers.start(self._delete()))
        self.menu = QMenu(self)
        self.menu.addActions([*self.decisions.values(), self.remove])
        self._lay_out()
        for signal in (session.changed, session.runner.ended, self._review.changed, self._listed.refreshed):
            signal.connect(self._mark_result)
        self.set_reviewing(False)
        self._mark_result()

    def set_reviewing(self, reviewing: bool) -> None:
        """The keys act on results only while one is in view: elsewhere K approves a mask."""
        for decision, (_, key, _) in _DECISIONS.items():
            self.decisions[decision].setShortcuts([QKeySequence(key)] if reviewing else [])

    def _finder(self) -> Finder[Result]:
        review = self._review
        states = {
            "In Any State": None,
            "To Review": lambda result: not result.decision,
            "Flagged": lambda result: result.flag,
            "Approved": lambda result: result.decision is Decision.APPROVED,
            "Rejected": lambda result: result.decision is Decision.REJECTED,
            "Out of Date": review.is_out_of_date,
        }
        orders = {
            "Doubtful First": review.doubtful_first,
            "Newest First": review.newest_first,
            "By Name": lambda result: review.label(result).casefold(),
        }
        return Finder(self._listed, "results", [states], orders)

    def _lay_out(self) -> None:
        self._buttons = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._buttons.setContentsMargins(4, 4, 12, 2)
        self._buttons.setSpacing(6)
        self._buttons.addStretch()
        decide = [self.decisions[Decision.APPROVED], self.decisions[Decision.REJECTED]]
        for actions in (decide, [self.exports.one, self.exports.image_set]):
            buttons = [button(each, "outlined") for each in actions]
            for each in buttons:
                each.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            self._buttons.addWidget(row(*buttons))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 0, 8)
        layout.setSpacing(4)
        layout.addWidget(title_row(self._title, self.grid))
        layout.addWidget(self.finder)
        layout.addWidget(self.gallery, 1)
        layout.addLayout(self._buttons)

    def _follow_grid(self, is_grid: bool) -> None:
        self._buttons.setDirection(QBoxLayout.Direction.LeftToRight if is_grid else QBoxLayout.Direction.TopToBottom)
        self.gallery.use_tile(LARGE_TILE if is_grid else TILE)

    def _open(self, at: int) -> None:
        self._session.choose_result(self._listed.items[at])
        self.opened.emit()

    def _decide(self, decision: Decision) -> None:
        """Goes on to the next result, so that a key for each is all that reviewing takes."""
        selected = self.gallery.selected or list(filter(None, [self._session.result]))
        if selected:
            following = self._after(selected)
            self._review.decide(selected, decision)
            if decision and following:
                self._session.choose_result(following)
            else:
                self._session.changed.emit()

    def _remove_or_restore(self) -> None:
        if selected := self.gallery.selected:
            following = self._after(selected)
            self._review.set_removed(selected, not self._listed.shows_removed)
            self._session.choose_result(following or next(reversed(self._listed.items), None))

    def _after(self, results: list[Result]) -> Result | None:
        at = self._listed.row_of(results[-1].key)
        return self._listed.items[at + 1] if at is not None and at + 1 < len(self._listed.items) else None

    async def _delete(self) -> None:
        if not (count := sum(result.removed for result in self._review.known.values())):
            self.said.emit("No result is removed.")
        elif await confirm(
            self, f"Delete {count_of(count, 'removed result')} for good?", "This cannot be undone.", "Delete"
        ):
            self._review.delete_removed()
            self._session.changed.emit()

    def _show_menu(self, at: QPoint) -> None:
        if self.gallery.indexAt(at).isValid():
            self.menu.popup(self.gallery.viewport().mapToGlobal(at))

    def _badge(self, at: int) -> Badge | None:
        result = self._listed.items[at]
        if self._review.is_out_of_date(result):
            return Badge.OUT_OF_DATE
        return _BADGES.get(result.decision) or (Badge.DOUBTFUL if result.flag else None)

    def _mark_result(self) -> None:
        result = self._session.result
        self.gallery.mark(result.key if result else "")
        self.gallery.viewport().update()
        self._title.setText(f"Results ({len(self._listed.items):,})")
        self.remove.setText("Restore Result" if self._listed.shows_removed else "Remove Result")
        for each in self.decisions.values():
            each.setEnabled(result is not None and not result.removed)
        self.exports.refresh()
