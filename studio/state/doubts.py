"""How far each photo's predicted mask can be trusted, so that staff check the doubtful ones first."""

from PySide6.QtCore import QObject, Signal

from core.errors import StudioError
from core.masks.layers import DOUBTFUL, Layer
from core.masks.parts import Category, Parsing
from core.project.store import Entry, Role
from studio.state.session import Session

_MAIN_LAYERS = {Role.MODEL: Layer.REPLACE, Role.GARMENT: Layer.CUTOUT}


class Doubts(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._confidences: dict[str, dict[tuple[Layer, Category | None], float]] = {}
        self._up_to_date: set[str] = set()  # the others keep their marks until they are predicted again
        session.predictor.parsed.connect(self._note)
        session.predictor.relearnt.connect(self._up_to_date.clear)
        session.changed.connect(self.changed)
        session.approvals.changed.connect(self.changed)

    def is_approved(self, entry: Entry) -> bool:
        name = _MAIN_LAYERS[entry.role].saved_name(self._session.category)
        return self._session.approvals.has(entry.digest, name)

    def is_doubtful(self, entry: Entry) -> bool:
        return self._trust(entry) < DOUBTFUL

    async def sort_photos(self, role_in_view: Role) -> str:
        """Predicts every photo's masks, and puts the least confident first."""
        session, problems = self._session, []
        for entry in session.chores.counting("Checking photo", session.catalog.entries):
            try:
                if entry.digest not in self._up_to_date:
                    await session.predictor.parsing(entry.digest, entry.load)
            except StudioError as error:
                problems.append(str(error))
        for listed in session.catalog.lists.values():
            listed.sort_by(self._trust)
        session.changed.emit()
        for first in session.catalog.lists[role_in_view].items[:1]:
            session.choose(first)
        count = sum(map(self.is_doubtful, session.catalog.entries))
        found = f"Doubtful masks: {count}. They are marked, and come first in their lists."
        return "\n".join([*problems, found if count else "No mask is doubtful."])

    def _trust(self, entry: Entry) -> float:
        if self.is_approved(entry):
            return 2
        category = self._session.category if entry.role is Role.MODEL else entry.category
        return self._confidences.get(entry.digest, {}).get((_MAIN_LAYERS[entry.role], category), 1)

    def _note(self, digest: str, parsing: Parsing) -> None:
        self._up_to_date.add(digest)
        self._confidences[digest] = {
            (layer, category): layer.confidence(parsing, category or parsing.main_category)
            for layer in _MAIN_LAYERS.values()
            for category in (None, *Category)
        }
        self.changed.emit()
