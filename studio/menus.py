"""The window's menus."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices

from studio import places
from studio.panels.controls import action

if TYPE_CHECKING:
    from studio.window import Window


def add_menus(window: "Window") -> None:
    start, tools, chores = window.session.workers.start, window.workspace.tools, window.mask_chores
    catalog, results = window.catalog_chores, window.results
    menus: dict[str, list[QAction | None]] = {
        "&File": [
            action(window, "&New Project…", lambda: start(window.open_project("Choose an empty folder")), ["Ctrl+N"]),
            action(
                window, "&Open Project…", lambda: start(window.open_project("Choose a project's folder")), ["Ctrl+O"]
            ),
            None,
            catalog.add_folder,
            *(panel.add for panel in window.photos.values()),
            catalog.add_list,
            None,
            catalog.find_moved,
            catalog.copy_in,
            None,
            results.exports.one,
            results.exports.everything,
            results.exports.image_set,
            None,
            chores.bring_in,
            chores.export_menu.menuAction(),
            None,
            action(window, "&Quit", window.close, ["Ctrl+Q"]),
        ],
        "&Edit": [
            window.workspace.undo,
            window.workspace.redo,
            None,
            catalog.paste,
            action(window, "&Search Garments", window.focus_search, ["Ctrl+F"]),
            None,
            window.status.run,
            window.status.queue,
            window.engine_chores.advanced,
            action(window, "Cancel", window.cancel, ["Esc"]),
        ],
        "&Mask": [
            *tools.tools,
            None,
            *tools.adjustments,
            None,
            *tools.operations.values(),
            None,
            chores.find_doubtful,
            chores.learn,
            chores.forget,
        ],
        "&Result": [*results.decisions.values(), None, results.remove, results.delete_removed],
        "&View": [
            results.grid,
            None,
            *window.workspace.zooms,
            None,
            action(window, "&Previous Photo", lambda: window.step_photo(-1), ["A"]),
            action(window, "&Next Photo", lambda: window.step_photo(1), ["D"]),
        ],
        "&Help": [
            action(window, "Show &Log File", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(places.log_file())))
        ],
    }
    for title, entries in menus.items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            menu.addAction(entry or menu.addSeparator())
