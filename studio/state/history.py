"""Undo and redo. QUndoStack can be bounded only by a count, and one step can weigh a thousand of another."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from PySide6.QtCore import QObject, Signal

_UNDO_BYTES = 32_000_000
_STEP_OVERHEAD = 1000


@dataclass(frozen=True)
class Change:
    text: str
    apply: Callable[[], None]
    revert: Callable[[], None]
    subject: str = ""  # which of a history's masks it changes
    weight: int = 0  # bytes that it keeps alive
    serial: int = field(default_factory=count().__next__)


class History(QObject):
    changed = Signal()
    grew = Signal()
    revisited = Signal(str)  # the subject of a change that was undone or redone

    def __init__(self) -> None:
        super().__init__()
        self.done: deque[Change] = deque()
        self.undone: list[Change] = []  # the next to redo is last
        self.weight = 0

    def push(self, change: Change) -> None:
        self._forget_undone()
        self.done.append(change)
        self.weight += change.weight + _STEP_OVERHEAD
        change.apply()
        self.grew.emit()
        self.changed.emit()

    def undo(self) -> None:
        if self.done:
            self.undone.append(change := self.done.pop())
            change.revert()
            self._announce(change)

    def redo(self) -> None:
        if self.undone:
            self.done.append(change := self.undone.pop())
            change.apply()
            self._announce(change)

    @property
    def oldest(self) -> Change:
        return self.done[0] if self.done else self.undone[-1]

    def forget_oldest(self) -> None:
        if self.done:
            self.weight -= self.done.popleft().weight + _STEP_OVERHEAD
        else:
            self._forget_undone()
        self.changed.emit()

    def _forget_undone(self) -> None:
        self.weight -= sum(change.weight + _STEP_OVERHEAD for change in self.undone)
        self.undone.clear()

    def _announce(self, change: Change) -> None:
        self.changed.emit()
        self.revisited.emit(change.subject)


class Histories(QObject):
    """A project's histories share one allowance of memory, and the oldest change of any goes first."""

    def __init__(self, allowance: int = _UNDO_BYTES) -> None:
        super().__init__()
        self._allowance = allowance
        self._all: list[History] = []

    def new(self) -> History:
        self._all.append(history := History())
        history.grew.connect(self._trim)
        return history

    def is_latest(self, history: History) -> bool:
        """Whether the last thing done in the project, and not undone, is in this history."""
        return max(self._all, key=lambda each: each.done[-1].serial if each.done else -1) is history and bool(
            history.done
        )

    def _trim(self) -> None:
        while sum(history.weight for history in self._all) > self._allowance:
            kept = [history for history in self._all if history.weight]
            if sum(len(history.done) + len(history.undone) for history in kept) == 1:
                return  # the last thing done can always be undone
            min(kept, key=lambda history: history.oldest.serial).forget_oldest()
