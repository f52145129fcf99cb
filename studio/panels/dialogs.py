"""Dialogs that are awaited. Qt's blocking ones would stall every background job."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSettings, QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QMessageBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from core.hub import HubModel
from core.images import has_image_suffix
from studio.icons import Ink, icon
from studio.panels.controls import Scroller

_FRAME = QSize(8, 40)  # that the system puts round a window


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str = "") -> None:
        """With no verb, it can only be closed."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self._scroller = Scroller()
        self._scroller.content.setMinimumWidth(460)
        self._scroller.content.installEventFilter(self)
        self.columns, self.form = QHBoxLayout(self._scroller.content), QFormLayout(horizontalSpacing=14)
        self.form.setVerticalSpacing(8)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.columns.setContentsMargins(20, 18, 20, 0)
        self.columns.setSpacing(20)
        self.columns.addLayout(self.form)
        self._buttons = buttons = QDialogButtonBox()
        roles = QDialogButtonBox.ButtonRole
        buttons.setContentsMargins(20, 0, 20, 0)
        self.confirm = buttons.addButton(verb or "Close", roles.AcceptRole)
        if verb:
            buttons.addButton("Cancel", roles.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._layout = layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 16)
        layout.setSpacing(14)
        layout.addWidget(self._scroller, 1)

    def open(self) -> None:
        self._layout.addWidget(self._buttons)  # only now, so that Tab comes to them after the fields
        self.confirm.setDefault(True)
        self.resize(0, 0)  # or Qt would limit it to two thirds of the screen
        self._grow()
        super().open()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():  # a paragraph may have grown
            self._grow()
        return False

    def _grow(self) -> None:
        """To show all that is in it, as far as the screen has room."""
        self.ensurePolished()
        self._scroller.updateGeometry()
        content, width = self._scroller.content, max(self.width(), self.sizeHint().width())
        inner = max(content.heightForWidth(width), content.minimumSizeHint().height())
        height = self.sizeHint().height() - self._scroller.sizeHint().height() + inner
        room = self.screen().availableSize() - _FRAME
        self.resize(QSize(width, height).expandedTo(self.size()).boundedTo(room))


async def answer(dialog: QDialog) -> int:
    finished = asyncio.Event()
    dialog.finished.connect(lambda _: finished.set())
    dialog.open()
    try:
        await finished.wait()
        return dialog.result()
    finally:
        dialog.deleteLater()


def message_box(parent: QWidget, title: str, heading: str, details: str, picture: str) -> QMessageBox:
    dialog = QMessageBox(QMessageBox.Icon.NoIcon, title, heading, parent=parent)
    dialog.setInformativeText(details)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    dialog.setIconPixmap(icon(picture, Ink.Link, 1.5).pixmap(QSize(40, 40), parent.devicePixelRatioF()))
    return dialog


async def allow_download(parent: QWidget, model: HubModel) -> bool:
    details = (
        f"It is {model.repository}, from huggingface.co, under the {model.licence} licence. It is fetched once, "
        "and you can go on working meanwhile. Your photos stay on this computer."
    )
    question = f"{model.purpose} needs a download of {model.megabytes} MB."
    dialog = message_box(parent, model.purpose, question, details, "download")
    dialog.addButton(QMessageBox.StandardButton.Cancel)
    download = dialog.addButton("Download", QMessageBox.ButtonRole.AcceptRole)
    dialog.setDefaultButton(download)
    await answer(dialog)
    return dialog.clickedButton() is download


async def confirm(parent: QWidget, question: str, details: str, verb: str, refusal: str = "Cancel") -> bool:
    dialog = message_box(parent, "Try-On Studio", question, details, "circle-help")
    dialog.setDefaultButton(dialog.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    agree = dialog.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    await answer(dialog)
    return dialog.clickedButton() is agree


async def replace_corrections(parent: QWidget, count: int) -> bool:
    details = f"Corrected or approved masks among those to replace: {count}."
    return await confirm(parent, "Replace masks that you have corrected?", details, "Replace", "Keep Mine")


async def show_lines(parent: QWidget, title: str, lines: list[str]) -> None:
    dialog, text = FormDialog(parent, title), QPlainTextEdit("\n".join(lines), readOnly=True)
    text.setAccessibleName(title)
    text.setMinimumSize(640, 240)
    dialog.form.addRow(text)
    await answer(dialog)


async def choose_files(parent: QWidget, title: str, kind: str, suffixes: tuple[str, ...]) -> list[Path]:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    dialog = _file_dialog(parent, title, f"{kind} ({patterns})")
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return await _chosen(dialog)


async def choose_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _file_dialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(await _chosen(dialog)), None)


async def choose_picture_name(parent: QWidget, title: str, stem: str) -> Path | None:
    dialog = _file_dialog(parent, title, "PNG, JPEG or WebP (*.png *.jpg *.jpeg *.webp)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("png")
    dialog.selectFile(f"{stem}.png")
    path = next(iter(await _chosen(dialog)), None)
    if path and not has_image_suffix(path):  # a name with a dot in it, such as "size 12.5"
        return await choose_picture_name(parent, title, str(path))
    return path


async def choose_zip_name(parent: QWidget, title: str, stem: str) -> Path | None:
    """It does not ask about replacing: the export numbers a name that is taken."""
    dialog = _file_dialog(parent, title, "ZIP (*.zip)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.selectFile(f"{stem}.zip")
    path = next(iter(await _chosen(dialog)), None)
    return path if path is None or path.suffix.lower() == ".zip" else path.with_name(f"{path.name}.zip")


async def _chosen(dialog: QFileDialog) -> list[Path]:
    if not await answer(dialog):
        return []
    paths = [Path(name) for name in dialog.selectedFiles()]
    QSettings().setValue("folder", str(paths[0].parent))
    return paths


def _file_dialog(parent: QWidget, title: str, kinds: str = "") -> QFileDialog:
    """It starts where the last one ended."""
    return QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))), kinds)
