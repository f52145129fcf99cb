"""The menu of the projects that were open last."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from core.project.store import DATABASE

_MOST = 8


class RecentProjects(QMenu):
    def __init__(self, parent: QWidget, current: Path, open_project: Callable[[Path], object]) -> None:
        super().__init__("Open &Recent", parent)
        self._open = open_project
        saved: list[str] = QSettings().value("recent", [], list)  # type: ignore[assignment]
        self._others = [Path(name) for name in saved if Path(name) != current][:_MOST]
        QSettings().setValue("recent", [str(folder) for folder in (current, *self._others)])
        self.setEnabled(bool(self._others))
        self.aboutToShow.connect(self._fill)  # not sooner: a network drive that is gone takes long to say so

    def _fill(self) -> None:
        self.clear()
        for folder in self._others:
            text = f"{folder.name}\t{folder.parent}".replace("&", "&&")
            self.addAction(text, partial(self._open, folder)).setEnabled((folder / DATABASE).exists())
