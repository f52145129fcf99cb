import numpy as np
import pytest
from PySide6.QtCore import Qt

from core.images import load_photo
from core.masks.parts import Joint
from core.project.store import Role


def test_arrows_nudge_corners_and_joints_and_pins_are_dragged_and_saved(play, studio):
    async def job():
        async with studio(None) as user:
            await user.press("C")
            await user.settle()
            pair, step = user.session.pair, 10 / user.canvas.to_screen.m11()
            proposed = np.array(pair.corners.points)
            await user.press("Shift+Right")
            user.drag(pair.corners.points[2])
            await user.press("Shift+Down")
            moves = np.array(pair.corners.points) - proposed
            assert moves == pytest.approx(step * np.array([(1, 0), (1, 0), (1, 1), (1, 0)]))

            await user.press("N")
            await user.settle()
            unpinned = user.canvas.picture.copies[0]
            user.drag((450, 600), (480, 600))
            user.drag((400, 450))
            user.drag((400, 450), button=Qt.MouseButton.RightButton)
            await user.settle()
            assert user.canvas.tool.handles() == pytest.approx(np.array([(480, 600)]), abs=3)
            assert user.canvas.picture.copies[0] != unpinned

            await user.press("1")
            await user.press("J")
            await user.settle()
            elbow, pinned = pair.joints[Joint.LEFT_ELBOW], user.canvas.picture.copies[0]
            user.drag(elbow, elbow + np.array([90, -60]))
            await user.settle()
            assert user.canvas.picture.copies[0] != pinned
            await user.press("Ctrl+Z")
            assert pair.pose.committed is None
            await user.press("Ctrl+Y")
            placement = pair.placement.committed
        async with studio(None) as user:
            assert user.session.pair.placement.committed == placement
            await user.pick(Role.GARMENT, "breton-top")
            assert user.session.pair.joints[Joint.LEFT_ELBOW] - elbow == pytest.approx((90, -60), abs=3)

    play(job())


def test_an_outfit_is_made_by_keeping_garments_on_and_a_hard_pose_is_flagged(play, studio):
    async def job():
        async with studio(None) as user:
            await user.pick(Role.MODEL, "sand-in-tee-and-trousers")
            await user.press("C")
            step = user.window.workspace.step
            for name in ("breton-top", "straight-jeans"):
                await user.pick(Role.GARMENT, name)
                user.click(step.keep_on)
                await user.settle()
            await user.pick(Role.GARMENT, "forest-cardigan")
            assert len((await user.session.pair.request()).outfit) == 2  # in the kept top's place
            await user.press("O")
            await user.press("J")
            await user.settle()
            elbow = user.session.pair.joints[Joint.LEFT_ELBOW]
            user.drag(elbow, (elbow[0] + 60, 180))
            await user.press("Ctrl+Return")
            await user.settle()
            result = user.session.result
            assert result.name == "straight-jeans+breton-top+forest-cardigan_sand-in-tee-and-trousers"
            red, _, blue = load_photo(result.path).pixels[820:860, 390:410].mean(axis=(0, 1))
            assert blue > red + 20
            assert "arm raised" in user.window.status.hint.text()
            assert user.window.results.gallery.badge_of(0)
            await user.press("C")
            await user.settle()
            user.click(step.keep_on)
            await user.pick(Role.GARMENT, "breton-top")
            await user.pick(Role.MODEL, "umber-in-white-tank")
            assert [each.is_over for each in (await user.session.pair.request()).outfit] == [False, False, True]

    play(job())
