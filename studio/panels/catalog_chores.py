"""The menu's ways to bring photos in, and to keep track of their files."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QAction, QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from core.catalog.downloads import MAX_MEGABYTES
from core.catalog.products import LIST_SUFFIXES
from core.catalog.whereabouts import Survey, copy_in, relink
from core.errors import StudioError
from core.files import replacing
from core.progress import count_of, listing
from studio.panels.controls import action
from studio.panels.dialogs import choose_files, choose_folder, confirm
from studio.panels.photos import dropped_paths
from studio.state.session import Session


class CatalogChores:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session, self._catalog = window, session, session.catalog
        start = session.workers.start
        self.add_folder = action(window, "Add &Folder…", lambda: start(self._add_folder()), ["Ctrl+I"], "folder-plus")
        self.add_list = action(window, "Add Product &List…", lambda: start(self._add_list()), ["Ctrl+L"])
        self.paste = action(window, "&Paste Photo", lambda: start(self._paste()), ["Ctrl+V"])
        self.find_moved = chore_action(window, session, "Find Mo&ved Photos…", self._find_moved)
        self.copy_in = chore_action(window, session, "&Copy Photos into Project", self._copy_in)
        self._catalog.agrees = self._agrees_to_download

    async def _add_folder(self) -> None:
        if folder := await choose_folder(self._window, "Add a folder of models and garments"):
            await self._catalog.add([folder])

    async def _add_list(self) -> None:
        if paths := await choose_files(
            self._window, "Add a product list", "CSV, TSV or Excel", (*LIST_SUFFIXES, ".txt")
        ):
            await self._catalog.add(paths)

    async def _agrees_to_download(self, question: str) -> bool:
        details = (
            f"The product list gives them only as links. They are saved in the project, up to {MAX_MEGABYTES} MB each."
        )
        return await confirm(self._window, question, details, "Download", "Not Now")

    async def _paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        if not (paths := dropped_paths(data) if (data := clipboard.mimeData()) else []):
            if (image := clipboard.image()).isNull():
                raise StudioError("There is no picture to paste: copy a picture or its file first.")
            paths = [await self._session.workers.on_disk(_save_pasted, image, self._session.project.folder / "photos")]
        await self._catalog.add(paths)

    async def _find_moved(self) -> str:
        await self._catalog.check()
        if not (missing := list(filter(None, map(self._catalog.find, self._catalog.missing)))):
            return "No photo is missing."
        if not (folder := await choose_folder(self._window, f"Look for {count_of(len(missing), 'missing photo')} in")):
            return ""
        found = await self._session.chores.in_background(partial(relink, missing, folder))
        self._catalog.take_up(found)
        lost = [entry.path.name for entry in missing if entry.digest in found.missing]
        return f"Found {count_of(len(found.seen), 'photo')}." + f" Still missing: {listing(lost)}." * bool(lost)

    async def _copy_in(self) -> str:
        await self._catalog.check()
        project, entries = self._session.project, self._catalog.entries
        copies = await self._session.chores.in_background(lambda report: list(copy_in(project, entries, report)))
        self._catalog.take_up(Survey({copy.digest: copy for copy in copies}))
        left = [entry.path.name for entry in self._catalog.entries if not entry.path.is_relative_to(project.folder)]
        whole = f"Missing, so not copied: {listing(left)}." if left else "Its folder now holds all that it needs."
        return f"Copied {count_of(len(copies), 'photo')} into the project. {whole}"


def chore_action(
    window: QWidget, session: Session, text: str, chore: Callable[[], Awaitable[str]], *keys: str
) -> QAction:
    made = action(window, text, lambda: session.chores.start(chore), keys)
    session.chores.busy_changed.connect(made.setDisabled)
    return made


def _save_pasted(image: QImage, folder: Path) -> Path:
    path = next(path for number in count(1) if not (path := folder / f"Pasted {number}.png").exists())
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    with replacing(path) as file:
        file.write(buffer.data().data())
    return path
