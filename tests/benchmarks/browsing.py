"""What the studio and labelme both do: start, list a folder, and show its photos. One script works either."""

import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

# Rows of the browsed folder. No two that are clicked are neighbours, so neither program has read one ahead.
PLAIN, ROTATED, FOLLOWING = (2, 4, 6), (8, 10, 12), range(13, 16)
MANY = 5000


class _Studio:
    def __init__(self, driver):
        self._driver, self._panel = driver, driver.window.photos["model"]
        self.list, self.search = self._panel.gallery, self._panel.finder.search
        self.canvas = driver.window.workspace.canvas

    def picture(self):
        return self.canvas.picture

    def open_folder(self, folder):
        self._driver.drop(self._panel, folder)


class _Labelme:
    def __init__(self, driver):
        self._window = window = driver.window
        self.list, self.search = window._docks.file_list, window._docks.file_search
        self.canvas = window._canvas_widgets.canvas

    def picture(self):
        return self.canvas.pixmap.cacheKey() or None

    def open_folder(self, folder):
        self._window._import_images_from_dir(root_dir=str(folder))


def _parts(driver):
    return {"studio": _Studio, "labelme": _Labelme}[driver.program](driver)


async def launch(driver, _):
    parts = _parts(driver)
    QTest.keyClicks(parts.search, "0")
    await driver.painted(parts.search, lambda: parts.search.text() == "0")
    driver.report("Launch to a usable window", time.time() - driver.launched)
    await driver.until(parts.picture)
    parts.canvas.update()
    await driver.painted(parts.canvas)
    driver.report("Launch, until a photo shows", time.time() - driver.launched)


async def photos(driver, look):
    """`look` is the seconds for which each photo is looked at."""
    parts, look = _parts(driver), float(look)
    await driver.until(parts.picture)

    async def show(row, act, with_mask=""):
        before, start = parts.picture(), time.perf_counter()
        seconds, _ = await driver.timed(
            act, driver.painted(parts.canvas, lambda: parts.picture() not in (before, None))
        )
        driver.report(row, seconds)
        if driver.program == "studio" and with_mask:
            await driver.until(lambda: hasattr(parts.canvas.tool, "mask"))
            parts.canvas.update()
            await driver.painted(parts.canvas)
            driver.report(with_mask, time.perf_counter() - start)
        await driver.pause(look)

    await driver.pause(2 * look)
    for name, rows in (("A photo on screen", PLAIN), ("An EXIF-rotated photo on screen", ROTATED)):
        for row in rows:
            parts.list.scrollTo(parts.list.model().index(row, 0))
            await driver.pause(0.05)
            await show(name, partial(driver.click_row, parts.list, row))
    parts.canvas.setFocus()
    for _ in FOLLOWING:
        await show("Next photo", partial(QTest.keyClick, parts.canvas, Qt.Key.Key_D), "Next photo, ready to edit")


async def listing(driver, folder):
    parts = _parts(driver)
    await driver.pause(0.5)
    start = time.perf_counter()
    listed = driver.painted(parts.list.viewport(), lambda: parts.list.model().rowCount() == MANY)
    driver.report("5,000 files listed", (await driver.timed(partial(parts.open_folder, folder), listed))[0])
    if driver.program == "studio":
        entries = driver.window.session.catalog.known
        _, stall = await driver.timed(lambda: None, driver.until(lambda: len(entries) == MANY))
        driver.report("5,000 files read and checked", time.perf_counter() - start, stall)
