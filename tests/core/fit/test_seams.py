from dataclasses import replace

import numpy as np
import pytest

from core.arrays import as_mask, flags_at, grow
from core.cases import Case, CaseReader
from core.fit.corners import Corners
from core.fit.draft import Fitting
from core.fit.placement import Placement
from core.fit.seams import FINE_TRIM
from core.images import save_image
from core.rendering.samples import SAMPLES
from core.rendering.scenes import Outfit, Product
from core.settings import Settings


@pytest.fixture(scope="module")
def own_top(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "tee.png"
    save_image(path, Product(Outfit(SAMPLES["models/ivory-in-grey-tee"].outfit.top)).render((450, 600)).pixels)
    return CaseReader().request(Case(sample("ivory-in-grey-tee"), path), Settings())


def covers(request, placement=None):
    fitting = Fitting(request.model, request.outfit[0])
    return (fitting.draft(placement, is_sewn=each).cloth > 127 for each in (False, True))


def test_a_garment_of_the_same_cut_takes_the_photos_own_outline(own_top):
    (plain, sewn), old = covers(own_top), own_top.outfit[0].replace > 127
    assert (sewn ^ old).sum() < 0.7 * (plain ^ old).sum()


@pytest.mark.parametrize(
    ("model", "garment"),
    [
        ("ivory-in-grey-tee", "forest-cardigan"),
        ("umber-in-white-tank", "riviera-tee"),
        ("ivory-in-grey-tee", "breton-top"),
    ],
)
def test_sleeves_of_another_length_keep_their_cut(request_for, model, garment):
    request = request_for(model, garment)
    (plain, sewn), parsing = covers(request), request.model.parsing
    shoulders = np.ptp(parsing.joints[1:3, 0]) * len(plain) / parsing.size[1]
    arms = flags_at(parsing.arms, request.model.photo.size)
    moved = (sewn & ~grow(plain, 3 * FINE_TRIM * shoulders)) | (plain & ~grow(sewn, 3 * FINE_TRIM * shoulders))
    assert (plain & arms).any()
    assert not (moved & arms).any()


def test_a_hem_that_the_user_moved_is_not_drawn_back(own_top):
    proposed = np.array(Fitting(own_top.model, own_top.outfit[0]).proposed.points)
    lowered = Placement(Corners.of(proposed + np.array([(0, 0), (0, 0), (0, 28), (0, 28)])), tucked=False)
    request = replace(own_top, outfit=(replace(own_top.outfit[0], placement=lowered),))
    plain, sewn = (np.flatnonzero(each[:, each.shape[1] // 2])[-1] for each in covers(request))
    assert abs(sewn - plain) <= 3


def test_trousers_keep_their_width_over_slightly_narrower_ones(request_for):
    request = request_for("sand-in-tee-and-trousers", "straight-jeans")
    fitting = Fitting(request.model, request.outfit[0])
    unit = np.ptp(request.model.parsing.joints[1:3, 0]) * request.model.photo.size[1] / request.model.parsing.size[1]
    narrower = as_mask(grow(fitting.draft().cloth > 127, -0.065 * unit))
    plain, sewn = covers(replace(request, outfit=(replace(request.outfit[0], replace=narrower),)))
    assert sewn.sum() > 0.95 * plain.sum()
