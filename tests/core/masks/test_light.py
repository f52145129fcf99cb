import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from core.images import load_photo
from core.masks.layers import cutout_mask, worn_mask
from core.masks.parts import Category, Part
from core.masks.predict import parse
from core.settings import PredictorName


def light(path):
    photo = load_photo(path)
    return photo, parse(photo, PredictorName.LIGHT)


def test_it_splits_a_top_from_trousers_in_under_two_gigaflops(sample):
    with FlopCounterMode(display=False) as counter:
        photo, parsing = light(sample("sand-in-tee-and-trousers"))
    assert 0 < counter.get_flop_counts()["Global"][torch.ops.aten.convolution] <= counter.get_total_flops() < 2e9
    top, bottom = (worn_mask(photo, parsing, part)[[380, 800], 400].tolist() for part in (Part.UPPER, Part.LOWER))
    assert (parsing.kind, top, bottom) == (None, [255, 0], [0, 255])


def test_it_cuts_out_a_garment(sample):
    photo, parsing = light(sample("straight-jeans"))
    rough, exact = (cutout_mask(photo, each, Category.LOWER) > 0 for each in (parsing, parse(photo)))
    assert parsing.kind is Category.LOWER
    assert (rough & exact).sum() > 0.95 * (rough | exact).sum()


def test_it_reaches_the_papers_overlap_on_real_tops(shared_data):
    overlaps = []
    for path in (shared_data / "pairs" / "truth").glob("*.jpg"):
        found, truth = (
            worn_mask(*light(path), Part.UPPER) > 0,
            load_photo(path.with_suffix(".png")).pixels[..., 0] > 127,
        )
        overlaps.append((found & truth).sum() / (found | truth).sum())
    assert np.mean(overlaps) >= 0.74
