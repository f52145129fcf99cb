from dataclasses import replace

import numpy as np
import pytest

from core.arrays import Box
from core.fit.draft import draft_outfit
from core.review.flags import DRIFT, LEFTOVERS, count_flags, flags_of


@pytest.fixture(scope="module")
def pair(request_for):
    return request_for("tan-in-black-dress", "meadow-midi-dress")


def test_a_good_result_has_no_flag_and_a_tinted_one_has_drifted(pair):
    draft = draft_outfit(pair)
    assert flags_of(pair, draft.pixels) == []
    tint = (draft.cloth > 127)[..., None] * np.array([18, -6, -16])
    assert flags_of(pair, np.clip(draft.pixels + tint, 0, 255).astype(np.uint8)) == [DRIFT]


def test_a_mask_that_misses_some_of_the_old_garment_is_flagged(request_for):
    request = request_for("tan-in-black-dress", "polka-dot-dress")
    (dressing,) = request.outfit
    assert LEFTOVERS not in flags_of(request, draft_outfit(request).pixels)
    missed, box = dressing.replace.copy(), Box.around(dressing.replace)
    missed[box.bottom - box.size[1] // 12 :] = 0
    request = replace(request, outfit=(replace(dressing, replace=missed),))
    assert LEFTOVERS in flags_of(request, draft_outfit(request).pixels)


def test_flags_are_counted_whatever_their_punctuation():
    pose = "The model's pose is unknown. The garment is placed flat."
    assert [count_flags(" ".join(flags)) for flags in ([], [pose], [DRIFT], [pose, DRIFT, LEFTOVERS])] == [0, 1, 1, 3]


def test_a_large_photos_flags_are_those_of_its_small_copy(pair):
    draft = draft_outfit(pair)
    tinted = np.clip(draft.pixels + (draft.cloth > 127)[..., None] * np.array([18, -6, -16]), 0, 255).astype(np.uint8)
    assert [flags_of(pair, each.repeat(2, 0).repeat(2, 1)) for each in (draft.pixels, tinted)] == [[], [DRIFT]]
