"""The project's results, and their export."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from core.files import safe_stem
from core.project.export import export_result, export_set
from studio.panels.controls import action, button, label, row
from studio.panels.dialogs import choose_folder, choose_picture_name
from studio.panels.gallery import Badge, Gallery
from studio.state.session import Session


class ResultsPanel(QWidget):
    opened = Signal()
    said = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._listed = session, session.runner.results
        start = session.workers.start
        self.gallery = Gallery(self._listed, "results", "Results appear here after you press Run.")
        self.gallery.badge_of = lambda at: Badge.DOUBTFUL if self._listed.items[at].flag else None
        self.gallery.picked.connect(self._open)
        self.export = action(self, "&Export…", lambda: start(self._export_one()), ["Ctrl+E"], "export-variant")
        self.export_all = action(self, "Export A&ll…", lambda: start(self._export_all()), ["Ctrl+Shift+E"])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 12, 4, 8)
        layout.addWidget(row(label("Results", "heading"), None, margin=4))
        layout.addWidget(self.gallery)
        layout.addWidget(row(button(self.export, "outlined"), button(self.export_all, "outlined"), None))
        session.changed.connect(self._mark_result)
        session.runner.ended.connect(self._mark_result)
        self._mark_result()

    def _open(self, at: int) -> None:
        self._session.choose_result(self._listed.items[at])
        self.opened.emit()

    def _mark_result(self) -> None:
        result = self._session.result
        self.gallery.mark(self._listed.row_where(lambda each: each is result))
        self.export.setEnabled(result is not None)
        self.export_all.setEnabled(bool(self._listed.items))

    async def _export_one(self) -> None:
        result = self._session.result
        if result and (path := await choose_picture_name(self, "Export this result", safe_stem(result.name))):
            await self._session.workers.on_disk(export_result, self._session.project, result, path)
            self.said.emit(f"Exported {path}")

    async def _export_all(self) -> None:
        if folder := await choose_folder(self, "Export the newest result of each pair to"):
            self.said.emit("Exporting…")
            written = await self._session.workers.on_cpu(export_set, self._listed.items.copy(), folder)
            self.said.emit(f"Exported {len(written)} {'picture' if len(written) == 1 else 'pictures'} to {folder}")
