"""Sets an image set up, with a preview of how each picture will look."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QVBoxLayout, QWidget

from core.errors import StudioError
from core.export.framing import small_photos
from core.export.image_set import Exporter, Options, approved, best_of_each
from core.export.naming import DEFAULT_TEMPLATE, FIELDS, check_template, fields_of, stem_from
from core.files import safe_stem
from core.project.results import Result
from studio.canvas.picture import CanvasPicture
from studio.canvas.view import Canvas
from studio.empty_state import Note
from studio.panels.controls import action, button, check_box, label, paragraph, row
from studio.panels.dialogs import FormDialog, answer, choose_folder, choose_zip_name
from studio.panels.preset_form import PresetForm
from studio.state.session import Session

_CAPTION_WIDTH = 320


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, exporter: Exporter, selected: list[Result]) -> None:
        super().__init__(parent, "Export an image set", "Export…")
        self._parent, self._session, self._exporter = parent, session, exporter
        results = session.review.known.values()
        self._sets = {
            "Approved": approved(results),
            "Approved, or else the newest": best_of_each(results),
            "Selected": selected,
        }
        self._shown, self._previewing = 0, asyncio.Lock()
        self._asked = 0
        self.which, self.target = QComboBox(), QComboBox()
        self.which.addItems([f"{name} ({len(each):,})" for name, each in self._sets.items()])
        self.target.addItems(["A folder", "A ZIP file"])
        self.names = QLineEdit(str(QSettings().value("names", DEFAULT_TEMPLATE)))
        self.enlarge, self.replace = (
            QCheckBox("Scale up photos that are too small"),
            QCheckBox("Replace files of the same name"),
        )
        self.manifest, self.sheet = (
            check_box("A manifest (CSV)", True),
            check_box("A contact sheet (PDF)", True),
        )
        self.warning = paragraph(style="warning")
        self.form.addRow("Results", self.which)
        self.presets = PresetForm(self, self.form, session.workers)
        self.form.addRow("", self.enlarge)
        self.form.addRow("Names", self.names)
        self.form.addRow("", label("  ".join(f"{{{field}}}" for field in FIELDS), "aside"))
        self.form.addRow("Also write", self.manifest)
        self.form.addRow("", self.sheet)
        self.form.addRow("To", self.target)
        self.form.addRow("", self.replace)
        self.form.addRow(self.warning)
        self._add_preview()
        for signal in (self.which.currentIndexChanged, self.presets.changed, self.enlarge.toggled):
            signal.connect(self._preview)
        self.names.textChanged.connect(self._check)
        self.presets.refused.connect(self._warn)
        self._preview()

    async def ask(self) -> tuple[list[Result], Path, Options, bool] | None:
        """The results, where they go, how, and whether with a contact sheet."""
        is_accepted, self._asked = await answer(self), -1
        if not is_accepted:
            return None
        self.presets.choice.remember()
        QSettings().setValue("names", self.names.text())
        results, options, with_sheet = self._results, self._options, self.sheet.isChecked()
        if self.target.currentIndex():
            stem = safe_stem(f"{self._session.project.folder.name} - {options.preset.name}")
            path = await choose_zip_name(self._parent, "Export to", stem)
        else:
            path = await choose_folder(self._parent, "Export to")
        return (results, path, options, with_sheet) if path else None

    @property
    def _results(self) -> list[Result]:
        return list(self._sets.values())[self.which.currentIndex()]

    @property
    def _options(self) -> Options:
        switches = (box.isChecked() for box in (self.enlarge, self.replace, self.manifest))
        return Options(self.presets.preset, self.names.text(), *switches)

    def _add_preview(self) -> None:
        self.canvas, self.caption = Canvas(margin=16), label(style="aside")
        self.canvas.setMinimumSize(400, 340)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setFixedSize(_CAPTION_WIDTH, 2 * self.fontMetrics().lineSpacing() + 4)
        back, forward = (
            button(action(self, text, lambda by=by: self._turn(by), icon=icon), with_text=False)  # type: ignore[misc]
            for text, by, icon in (("Previous", -1, "chevron-left"), ("Next", 1, "chevron-right"))
        )
        column = QVBoxLayout()
        column.addWidget(self.canvas, 1)
        column.addWidget(row(back, None, self.caption, None, forward))
        self.columns.addLayout(column, 1)

    def _turn(self, by: int) -> None:
        self._shown += by
        self._preview()

    def _warn(self, text: str) -> None:
        self.warning.setText(text)
        self.warning.setVisible(bool(text))

    def _check(self) -> None:
        options, results, known = self._options, self._results, self._session.catalog.known
        self.enlarge.setEnabled(options.preset.may_enlarge and not options.preset.allows((1, 1)))
        self.caption.clear()
        try:
            check_template(options.template)
            options.preset.check()
            if not results:
                raise StudioError("There are none of these. Approve results with K, or choose other results above.")
        except StudioError as error:
            self._warn(str(error))
            self.confirm.setEnabled(False)
            return
        self.confirm.setEnabled(True)
        models = [known[digest] for digest in dict.fromkeys(result.model for result in results) if digest in known]
        small = small_photos(models, options.preset, options.enlarge)
        self._warn(small and f"{small} Their results are left out.")
        name = stem_from(options.template, fields_of(results[self._shown % len(results)], known))
        size = "\n{} \N{MULTIPLICATION SIGN} {}".format(*self.canvas.picture.size) if self.canvas.picture else ""
        name = self.fontMetrics().elidedText(
            f"{name}.{options.preset.format}", Qt.TextElideMode.ElideMiddle, _CAPTION_WIDTH
        )
        self.caption.setText(name + size)

    def _preview(self) -> None:
        self._asked += 1
        self.canvas.show_picture(None, Note("Preparing the preview…") if self._results else None)
        self._check()
        if results := self._results:
            self._session.workers.start(self._draw(results[self._shown % len(results)], self._options, self._asked))

    async def _draw(self, result: Result, options: Options, asked: int) -> None:
        async with self._previewing:
            if asked != self._asked:
                return
            shown: tuple[CanvasPicture | None, Note | None]
            try:
                shown = (
                    await self._session.workers.in_background(
                        lambda: CanvasPicture.of(self._exporter.picture(result, options))
                    ),
                    None,
                )
            except StudioError as error:
                shown = None, Note(str(error), icon="image-off")
            if asked == self._asked:
                self.canvas.show_picture(*shown)
                self._check()
