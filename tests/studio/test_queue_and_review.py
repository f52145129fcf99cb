import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from core.images import load_photo
from core.pipeline import try_on
from core.project.jobs import Tally
from core.project.results import Decision
from core.project.store import Project, Role
from core.review.touch_up import Source
from core.settings import EngineName, Settings
from studio.canvas.wipe import Wipe

INSTANT = Settings(EngineName.INSTANT)


@pytest.fixture
def made(monkeypatch):
    """The first letters of the model and the garment of each try-on that is started."""
    started = []

    def counted(request, cancel):
        started.append(request.model.photo.name[0] + request.outfit[-1].garment.photo.name[0])
        return try_on(request, cancel)

    monkeypatch.setattr("studio.state.runner.try_on", counted)
    return started


async def queue_everything(user, preset=None):
    user.session.settings = INSTANT
    user.click(user.window.status.queue)
    dialog = await user.dialog()
    if preset:
        dialog.preset.setCurrentText(preset)
    warning = dialog.warning.text()
    dialog.confirm.click()
    return warning


def test_a_queue_is_paused_taken_up_retried_and_repeats_nothing(play, studio, until, shop, made):
    tee = shop.parent / "photos" / "riviera-tee.png"

    async def job():
        async with studio(shop) as user:
            tee.rename(shop.parent / "away")
            assert "umber-in-white-tank.png (300 x 400)" in await queue_everything(user, "Zalando")
            await until(lambda: user.session.queue.tally.done)
            user.click(user.window.queue_bar.pause)
            await user.settle()
            assert user.window.queue_bar.text.text().endswith("paused")
        async with studio(shop) as user:
            assert user.session.queue.tally.waiting > 2
            user.click(user.window.queue_bar.pause)
            await until(lambda: "left" in user.window.queue_bar.text.text())
        async with studio(shop) as user:  # quit while it ran
            assert user.session.queue.tally == Tally(done=4, failed=2)
            assert (await user.session.queue.failures())[0].startswith(
                f"002 on umber-in-white-tank: {tee} is no longer"
            )
            (shop.parent / "away").rename(tee)
            user.click(user.window.queue_bar.retry)
            await user.settle()
            assert user.window.queue_bar.text.text() == "6 of 6 done"
            assert list(dict.fromkeys(made)) == ["ub", "us", "ib", "is", "ur", "ir"]
            made.clear()
            await user.pick(Role.GARMENT, "riviera-tee")
            user.drag((150, 200), button=Qt.MouseButton.RightButton)
            await queue_everything(user)
            await user.settle()
            assert (made, len(user.session.review.known)) == (["ur", "ir"], 8)

    play(job())


def test_the_queue_makes_just_what_run_would_and_can_be_cancelled(play, studio, shop, made):
    async def job():
        async with studio(shop) as user:
            session, (model, _, breton, _, jeans) = user.session, user.session.catalog.entries
            session.settings = INSTANT
            session.keep_on(jeans.digest, True)
            user.drag((20, 20), (40, 20))
            await user.press("J")
            await user.settle()
            user.drag(session.pair.joints[3], session.pair.joints[3] + 9)
            await user.press("C")
            await user.settle()
            await user.press("Shift+Down")
            await user.press("Ctrl+Return")
            await user.settle()
            await session.queue.add([model], [breton], [jeans.digest], INSTANT)
            await user.settle()
            assert (made, session.queue.tally) == (["ub"], Tally(done=1))
            await session.queue.add([model], [breton, jeans], [], Settings())
            user.click(user.window.queue_bar.cancel)
            await user.reply("Cancel Them")
            assert (session.queue.tally, len(session.review.known), user.notice) == (Tally(), 1, "")

    play(job())


def test_results_are_reviewed_by_key_doubtful_first_and_the_approved_are_exported(play, studio, until, shop, tmp_path):
    async def job():
        async with studio(shop) as user:
            await queue_everything(user)
            await user.settle()
        Project(shop).database.run("UPDATE results SET flag = CASE rowid WHEN 2 THEN 'Look closely.' ELSE '' END")
        async with studio(shop) as user:
            listed = user.session.review.listed
            await user.press("G")
            user.qtbot.keyClick(user.window.results.gallery, Qt.Key.Key_Home)
            assert user.session.result.name == "riviera-tee_umber-in-white-tank"
            for key in ("K", "R", "R", "Ctrl+Z", "K"):
                await user.press(key)
            assert [result.decision for result in listed.items[:4]] == ["approved", "rejected", "approved", ""]
            user.qtbot.keyClick(user.window.results.gallery, Qt.Key.Key_Delete)
            assert len(listed.items) == 5
            await user.press("Ctrl+Z")
            assert len(listed.items) == 6
            assert user.session.project.approvals() == []
        async with studio(shop) as user:
            await user.press("Ctrl+Shift+S")
            dialog = await user.dialog()
            dialog.presets.choice.setCurrentText("Shopify")
            await until(lambda: dialog.caption.text() == "002_umber-in-white-tank.jpg\n400 \xd7 400")
            dialog.target.setCurrentText("A ZIP file")
            dialog.confirm.click()
            await user.answer_dialog(tmp_path / "spring")
        with zipfile.ZipFile(tmp_path / "spring.zip") as archive:
            pictures = ["002_umber-in-white-tank.jpg", "002_ivory-in-grey-tee.jpg"]
            assert archive.namelist() == [*pictures, "manifest.csv", "contact-sheet.pdf"]

    play(job())


def test_a_result_is_made_again_exactly_compared_and_touched_up(play, studio, until, shop, tmp_path):
    async def job():
        async with studio(shop) as user:
            session, step = user.session, user.window.workspace.steps[3]
            original = session.photos[Role.MODEL].pixels
            session.settings = replace(session.settings, seed=7, finish=False)  # so that it is unlike its draft
            await user.press("Ctrl+Return")
            await user.settle()
            first = session.result
            await user.press("K")
            session.settings = INSTANT
            user.click(step.strip.corrections[0])
            await user.settle()
            user.drag((150, 200), (150, 260), button=Qt.MouseButton.RightButton)
            shutil.rmtree(shop / "cache")
            await user.press("4")
            await user.settle()
            user.click(step.strip.again)
            await user.settle()
            again = load_photo(session.result.path).pixels
            assert session.result.key != first.key and np.array_equal(again, load_photo(first.path).pixels)
            await user.press("K")
            await user.settle()
            assert [each.decision for each in session.review.versions(first)] == [Decision.NONE, Decision.APPROVED]
            session.choose_result(session.review.versions(first)[1])
            await user.settle()
            step.against.setCurrentText("With version 1")
            step.against.activated.emit(1)
            await until(lambda: isinstance(user.canvas.tool, Wipe))

            draft = await session.touch_ups.source(session.result, Source.DRAFT)
            for source, row in ((Source.ORIGINAL, 190), (Source.DRAFT, 240), (Source.DRAFT, 190)):
                if step.strip.source is not source:
                    user.click(step.strip.brushes[source])
                await user.settle()
                user.drag((130, row), (170, row))
            await user.press("Ctrl+Z")
        for path in shop.glob("results/*-*.png"):  # as if a crash had come before the copy was written
            path.unlink()
        async with studio(shop) as user:
            await user.press("Ctrl+E")
            await user.answer_dialog(tmp_path / "out.png")
        touched = load_photo(tmp_path / "out.png").pixels
        for row, source in ((190, original), (240, draft), (215, again)):
            assert np.array_equal(touched[row, 135:165], source[row, 135:165])
        assert not np.array_equal(again[240, 135:165], draft[240, 135:165])

    play(job())
