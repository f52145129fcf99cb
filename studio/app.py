"""Starts Qt, and keeps one window open on one project at a time."""

import asyncio
import logging
import os
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from core.catalog.importing import add_samples
from core.errors import StudioError
from core.project.store import DATABASE, Project
from studio import places
from studio.stalls import prevent_stalls, sweep_everything
from studio.state.session import Session
from studio.state.workers import UNEXPECTED
from studio.theme import apply_theme
from studio.window import Window


def run_studio(folder: Path | None) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise StudioError("There is no screen to open the window on: see `tryon --help` for commands that need none.")
    log = RotatingFileHandler(places.log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[log], format="%(asctime)s %(name)s %(message)s")
    sys.excepthook = report_fault
    prevent_stalls()
    application = QApplication(sys.argv[:1])
    set_up(application)
    with QEventLoop(application) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(show_projects(folder))


def report_fault(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """One that a click or a key ran into. Those of background jobs are reported by `Workers`."""
    if isinstance(error, KeyboardInterrupt):  # Ctrl+C in the terminal
        QApplication.closeAllWindows()
        return
    logging.getLogger(__name__).error("An action failed.", exc_info=(kind, error, traceback))
    windows = [each for each in QApplication.topLevelWidgets() if isinstance(each, Window) and each.isVisible()]
    for window in windows:
        window.notice.add(str(error) if isinstance(error, StudioError) else UNEXPECTED)
    if not windows:
        sys.__excepthook__(kind, error, traceback)


def set_up(application: QApplication) -> None:
    application.setOrganizationName("TryOnStudio")
    application.setApplicationName(places.TITLE)
    application.setDesktopFileName(places.LAUNCHER_ID)
    application.setQuitOnLastWindowClosed(False)  # the loop must outlive the window, to finish saving
    apply_theme(application)


async def show_projects(folder: Path | None) -> None:
    """With no folder, starts with the last project. Returns when the window is closed and everything is saved."""
    session: Session | None
    session, problem = (Session(folder), "") if folder else _usual_session()
    while session:
        QSettings().setValue("project", str(session.project.folder))
        window = Window(session)
        if problem:
            window.notice.add(problem)
        window.show()
        following = await _next_session(window)
        window.close()
        await session.close()
        if following:
            window.destroyed.connect(lambda: QTimer.singleShot(0, sweep_everything))
        window.deleteLater()
        session, problem = following, ""


def _usual_session() -> tuple[Session, str]:
    """The last project; or the sample catalog, and why."""
    problem = ""
    if last := str(QSettings().value("project", "")):
        try:
            if (Path(last) / DATABASE).exists():
                return Session(Path(last)), ""
            problem = f"The last project, {last}, is no longer there."
        except StudioError as error:
            problem = str(error)
    samples = Project(places.sample_project())
    if not samples.entries(with_removed=True):
        add_samples(samples)
    return Session(samples.folder), problem


async def _next_session(window: Window) -> Session | None:
    choices: asyncio.Queue[Path | None] = asyncio.Queue()
    window.closed.connect(lambda: choices.put_nowait(None))
    window.project_chosen.connect(choices.put_nowait)
    while folder := await choices.get():
        try:
            if folder.resolve() != window.session.project.folder:
                return Session(folder)
        except StudioError as error:
            window.notice.add(str(error))
    return None
