"""The window's menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices
from PySide6.QtWidgets import QMenu

from studio import places, theme
from studio.panels.controls import action, button
from studio.panels.help_dialogs import show_about, show_keys
from studio.panels.recent_projects import RecentProjects

if TYPE_CHECKING:
    from studio.window import Window


def add_menus(window: "Window") -> None:
    start, tools, chores = window.session.workers.start, window.workspace.tools, window.mask_chores
    catalog, results = window.catalog_chores, window.results
    new_project = action(window, "&New Project…", lambda: start(window.new_project()), ["Ctrl+N"])
    menus: dict[str, list[QAction | None]] = {
        "&File": [
            new_project,
            action(window, "&Open Project…", lambda: start(window.choose_project()), ["Ctrl+O"]),
            RecentProjects(window, window.session.project.folder, window.open_project).menuAction(),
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
            window.engine_chores.advanced,
            action(window, "Cancel", window.cancel, ["Esc"]),
        ],
        "&Go": [
            window.journey.next,
            None,
            window.choose,
            *window.workspace.step_actions.values(),
            None,
            window.status.run,
            window.status.queue,
            None,
            action(window, "&Previous Photo", lambda: window.step_photo(-1), ["A"]),
            action(window, "Ne&xt Photo", lambda: window.step_photo(1), ["D"]),
            action(window, "Next Panel", lambda: window.focus_panel(1), ["F6"]),
            action(window, "Previous Panel", lambda: window.focus_panel(-1), ["Shift+F6"]),
        ],
        "&Mask": [
            *tools.tools,
            None,
            *tools.adjustments,
            None,
            *tools.operations.values(),
            tools.reset,
            None,
            chores.find_doubtful,
            chores.learn,
            chores.forget,
        ],
        "&Result": [*results.decisions.values(), None, results.remove, results.delete_removed],
        "&View": [
            results.grid,
            window.workspace.garment_step.attention,
            None,
            *window.workspace.zooms,
            None,
            _theme_menu(window).menuAction(),
            action(window, "&Reset Layout", window.reset_layout),
        ],
        "&Help": [
            action(window, "&Keyboard Shortcuts", lambda: start(show_keys(window)), ["F1"]),
            action(window, "Show &Log File", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(places.log_file()))),
            action(window, "Add to Applications &Menu", lambda: start(_add_to_launcher(window))),
            None,
            action(window, "&About Try-On Studio", lambda: start(show_about(window))),
        ],
    }
    for title, entries in menus.items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            menu.addAction(entry or menu.addSeparator())
    if window.session.project.folder == places.sample_project().resolve():
        new_project.setIconText("These are sample photos. Start a project of your own…")
        offer = button(new_project, "link")
        offer.setParent(window.menuBar())  # setCornerWidget does not keep it alive
        window.menuBar().setCornerWidget(offer)


async def _add_to_launcher(window: "Window") -> None:
    from studio.launcher import add_to_launcher

    window.notice.tell(await window.session.workers.on_disk(add_to_launcher))


def _theme_menu(window: "Window") -> QMenu:
    menu, group = QMenu("&Theme", window), QActionGroup(window)
    for text, scheme in theme.SCHEMES.items():
        entry = action(menu, text, partial(theme.choose_scheme, scheme), checkable=True)
        group.addAction(entry).setChecked(scheme is theme.chosen_scheme())
    return menu
