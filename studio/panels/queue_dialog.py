"""Chooses the models and the garments to queue."""

from PySide6.QtWidgets import QComboBox, QWidget

from core.export.framing import small_photos
from core.progress import count_of, listing
from core.project.store import Entry, Role
from studio.panels.controls import check_box, paragraph
from studio.panels.dialogs import FormDialog, answer
from studio.panels.gallery import Gallery
from studio.panels.preset_form import PresetChoice
from studio.state.doubts import Doubts
from studio.state.session import Session


class QueueDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, doubts: Doubts, galleries: dict[Role, Gallery[Entry]]
    ) -> None:
        super().__init__(parent, "Queue try-ons", "Add to Queue")
        self._session, self._doubts = session, doubts
        self.choices: dict[Role, QComboBox] = {}
        self._sets: dict[Role, list[list[Entry]]] = {}
        for role, gallery in galleries.items():
            everyone = [entry for entry in session.catalog.entries if entry.role is role]
            selected, shown = ([e for e in each if not e.removed] for each in (gallery.selected, gallery.listed.items))
            sets = {"Selected": selected, "Shown in the list": shown, "All": everyone}
            if len(shown) == len(everyone):
                del sets["Shown in the list"]
            self._sets[role] = list(sets.values())
            box = self.choices[role] = QComboBox()
            box.addItems([f"{name} ({len(each):,})" for name, each in sets.items()])
            box.setCurrentIndex(0 if len(selected) > 1 else 1)
            box.currentIndexChanged.connect(self._sum_up)
            self.form.addRow(f"{role.title()}s", box)
        self._kept_on = list(filter(None, map(session.catalog.find, session.kept_on)))
        self.with_kept = check_box(listing([entry.label for entry in self._kept_on], 3).replace("&", "&&"), True)
        if self._kept_on:
            self.form.addRow("Worn with", self.with_kept)
        self.preset = PresetChoice(session.workers)
        self.preset.currentIndexChanged.connect(self._sum_up)
        self.form.addRow("Check sizes for", self.preset)
        self.summary, self.warning = paragraph(), paragraph(style="warning")
        self.form.addRow(self.summary)
        self.form.addRow(self.warning)
        self._sum_up()

    async def ask(self) -> None:
        if await answer(self):
            self.preset.remember()
            worn_with = [entry.digest for entry in self._kept_on if self.with_kept.isChecked()]
            session, (models, garments) = self._session, self._chosen
            await session.settled()
            await session.queue.add(models, garments, worn_with, session.settings)

    @property
    def _chosen(self) -> list[list[Entry]]:
        return [self._sets[role][self.choices[role].currentIndex()] for role in Role]

    def _sum_up(self) -> None:
        models, garments = self._chosen
        count = len(models) * len(garments)
        self.summary.setText(f"{count_of(count, 'try-on')}. Those that are already made, and unchanged, are skipped.")
        self.confirm.setEnabled(count > 0)
        missing = [entry.path.name for entry in models + garments if entry.digest in self._session.catalog.missing]
        doubtful = sum(map(self._doubts.is_doubtful, models + garments))
        warnings = [
            small_photos(models, self.preset.preset),
            f"Missing: {listing(missing)}." if missing else "",
            f"Doubtful masks that are not approved yet: {doubtful:,}." if doubtful else "",
        ]
        self.warning.setText("\n\n".join(filter(None, warnings)))
        self.warning.setVisible(any(warnings))
