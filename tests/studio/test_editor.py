import asyncio
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from core.arrays import Box, size_of
from core.hub import HubModel
from core.masks.click_select import Embedding, Selection
from core.masks.layers import Layer
from core.masks.parts import Category
from core.project.store import Role
from studio.canvas.brush import Brush
from studio.canvas.click_select import ClickSelect
from studio.canvas.corners import CornerTool
from studio.canvas.fill import Fill
from studio.canvas.overlay import contrasting_tint
from studio.canvas.polygon import Polygon
from studio.state.history import Change, Histories
from studio.state.tiled_mask import TiledMask

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
CHEST, THIGH, WALL = (450, 600), (380, 1100), (70, 70)
TRIANGLE = ((30, 30), (200, 30), (30, 200))  # round WALL


@pytest.fixture
def edit(play, studio):
    """Runs a job on the sample catalog, given the user and the mask in view."""

    async def run(job):
        async with studio(None) as user:
            await job(user, user.canvas.tool.mask)

    return lambda job: play(run(job))


@pytest.fixture
def embedded(monkeypatch):
    """Stands in for click-select's network, with a disc round each click. Embedding waits for the returned event."""
    done = threading.Event()

    def embed(pixels):
        assert threading.current_thread().name.startswith("device")
        assert done.wait(120)
        return Embedding(size_of(pixels), None)

    def select(embedding, clicks, earlier):
        logits = earlier.logits.copy() if earlier else np.full((256, 256), -8, np.float32)
        x, y = np.multiply(clicks[-1].point, 256 / max(embedding.photo_size))
        rows, columns = np.ogrid[:256, :256]
        logits[np.hypot(columns - x, rows - y) < (20 if clicks[-1].inside else 5)] = 8 if clicks[-1].inside else -8
        return Selection(logits)

    monkeypatch.setattr("studio.state.click_selector.is_fetched", lambda model: True)
    monkeypatch.setattr("studio.state.click_selector.fetch", lambda model, report: None)
    monkeypatch.setattr("studio.state.click_selector.embed", embed)
    monkeypatch.setattr("studio.canvas.click_select.select", select)
    return done


def covers(mask, *points):
    values = mask.committed
    return [bool(values[y, x]) for x, y in points]


def steps(mask):
    return [change.text for change in mask.history.done]


def corrections(user):
    return sorted(path.name.split("-", 1)[1] for path in user.session.project.folder.glob("masks/*"))


async def keys(user, *sequences):
    for sequence in sequences:
        await user.press(sequence)
        await user.settle()


async def download_question(user):
    return await user.until(lambda: next((d for d in user.window.findChildren(QMessageBox) if d.isVisible()), None))


def test_tiles_keep_hard_and_soft_masks_exactly():
    random = np.random.default_rng(0)
    mask = random.integers(0, 256, (513, 769), np.uint8)
    mask[:256, :256], mask[:256, 256:512], mask[256:512] = 0, 255, 255 * (mask[256:512] > 127)
    area = np.zeros_like(mask)
    area[100:, 200:] = 255
    tiled = TiledMask.of(mask)
    assert np.array_equal(tiled.array(), mask)
    assert tiled.marked(TiledMask.of(area), subtracts=False) == TiledMask.of(np.maximum(mask, area))
    assert tiled.marked(TiledMask.of(area), subtracts=True) == TiledMask.of(np.minimum(mask, 255 - area))


def test_history_is_bounded_by_memory_and_the_oldest_step_of_any_photo_goes_first(qapp):
    histories = Histories(allowance=1_000_000)
    first, second = histories.new(), histories.new()
    for history, count, weight in ((first, 300, 0), (second, 2, 400_000)):
        for number in range(count):
            history.push(Change(str(number), int, int, weight=weight))
        assert len(history.done) == count
    assert [change.text for change in first.done] == [str(number) for number in range(102, 300)]
    first.push(Change("too large", int, int, weight=2_000_000))
    assert ([change.text for change in first.done], len(second.done)) == (["too large"], 0)


@pytest.mark.parametrize("colour", ["white", "black", "deeppink", "pink", "cyan", "lime", "gold", "blue", "red"])
def test_the_tint_shows_on_any_garment(colour):
    from PIL import ImageColor
    from skimage.color import deltaE_cie76, rgb2lab

    garment, wall = np.array(ImageColor.getrgb(colour)), np.full(3, 235)
    pixels, mask = np.full((100, 100, 3), wall, np.uint8), np.zeros((100, 100), np.uint8)
    pixels[20:80, 20:80], mask[20:80, 20:80] = garment, 255
    tinted = 0.5 * garment + 0.5 * np.array(contrasting_tint(pixels, mask).getRgb()[:3])
    assert min(deltaE_cie76(rgb2lab(tinted / 255), rgb2lab(other / 255)) for other in (garment, wall)) > 25


def test_a_pen_draws_wider_when_pressed_and_erases_with_its_other_end(edit):
    async def job(user, mask):
        def draw(point, pressure, end=QPointingDevice.PointerType.Pen):
            pen = QPointingDevice("pen", 1, QInputDevice.DeviceType.Stylus, end, QInputDevice.Capability.All, 1, 3)
            at = QPointF(user.on_screen(point))
            for kind, held in ((QEvent.Type.TabletPress, LEFT), (QEvent.Type.TabletRelease, Qt.NoButton)):
                event = QTabletEvent(kind, pen, at, at, pressure, 0, 0, 0, 0, 0, Qt.NoModifier, LEFT, held)
                QApplication.sendEvent(user.canvas, event)
            return Box.around(mask.committed[:200, :200]).size[0] * user.canvas.to_screen.m11()

        assert draw(WALL, 0.25) == pytest.approx(8, abs=1.5)
        assert draw(WALL, 1) == pytest.approx(32, abs=1.5)
        assert draw(WALL, 1, QPointingDevice.PointerType.Eraser) == 0

    edit(job)


def test_add_and_subtract_mean_the_same_to_every_tool(edit, embedded):
    embedded.set()

    async def job(user, mask):
        ways = [([], {}, True), ([], {"button": RIGHT}, False), (["X"], {"modifier": Qt.AltModifier}, True)]
        for key, points in (("B", [WALL]), ("F", [WALL]), ("P", TRIANGLE), ("S", [WALL])):
            for swap, how, adds in [*ways, ([], {}, False)]:
                await keys(user, *([key] if adds and not swap else swap))
                before = len(steps(mask))
                for point in points:
                    user.drag(point, **how)
                await keys(user, "Return")
                assert (covers(mask, WALL), len(steps(mask))) == ([adds], before + 1), (key, swap, how)
            await keys(user, "X")

    edit(job)


def test_a_polygon_is_closed_corrected_and_kept(edit):
    async def job(user, mask):
        await keys(user, "P")
        for point in (*TRIANGLE[:2], (200, 200)):
            user.drag(point)
        await keys(user, "Backspace")
        user.session.changed.emit()  # as when the other photo finishes loading
        for point in (TRIANGLE[2], TRIANGLE[0]):
            user.drag(point)
        await user.settle()
        assert (covers(mask, WALL, (180, 150)), steps(mask)) == ([True, False], ["Polygon"])
        for point in TRIANGLE:
            user.drag(np.add(point, (0, 200)))
        await keys(user, "D")
        assert covers(mask, (70, 270)) == [True]

    edit(job)


def test_escape_cancels_a_gesture_before_a_run(edit, embedded):
    embedded.set()

    async def job(user, mask):
        untouched = user.sees(WALL)
        for key, points in (("B", [WALL]), ("P", TRIANGLE), ("S", [WALL])):
            await keys(user, key)
            for point in points:
                user.drag(point, release=key != "B")
            await user.settle()
            await keys(user, "Esc")
            user.qtbot.mouseRelease(user.canvas, LEFT)
            await keys(user, "Return")
            user.canvas.tool.hover(None)
            assert (steps(mask), user.sees(WALL)) == ([], untouched)
        await user.press("Ctrl+Return")
        await user.press("P")
        await user.until(lambda: isinstance(user.canvas.tool, Polygon))
        user.drag(WALL)
        await keys(user, "Esc")
        assert user.session.result is not None
        await keys(user, "C")
        corners = user.session.pair.corners
        user.drag(corners.points[0], np.add(corners.points[0], 20), release=False)
        await keys(user, "Esc")
        assert (user.session.pair.corners, len(user.session.pair.history.done)) == (corners, 0)

    edit(job)


def test_clicks_wait_for_the_embedding_even_on_a_photo_that_was_left(edit, embedded):
    async def job(user, mask):
        await user.press("S")
        await user.until(lambda: "Studying the photo" in user.window.status.activity.text())
        user.drag(WALL)
        user.drag((120, 70), button=RIGHT)
        user.drag(THIGH)
        await user.press("Ctrl+Z")
        await user.press("D")
        embedded.set()
        await user.settle()
        assert (covers(mask, WALL, (120, 70), THIGH), steps(mask)) == ([True, False, False], ["Select"])
        untouched = user.sees((70, 120))
        user.drag(WALL)
        await user.settle()
        assert user.sees((70, 120)) != untouched
        await keys(user, "C")
        assert (await user.session.pair.request()).outfit[0].replace[120, 70] == 255
        assert isinstance(user.canvas.tool, CornerTool)
        assert user.window.notice.isHidden()

    edit(job)


def test_the_download_is_asked_for_and_its_failure_leaves_the_other_tools(edit, monkeypatch):
    asked = []

    def refuse(url):
        asked.append("not/cached" in url)
        raise ConnectionError

    async def job(user, mask):
        monkeypatch.setattr("studio.state.click_selector.SAM", HubModel("not/cached", ("config.json",), 375))
        monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", refuse)
        await user.press("S")
        question = await download_question(user)
        assert "375 MB" in question.text()
        assert "Apache-2.0" in question.informativeText()
        question.button(QMessageBox.StandardButton.Cancel).click()
        await user.settle()
        assert (asked, user.window.workspace.tools.brush.isChecked()) == ([], True)
        await user.press("S")
        (await download_question(user)).defaultButton().click()
        await user.settle()
        assert asked == [True]
        assert "could not be downloaded" in user.window.notice.text.toPlainText()
        assert user.window.status.progress.isHidden()
        user.drag(WALL)
        assert covers(mask, WALL) == [True]

    edit(job)


def test_a_download_shows_its_progress_and_can_be_cancelled(edit, embedded, monkeypatch):
    def fetch(model, report):
        while not embedded.wait(0.01):
            report(0.4)

    async def job(user, mask):
        monkeypatch.setattr("studio.state.click_selector.fetch", fetch)
        await user.press("S")
        await user.until(lambda: user.window.status.progress.value() == 40)
        assert "375 MB" in user.window.status.activity.text()
        user.drag(WALL)
        user.click(user.window.status.cancel)
        await user.settle()
        assert (type(user.canvas.tool), steps(mask), user.window.notice.isHidden()) == (Brush, [], True)

    edit(job)


def test_each_whole_mask_edit_is_one_step(edit):
    async def job(user, mask):
        async def area_after(name):
            user.click(user.window.workspace.tools.operations[name])
            await user.settle()
            return np.count_nonzero(mask.committed)

        user.canvas.tool.settings.width = 6
        user.drag(WALL)
        user.drag(CHEST, button=RIGHT)
        await area_after("Fill Holes")
        assert covers(mask, WALL, CHEST) == [True, True]
        area = await area_after("Remove Specks")
        assert covers(mask, WALL, CHEST) == [False, True]
        await area_after("Remove Specks")
        assert user.window.status.hint.text() == "Remove Specks found nothing to change."
        assert await area_after("Grow") > area
        assert await area_after("Grow") > await area_after("Snap to Edges") > await area_after("Shrink")
        assert steps(mask)[2:] == ["Fill Holes", "Remove Specks", "Grow", "Grow", "Snap to Edges", "Shrink"]

    edit(job)


def test_a_slow_edit_neither_overwrites_a_stroke_nor_brings_back_an_undone_one(edit):
    async def job(user, mask):
        started, go_on = threading.Event(), threading.Event()

        def invert(values):
            started.set()
            assert go_on.wait(120)
            return ~values

        mask.transform("Invert", invert)
        await user.until(started.is_set)
        user.drag(WALL, button=RIGHT)  # changes nothing until the edit lands
        user.drag((70, 300))
        user.drag((450, 750))
        user.drag(THIGH, button=RIGHT, release=False)
        go_on.set()
        await user.settle()
        user.qtbot.mouseRelease(user.canvas, RIGHT)
        assert covers(mask, WALL, (70, 300), (450, 750), THIGH) == [False, True, True, False]
        assert covers(mask, CHEST, (800, 70)) == [False, True]

        go_on.clear()
        mask.transform("Invert", invert)
        user.drag(CHEST)
        await user.press("Ctrl+Z")
        user.drag((800, 300))
        go_on.set()
        await user.settle()
        assert covers(mask, CHEST, (800, 300), (800, 70)) == [True, True, False]

        before = steps(mask)
        for key in ("Ctrl+Z", "Esc"):
            go_on.clear()
            mask.transform("Invert", invert)
            await user.press(key)
            go_on.set()
            await user.settle()
            assert steps(mask) == before

    edit(job)


def test_undo_brings_each_layer_into_view(edit):
    async def job(user, top):
        step = user.window.workspace.step
        user.drag(WALL)
        step.choice.setCurrentIndex(1)
        await user.settle()
        front = user.canvas.tool.mask
        user.drag(WALL)
        step.choice.setCurrentIndex(0)
        await user.pick(Role.GARMENT, "straight-jeans")
        await keys(user, "1")
        bottom = user.canvas.tool.mask
        user.drag(WALL)
        for mask, name in ((bottom, "Comes off for a bottom"), (front, "Stays in front"), (top, "Comes off for a top")):
            await keys(user, "Ctrl+Z")
            assert (user.canvas.tool.mask, step.choice.currentText(), covers(mask, WALL)) == (mask, name, [False])
        assert corrections(user) == []
        await keys(user, "2", "1")
        assert (user.canvas.tool.mask, step.choice.count()) == (bottom, 2)
        await keys(user, "Ctrl+Y", "Ctrl+Y")
        assert (user.canvas.tool.mask, corrections(user)) == (front, ["front.png", "replace-upper.png"])

    edit(job)


def test_history_outlives_a_photos_pixels(edit, monkeypatch):
    monkeypatch.setattr("studio.state.session._OPEN_MEGAPIXELS", 1)

    async def job(user, mask):
        digest = user.session.chosen(Role.MODEL).digest
        user.drag(WALL)
        user.drag((70, 300))
        await keys(user, "D")
        assert digest not in [each.digest for each in user.session._open.values()]
        await keys(user, "A", "Ctrl+Z")
        assert covers(user.canvas.tool.mask, WALL, (70, 300)) == [True, False]

    edit(job)


def test_a_new_prediction_changes_only_uncorrected_masks(edit):
    async def job(user, top):
        opened = user.session.opened(Role.MODEL)
        bottom = await opened.mask(Layer.REPLACE, Category.LOWER)
        user.drag(WALL)
        corrected, untouched = top.committed, user.sees(CHEST)
        assert covers(bottom, THIGH) == [True]
        opened.repredict(replace(opened.parsing, labels=np.zeros_like(opened.parsing.labels)))
        await user.settle()
        assert (np.array_equal(top.committed, corrected), covers(bottom, THIGH)) == (True, [False])
        user.click(user.window.workspace.tools.reset)
        await user.settle()
        assert (top.committed.any(), corrections(user), user.sees(CHEST) == untouched) == (False, [], False)
        await keys(user, "Ctrl+Z")
        assert (np.array_equal(top.committed, corrected), corrections(user)) == (True, ["replace-upper.png"])
        await keys(user, "Ctrl+Z")
        assert (top.committed.any(), corrections(user)) == (False, [])

    edit(job)


def test_the_tools_are_shared_and_their_keys_lead_back_to_a_mask(edit, embedded):
    embedded.set()

    async def job(user, mask):
        for key, kind in (("F", Fill), ("P", Polygon), ("S", ClickSelect), ("E", Brush), ("X", Brush), ("]", Brush)):
            await keys(user, "4", key)
            assert (type(user.canvas.tool), user.canvas.tool.mask) == (kind, mask)
        await keys(user, "2", "P")
        assert (type(user.canvas.tool), user.canvas.tool.mask.name) == (Polygon, "cutout")
        assert user.canvas.tool.settings.width == 41

    edit(job)


def test_zoomed_in_a_mask_pixel_is_a_square_on_its_photo_pixel(edit):
    async def job(user, mask):
        area = np.zeros((1200, 900), np.uint8)
        area[70, 70] = 255
        user.canvas.zoom_by(1000, user.canvas.to_screen.map(QPointF(70.5, 70.5)))
        points = [(70.1, 70.1), (70.9, 70.9), (69.9, 70.5), (70.5, 71.1)]
        before = [user.sees(point) for point in points]
        mask.stroke("Brush", TiledMask.of(area), subtracts=False)
        after = [user.sees(point) for point in points]
        assert before[0] == before[1]
        assert [old != new for old, new in zip(before, after, strict=True)] == [True, True, False, False]

    edit(job)


def test_closing_keeps_an_edit_that_is_still_being_worked_out(edit, embedded):
    async def click_and_close(user, mask):
        await user.press("S")
        user.drag(WALL)
        asyncio.get_running_loop().call_later(0.2, embedded.set)

    async def check(user, mask):
        assert covers(mask, WALL) == [True]

    edit(click_and_close)
    edit(check)
