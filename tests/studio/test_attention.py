import threading

import numpy as np

from core.encoder import attention
from core.project.store import Role
from studio.canvas.brush import Brush
from studio.canvas.heat_map import HeatMap


def test_attention_shows_over_the_garment_that_is_chosen_when_it_comes(play, studio, until, shop, monkeypatch):
    answers, threads, may_answer, real = [], set(), threading.Event(), attention.garment_attention

    def watched(pixels, cutout):
        threads.add(threading.current_thread().name)
        may_answer.wait(60)
        answers.append(real(pixels, cutout))
        return answers[-1]

    monkeypatch.setattr(attention, "garment_attention", watched)

    async def job():
        async with studio(shop) as user:
            switch = user.window.workspace.garment_step.attention
            assert not switch.isEnabled()
            await user.pick(Role.GARMENT, "straight-jeans")
            switch.trigger()
            await until(lambda: threads)
            await user.press("A")
            await until(lambda: user.session.opened(Role.GARMENT))
            may_answer.set()
            await until(lambda: isinstance(user.canvas.tool, HeatMap))
            assert (threads, len(answers)) == ({"device_0"}, 2)
            size = user.canvas.picture.size
            assert {user.sees(point) for point in answers[1].keypoints * size} == {(47, 111, 237)}
            rows, columns = answers[1].heat.shape
            row, column = np.unravel_index(answers[1].heat.argmax(), (rows, columns))
            assert sum(user.sees(np.array([(column + 0.5) / columns, (row + 0.5) / rows]) * size)) > sum(
                user.sees((3, 3))
            )
            await user.press("B")
            await user.settle()
            assert (type(user.canvas.tool), switch.isChecked()) == (Brush, False)

            monkeypatch.setattr("studio.state.attention.is_fetched", lambda model: False)
            switch.trigger()
            await user.settle()
            assert "needs DINOv2 (88 MB)" in user.notice
            assert (type(user.canvas.tool), switch.isChecked()) == (Brush, False)

    play(job())
