"""A whole job in the window, from an empty project to an exported set."""

import math
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import psutil
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from core.project.store import Role
from core.review.touch_up import Source
from studio.canvas.corners import CornerTool
from studio.canvas.mask_tool import MaskTool
from studio.panels.mask_step import GarmentStep, ModelStep
from studio.panels.place_step import PlaceStep
from studio.state import doubts
from studio.state.workers import UNEXPECTED

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class Job:
    def __init__(self, driver):
        doubts.QUIET_SECONDS = 1e6  # or masks would be found in the background before they are timed
        self.driver, self.window, self.session = driver, driver.window, driver.window.session
        self.workspace, self.canvas = self.window.workspace, self.window.workspace.canvas

    async def time(self, row, act, outcome, count=1):
        """The stall also covers the work that is left once the outcome shows."""
        seconds, stall = await self.driver.timed(act, outcome)
        _, later = await self.driver.timed(lambda: None, self.driver.settle())
        notice = self.window.notice.text.toPlainText()
        assert "Not " not in notice and UNEXPECTED not in notice, notice
        self.driver.report(row, seconds / count, max(stall, later))

    async def shown(self, condition):
        await self.driver.until(condition)
        self.canvas.update()
        await self.driver.painted(self.canvas)

    def tool_shown(self, kind):
        before = self.canvas.tool
        return self.shown(lambda: isinstance(self.canvas.tool, kind) and self.canvas.tool is not before)

    def picture_shown(self):
        before = self.canvas.picture
        return self.driver.painted(self.canvas, lambda: self.canvas.picture is not before)

    async def seconds(self, outcome, act, *arguments, **named):
        return (await self.driver.timed(partial(act, *arguments, **named), outcome))[0]

    async def to_screen(self, act, *arguments, **named):
        return await self.seconds(self.driver.painted(self.canvas), act, *arguments, **named)

    def on_ring(self, turn, radius):
        angle = 2 * math.pi * turn
        return self.canvas.rect().center() + QPoint(round(radius * math.cos(angle)), round(radius * math.sin(angle)))

    async def add(self, row, role, path):
        self.workspace.go_to(ModelStep if role is Role.MODEL else GarmentStep)
        await self.driver.settle()
        await self.time(row, partial(self.driver.drop, self.window.photos[role], path), self.tool_shown(MaskTool))

    async def brush(self):
        moves, ends, undos = [], [], []
        for stroke, width in enumerate((32, 32, 200, 200)):
            self.workspace.tools.settings.width = width
            button, radius = (LEFT, RIGHT)[stroke % 2], 60 + 25 * stroke
            QTest.mousePress(self.canvas, button, pos=self.on_ring(0, radius))
            for step in range(1, 40):
                moves.append(await self.to_screen(QTest.mouseMove, self.canvas, self.on_ring(step / 40, radius)))
            ends.append(await self.to_screen(QTest.mouseRelease, self.canvas, button))
            await self.driver.settle()
        for _ in ends:
            undos.append(await self.to_screen(self.workspace.undo.trigger))
            await self.driver.settle()
        self.driver.report("Brush: a move, p95", quantiles(moves, n=20)[-1])
        self.driver.report("Brush: the end of a long stroke", median(ends))
        self.driver.report("Undo", median(undos))

    async def edit(self):
        def polygon():
            for turn in (0, 0.3, 0.6):
                QTest.mouseClick(self.canvas, LEFT, pos=self.on_ring(turn, 150))
            self.canvas.finish_gesture()

        tools, mask = self.workspace.tools, self.canvas.tool.mask
        for name, choice, act in (
            ("Polygon", tools.polygon, polygon),
            ("Fill", tools.fill, partial(QTest.mouseClick, self.canvas, RIGHT, pos=self.canvas.rect().center())),
            *((name, None, operation.trigger) for name, operation in tools.operations.items()),
        ):
            if choice:
                choice.trigger()
            await self.time(name, act, self.shown(lambda: not mask.working_on))
        mask.reset()

    async def drag_corner(self):
        corner, times = self.canvas.to_screen.map(QPointF(*self.session.pair.corners.points[2])).toPoint(), []
        QTest.mousePress(self.canvas, LEFT, pos=corner)
        for step in range(1, 20):
            to = corner + QPoint(step, step)
            times.append(await self.seconds(self.picture_shown(), QTest.mouseMove, self.canvas, to))
        QTest.mouseRelease(self.canvas, LEFT)
        await self.driver.settle()
        self.driver.report("A corner moved, until the new draft shows", median(times))

    async def run(self, row):
        async def result_shown():
            await self.driver.until(lambda: len(self.session.review.known) > count)
            await self.picture_shown()

        count = len(self.session.review.known)
        await self.time(row, partial(QTest.keySequence, self.canvas, QKeySequence("Ctrl+Return")), result_shown())

    async def touch_up(self):
        def stroke():
            QTest.mousePress(self.canvas, LEFT, pos=self.on_ring(0, 40))
            QTest.mouseMove(self.canvas, self.on_ring(0.5, 40))
            QTest.mouseRelease(self.canvas, LEFT)

        brush = self.workspace.result_step.strip.brushes[Source.ORIGINAL]
        await self.driver.timed(brush.trigger, self.driver.settle())
        await self.time("A touch-up, until it is saved", stroke, self.driver.until(lambda: self.session.result.touched))

    async def queue(self, row, models, garments, settings):
        queue, count = self.session.queue, len(models) * len(garments)
        add = partial(self.session.workers.start, queue.add(models, garments, [], settings))
        await self.time(row, add, self.driver.until(lambda: queue.tally.done + queue.tally.failed == count), count)
        assert not queue.tally.failed

    async def export(self, row, results, folder):
        from core.export.image_set import Options
        from core.export.presets import preset_named

        options = Options(preset_named("shopify", folder / "none"), "{garment}_{model}")
        job, workers = self.window.results.exports.write(results, folder, options, True), self.session.workers
        await self.time(row, partial(workers.start, job), self.driver.until(lambda: workers.idle), len(results))
        assert len(list(folder.glob("*.jpg"))) == len(results)


async def whole_job(driver, folder):
    job, session = Job(driver), driver.window.session
    models, garments = (sorted(Path(folder, kind).iterdir()) for kind in ("models", "garments"))
    await driver.settle()
    await job.add("The first photo added, until its mask shows", Role.GARMENT, garments[0])
    await job.add("A further photo added, until its mask shows", Role.MODEL, models[0])
    await job.brush()
    await job.edit()
    await job.time("First draft", partial(job.workspace.go_to, PlaceStep), job.tool_shown(CornerTool))
    await job.drag_corner()
    await job.run("First run")
    job.workspace.go_to(PlaceStep)
    panel, entries = driver.window.photos[Role.GARMENT], session.catalog.known
    await job.time(
        "Importing, each photo", partial(driver.drop, panel, *garments[1:]), driver.until(lambda: len(entries) == 4), 2
    )
    await job.time(
        "A new garment chosen, until its draft shows",
        partial(driver.click_row, panel.gallery, 1),
        job.tool_shown(CornerTool),
    )
    await job.run("Its run, on the same model")
    await job.touch_up()
    lists = session.catalog.lists
    await job.queue(
        "A new garment through the queue", lists[Role.MODEL].items, lists[Role.GARMENT].items[2:], session.settings
    )
    await job.export(
        "Exporting for Shopify, each picture", list(session.review.known.values()), session.project.folder / "out"
    )
    driver.report("Memory after all this", psutil.Process().memory_info().rss)


async def click_select(driver, _):
    job, is_idle = Job(driver), lambda: driver.window.session.workers.idle
    await job.tool_shown(MaskTool)
    await driver.settle()
    start = time.perf_counter()
    _, stall = await driver.timed(job.workspace.tools.select.trigger, driver.settle())
    driver.report("Select: loading, and studying the photo", time.perf_counter() - start, stall)
    times = []
    for click in range(20):
        at = job.on_ring(click / 7, 50)
        times.append(await job.seconds(job.shown(is_idle), QTest.mouseClick, job.canvas, LEFT, pos=at))
        if click % 4 == 3:
            job.canvas.cancel_gesture()
        await driver.settle()
    driver.report("Select: a click, p95", quantiles(times, n=20)[-1])
