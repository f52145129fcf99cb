import cv2
import numpy as np
import pytest

from core.arrays import Box
from core.masks.editing import fill_holes, grow_by, polygon_area, remove_specks, similar_area, step_for


def blocks(*boxes, size=(200, 160)):
    mask = np.zeros(size[::-1], np.uint8)
    for box in boxes:
        mask[Box(*box).slices] = 255
    return mask


def test_growing_rounds_corners_and_shrinking_takes_it_back():
    square = blocks((50, 40, 120, 100))
    grown = grow_by(square.copy(), 6)
    assert Box.around(grown) == (44, 34, 126, 106)
    assert grown[34, 44] == 0
    assert np.array_equal(grow_by(grown, -6), square)


def test_shrinking_leaves_a_garment_on_the_border_that_cuts_it_off():
    assert Box.around(grow_by(blocks((50, 100, 120, 160)), -5)) == (55, 105, 115, 160)


def test_a_step_is_a_share_of_the_photo_and_never_nothing():
    assert [step_for(size) for size in ((48, 64), (768, 1024), (6000, 4000))] == [1, 2, 12]


def test_only_enclosed_gaps_are_filled():
    whole = blocks((20, 20, 180, 160)) - blocks((140, 100, 150, 160))
    holed = whole - blocks((40, 40, 100, 100)) + blocks((60, 60, 70, 70))
    assert np.array_equal(fill_holes(holed), whole)


def test_specks_go_even_from_a_hole_and_a_second_sleeve_stays():
    kept = blocks((10, 10, 130, 130), (150, 10, 170, 60)) - blocks((40, 40, 80, 80))
    assert np.array_equal(remove_specks(kept + blocks((50, 50, 54, 54), (190, 150, 191, 151))), kept)


@pytest.mark.parametrize("change", [fill_holes, remove_specks])
def test_a_soft_outline_stays_soft(change):
    soft = cv2.GaussianBlur(blocks((50, 40, 120, 100)), (0, 0), 3)
    assert np.array_equal(change(soft.copy()), soft)


@pytest.mark.parametrize("change", [fill_holes, remove_specks, lambda m: grow_by(m, 3), lambda m: grow_by(m, -3)])
@pytest.mark.parametrize("value", [0, 255])
def test_empty_and_full_masks_stay_so(change, value):
    assert (change(np.full((30, 20), value, np.uint8)) == value).all()


def test_a_polygon_may_reach_outside_the_photo():
    area = polygon_area((200, 160), [(-50, 20.5), (99.5, 20.5), (99.5, 900), (-50, 900)])
    assert np.array_equal(area, blocks((0, 20, 100, 160)))


@pytest.mark.parametrize("scale", [1, 15])
def test_fill_crosses_shading_but_not_another_colour(scale):
    shirt = blocks((20, 20, 90, 140))
    pixels = np.full((160, 200, 3), 235, np.uint8)
    pixels[(shirt | blocks((120, 20, 180, 140))) > 0] = (200, 40, 40)
    pixels = (pixels * np.linspace(0.75, 1, 160)[:, None, None]).astype(np.uint8)
    pixels, shirt = (each.repeat(scale, 0).repeat(scale, 1) for each in (pixels, shirt))
    point = (50 * scale, 80 * scale)
    assert (similar_area(pixels, point, 10) != shirt).mean() < 0.002
    assert 0 < similar_area(pixels, point, 1).sum() < 0.5 * shirt.sum()
