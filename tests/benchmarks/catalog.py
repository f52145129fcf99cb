"""Times a season's catalog through the window at two sizes, and watches memory over a long queue.

.venv/bin/python -m tests.benchmarks.catalog [--photos 2000 20000] [--queue 500] [--engine instant]

The photos are small, so that the figures show the cost of the catalog's size and not of decoding: 300 x 400 to import
and to queue, and 150 x 200 to export, with one approved result for each garment.
"""

import argparse
import asyncio
import gc
import io
import os
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from core.export.image_set import Options, approved
from core.export.presets import preset_named
from core.images import encode_image, find_photos, load_photo, save_image
from core.project.store import Project, Role
from core.settings import EngineName, Settings
from resources import SAMPLES
from studio.app import set_up
from studio.state import doubts
from studio.state.session import Session
from studio.window import Window


def write_photos(folder, models, garments):
    """Copies of the samples, each with other bytes after the picture's end, and a Shopify list of the garments."""
    for kind, count in (("models", models), ("garments", garments)):
        (folder / kind).mkdir(parents=True)
        files = []
        for path in find_photos([SAMPLES / kind / ("upper" if kind == "garments" else "")]):
            encode_image(file := io.BytesIO(), ".jpg", load_photo(path, 400).pixels, quality=80)
            files.append(file.getvalue())
        for number in range(count):
            (folder / kind / f"{number:05}.jpg").write_bytes(files[number % len(files)] + str(number).encode())
    rows = (f"style-{n // 3},Top {n // 3},Tops,SKU-{n:05},https://shop.example/{n:05}.jpg" for n in range(garments))
    (folder / "products.csv").write_text("\n".join(["Handle,Title,Type,Variant SKU,Variant Image", *rows]))


def approve_a_result_of_each(project):
    model, *_ = (entry for entry in project.entries() if entry.role is Role.MODEL)
    garments = [entry.digest for entry in project.entries() if entry.role is Role.GARMENT]
    save_image(first := project.results.folder / "first.png", load_photo(model.path, 200).pixels)
    for digest in garments:
        first.with_stem(digest).write_bytes(first.read_bytes())
    with project.database.transaction() as database:
        database.executemany(
            "INSERT INTO results (id, model, garment, name, settings, edits, flag, sources, verdict) "
            "VALUES (?1, ?2, ?1, ?1, '{}', '', '', ?2 || ' ' || ?1, 'approved')",
            ((digest, model.digest) for digest in garments),
        )


async def timed(job):
    """Seconds, and the window's longest stall meanwhile."""
    task, start = asyncio.ensure_future(job), time.perf_counter()
    stall, last = 0, start
    while not task.done():
        await asyncio.sleep(0.005)
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
    task.result()
    return last - start, stall


def show(folder):
    window = Window(Session(folder))
    window.resize(1366, 768)
    window.show()
    window.grab()
    return window


async def settle(window):
    await asyncio.sleep(0.05)
    while not window.session.workers.idle:
        await asyncio.sleep(0.01)
    assert "Not " not in window.notice.text.toPlainText(), window.notice.text.toPlainText()


async def close(window):
    window.close()
    await window.session.close()
    window.deleteLater()


def median_to_screen(window, gestures):
    times = []
    for gesture in gestures:
        start = time.perf_counter()
        gesture()
        window.grab()
        times.append(time.perf_counter() - start)
    return statistics.median(times), max(times)


async def time_catalog(folder, count):
    figures = {}
    write_photos(folder / "in", 20, count - 20)
    window = show(folder / "project")
    await window.session.catalog.add([folder / "in" / "models" / "00000.jpg"], Role.MODEL)  # loads the networks
    await settle(window)
    figures["import"] = await timed(window.session.catalog.add([folder / "in"]))
    await settle(window)
    assert sum(bool(entry.sku) for entry in window.session.catalog.entries) == count - 20
    await close(window)
    approve_a_result_of_each(Project(folder / "project"))
    start = time.perf_counter()
    window = show(folder / "project")
    figures["reopen"] = (time.perf_counter() - start,) * 2
    await settle(window)
    panel, typed = window.photos[Role.GARMENT], "sku-00042"
    texts = [typed[:length] for length in (*range(1, len(typed) + 1), *range(len(typed))[::-1])]
    figures["search, each key"] = median_to_screen(window, [lambda t=t: panel.finder.search.setText(t) for t in texts])
    bar = panel.gallery.verticalScrollBar()
    jumps = [lambda at=at: bar.setValue(bar.maximum() * at // 20) for at in range(21)]
    figures["scroll, each jump"] = median_to_screen(window, jumps)
    await settle(window)
    results, options = approved(window.session.review.known.values()), Options(preset_named("shopify", folder / "none"))
    figures["export"] = await timed(window.results.exports.write(results, folder / "out", options, with_sheet=True))
    assert len(list((folder / "out").iterdir())) == len(results) + 2
    await close(window)
    return figures


async def watch_queue(folder, count, engine):
    write_photos(folder / "in", 20, -(-count // 20))
    window = show(folder / "project")
    session = window.session
    await session.catalog.add([folder / "in"])
    await settle(window)
    marks, memory = [count * fifth // 5 for fifth in range(1, 6)], []

    async def work():
        await session.queue.add(*(session.catalog.lists[role].items for role in Role), [], Settings(engine))
        for mark in marks:
            while session.queue.tally.done < mark:
                assert not session.queue.tally.failed, await session.queue.failures()
                await asyncio.sleep(0.02)
            memory.append(f"{psutil.Process().memory_info().rss / 1e6:.0f} MB after {mark}")

    seconds, stall = await timed(work())
    print(f"queue of {count}, {engine}: {seconds / count:.2f} s each, longest stall {stall:.3f} s; {', '.join(memory)}")
    await close(window)


async def measure(folder, options):
    figures = [await time_catalog(folder / str(count), count) for count in options.photos]
    for name in figures[0] if figures else ():
        cells = (
            f"{each[name][0]:8.3f} s (stall {each[name][1]:.3f}) at {n:,}"
            for n, each in zip(options.photos, figures, strict=True)
        )
        growth = f"x{figures[-1][name][0] / figures[0][name][0]:.1f} for x{options.photos[-1] / options.photos[0]:g}"
        print(f"{name:18}{'  '.join(cells)}  {growth}", flush=True)
    if options.queue:
        gc.collect()
        await watch_queue(folder / "queue", options.queue, options.engine)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="*", default=[2000, 20000])
    parser.add_argument("--queue", type=int, default=500)
    parser.add_argument("--engine", type=EngineName, default=EngineName.INSTANT)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    doubts.QUIET_SECONDS = 1e6  # predicting 20,000 photos in the background is not what is timed
    application = QApplication([])
    set_up(application)
    with tempfile.TemporaryDirectory() as scratch, QEventLoop(application) as loop:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        asyncio.set_event_loop(loop)
        loop.run_until_complete(measure(Path(scratch), options))


if __name__ == "__main__":
    main()
