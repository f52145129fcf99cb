"""Times the command line and the window on a small and a 24 MP copy of a model photo.

.venv/bin/python tests/benchmarks/speed.py [MODEL GARMENT]
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from PIL import Image

import resources

ROOT = Path(__file__).resolve().parents[2]
TRYON = str(Path(sys.executable).with_name("tryon"))
SIZES = {"768x1024": (768, 1024), "24 MP": (4242, 5656)}


def report(name, seconds):
    print(f"{name:58}{seconds:8.3f} s", flush=True)


@contextmanager
def empty_cache():
    """So that a first run does not find an earlier one's work on the model."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, TRYON_HOME=home):
        yield


def command_seconds(*command, repeats=3):
    times = []
    for _ in range(repeats):
        with empty_cache():
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_commands(folder, photos):
    direct = command_seconds(TRYON, "--help", repeats=15)
    report("tryon --help", direct)
    report("added by run.py", command_seconds(sys.executable, ROOT / "run.py", "--help", repeats=15) - direct)
    for label, (model, garment) in photos.items():
        for engine in ("instant", "trend"):
            seconds = command_seconds(TRYON, "run", model, garment, "-o", folder / "out.png", "--engine", engine)
            report(f"tryon run --engine {engine}, cold, {label}", seconds)


def time_predictors(photos):
    from core.images import load_photo
    from core.masks.layers import worn_mask
    from core.masks.parts import Part
    from core.masks.predict import parse
    from core.settings import PredictorName

    for label, (model, _) in photos.items():
        photo = load_photo(model)
        for predictor in PredictorName:
            times = timeit.repeat(lambda: worn_mask(photo, parse(photo, predictor), Part.UPPER), number=1, repeat=9)  # noqa: B023
            report(f"{predictor} mask, warm, {label}", statistics.median(times))


async def time_window(folder, label, model, garment):
    from PySide6.QtCore import QPointF, Qt
    from PySide6.QtTest import QTest

    from core.project.store import Role
    from studio.canvas.brush import Brush
    from studio.canvas.corners import CornerTool
    from studio.panels.place_step import PlaceStep
    from studio.state.session import Session
    from studio.window import Window

    session = Session(folder / label)
    window = Window(session)
    window.show()
    canvas, left = window.workspace.canvas, Qt.MouseButton.LeftButton

    async def timed(name, action, done):
        start = last = time.perf_counter()
        stall = 0
        action()
        while not done():
            await asyncio.sleep(0.001)
            stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
        print(f"{f'{name}, {label}':58}{last - start:8.3f} s   longest stall {stall:.3f} s", flush=True)
        while not session.workers.idle:
            await asyncio.sleep(0.01)

    def add(path, role):
        return lambda: session.workers.start(session.catalog.add([path], role))

    await timed(
        "window: add a garment, loading the networks once",
        add(garment, Role.GARMENT),
        lambda: session.opened(Role.GARMENT),
    )
    await timed(
        "window: add a model, until its mask shows", add(model, Role.MODEL), lambda: isinstance(canvas.tool, Brush)
    )
    await timed(
        "window: first draft", lambda: window.workspace.go_to(PlaceStep), lambda: isinstance(canvas.tool, CornerTool)
    )
    corner, drags = canvas.to_screen.map(QPointF(*session.pair.corners.points[2])).toPoint(), []
    QTest.mousePress(canvas, left, pos=corner)
    for step in range(1, 30):
        start, before = time.perf_counter(), canvas.picture
        QTest.mouseMove(canvas, corner + QPointF(step, step).toPoint())
        while canvas.picture is before:
            await asyncio.sleep(0.001)
        drags.append(time.perf_counter() - start)
    QTest.mouseRelease(canvas, left)
    report(f"window: corner move to new draft, median, {label}", statistics.median(drags))
    for name in ("window: first run on a model", "window: further run"):
        await timed(name, session.run, lambda: session.runner.pair is None)
    window.close()
    await session.close()


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication
    from qasync import QEventLoop

    from studio.app import set_up

    sources = sys.argv[1:] or [next(resources.SAMPLES.rglob(name)) for name in ("umber-*", "breton-*")]
    with tempfile.TemporaryDirectory() as scratch:
        folder, photos = Path(scratch), {}
        for label, size in SIZES.items():
            photos[label] = [folder / f"{role} {label}.jpg" for role in ("model", "garment")]
            for source, copy in zip(sources, photos[label], strict=True):
                Image.open(source).convert("RGB").resize(size).save(copy, quality=92)
        time_commands(folder, photos)
        application = QApplication([])
        set_up(application)
        application.setApplicationName("Benchmark")  # keeps the user's own settings as they are
        with QEventLoop(application) as loop:
            asyncio.set_event_loop(loop)
            for label, pair in photos.items():
                with empty_cache():
                    loop.run_until_complete(time_window(folder, label, *pair))
        time_predictors(photos)


if __name__ == "__main__":
    main()
