import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import StudioError
from core.images import Photo, load_photo
from core.project.store import Project, Role
from core.settings import EngineName, Settings
from studio.cli import main
from studio.state.session import Session
from studio.state.tiled_mask import TiledMask
from tests.studio.killing import ACTIVITIES, kill_once


def test_a_kill_loses_no_gesture_older_than_a_second_and_leaves_no_half_picture(shop):
    gestures = [kill_once(shop.parent, activity, seed, (1.2, 2))[0] for seed, activity in enumerate(ACTIVITIES)]
    assert min(gestures) > 2


def test_a_batch_that_is_killed_goes_on_where_it_was(shop, tmp_path):
    rows = [f"photos/umber-in-white-tank.png,photos/breton-top.png,{number}" for number in range(8)]
    (cases := shop.parent / "cases.csv").write_text("\n".join(["model,garment,name", *rows]))
    arguments = ["batch", str(cases), "-o", str(tmp_path / "out"), "--engine", "instant"]
    with subprocess.Popen([sys.executable, "-m", "studio", *arguments], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    finished = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").glob("*.png")}
    assert 0 < len(finished) < 8
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert [load_photo(path).size for path in (tmp_path / "out").glob("*.png")] == [(300, 400)] * 8


@contextmanager
def full_disk(room=100):
    """The system refuses to write any file beyond `room` bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_keeps_the_last_good_state_and_saves_the_rest_when_it_can(play, studio, until, shop):
    def saved_rows():
        return project.correction(model.digest, "replace-upper", model.size)[[20, 60], 30].tolist()

    project = Project(shop)
    model, _, garment, *_ = project.entries()

    async def job():
        async with studio(shop) as user:
            user.drag((20, 20), (40, 20))
            await user.settle()
            with full_disk():
                user.drag((20, 60), (40, 60))
                await user.settle()
                assert "cannot be written: File too large. Your changes are kept" in user.notice
                assert (saved_rows(), list(shop.rglob("*.part"))) == ([255, 0], [])
                user.window.close()
                await user.reply("Keep It Open")
            await until(lambda: "all your changes are saved" in user.notice)
            assert (saved_rows(), user.window.isVisible()) == ([255, 255], True)

            await user.session.queue.add([model], [garment], [], Settings(EngineName.INSTANT))
            with full_disk(500):
                await until(lambda: "The queue is paused." in user.notice)
            user.click(user.window.queue_bar.pause)
            await user.settle()
            assert user.window.queue_bar.text.text() == "1 of 1 done"

    play(job())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_read_only_project_is_refused_untouched(play, shop):
    async def open_it(folder):
        os.seteuid(me or 65534)  # nothing is read-only for root
        try:
            with pytest.raises(StudioError, match="cannot be changed: Permission denied"):
                Session(folder)
        finally:
            os.seteuid(me)

    with tempfile.TemporaryDirectory() as scratch:
        me, folder = os.geteuid(), shutil.copytree(shop, scratch, dirs_exist_ok=True)
        Path(folder).chmod(0o555)
        play(open_it(Path(folder)))
        assert Path(folder, "project.sqlite").read_bytes() == (shop / "project.sqlite").read_bytes()


def test_a_copy_of_an_open_project_opens_and_a_damaged_mask_fails_its_job_rather_than_spoil_it(play, studio, shop):
    async def job():
        async with studio(shop) as user:
            await user.pick(Role.GARMENT, "riviera-tee")
            user.drag((20, 20), (40, 20))
            await user.pick(Role.GARMENT, "breton-top")
            copy = shutil.copytree(shop, shop.with_name("copy"))
            await Session(copy).close()
        next(copy.glob("masks/*")).write_bytes(b"half")
        async with studio(copy) as user:
            model, _, _, tee, _ = user.session.catalog.entries
            await user.session.queue.add([model], [tee], [], Settings(EngineName.INSTANT))
            await user.settle()
            assert "mask of riviera-tee.png is damaged" in (await user.session.queue.failures())[0]

    play(job())


_SIZE = (300, 270)  # more than one tile each way
_BOXES = st.tuples(*(st.integers(0, side) for side in _SIZE * 2))
_STEPS = st.tuples(st.sampled_from(["brush", "erase", "invert", "reset", "undo", "undo", "redo", "reopen"]), _BOXES)


@settings(max_examples=25, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(_STEPS, min_size=4, max_size=16))
def test_any_run_of_edits_undos_and_reopenings_gives_the_same_masks(play, steps):
    predicted = np.zeros(_SIZE[::-1], np.uint8)
    predicted[50:200, 100:280] = 255

    async def opened(folder):
        session = Session(folder)
        masks, photo = session.masks_of("photo"), Photo("photo", np.zeros((*predicted.shape, 3), np.uint8))
        await masks.load("front", Role.MODEL, photo, TiledMask.of(predicted))
        return session, masks.loaded["front"]

    async def job(folder):
        session, mask = await opened(folder)
        states, at = [predicted], 0  # the plainest history there can be
        try:
            for step, (left, top, right, bottom) in [*steps, ("reopen", (0, 0, 0, 0))]:
                area, after = 0 * predicted, states[at]
                area[top:bottom, left:right] = 255
                if step in ("brush", "erase"):
                    mask.stroke(step, TiledMask.of(area), step == "erase")
                    after = after & ~area if step == "erase" else after | area
                elif step == "invert":
                    await mask.transform(step, np.invert)
                    after = ~after
                elif step == "reset":
                    mask.reset()
                    after = predicted
                if not np.array_equal(after, states[at]):
                    states, at = [*states[: at + 1], after], at + 1
                if step in ("undo", "redo"):
                    getattr(mask.history, step)()
                    at = max(at - 1, 0) if step == "undo" else min(at + 1, len(states) - 1)
                elif step == "reopen":
                    await session.close()
                    (session, mask), states, at = await opened(folder), [states[at]], 0
                assert np.array_equal(mask.committed, states[at])
        finally:
            await session.close()

    with tempfile.TemporaryDirectory() as scratch:
        play(job(Path(scratch)))
