import asyncio
import shutil
import time
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMessageBox, QToolButton
from qasync import QEventLoop

from core.project.store import Project
from studio.app import set_up, show_projects
from studio.window import Window
from tests.studio.small_catalog import make_small_catalog

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def play(qapp, tmp_path, monkeypatch):
    """Runs a coroutine on the studio's event loop, with its settings and data in a scratch folder."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    set_up(qapp)
    monkeypatch.setattr("studio.places.sample_project", lambda: tmp_path / "Sample catalog")
    monkeypatch.setattr("studio.places.own_presets", lambda: tmp_path / "presets.json")
    monkeypatch.setattr("studio.state.doubts.QUIET_SECONDS", 1e6)  # or every test would predict every sample
    with QEventLoop(qapp) as loop:
        asyncio.set_event_loop(loop)
        yield loop.run_until_complete
    asyncio.set_event_loop(None)


@pytest.fixture
def until():
    async def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            await asyncio.sleep(0.005)
        return value

    return wait


class User:
    """Works the window with the mouse and keys."""

    def __init__(self, window, qtbot, until):
        self.window, self.session, self.canvas = window, window.session, window.workspace.canvas
        self.qtbot, self.until = qtbot, until

    async def settle(self):
        await asyncio.sleep(0.02)
        await self.until(lambda: self.session.workers.idle)

    async def press(self, keys):
        self.window.activateWindow()
        await self.until(self.window.isActiveWindow)
        QTest.keySequence(self.canvas, QKeySequence(keys))

    def click(self, action):
        button = next(each for each in self.window.findChildren(QToolButton) if each.defaultAction() is action)
        self.qtbot.mouseClick(button, LEFT)

    async def pick(self, role, name):
        gallery = self.window.photos[role].gallery
        index = gallery.model().index([entry.name for entry in gallery.listed.items].index(name))
        gallery.scrollTo(index)
        self.qtbot.mouseClick(gallery.viewport(), LEFT, pos=gallery.visualRect(index).center())
        await self.settle()

    def on_screen(self, point):
        return self.canvas.to_screen.map(QPointF(*point)).toPoint()

    def drag(self, *points, release=True, button=LEFT, modifier=Qt.KeyboardModifier.NoModifier):
        """Through one point, it is a click."""
        self.qtbot.mousePress(self.canvas, button, modifier, self.on_screen(points[0]))
        for point in points[1:]:
            self.qtbot.mouseMove(self.canvas, self.on_screen(point))
        if release:
            self.qtbot.mouseRelease(self.canvas, button, modifier, self.on_screen(points[-1]))

    def sees(self, point):
        return self.canvas.grab().toImage().pixelColor(self.on_screen(point)).getRgb()[:3]

    async def answer_dialog(self, path):
        dialog = await self.until(
            lambda: next((d for d in self.window.findChildren(QFileDialog) if d.isVisible()), None)
        )
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(path))
        dialog.accept()
        await self.settle()

    async def dialog(self, kind=QDialog):
        return await self.until(lambda: next((d for d in self.window.findChildren(kind) if d.isVisible()), None))

    async def reply(self, text):
        next(button for button in (await self.dialog(QMessageBox)).buttons() if button.text() == text).click()
        await self.settle()

    async def from_menu(self, role, name, start):
        """Right-clicks a photo, and chooses the entry that starts so."""
        panel = self.window.photos[role]
        await self.pick(role, name)
        panel.gallery.customContextMenuRequested.emit(panel.gallery.visualRect(panel.gallery.currentIndex()).center())
        panel.menu.hide()
        next(each for each in panel.menu.actions() if each.text().startswith(start)).trigger()

    @property
    def notice(self):
        return self.window.notice.text.toPlainText()

    async def drop(self, widget, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(widget, kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.NoModifier))
        await self.settle()

    def names(self, role):
        return [entry.name for entry in self.session.catalog.lists[role].items]


@pytest.fixture
def studio(qtbot, until):
    @asynccontextmanager
    async def opened(folder):
        running = asyncio.ensure_future(show_projects(folder))
        window = await until(lambda: next(filter(is_shown_window, QApplication.topLevelWidgets()), None))
        window.resize(1340, 720)  # the offscreen platform has a small screen
        user = User(window, qtbot, until)
        try:
            await user.settle()
            yield user
        finally:
            for each in filter(is_shown_window, QApplication.topLevelWidgets()):
                each.close()
            await running

    return opened


@pytest.fixture(scope="session")
def small_catalog(tmp_path_factory):
    return make_small_catalog(tmp_path_factory.mktemp("catalog"))


@pytest.fixture
def shop(small_catalog, tmp_path):
    """A copy of the small catalog's project, which refers to copies of its photos."""
    project = Project(shutil.copytree(small_catalog, tmp_path / "shop") / "project")
    project.save_entry(*(replace(e, path=tmp_path / "shop" / "photos" / e.path.name) for e in project.entries()))
    return project.folder


def is_shown_window(widget):
    return isinstance(widget, Window) and widget.isVisible()
