"""Times the mask editor on a 24 MP copy of a model photo, and watches its memory.

.venv/bin/python tests/benchmarks/editor.py [MODEL] [--no-select]

Each figure is a median: on the clock, then in processor time (which other programs disturb less) of all threads
and of the window's alone. Memory is read from /proc, so it needs Linux.
Set QT_QPA_PLATFORM to use a real screen, and QT_SCALE_FACTOR=2 for a dense one.
"""

import argparse
import asyncio
import math
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

import resources
from core.project.store import Role
from studio.app import set_up
from studio.canvas.brush import Brush
from studio.state.session import Session
from studio.window import Window

SIZE = (4242, 5656)
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


def in_studio(job, *arguments):
    application = QApplication([])
    set_up(application)
    application.setApplicationName("Benchmark")  # keeps the user's own settings as they are
    with QEventLoop(application) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(job(*arguments))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


async def make_project(folder, source):
    """With the photo's parsing in its cache, so that the timed process loads no network."""
    from PIL import Image

    Image.open(source).convert("RGB").resize(SIZE).save(folder / "model.jpg", quality=92)
    session = Session(folder / "project")
    await session.catalog.add([folder / "model.jpg"], Role.MODEL)
    await until(lambda: session.opened(Role.MODEL) and session.workers.idle)
    await session.close()


def report_memory(name):
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    now, peak = (int(status[key].split()[0]) * 1024 / 1e6 for key in ("VmRSS", "VmHWM"))
    print(f"{f'memory {name}':46}{now:7.0f} MB, peak {peak:.0f} MB", flush=True)
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak again


def report_times(name, times):
    median, p95 = (
        "{:7.1f} ms (processor {:.1f}, window {:.1f})".format(*row) for row in 1000 * np.percentile(times, (50, 95), 0)
    )
    print(f"{name:46}{median:48}{f'p95 {p95}' if len(times) > 1 else ''}", flush=True)


def clocks():
    return np.array([time.perf_counter(), time.process_time(), time.thread_time()])


class Editor:
    def __init__(self, folder):
        self.session = Session(folder / "project")
        self.window = Window(self.session)
        self.window.resize(1366, 768)
        self.window.show()
        self.canvas, self.tools = self.window.workspace.canvas, self.window.workspace.tools

    async def settle(self):
        await asyncio.sleep(0.02)
        await until(lambda: self.session.workers.idle)

    async def to_screen(self, act, *arguments, ready=lambda: True, **named):
        """From an action until it is `ready` and painted."""
        start = clocks()
        act(*arguments, **named)
        await until(ready)
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # paints now, as the event loop would next
        return clocks() - start

    def on_ring(self, turn, radius):
        angle = 2 * math.pi * turn
        return self.canvas.rect().center() + QPoint(round(radius * math.cos(angle)), round(radius * math.sin(angle)))

    async def strokes(self, name, width):
        self.tools.settings.width = width
        moves, ends, undos = [], [], []
        for stroke in range(10):
            button, radius = (LEFT, RIGHT)[stroke % 2], 60 + 12 * stroke
            moves.append(await self.to_screen(QTest.mousePress, self.canvas, button, pos=self.on_ring(0, radius)))
            for step in range(1, 40):
                moves.append(await self.to_screen(QTest.mouseMove, self.canvas, self.on_ring(step / 40, radius)))
            ends.append(await self.to_screen(QTest.mouseRelease, self.canvas, button))
            await self.settle()
        for _ in range(10):
            undos.append(await self.to_screen(self.window.workspace.undo.trigger))
            await self.settle()
        for what, times in (("move", moves), ("end of stroke", ends), ("undo", undos)):
            report_times(f"{name}: {what}", times)

    async def edit(self, name, act):
        mask = self.canvas.tool.mask
        report_times(name, [await self.to_screen(act, ready=lambda: not mask.working_on)])
        await self.settle()
        report_memory(f"after {name}")

    def polygon(self):
        for turn in (0, 0.3, 0.6, 0):
            QTest.mouseClick(self.canvas, LEFT, pos=self.on_ring(turn, 150))

    async def clicks(self):
        start = clocks()
        self.tools.select.trigger()
        await self.settle()
        report_times("select: load the network and embed", [clocks() - start])
        times = []
        for click in range(20):
            at = self.on_ring(click / 7, 50)
            times.append(await self.to_screen(QTest.mouseClick, self.canvas, LEFT, pos=at, ready=self.is_idle))
            if click % 4 == 3:
                self.canvas.cancel_gesture()
            await self.settle()
        report_times("select: click", times)

    def is_idle(self):
        return self.session.workers.idle


async def measure(folder, with_select):
    report_memory("before the window")
    editor = Editor(folder)
    canvas, tools = editor.canvas, editor.tools
    await until(lambda: isinstance(canvas.tool, Brush))
    await editor.settle()
    report_memory("with the photo open")
    await editor.strokes("32 px brush", 32)
    await editor.strokes("200 px brush", 200)
    report_times("whole canvas, fitted", [await editor.to_screen(canvas.update) for _ in range(20)])
    canvas.actual_size()
    await editor.strokes("32 px brush at actual size", 32)
    report_times("whole canvas, actual size", [await editor.to_screen(canvas.update) for _ in range(20)])
    canvas.fit()
    report_memory("after brushing")
    tools.polygon.trigger()
    await editor.edit("Polygon", editor.polygon)
    tools.fill.trigger()
    await editor.edit("Fill", lambda: QTest.mouseClick(canvas, RIGHT, pos=canvas.rect().center()))
    for name, operation in tools.operations.items():
        await editor.edit(name, operation.trigger)
    editor.window.workspace.step.choice.setCurrentIndex(1)
    await editor.settle()
    report_memory("on another layer")
    assert "torch" not in sys.modules
    if with_select:
        await editor.clicks()
        report_memory("with click-select")
    editor.window.close()
    await editor.session.close()


async def reopen(folder):
    editor = Editor(folder)
    await until(lambda: isinstance(editor.canvas.tool, Brush))
    await editor.settle()
    report_memory("reopened with its correction")
    editor.window.close()
    await editor.session.close()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("model", nargs="?", default=next(resources.SAMPLES.rglob("umber-*")))
    parser.add_argument("--no-select", action="store_true", help="leave out click-select, which needs a download")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for job in ((make_project, folder, options.model), (measure, folder, not options.no_select), (reopen, folder)):
            process = multiprocessing.get_context("spawn").Process(target=in_studio, args=job)
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(process.exitcode)


if __name__ == "__main__":
    main()
