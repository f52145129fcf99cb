"""The ways to export results from the window. The exporter is imported late, since it is slow to import."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from core.files import safe_stem
from core.progress import Outcome, Report
from core.project.results import Result
from studio.contact_sheet import PdfSheet
from studio.panels.controls import action
from studio.panels.dialogs import choose_folder, choose_picture_name
from studio.panels.gallery import Gallery
from studio.state.session import Session

if TYPE_CHECKING:
    from core.export.image_set import Exporter, Options


class Exports:
    def __init__(self, owner: QWidget, session: Session, gallery: Gallery[Result]) -> None:
        self._owner, self._session, self._gallery = owner, session, gallery
        chores = session.chores
        self.one = action(
            owner, "&Export…", lambda: session.workers.start(self._export_one()), ["Ctrl+E"], tip="Export this result"
        )
        self.everything = action(owner, "Export A&ll…", lambda: chores.start(self._export_all), ["Ctrl+Shift+E"])
        self.image_set = action(
            owner,
            "Export Image &Set…",
            lambda: chores.start(self._export_set),
            ["Ctrl+Shift+S"],
            tip="Export the approved results, sized and named for a shop",
        )
        self.image_set.setIconText("Export Set")
        chores.busy_changed.connect(lambda _: self.refresh())

    def refresh(self) -> None:
        self.one.setEnabled(self._session.result is not None)
        for each in (self.everything, self.image_set):
            each.setEnabled(bool(self._session.review.known) and not self._session.chores.is_busy)

    async def _exporter(self) -> "Exporter":
        session = self._session

        def make() -> "Exporter":
            from core.export.image_set import Exporter

            return Exporter(session.project, session.catalog.known, session.predictor.parse)

        await session.settled()
        return await session.workers.in_background(make)

    async def _export_one(self) -> None:
        exporter, result = await self._exporter(), self._session.result
        if result and (path := await choose_picture_name(self._owner, "Export this result", safe_stem(result.name))):
            await self._session.workers.in_background(exporter.write_one, result, path)
            self._session.said.emit(f"Exported {path}")

    async def _export_all(self) -> str:
        await self._exporter()
        from core.export.image_set import Options, best_of_each
        from core.export.presets import shipped_presets

        if folder := await choose_folder(self._owner, "Export the approved or newest result of each pair to"):
            options = Options(shipped_presets()[0], "{garment}_{model}", manifest=False)
            return await self.write(best_of_each(self._session.review.known.values()), folder, options, False)
        return ""

    async def _export_set(self) -> str:
        exporter = await self._exporter()
        from studio.panels.export_dialog import ExportDialog

        dialog = ExportDialog(self._owner, self._session, exporter, self._gallery.selected)
        order = await dialog.ask()
        return await self.write(*order) if order else ""

    async def write(self, results: list[Result], path: Path, options: "Options", with_sheet: bool) -> str:
        session, exporter = self._session, await self._exporter()

        def write(report: Report) -> Outcome:
            with PdfSheet(session.project.folder.name) if with_sheet else nullcontext() as sheet:
                return exporter.write_set(results, path, options, sheet, report)

        await session.catalog.check()
        outcome = await session.chores.in_background(write)
        session.said.emit(outcome.summary)
        return str(outcome) if outcome.problems else ""
