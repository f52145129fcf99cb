import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from core.catalog.whereabouts import Sighting
from core.fit.draft import Fitting
from core.images import load_photo, save_image
from core.project.store import Entry, Role
from core.settings import EngineName, Speed
from studio.app import report_fault
from studio.panels.mask_step import GarmentStep
from studio.panels.place_step import PlaceStep
from studio.state.workers import UNEXPECTED


def test_the_next_photo_is_decoded_before_it_is_chosen(play, studio, shop, monkeypatch):
    async def job():
        async with studio(shop) as user:
            monkeypatch.setattr(Entry, "load", lambda entry: decoded.append(entry.name) or load(entry))
            await user.pick(Role.GARMENT, "riviera-tee")
            assert user.session.opened(Role.GARMENT).photo.name == "riviera-tee.png"
            assert decoded == ["straight-jeans"]

    decoded, load = [], Entry.load
    play(job())


def test_a_photo_that_changes_after_it_was_read_ahead_is_shown_as_it_is_now(play, studio, shop):
    async def job():
        async with studio(shop) as user:
            path = user.session.catalog.lists[Role.GARMENT].items[1].path
            save_image(path, pixels := load_photo(path).pixels // 2)
            await user.pick(Role.GARMENT, "riviera-tee")
            assert (user.session.opened(Role.GARMENT).photo.pixels == pixels).all()
            image = user.session.glimpse(Role.GARMENT).image
            assert image.pixelColor(0, 0).getRgb()[:3] == tuple(pixels[0, 0])

    play(job())


def test_the_live_draft_follows_the_speed_setting(play, studio, shop, monkeypatch):
    async def job():
        async with studio(shop) as user:
            user.window.workspace.go_to(PlaceStep)
            await user.settle()
            user.session.settings = replace(user.session.settings, engine=EngineName.TREND, speed=Speed.PAPER)
            await user.settle()

    speeds = []
    monkeypatch.setattr("core.fit.draft.Fitting", lambda *given: speeds.append(given[2]) or Fitting(*given))
    play(job())
    assert speeds == [Speed.FAST, Speed.PAPER]


def test_a_fault_in_a_click_is_logged_and_told(play, studio, shop, caplog):
    async def job():
        async with studio(shop) as user:
            report_fault(KeyError, KeyError("lost"), None)
            assert user.notice == UNEXPECTED

    play(job())
    assert "KeyError: 'lost'" in caplog.text


def test_lasting_objects_are_not_swept_but_later_garbage_is():
    script = """
import gc, weakref
from studio.stalls import prevent_stalls
prevent_stalls()
catalog = [[] for _ in range(300_000)]
gc.collect()
assert len(gc.get_objects()) < 50_000
class Ring: pass
ring = Ring()
ring.next, alive = ring, weakref.ref(ring)
gc.collect()
del ring
gc.collect()
assert alive() is None
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)


def test_a_chosen_photo_shows_before_it_is_decoded(play, studio, until, shop, monkeypatch):
    async def job():
        async with studio(shop) as user:
            monkeypatch.setattr(Entry, "load", lambda entry: may_decode.wait(60) and load(entry))
            user.window.workspace.go_to(GarmentStep)
            await user.settle()
            before = user.canvas.picture
            user.session.choose(jeans := user.session.catalog.lists[Role.GARMENT].items[2])
            await until(lambda: user.canvas.picture is not before)
            middle = np.divide(jeans.size, 2)
            glimpsed, was_decoded = user.canvas.picture.copies[0], Role.GARMENT in user.session.photos
            may_decode.set()
            assert not was_decoded
            assert glimpsed.pixelColor(*map(int, middle)).getRgb()[:3] == tuple(load(jeans).pixels[200, int(middle[0])])

    may_decode, load = Event(), Entry.load
    play(job())


def test_dropped_files_are_listed_before_they_are_read(play, studio, until, shop, monkeypatch):
    async def job():
        async with studio(shop) as user:
            monkeypatch.setattr(Sighting, "at", lambda path: may_read.wait(60) and sight(path))
            gallery = user.window.photos[Role.MODEL].gallery
            user.session.workers.start(user.session.catalog.add([folder], Role.MODEL))
            await until(lambda: gallery.listed.rowCount() > 2)
            gallery.grab()
            gallery.selectAll()
            names, selected = [gallery.listed.index(row).data() for row in (2, 3)], gallery.selected
            may_read.set()
            assert (names, len(selected)) == (["broken", "new"], 2)
            await user.settle()
            assert (gallery.listed.rowCount(), user.names(Role.MODEL)[2:]) == (3, ["new"])

    save_image((folder := shop.parent / "shoot") / "new.png", np.zeros((8, 6, 3), np.uint8))
    (folder / "broken.jpg").write_text("not a photo")
    may_read, sight = Event(), Sighting.at
    play(job())
