import asyncio
import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import resources
from core.diffusion.compact_inpainter import CompactInpainter
from core.errors import StudioError
from core.images import load_photo
from core.project.store import Role
from studio.canvas.brush import Brush
from studio.canvas.corners import CornerTool
from studio.canvas.wipe import Wipe
from studio.state.session import Session

LEFT = Qt.MouseButton.LeftButton


def test_the_whole_job_with_mouse_and_keys(play, studio, until, tmp_path, monkeypatch):
    unet_threads, predict = set(), CompactInpainter.noise
    monkeypatch.setattr(
        CompactInpainter, "noise", lambda *a, **k: unet_threads.add(threading.current_thread().name) or predict(*a, **k)
    )

    async def job():
        async with studio(tmp_path / "project") as user:
            window, session = user.window, user.session
            assert not window.status.run.isEnabled()
            await user.press("Ctrl+I")
            await user.answer_dialog(resources.SAMPLES)
            assert (len(user.names(Role.MODEL)), len(user.names(Role.GARMENT))) == (4, 8)

            await user.pick(Role.GARMENT, "riviera-tee")
            cutout = user.canvas.tool.mask
            await user.press("E")
            user.drag((450, 900), (450, 905))
            assert cutout.committed[902, 450] == 0

            await user.pick(Role.MODEL, "umber-in-white-tank")
            worn = user.canvas.tool.mask
            predicted, untinted = worn.committed, user.sees((450, 930))
            await user.press("B")
            user.drag((380, 930), (450, 930), (520, 930))
            corrected = worn.committed
            assert (predicted[930, 450], corrected[930, 450]) == (0, 255)
            assert user.sees((450, 930)) != untinted
            await user.press("Ctrl+Z")
            assert np.array_equal(worn.committed, predicted)
            await user.press("Ctrl+Shift+Z")
            assert np.array_equal(worn.committed, corrected)

            await user.press("C")
            await user.settle()
            was_tucked = session.pair.tucked
            await user.press("T")
            await user.settle()
            assert session.pair.tucked != was_tucked
            if session.pair.tucked:
                await user.press("T")
                await user.settle()
            proposed = np.array(session.pair.corners.points)
            moves = np.array([(-20, 0), (20, 6), (30, 60), (-30, 70)])
            for corner, move in zip(proposed, moves, strict=True):
                before = user.canvas.picture.copies[0]
                user.drag(corner, corner + move, release=False)
                await until(lambda before=before: user.canvas.picture.copies[0] != before)  # follows before release
                user.qtbot.mouseRelease(user.canvas, LEFT)
                await user.settle()
            corners = session.pair.corners
            assert np.array(corners.points) == pytest.approx(proposed + moves, abs=3)
            user.drag(corners.points[0], (880, 1190))  # across the others
            assert session.pair.corners == corners

            shown, totals = [], []
            session.runner.stepped.connect(lambda step: totals.append(window.status.progress.maximum() == step.total))
            await user.press("Ctrl+Return")
            while session.runner.pair:
                if not (image := getattr(user.canvas.tool, "image", None)) or image.isNull() or image in shown:
                    await asyncio.sleep(0.001)
                else:
                    shown.append(image)
            await user.settle()
            assert len(shown) > 5
            assert all(totals)
            assert unet_threads == {"device_0"}

            original = load_photo(session.chosen(Role.MODEL).path).pixels
            result = load_photo(session.result.path).pixels
            assert result[900, 400].min() > 120 > original[900, 400].max()  # the hem was dragged over the trousers
            assert min(user.sees((400, 900))) > 120
            user.qtbot.keyPress(user.canvas, Qt.Key.Key_Tab)
            assert max(user.sees((400, 900))) < 120
            user.qtbot.keyRelease(user.canvas, Qt.Key.Key_Tab)
            user.click(window.workspace.step.compare)
            await until(lambda: isinstance(user.canvas.tool, Wipe))
            assert max(user.sees((400, 900))) < 120 < min(user.sees((520, 900)))

            user.click(window.results.exports.one)
            await user.answer_dialog(tmp_path / "exported.png")
            assert np.array_equal(load_photo(tmp_path / "exported.png").pixels, result)
            (tmp_path / "set").mkdir()
            await user.press("Ctrl+Shift+E")
            await user.answer_dialog(tmp_path / "set")
            assert [path.name for path in (tmp_path / "set").iterdir()] == ["riviera-tee_umber-in-white-tank.png"]
            await user.press("Ctrl+Return")
            await user.settle()
            assert session.result is list(session.review.known.values())[1]
            assert "last change" not in window.status.hint.text()
            assert window.notice.isHidden()

        async with studio(None) as user:
            assert [user.session.chosen(role).name for role in Role] == ["umber-in-white-tank", "riviera-tee"]
            request = await user.session.pair.request()
            assert np.array_equal(request.outfit[0].replace, corrected)
            assert np.array_equal(request.outfit[0].garment.cutout, cutout.committed)
            assert (request.outfit[0].placement.corners, request.outfit[0].placement.tucked) == (corners, False)
            assert np.array_equal(load_photo(user.session.result.path).pixels, result)

    play(job())


def test_the_first_start_opens_the_samples_and_a_run_can_be_cancelled(play, studio, until):
    async def job():
        async with studio(None) as user:
            assert isinstance(user.canvas.tool, Brush)
            assert user.canvas.tool.mask.committed.any()
            steps = []
            user.session.runner.stepped.connect(steps.append)
            user.click(user.window.status.run)
            await until(lambda: steps)
            await user.press("Esc")
            seen = len(steps)
            await user.settle()
            assert len(steps) <= seen + 1 < steps[0].total
            assert user.session.result is None
            assert user.window.status.run.isEnabled()
            assert user.window.notice.isHidden()

    play(job())


def test_an_undo_is_saved_and_stays_with_its_own_photo(play, studio):
    async def job():
        async with studio(None) as user:
            first = user.canvas.tool.mask
            user.drag((50, 50), (90, 50))
            user.drag((50, 250), (90, 250))
            await user.press("D")
            await user.settle()
            await user.press("Ctrl+Z")
            assert first.committed[250, 70] == 255
            await user.press("A")
            await user.settle()
            await user.press("Ctrl+Z")
        async with studio(None) as user:
            assert user.canvas.tool.mask.committed[[50, 250], 70].tolist() == [255, 0]

    play(job())


def test_the_brush_lands_under_the_pointer_after_zooming_and_panning(play, studio):
    async def job():
        async with studio(None) as user:
            canvas, at = user.canvas, QPointF(user.on_screen((100, 100)))
            wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 1200), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
            QApplication.sendEvent(canvas, wheel)
            assert (user.on_screen((100, 100)) - at.toPoint()).manhattanLength() < 6
            user.qtbot.keyPress(canvas, Qt.Key.Key_Space)
            user.drag((100, 100), (110, 110))
            user.qtbot.keyRelease(canvas, Qt.Key.Key_Space)
            assert not canvas.tool.mask.committed[:200, :200].any()
            user.drag((100.5, 100.5))
            assert np.argwhere(canvas.tool.mask.committed[:200, :200]).mean(axis=0) == pytest.approx(100, abs=1)

    play(job())


def test_dropped_photos_are_sorted_and_bad_ones_named(play, studio, sample, tmp_path):
    (tmp_path / "mixed").mkdir()
    for name in ("tan-in-black-dress", "straight-jeans"):
        shutil.copy(sample(name), tmp_path / "mixed")
    (tmp_path / "mixed" / "web-page.jpg").write_text("<html>")

    async def job():
        async with studio(tmp_path / "project") as user:
            await user.drop(user.window, tmp_path / "mixed")
            await user.drop(user.window.photos[Role.GARMENT], sample("straight-jeans"), sample("breton-top"))
            assert user.names(Role.MODEL) == ["tan-in-black-dress"]
            assert user.names(Role.GARMENT) == ["straight-jeans", "breton-top"]
            assert user.session.category == "lower"
            assert "web-page.jpg is not a picture" in user.window.notice.text.toPlainText()
            await user.press("3")
            await user.settle()
            assert isinstance(user.canvas.tool, CornerTool)
        (tmp_path / "mixed" / "tan-in-black-dress.jpg").unlink()
        async with studio(tmp_path / "project") as user:
            assert "tan-in-black-dress.jpg is no longer there" in user.canvas.note.text
            await user.drop(user.window, sample("tan-in-black-dress"))
            assert user.window.status.run.isEnabled()
            with pytest.raises(StudioError, match="open in another window"):
                Session(tmp_path / "project")

    play(job())


def test_loading_the_other_photo_does_not_cut_a_stroke(play, studio):
    async def job():
        async with studio(None) as user:
            worn = user.canvas.tool.mask
            user.drag((50, 50), (90, 50), release=False)
            user.session.choose(user.session.catalog.lists[Role.GARMENT].items[4])
            await user.settle()
            user.qtbot.mouseMove(user.canvas, user.on_screen((200, 50)))
            user.qtbot.mouseRelease(user.canvas, LEFT)
            assert worn.committed[50, 180] == 255

    play(job())


def test_a_result_says_when_it_is_out_of_date_and_outlives_its_photos(play, studio):
    async def job():
        async with studio(None) as user:
            await user.press("Ctrl+Return")
            await user.settle()
            await user.press("B")
            await user.settle()
            user.drag((50, 50), (90, 50))
            await user.press("4")
            await user.settle()
            assert "before your last change" in user.window.status.hint.text()
            user.session.catalog.set_removed([user.session.chosen(Role.MODEL)], True)
            user.window.results.gallery.picked.emit(0)
            await user.settle()
            assert user.canvas.picture is not None
            assert user.canvas.original is None  # not the other mannequin

    play(job())


def test_damaged_files_are_reported_and_the_studio_still_works(play, studio, tmp_path):
    async def job():
        async with studio(None) as user:
            user.drag((50, 50), (90, 50))
        next((tmp_path / "Sample catalog" / "masks").iterdir()).write_bytes(b"half")
        async with studio(None) as user:
            assert "mask of umber-in-white-tank.jpg is damaged" in user.window.notice.text.toPlainText()
            assert user.canvas.tool.mask.committed.any()
        async with studio(tmp_path / "other"):
            pass
        (tmp_path / "other" / "project.sqlite").write_bytes(b"not a database")
        async with studio(None) as user:
            assert "project.sqlite cannot be used" in user.window.notice.text.toPlainText()
            assert user.session.project.folder.name == "Sample catalog"

    play(job())
