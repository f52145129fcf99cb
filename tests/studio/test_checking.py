import asyncio

import numpy as np
from PySide6.QtWidgets import QMessageBox

from core.errors import StudioError
from core.images import load_mask, save_image
from core.project.store import Role
from core.settings import MaskFormat
from studio.panels.gallery import Badge


def test_an_approval_is_saved_and_lasts_until_the_mask_changes(play, studio):
    async def job():
        async with studio(None) as user:
            verdict = user.window.workspace.step.verdict
            assert verdict.confidence.text().endswith("% sure")
            predicted = user.canvas.tool.mask.committed
            await user.press("K")
            await user.settle()
        async with studio(None) as user:
            verdict, gallery = user.window.workspace.step.verdict, user.window.photos[Role.MODEL].gallery
            assert (verdict.approve.isChecked(), verdict.confidence.text()) == (True, "Approved")
            assert gallery.badge_of(gallery.currentIndex().row()) is Badge.APPROVED
            ((digest, layer),) = user.session.project.approvals()
            assert np.array_equal(user.session.project.correction(digest, layer, (900, 1200)), predicted)
            user.drag((50, 50), (90, 50))
            await user.settle()
            assert (verdict.approve.isChecked(), verdict.confidence.text()) == (False, "Corrected")
            assert user.session.project.approvals() == []
            await user.press("Ctrl+Z")
            user.click(user.window.workspace.tools.reset)
            assert verdict.confidence.text().endswith("% sure")

    play(job())


def test_a_photo_of_nobody_comes_first_says_so_and_is_not_run(play, studio, sample, tmp_path):
    save_image(tmp_path / "wall.png", np.full((400, 300, 3), 230, np.uint8))

    async def job():
        async with studio(tmp_path / "project") as user:
            window = user.window
            await user.drop(window.photos[Role.GARMENT], sample("breton-top"))
            await user.drop(window.photos[Role.MODEL], sample("ivory-in-grey-tee"), tmp_path / "wall.png")
            await user.press("Ctrl+D")
            await user.settle()
            assert user.names(Role.MODEL) == ["wall", "ivory-in-grey-tee"]
            assert [window.photos[Role.MODEL].gallery.badge_of(row) for row in (0, 1)] == [Badge.DOUBTFUL, None]
            assert window.status.hint.text().startswith("wall.png shows nobody")
            await user.press("Ctrl+Return")
            await user.settle()
            assert user.session.result is None
            assert "wall.png shows nobody" in window.notice.text.toPlainText()

    play(job())


def test_masks_go_out_and_come_in_and_a_correction_is_replaced_only_on_request(play, studio, until, sample, tmp_path):
    (folder := tmp_path / "masks").mkdir()

    async def job():
        async with studio(tmp_path / "project") as user:
            await user.drop(user.window.photos[Role.MODEL], sample("ivory-in-grey-tee"))
            chores, mask = user.window.mask_chores, user.canvas.tool.mask
            user.drag((50, 50), (90, 50))
            chores.exports[MaskFormat.PNG].trigger()
            await user.answer_dialog(folder)
            exported = load_mask(file := folder / "ivory-in-grey-tee.upper.png", (900, 1200))
            assert np.array_equal(exported, mask.committed)
            user.drag((50, 250), (90, 250))
            for choice, kept in (("Keep Mine", 255), ("Replace", 0)):
                chores.bring_in.trigger()
                answering = asyncio.ensure_future(user.answer_dialog(file))
                box = await until(
                    lambda: next((b for b in user.window.findChildren(QMessageBox) if b.isVisible()), None)
                )
                next(button for button in box.buttons() if button.text() == choice).click()
                await answering
                assert mask.committed[250, 70] == kept
            await user.press("Ctrl+Z")
            assert mask.committed[250, 70] == 255

    play(job())


def test_learning_says_what_it_needs(play, studio):
    async def job():
        async with studio(None) as user:
            user.window.mask_chores.learn.trigger()
            await user.settle()
            assert "needs approved masks on at least 4 photos" in user.window.notice.text.toPlainText()
            assert user.window.mask_chores.learn.isEnabled()

    play(job())


def test_with_no_download_the_window_works_and_says_so(play, studio, monkeypatch):
    def refuse(*_):
        raise StudioError("offline")

    monkeypatch.setattr("core.masks.predict.fetch", refuse)

    async def job():
        async with studio(None) as user:
            assert "the light one is in use" in user.window.notice.text.toPlainText()
            assert user.canvas.tool.mask.committed[[100, 600], 450].tolist() == [0, 255]
            await user.press("Ctrl+Return")
            await user.settle()
            assert user.session.result
            assert not list(user.session.project.folder.glob("cache/*.npz"))

    play(job())
