"""Things that a user edits. Each edit is one undo step, and is saved whenever it is done or undone."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from core.arrays import Box, Mask
from core.fit.corners import Corners

_UNDO_STEPS = 100


class _Change(QUndoCommand):
    def __init__(self, text: str, apply: Callable[[], None], revert: Callable[[], None]) -> None:
        super().__init__(text)
        self._apply, self._revert = apply, revert

    def redo(self) -> None:
        self._apply()

    def undo(self) -> None:
        self._revert()


def _new_history() -> QUndoStack:
    history = QUndoStack()
    history.setUndoLimit(_UNDO_STEPS)
    return history


class EditableMask(QObject):
    changed = Signal()

    def __init__(self, mask: Mask) -> None:
        super().__init__()
        self.committed = mask  # replaced, never changed, so that other threads can read it
        self.live = mask.copy()  # tools draw here, and the canvas shows it
        self.history = _new_history()

    def commit(self, text: str) -> None:
        """Makes what was drawn on `live` one undo step."""
        area = Box.around(self.live != self.committed).slices
        before, after = self.committed[area].copy(), self.live[area].copy()

        def put(patch: Mask) -> None:
            self.live[area] = patch
            self.committed = self.live.copy()
            self.changed.emit()

        if before.size:
            self.history.push(_Change(text, lambda: put(after), lambda: put(before)))

    def set(self, mask: Mask, text: str) -> None:
        np.copyto(self.live, mask)
        self.commit(text)


class Placement(QObject):
    """The corners of one garment on one model, and whether it is tucked in. None follows the proposal."""

    moved = Signal()
    restyled = Signal()
    changed = Signal()

    def __init__(self, corners: Corners | None, tucked: bool | None) -> None:
        super().__init__()
        self.committed = self.live = corners
        self.tucked = tucked
        self.history = _new_history()

    def tuck(self, tucked: bool) -> None:
        before = self.tucked

        def put(value: bool | None) -> None:
            self.tucked = value
            self.restyled.emit()
            self.changed.emit()

        self.history.push(_Change("Tuck In" if tucked else "Untuck", lambda: put(tucked), lambda: put(before)))

    def drag(self, corners: Corners | None) -> None:
        self.live = corners
        self.moved.emit()

    def commit(self, text: str) -> None:
        before, after = self.committed, self.live

        def put(corners: Corners | None) -> None:
            self.committed = self.live = corners
            self.changed.emit()

        if before != after:
            self.history.push(_Change(text, lambda: put(after), lambda: put(before)))
