"""Dialogs that are awaited. Qt's blocking ones would stall every background job."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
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


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.columns, self.form = QHBoxLayout(), QFormLayout(verticalSpacing=9, horizontalSpacing=12)
        self.columns.setSpacing(18)
        self.columns.addLayout(self.form)
        buttons = QDialogButtonBox()
        self.confirm = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setDefault(True)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 18, 18, 14)
        layout.addLayout(self.columns, 1)
        layout.addSpacing(6)
        layout.addWidget(buttons)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # Qt leaves no room for a paragraph that has grown
            self.setMinimumHeight(max(self.heightForWidth(self.width()), self.minimumSizeHint().height()))
        return super().event(event)


async def answer(dialog: QDialog) -> int:
    finished = asyncio.Event()
    dialog.finished.connect(lambda _: finished.set())
    dialog.open()
    try:
        await finished.wait()
        return dialog.result()
    finally:
        dialog.deleteLater()


async def allow_download(parent: QWidget, model: HubModel) -> bool:
    question = f"{model.purpose} needs a download of {model.megabytes} MB."
    dialog = QMessageBox(QMessageBox.Icon.Question, model.purpose, question, QMessageBox.StandardButton.Cancel, parent)
    dialog.setInformativeText(
        f"It is {model.repository}, from huggingface.co, under the {model.licence} licence. It is fetched once, "
        "and you can go on working meanwhile. Your photos stay on this computer."
    )
    download = dialog.addButton("Download", QMessageBox.ButtonRole.AcceptRole)
    dialog.setDefaultButton(download)
    await answer(dialog)
    return dialog.clickedButton() is download


async def confirm(parent: QWidget, question: str, details: str, verb: str, refusal: str = "Cancel") -> bool:
    dialog = QMessageBox(QMessageBox.Icon.Question, "Try-On Studio", f"{question}\n\n{details}", parent=parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    dialog.setDefaultButton(dialog.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    agree = dialog.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    await answer(dialog)
    return dialog.clickedButton() is agree


async def replace_corrections(parent: QWidget, count: int) -> bool:
    details = f"Corrected or approved masks among those to replace: {count}."
    return await confirm(parent, "Replace masks that you have corrected?", details, "Replace", "Keep Mine")


async def show_lines(parent: QWidget, title: str, lines: list[str]) -> None:
    dialog, text = QDialog(parent), QPlainTextEdit("\n".join(lines), readOnly=True)
    dialog.setWindowTitle(title)
    dialog.resize(720, 320)
    buttons = QDialogButtonBox()
    buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(text)
    layout.addWidget(buttons)
    await answer(dialog)


async def choose_files(parent: QWidget, title: str, kind: str, suffixes: tuple[str, ...]) -> list[Path]:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    dialog = QFileDialog(parent, title, filter=f"{kind} ({patterns})")
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return await _chosen(dialog)


async def choose_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(await _chosen(dialog)), None)


async def choose_picture_name(parent: QWidget, title: str, stem: str) -> Path | None:
    dialog = QFileDialog(parent, title, filter="PNG, JPEG or WebP (*.png *.jpg *.jpeg *.webp)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("png")
    dialog.selectFile(f"{stem}.png")
    path = next(iter(await _chosen(dialog)), None)
    if path and not has_image_suffix(path):  # a name with a dot in it, such as "size 12.5"
        return await choose_picture_name(parent, title, str(path))
    return path


async def choose_zip_name(parent: QWidget, title: str, stem: str) -> Path | None:
    """It does not ask about replacing: the export numbers a name that is taken."""
    dialog = QFileDialog(parent, title, filter="ZIP (*.zip)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.selectFile(f"{stem}.zip")
    path = next(iter(await _chosen(dialog)), None)
    return path if path is None or path.suffix.lower() == ".zip" else path.with_name(f"{path.name}.zip")


async def _chosen(dialog: QFileDialog) -> list[Path]:
    return [Path(name) for name in dialog.selectedFiles()] if await answer(dialog) else []
