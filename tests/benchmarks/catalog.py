"""A season's catalog in the window. Its photos are 300 x 400, to show the cost of their number and not of decoding."""

import time
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from core.project.store import Role
from core.settings import EngineName, Settings
from tests.benchmarks.working import Job

_EXPORTED = 300


async def importing(driver, folder):
    from tests.benchmarks.inputs import approve_a_result_of_each

    job, catalog = Job(driver), driver.window.session.catalog
    count = len(list(Path(folder).glob("*/*.jpg")))
    await driver.settle()
    is_done = driver.until(lambda: len(catalog.known) == count)
    await job.time("Import, with a product list", partial(driver.drop, driver.window, folder), is_done)
    assert sum(bool(entry.sku) for entry in catalog.entries) == count - 20
    approve_a_result_of_each(job.session.project)


async def reopened(driver, out):
    job, panel = Job(driver), driver.window.photos[Role.GARMENT]
    (view := panel.gallery.viewport()).update()
    await driver.painted(view)
    driver.report("Launch, with a result for each garment", time.time() - driver.launched)
    await driver.settle()
    typed, bar = "sku-00042", panel.gallery.verticalScrollBar()
    lengths = *range(1, len(typed) + 1), *range(len(typed))[::-1]
    for row, gestures in (
        ("Search, each key", [partial(panel.finder.search.setText, typed[:length]) for length in lengths]),
        ("Scroll, each jump", [lambda at=at: bar.setValue(bar.maximum() * at // 20) for at in range(1, 21)]),
    ):
        times, stalls = zip(*[await driver.timed(gesture, driver.painted(view)) for gesture in gestures], strict=True)
        driver.report(row, median(times), max(stalls))
        await driver.settle()
    await job.export("Export, each picture", list(job.session.review.known.values())[:_EXPORTED], Path(out))


async def long_queue(driver, folder):
    job, session = Job(driver), driver.window.session
    await driver.timed(partial(driver.drop, driver.window, folder), driver.settle())
    models, garments = (session.catalog.lists[role].items for role in Role)
    for some in (models[:4], models[4:]):
        count = len(some) * len(garments)
        await job.queue(f"Each of {count} try-ons with `instant`", some, garments, Settings(EngineName.INSTANT))
        driver.report(f"Memory after {len(session.review.known)}", psutil.Process().memory_info().rss)
