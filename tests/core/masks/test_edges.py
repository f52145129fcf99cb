import cv2
import numpy as np
import pytest

from core.arrays import grow
from core.masks.edges import snap_to_edges

DISC = cv2.circle(np.zeros((500, 700), np.uint8), (330, 260), 190, 255, -1)
STRIPES = np.where((np.arange(500) // 12 % 2)[:, None, None], (30, 40, 90), (236, 230, 214))


@pytest.mark.parametrize("cloth", [(200, 40, 40), (255, 255, 255), STRIPES], ids=["red", "white", "cream stripes"])
def test_a_rough_outline_lands_on_the_edge(cloth):
    pixels = np.where(DISC[..., None], cloth, 242).astype(np.uint8)
    rough = np.roll(DISC, (3, -2), (0, 1))
    wrong = snap_to_edges(pixels, rough, 8) != DISC
    assert (wrong & ~(grow(DISC > 0, 1.5) & grow(DISC == 0, 1.5))).sum() < 0.1 * (rough != DISC).sum()


def test_an_outline_with_no_edge_near_it_stays():
    pixels = np.random.default_rng(0).normal(128, 2, (500, 700, 3)).astype(np.uint8)
    assert (snap_to_edges(pixels, DISC, 8) != DISC).sum() < 0.005 * np.count_nonzero(DISC)
