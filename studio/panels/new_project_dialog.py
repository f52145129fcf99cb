"""Asks what a new project is called, and where it goes."""

from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QLineEdit, QWidget

from core.files import safe_stem
from studio.panels.controls import action, button, paragraph, path_box, row
from studio.panels.dialogs import FormDialog, answer, choose_folder
from studio.state.workers import Workers


class NewProjectDialog(FormDialog):
    def __init__(self, parent: QWidget, workers: Workers) -> None:
        super().__init__(parent, "New project", "Create")
        self.name = QLineEdit(placeholderText="Such as Spring catalog")
        self.place = path_box(QSettings().value("projects", platformdirs.user_documents_dir()))
        self.warning = paragraph("There is something of that name here already.", "warning")
        browse = action(self, "Browse…", lambda: workers.start(self._browse()))
        self.form.addRow("Name", self.name)
        self.form.addRow("Keep it in", row(self.place, button(browse, "outlined")))
        self.form.addRow(paragraph("It holds your corrections and results. Your photos stay where they are.", "aside"))
        self.form.addRow(self.warning)
        for box in (self.name, self.place):
            box.textChanged.connect(self._check)
        self._check()

    async def ask(self) -> Path | None:
        if not await answer(self):
            return None
        QSettings().setValue("projects", self.place.text())
        return self._folder

    @property
    def _folder(self) -> Path:
        return Path(self.place.text(), safe_stem(self.name.text().strip()))

    async def _browse(self) -> None:
        if folder := await choose_folder(self, "Keep the project in"):
            self.place.setText(str(folder))

    def _check(self) -> None:
        is_named = bool(self.name.text().strip())
        is_taken = is_named and (self._folder.is_file() or any(self._folder.glob("[!.]*")))
        self.warning.setVisible(is_taken)
        self.confirm.setEnabled(is_named and not is_taken)
