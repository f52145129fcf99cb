"""Every engine keeps a print's shape, colour and sharpness."""

import cv2
import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from core.arrays import Box, grow
from core.cases import Case, CaseReader
from core.images import save_image
from core.masks.regions import largest
from core.pipeline import run_to_end, try_on
from core.rendering.samples import SAMPLES
from core.settings import EngineName, Settings

SIZE = (1800, 2400)
RED, BLUE, INK = (200, 40, 60), (30, 90, 200), (20, 20, 20)
CIRCLE, STRIPES, TEXT = np.s_[620:1000, 710:1090], np.s_[1230:1400, 700:1100], np.s_[1060:1190, 700:1100]


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """The garment's picture, and what makes a request to try it on."""
    design, folder = SAMPLES["garments/upper/riviera-tee"], tmp_path_factory.mktemp("printed")
    pixels = design.render(SIZE).pixels.copy()
    pixels[600:1420, 560:1240] = pixels[1500, 900]
    cv2.circle(pixels, (900, 810), 160, RED, -1, cv2.LINE_AA)
    for row, words in ((1100, "Machine wash at 30"), (1160, "Made of pure cotton")):
        cv2.putText(pixels, words, (730, row), cv2.FONT_HERSHEY_SIMPLEX, 1.1, INK, 2, cv2.LINE_AA)
    pixels[STRIPES][np.arange(170) % 12 < 6] = BLUE
    save_image(folder / "garment.png", pixels)
    save_image(folder / "model.png", SAMPLES["models/ivory-in-grey-tee"].render(SIZE).pixels)
    reader = CaseReader()
    return pixels, lambda engine: reader.request(Case(folder / "model.png", folder / "garment.png"), Settings(engine))


def gap(pixels, colour):
    return np.abs(pixels.astype(int) - colour).sum(axis=2)


def edge_energy(pixels):
    """How steep the edges are, for the brightness of the ground."""
    grey = pixels.mean(axis=2)
    slopes = np.hypot(*np.gradient(grey))
    return np.square(slopes).sum() / slopes.sum() / np.median(grey)


@pytest.mark.parametrize("engine", EngineName)
def test_a_circle_small_text_and_fine_stripes_survive(printed, engine):
    garment, request = printed
    result = run_to_end(try_on(request(engine)))
    circle = largest(gap(result, RED) < 90)
    box = Box.around(circle)
    assert box.size[0] / box.size[1] == pytest.approx(1, abs=0.08)
    assert deltaE_cie76(rgb2lab(result[grow(circle, -4)].mean(axis=0) / 255), rgb2lab(np.array(RED) / 255)) < 3

    stripes = Box.around(gap(result, BLUE) < 90)
    column = result[stripes.top - 3 : stripes.bottom + 3, (stripes.left + stripes.right) // 2, 0] < 130
    assert np.count_nonzero(np.diff(column.astype(int)) > 0) == 15

    text = result[box.bottom + 12 : stripes.top - 6, stripes.left : stripes.right]
    ideal = cv2.resize(garment[TEXT], None, fx=box.size[0] / 320, fy=box.size[0] / 320, interpolation=cv2.INTER_AREA)
    assert edge_energy(text) > 0.8 * edge_energy(ideal) > edge_energy(cv2.GaussianBlur(ideal, (0, 0), 1.2))
