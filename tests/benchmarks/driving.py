"""Starts the studio or labelme by its own entry point, and has a script work the window from its event loop.

It runs in labelme's environment too, so it imports only Qt.
"""

import json
import os
import sys
import time
import traceback
import types
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, QPointF, QSettings, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMainWindow

LEFT = Qt.MouseButton.LeftButton
_ENTRY_POINTS = {"studio": "studio.cli", "labelme": "labelme.__main__"}
_PATIENCE = 300


@types.coroutine
def _next_turn():
    yield


class Driver(QObject):
    """A script is a coroutine that gets a turn every millisecond. A longer wait for one is a stall."""

    def __init__(self, window, program, launched):
        super().__init__()
        self.window, self.program, self.launched = window, program, launched
        self.figures = []
        self._stall, self._last_turn = 0, time.perf_counter()
        self._on_paint = None

    def start(self, script, figures):
        def turn():
            now = time.perf_counter()
            self._stall, self._last_turn = max(self._stall, now - self._last_turn), now
            try:
                script.send(None)
            except StopIteration:
                timer.stop()
                figures.write_text(json.dumps(self.figures), encoding="utf-8")
                self.window.close()
            except Exception:
                traceback.print_exc()
                os._exit(1)

        timer = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer, timeout=turn)
        timer.start()

    def report(self, row, value, stall=None):
        self.figures.append((row, value, stall))

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        await _next_turn()
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            await _next_turn()

    async def pause(self, seconds):
        end = time.monotonic() + seconds
        await self.until(lambda: time.monotonic() > end)

    async def settle(self):
        """For the studio: until it has no work in hand."""
        await self.pause(0.03)
        await self.until(lambda: self.window.session.workers.idle)

    async def painted(self, widget, condition=lambda: True):
        """Returns once the widget has been painted while the condition held."""
        paints = []
        self._on_paint = lambda: paints.append(condition())
        widget.installEventFilter(self)
        await self.until(lambda: any(paints))
        widget.removeEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            self._on_paint()
        return False

    async def timed(self, act, outcome):
        """The seconds from an action until its outcome, a coroutine, ends; and the longest stall meanwhile."""
        self._stall = 0
        start = self._last_turn = time.perf_counter()
        act()
        await outcome
        return time.perf_counter() - start, self._stall

    def click_row(self, view, row):
        index = view.model().index(row, 0)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())

    def drop(self, widget, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(widget, kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.NoModifier))


def main(program, script, opened, given, figures, launched):
    module, _, function = script.partition(".")
    play, show, drivers = getattr(import_module(f"tests.benchmarks.{module}"), function), QMainWindow.show, []

    def show_and_drive(window):
        window.resize(1366, 768)
        show(window)
        drivers.append(driver := Driver(window, program, float(launched)))
        driver.start(play(driver, given), Path(figures))

    QMainWindow.show = show_and_drive
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.environ["TRYON_HOME"])
    sys.argv = [program, opened]
    import_module(_ENTRY_POINTS[program]).main()


if __name__ == "__main__":
    main(*sys.argv[1:])
