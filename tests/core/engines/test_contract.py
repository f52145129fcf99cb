"""What every engine promises."""

from threading import Event

import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from core.arrays import blur, grow
from core.errors import Cancelled
from core.fit.draft import draft_outfit
from core.pipeline import run_to_end, try_on
from core.settings import EngineName, Speed


def colour_gap(one, other):
    return deltaE_cie76(rgb2lab(one), rgb2lab(other))


@pytest.mark.parametrize("finish", [True, False])
@pytest.mark.parametrize("speed", Speed)
@pytest.mark.parametrize("engine", EngineName)
def test_every_engine_counts_its_steps_and_changes_only_the_edit(request_for, engine, speed, finish):
    request, steps = request_for(engine=engine, speed=speed, finish=finish, steps=10), []
    result, draft = run_to_end(try_on(request), steps.append), draft_outfit(request)
    original = request.model.photo.pixels
    assert [step.done for step in steps] == list(range(1, steps[0].total + 1))
    assert result.shape == original.shape
    assert np.array_equal(result[draft.edit == 0], original[draft.edit == 0])
    assert np.median(colour_gap(result, draft.pixels)[draft.cloth == 255]) < 10


@pytest.mark.parametrize(("engine", "least_shading"), [(EngineName.TREND, 2), (EngineName.DETAIL, 0.5)])
def test_the_finish_keeps_the_print_and_colour_and_takes_the_engines_shading(request_for, engine, least_shading):
    request = request_for(garment="mustard-blossom-top", engine=engine)
    result, draft = run_to_end(try_on(request)), draft_outfit(request)
    cloth = grow(draft.cloth == 255, -4)
    drafted, finished = (pixels.mean(axis=2) for pixels in (draft.pixels, result))
    assert colour_gap(result[cloth].mean(axis=0) / 255, draft.pixels[cloth].mean(axis=0) / 255) < 1.5
    assert np.corrcoef((drafted - blur(drafted, 2))[cloth], (finished - blur(finished, 2))[cloth])[0, 1] > 0.98
    assert blur(finished - drafted, 4)[cloth].std() > least_shading


@pytest.mark.parametrize("engine", [EngineName.TREND, EngineName.DETAIL])
def test_cancel_takes_effect_at_the_next_step(request_for, engine):
    cancel = Event()
    steps = try_on(request_for(engine=engine), cancel)
    next(steps)
    cancel.set()
    with pytest.raises(Cancelled):
        next(steps)
