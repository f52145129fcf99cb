"""How far each photo's predicted mask can be trusted, so that staff check the doubtful ones first."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from core.errors import StudioError
from core.masks.layers import DOUBTFUL, Layer
from core.masks.parts import Category, Parsing
from core.project.findings import Finding, save_finding, saved_findings
from core.project.store import Entry, Role
from core.settings import PredictorName
from studio.state.session import Session

QUIET_SECONDS = 2.0  # that the window is left alone for, before predictions start in the background
_BREATH = 0.05
_MAIN_LAYERS = {Role.MODEL: Layer.REPLACE, Role.GARMENT: Layer.CUTOUT}


class Doubts(QObject):
    changed = Signal()
    progressed = Signal(int)  # how many photos the background still has to predict
    all_found = Signal()  # on request

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._findings = saved_findings(session.project)  # those of an earlier parser stand until they are replaced
        self._predicting: asyncio.Task[None] | None = None
        self._is_behind = False
        self._outfit = session.category, session.kept_on
        session.predictor.parsed.connect(self._note)
        session.predictor.relearnt.connect(self._catch_up)
        session.catalog.put_in.connect(lambda *_: self._catch_up())
        session.changed.connect(self._follow_choice)
        session.approvals.changed.connect(self._follow_approvals)
        self._catch_up()

    def is_approved(self, entry: Entry) -> bool:
        name = Layer.REPLACE.saved_name(self._session.category) if entry.role is Role.MODEL else Layer.CUTOUT
        return self._session.approvals.has(entry.digest, name)

    def is_doubtful(self, entry: Entry) -> bool:
        return self.trust(entry) < DOUBTFUL

    def category_of(self, garment: Entry) -> Category | None:
        """None until it is given or recognised."""
        return garment.category or (found.category if (found := self._findings.get(garment.digest)) else None)

    def trust(self, entry: Entry) -> float:
        if entry.previous:
            return -1
        if self.is_approved(entry):
            return 2
        if (found := self._findings.get(entry.digest)) is None:
            return 1
        category = self._session.category if entry.role is Role.MODEL else entry.category
        return found.confidence(_MAIN_LAYERS[entry.role], category)

    async def sort_photos(self, role_in_view: Role) -> str:
        """Predicts every photo's masks now, and has the least confident put first."""
        session, problems = self._session, []
        for entry in session.chores.counting("Checking photo", self._unpredicted()):
            try:
                await session.predictor.parsing(entry.digest, entry.load)
            except StudioError as error:
                problems.append(str(error))
        self.all_found.emit()
        for first in session.catalog.lists[role_in_view].items[:1]:
            session.choose(first)
        count = sum(map(self.is_doubtful, session.catalog.entries))
        found = f"Doubtful masks: {count}. They are marked, and come first in their lists."
        return "\n".join([*problems, found if count else "No mask is doubtful."])

    def _is_predicted(self, entry: Entry) -> bool:
        return entry.digest in self._findings and self._findings[entry.digest].parser == self._session.predictor.parser

    def _unpredicted(self) -> list[Entry]:
        return [entry for entry in self._session.catalog.entries if not self._is_predicted(entry)]

    def _catch_up(self) -> None:
        self._is_behind = True
        if (self._predicting is None or self._predicting.done()) and not self._session.workers.closing.is_set():
            self._predicting = self._session.workers.start_idler(self._predict_all())

    async def _predict_all(self) -> None:
        """One photo at a time, and only while nothing else is going on."""
        session = self._session
        while self._is_behind:
            await asyncio.sleep(QUIET_SECONDS)
            self._is_behind, waiting = False, self._unpredicted()
            for done, entry in enumerate(waiting):
                while not session.workers.idle:
                    if session.queue.tally.waiting and not session.queue.paused:
                        self.progressed.emit(0)
                    await asyncio.sleep(_BREATH)
                if session.catalog.find(entry.digest) and not self._is_predicted(entry):
                    self.progressed.emit(len(waiting) - done)
                    with suppress(StudioError):  # choosing the photo says why
                        await session.predictor.parsing(entry.digest, entry.load)
            self.progressed.emit(0)

    def _note(self, digest: str, parsing: Parsing) -> None:
        session, found = self._session, Finding.of(self._session.predictor.parser, parsing)
        if self._findings.get(digest) != found:
            self._findings[digest] = found
            if parsing.predictor is PredictorName.ACCURATE:
                session.workers.save(save_finding, session.project, digest, found)
            self.changed.emit()

    def _follow_choice(self) -> None:
        """Only when a badge can differ, since repainting the lists takes longer than showing the next photo."""
        if self._outfit != (outfit := (self._session.category, self._session.kept_on)):
            self._outfit = outfit
            self.changed.emit()

    def _follow_approvals(self) -> None:
        """A changed photo whose mask has been approved again is up to date."""
        for entry in map(self._session.chosen, Role):
            if entry and entry.previous and self.is_approved(entry):
                self._session.catalog.put(replace(entry, previous=""))
        self.changed.emit()
