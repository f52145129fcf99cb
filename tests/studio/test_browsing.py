import shutil
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QGuiApplication, QImage, QPixmapCache

from core.files import file_digest
from core.images import load_photo, save_image
from core.masks.parts import Category
from core.project.store import Entry, Project, Role
from core.settings import EngineName
from studio.panels.gallery import Badge


def test_search_filters_and_predictions_in_the_background(play, studio, until, shop, monkeypatch):
    async def job():
        monkeypatch.setattr("studio.state.doubts.QUIET_SECONDS", 0)
        async with studio(shop) as user:
            await until(lambda: len(user.session.project.database.run("SELECT * FROM findings")) == 5)
        monkeypatch.setattr("studio.state.doubts.QUIET_SECONDS", 1e6)
        async with studio(shop) as user:
            finder = user.window.photos[Role.GARMENT].finder
            await user.press("Ctrl+F")
            user.qtbot.keyClicks(finder.search, "TEE 002")
            assert user.names(Role.GARMENT) == ["riviera-tee"]
            finder.search.clear()
            assert user.window.photos[Role.GARMENT].gallery.selected == [user.session.chosen(Role.GARMENT)]
            finder.choices["Bottoms"].trigger()
            assert user.names(Role.GARMENT) == ["straight-jeans"]
            finder.choices["Tops"].trigger()
            await user.pick(Role.GARMENT, "breton-top")
            await user.press("K")
            await user.settle()
            finder.choices["Not Approved"].trigger()
            assert user.names(Role.GARMENT) == ["riviera-tee"]

    play(job())


def test_only_the_thumbnails_in_view_are_made_and_they_are_kept(play, studio, shop):
    project = Project(shop)
    garment = project.entries()[2]
    QPixmapCache.clear()
    project.save_entry(*(replace(garment, digest=f"{number:064}") for number in range(300)))

    async def job():
        async with studio(shop):
            pass

    play(job())
    assert 5 <= len(list(shop.glob("cache/thumbnails/*.jpg"))) < 30


def test_a_removal_is_undone_at_once_or_after_reopening(play, studio, shop):
    async def job():
        async with studio(shop) as user:
            user.drag((20, 20), (40, 20))
            await user.from_menu(Role.GARMENT, "breton-top", "Remove")
            assert user.names(Role.GARMENT) == ["riviera-tee", "straight-jeans"]
            await user.press("Ctrl+Z")
            assert user.names(Role.GARMENT)[0] == "breton-top"
            await user.press("Ctrl+Y")
        async with studio(shop) as user:
            panel = user.window.photos[Role.GARMENT]
            assert "breton-top" not in user.names(Role.GARMENT)
            panel.finder.choices["Removed"].trigger()
            await user.from_menu(Role.GARMENT, "breton-top", "Restore")
            panel.finder.choices["In Any State"].trigger()
            assert [entry.sku for entry in panel.gallery.listed.items] == ["001", "002", "003"]

    play(job())


def test_a_pasted_picture_is_kept_in_the_project(play, studio, shop, sample):
    async def job():
        async with studio(shop) as user:
            QGuiApplication.clipboard().setImage(QImage(str(sample("polka-dot-dress"))).scaled(300, 400))
            await user.press("Ctrl+V")
            await user.settle()
            QGuiApplication.clipboard().clear()
            assert user.names(Role.GARMENT)[-1] == "Pasted 1"
        assert Project(shop).entries()[-1].path == shop / "photos" / "Pasted 1.png"

    play(job())


def test_moved_photos_are_relinked_and_then_copied_in(play, studio, shop, tmp_path):
    async def job():
        shutil.move(shop.parent / "photos", tmp_path / "archive")
        async with studio(shop) as user:
            assert user.notice.startswith("Missing: breton-top.png")
            assert user.window.photos[Role.MODEL].gallery.badge_of(0) is Badge.MISSING
            user.window.catalog_chores.find_moved.trigger()
            await user.answer_dialog(tmp_path / "archive")
            assert "Found 5 photos." in user.notice and user.window.status.run.isEnabled()
            user.window.catalog_chores.copy_in.trigger()
            await user.settle()
        shutil.rmtree(tmp_path / "archive")
        async with studio(shop.rename(tmp_path / "elsewhere")) as user:
            assert (user.notice, user.window.status.run.isEnabled()) == ("", True)

    play(job())


def test_a_changed_photo_puts_its_masks_and_results_out_of_date(play, studio, shop):
    path = shop.parent / "photos" / "umber-in-white-tank.png"

    async def job():
        async with studio(shop) as user:
            user.drag((20, 20), (40, 20))
            user.session.settings = replace(user.session.settings, engine=EngineName.INSTANT)
            await user.press("Ctrl+Return")
            await user.settle()
        save_image(path, np.maximum(load_photo(path).pixels, 60))
        for _ in range(2):
            async with studio(shop) as user:
                window, model = user.window, user.session.chosen(Role.MODEL)
                assert (model.digest, len(user.names(Role.MODEL))) == (file_digest(path), 2)
                row = window.photos[Role.MODEL].gallery.currentIndex().row()
                assert (
                    window.photos[Role.MODEL].gallery.badge_of(row)
                    is window.results.gallery.badge_of(0)
                    is Badge.OUT_OF_DATE
                )
                assert user.session.result.model == model.digest
                assert user.canvas.tool.mask.committed[20, 30] == 0
        async with studio(shop) as user:
            await user.from_menu(Role.MODEL, "umber-in-white-tank", "Use Earlier Masks")
            await user.settle()
            assert (user.canvas.tool.mask.committed[20, 30], user.session.chosen(Role.MODEL).previous) == (255, "")

    play(job())


def test_a_cut_out_and_placement_go_to_colourways_that_lie_the_same_way(play, studio, shop):
    project = Project(shop)
    model, _, breton, _, jeans = project.entries()
    save_image(path := shop / "photos" / "breton-red.png", breton.load().pixels[..., ::-1])
    red = Entry(file_digest(path), path, Role.GARMENT)
    project.save_entry(*(replace(entry, style="breton") for entry in (breton, red, jeans)))

    async def job():
        async with studio(shop) as user:
            await user.press("C")
            await user.settle()
            await user.press("Shift+Down")
            placement = user.session.pair.placement.committed
            await user.press("2")
            await user.settle()
            user.drag((20, 20), (40, 20))
            cutout = user.canvas.tool.mask.committed
            await user.from_menu(Role.GARMENT, "breton-top", "Copy Cut-out and Placement to 2 Colourways")
            await user.settle()
            assert "to 1 garment.\nNot copied: the garment in straight-jeans.png lies differently." in user.notice
        assert np.array_equal(project.correction(red.digest, "cutout", (300, 400)), cutout)
        assert placement.corners and project.placement(model.digest, red.digest, Category.UPPER) == placement
        assert not project.has_correction(jeans.digest, "cutout")

    play(job())
