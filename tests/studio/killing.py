"""Kills a working studio at a random moment, and checks what it leaves. Used by a test and by a benchmark."""

import asyncio
import hashlib
import json
import multiprocessing
import os
import random
import shutil
import time
import zipfile
from itertools import count

from PySide6.QtCore import QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from core.export.image_set import Options
from core.export.presets import Preset
from core.fit.corners import Corners
from core.fit.placement import Placement
from core.images import load_photo
from core.masks.parts import Category
from core.project.lock import lock_project
from core.project.results import Decision
from core.project.store import Project
from core.settings import EngineName, Settings
from studio.app import set_up
from studio.canvas.brush import Brush
from studio.state.session import Session
from studio.window import Window

ACTIVITIES = ("running", "exporting", "editing")  # in this order, with gestures during all three
_MASK = "replace-upper"


def kill_once(folder, activity, seed, lifetimes=(0.1, 2.0)):
    """Raises if anything is wrong. Returns the number of gestures, and the age of the oldest that was lost."""
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context = multiprocessing.get_context(method)
    context.set_forkserver_preload([__name__, "torch", "pydantic"])  # saves each victim the imports
    shutil.rmtree(folder / "out", ignore_errors=True)
    (diary := folder / "gestures.jsonl").write_text("")
    ready = context.Event()
    victim = context.Process(target=_live, args=(folder, activity, seed, ready))
    victim.start()
    try:
        assert ready.wait(120), "the project did not open"
        time.sleep(random.Random(seed).uniform(*lifetimes))
        assert victim.is_alive(), "the studio crashed by itself"
    finally:
        killed = time.time()
        victim.kill()
        victim.join()
    project = Project.existing(folder / "project")
    lock_project(project).release()
    assert project.database.run("PRAGMA integrity_check") == [("ok",)]
    _check_pictures(project, folder / "out")
    lines = [json.loads(line) for line in diary.read_text().split("\n")[:-1]]
    age = _age_of_oldest_lost(_saved_state(project), lines, killed)
    assert age <= 1, f"a gesture was lost that was {age:.2f} s old"
    return len(lines) // 2, age


def _fingerprint(mask):
    return None if mask is None else hashlib.sha256(mask.tobytes()).hexdigest()


def _decisions(results):
    return sorted(f"{result.key} {result.decision}" for result in results if result.decision)


def _saved_state(project):
    model, _, garment, *_ = project.entries()
    return {
        "mask": _fingerprint(project.correction(model.digest, _MASK, model.size)),
        "placement": project.placement(model.digest, garment.digest, Category.UPPER).to_json(),
        "decisions": _decisions(project.results.all()),
    }


def _age_of_oldest_lost(saved, lines, killed):
    """Each part of what is saved must be as some gesture left it. The gestures after that one were lost."""
    states, ages = [line for line in lines if "state" in line], [0.0]
    for part, value in saved.items():
        matches = [at for at, line in enumerate(states) if line["state"][part] == value]
        if matches:
            ages += [killed - line["time"] for line in states[matches[-1] + 1 :][:1]]
        else:
            assert lines[-1].get("begins") == part, f"the saved {part} never was"
    return max(ages)


def _check_pictures(project, out):
    results = project.results.all()
    assert all(load_photo(result.path).size == (300, 400) for result in results[-8:])
    assert project.database.run("SELECT count(DISTINCT key) FROM recipes") == [(len(results),)], "work was repeated"
    for path in out.rglob("[!.]*.*"):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                assert archive.testzip() is None and archive.namelist()[-1] == "contact-sheet.pdf"
        elif path.suffix == ".pdf":
            assert path.read_bytes().rstrip().endswith(b"%%EOF")
        elif path.suffix == ".csv":
            assert len(path.read_bytes().splitlines()) == 1 + len(list(path.parent.glob("*.jpg")))
        else:
            assert load_photo(path).size == (300, 400)


def _live(folder, activity, seed, ready):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication([])
    set_up(application)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
    with QEventLoop(application) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_work(folder, activity, random.Random(seed), ready))


async def _work(folder, activity, chance, ready):
    session = Session(folder / "project")
    window = Window(session)
    window.show()
    session.queue.set_paused(activity != "running")
    session.workers.failed.connect(lambda problem: (print(problem, flush=True), os._exit(1)))
    canvas = window.workspace.canvas
    while not (isinstance(canvas.tool, Brush) and session.pair):
        await asyncio.sleep(0.005)
    mask, pair, review = canvas.tool.mask, session.pair, session.review
    jobs = {"running": _keep_queueing(session, chance), "exporting": _keep_exporting(window, folder / "out")}
    for name, job in jobs.items():
        session.workers.start(job) if name == activity else job.close()

    made_before = len(review.known)
    while activity == "running" and len(review.known) == made_before:  # the first also loads the networks
        await asyncio.sleep(0.005)

    def brush():
        if chance.random() < 0.25 and mask.history.done:
            return mask.history.undo()
        at = canvas.to_screen.map(QPointF(chance.uniform(5, 60), chance.uniform(5, 390))).toPoint()
        return QTest.mouseClick(canvas, chance.choice([Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton]), pos=at)

    def place():
        points = [(x + chance.uniform(-9, 9), y) for x, y in ((90, 110), (210, 110), (210, 280), (90, 280))]
        pair.placement.drag(Placement(Corners.of(points)))
        pair.placement.commit("Corners", pair.history)

    def decide():
        for result in list(review.known.values())[-1:]:
            review.decide([result], chance.choice(list(Decision)))

    gestures = {"mask": brush, "placement": place, "decisions": decide}
    with (folder / "gestures.jsonl").open("a") as diary:
        while True:
            state = {
                "mask": _fingerprint(mask.correction and mask.committed),
                "placement": pair.placement.committed.to_json(),
                "decisions": _decisions(review.known.values()),
            }
            print(json.dumps({"time": time.time(), "state": state}), file=diary, flush=True)
            ready.set()
            await asyncio.sleep(chance.uniform(0.01, 0.1))
            print(json.dumps({"begins": (part := chance.choice(list(gestures)))}), file=diary, flush=True)
            gestures[part]()


async def _keep_queueing(session, chance):
    model, _, *garments, _ = session.catalog.entries
    while True:
        await session.queue.retry()
        if not session.queue.tally.waiting:
            await session.queue.add([model], garments, [], Settings(EngineName.INSTANT, seed=chance.randrange(2**32)))
        await asyncio.sleep(0.05)


async def _keep_exporting(window, out):
    exports, results = window.results.exports, list(window.session.review.known.values())[-12:]
    for number in count():
        path = out / (f"{number}.zip" if number % 2 else str(number))
        await exports.write(results, path, Options(Preset(name="Own")), with_sheet=True)
