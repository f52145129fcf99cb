"""The project's results, and what staff have decided about them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, Signal

from core.progress import count_of
from core.project.results import Decision, Result
from core.project.store import Project
from core.review.flags import count_flags
from studio.state.catalog import Catalog
from studio.state.history import Change, History
from studio.state.picture_list import PictureList
from studio.state.workers import Workers


class Review(QObject):
    changed = Signal()
    revisited = Signal(Result)  # by Undo

    def __init__(self, project: Project, workers: Workers, catalog: Catalog, history: History) -> None:
        super().__init__()
        self._project, self._workers, self._catalog, self._history = project, workers, catalog, history
        self.known: dict[str, Result] = {}  # oldest first, with the removed ones
        self._ages: dict[str, int] = {}
        self._serials = count()
        self._of_photo: defaultdict[str, list[str]] = defaultdict(list)
        for result in project.results.all():
            self._note(result)
        self.listed = PictureList(self.known.values, self.label, self._words)
        catalog.retouched.connect(self._follow_retouch)

    def of_pair(self, model: str, garment: str) -> list[Result]:
        """Oldest first."""
        return [result for result in self._made_with(garment) if result.model == model and not result.removed]

    def versions(self, result: Result) -> list[Result]:
        return [each for each in self.of_pair(result.model, result.garment) if each.look == result.look]

    def has_result(self, photo: str) -> bool:
        """One that is not rejected."""
        return any(not each.removed and each.decision is not Decision.REJECTED for each in self._made_with(photo))

    def label(self, result: Result) -> str:
        garment, model = map(self._catalog.known.get, (result.garment, result.model))
        return f"{garment.sku} on {model.name}" if garment and garment.sku and model else result.name

    def is_out_of_date(self, result: Result) -> bool:
        return result.is_out_of_date(self._catalog.known)

    def newest_first(self, result: Result) -> int:
        return -self._ages[result.key]

    def doubtful_first(self, result: Result) -> tuple[bool, int, int]:
        """Among those that wait for a decision, the more flags the sooner."""
        doubts = 0 if result.decision else count_flags(result.flag) + self.is_out_of_date(result)
        return bool(result.decision), -doubts, -self._ages[result.key]

    def add(self, result: Result) -> None:
        if result.key not in self.known:
            self._note(result)
            self.update(result)

    def update(self, *results: Result) -> None:
        is_moved = any(self.known[result.key].removed != result.removed for result in results)
        self.known.update((result.key, result) for result in results)
        if is_moved:
            self.listed.refresh()
        else:
            self.listed.put(list(results))
        self.changed.emit()

    def decide(self, results: list[Result], decision: Decision) -> None:
        """An outfit on a model has one approved version: the one approved last, or the newest of several at once."""
        decisions = dict[str, Decision]()
        for result in sorted(results, key=self.newest_first, reverse=True):
            for rival in self.versions(result) if decision is Decision.APPROVED else ():
                if decisions.get(rival.key, rival.decision) is Decision.APPROVED:
                    decisions[rival.key] = Decision.NONE
            decisions[result.key] = decision
        self._change("Decision", results[0], [replace(self.known[key], decision=d) for key, d in decisions.items()])

    def set_removed(self, results: list[Result], removed: bool) -> None:
        text = f"{'Remove' if removed else 'Restore'} {count_of(len(results), 'result')}"
        self._change(text, results[0], [replace(each, removed=removed, decision=Decision.NONE) for each in results])

    def delete_removed(self) -> None:
        """For good."""
        doomed = [self.known.pop(key) for key, result in list(self.known.items()) if result.removed]
        self._workers.save(self._project.results.delete, doomed)
        self.listed.refresh()
        self.changed.emit()

    def _change(self, text: str, subject: Result, after: list[Result]) -> None:
        before = [self.known[result.key] for result in after]

        def put(states: list[Result]) -> None:
            states = [state for state in states if state.key in self.known]
            self._workers.save(self._project.results.save_state, *states)
            self.update(*(replace(self.known[s.key], decision=s.decision, removed=s.removed) for s in states))

        def revert() -> None:
            put(before)
            if subject.key in self.known:
                self.revisited.emit(self.known[subject.key])

        self._history.push(Change(text, partial(put, after), revert))

    def _note(self, result: Result) -> None:
        self.known[result.key], self._ages[result.key] = result, next(self._serials)
        for photo in (result.model, result.garment):
            self._of_photo[photo].append(result.key)

    def _made_with(self, photo: str) -> Iterator[Result]:
        return filter(None, map(self.known.get, self._of_photo.get(photo, ())))

    def _words(self, result: Result) -> str:
        garment = self._catalog.known.get(result.garment)
        return result.words + garment.words if garment else result.words

    def _follow_retouch(self, old: str, new: str) -> None:
        results = [result for result in self.known.values() if old in result.photos]
        self._of_photo[new] += self._of_photo.pop(old, [])
        self.update(*(result.following({old: new}) for result in results))
