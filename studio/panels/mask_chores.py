"""The menu's jobs over all of a project's masks."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from core.project.mask_files import match_masks
from core.settings import MaskFormat
from studio.panels.catalog_chores import chore_action
from studio.panels.dialogs import choose_files, choose_folder, replace_corrections
from studio.panels.mask_step import ModelStep
from studio.panels.workspace import Workspace
from studio.state import learning, mask_transfer
from studio.state.doubts import Doubts
from studio.state.session import Session

_FORMATS = {MaskFormat.PNG: "As &PNG Files…", MaskFormat.COCO: "As &COCO…", MaskFormat.LABELME: "For &labelme…"}


class MaskChores:
    def __init__(self, window: QWidget, session: Session, doubts: Doubts, workspace: Workspace) -> None:
        self._window, self._session, self._workspace = window, session, workspace
        self.find_doubtful = self._action(
            "Find &Doubtful Masks", lambda: doubts.sort_photos(workspace.step.role), "Ctrl+D"
        )
        self.learn = self._action("&Learn from My Corrections", partial(learning.learn_from_corrections, session))
        self.forget = self._action("Forget What Was Learnt", partial(learning.forget_corrections, session))
        self.bring_in = self._action("&Import Masks…", self._import)
        self.exports = {each: self._action(text, partial(self._export, each)) for each, text in _FORMATS.items()}
        self.export_menu = QMenu("Export &Masks", window)
        self.export_menu.addActions(list(self.exports.values()))

    def _action(self, text: str, chore: Callable[[], Awaitable[str]], *keys: str) -> QAction:
        return chore_action(self._window, self._session, text, chore, *keys)

    async def _export(self, format: MaskFormat) -> str:
        folder = await choose_folder(self._window, "Choose an empty folder for the masks")
        return await mask_transfer.export_masks(self._session, format, folder) if folder else ""

    async def _import(self) -> str:
        session = self._session
        paths = await choose_files(self._window, "Import masks", "PNG, COCO or labelme", (".png", ".json"))
        if not paths:
            return ""
        step = next(each for each in self._workspace.steps if isinstance(each, ModelStep))
        masks, problems = await session.workers.on_cpu(
            match_masks, session.catalog.entries, paths, step.layer.saved_name(step.category)
        )
        await session.settled()
        fresh = [each for each in masks if not session.project.has_correction(each.entry.digest, each.layer)]
        if len(fresh) < len(masks) and not await replace_corrections(self._window, len(masks) - len(fresh)):
            masks = fresh
        return await mask_transfer.import_masks(session, masks, problems)
