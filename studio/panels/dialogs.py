"""Dialogs that are awaited. Qt's blocking ones would stall every background job."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from core.hub import HubModel
from core.images import has_image_suffix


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


async def replace_corrections(parent: QWidget, count: int) -> bool:
    dialog = QMessageBox(
        QMessageBox.Icon.Question, "Import masks", "Replace masks that you have corrected?", parent=parent
    )
    dialog.setInformativeText(f"Corrected or approved masks among those to import: {count}.")
    dialog.setDefaultButton(dialog.addButton("Keep Mine", QMessageBox.ButtonRole.RejectRole))
    replace = dialog.addButton("Replace", QMessageBox.ButtonRole.DestructiveRole)
    await answer(dialog)
    return dialog.clickedButton() is replace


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


async def _chosen(dialog: QFileDialog) -> list[Path]:
    return [Path(name) for name in dialog.selectedFiles()] if await answer(dialog) else []
