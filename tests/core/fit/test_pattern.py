from dataclasses import replace

import cv2
import numpy as np
import pytest

from core.arrays import as_mask, size_of
from core.fit.pattern import read_pattern
from core.request import Garment


@pytest.mark.parametrize(
    ("garment", "sleeves", "legs"),
    [
        ("riviera-tee", 2, 0),
        ("mustard-blossom-top", 2, 0),
        ("breton-top", 2, 0),
        ("forest-cardigan", 2, 0),
        ("polka-dot-dress", 0, 0),
        ("straight-jeans", 0, 2),
        ("pleated-midi-skirt", 0, 0),
    ],
)
def test_sleeves_and_legs_are_found(request_for, garment, sleeves, legs):
    pattern = read_pattern(request_for(garment=garment).outfit[0].garment)
    assert (sum(sleeve is not None for sleeve in pattern.sleeves), len(pattern.legs)) == (sleeves, legs)


@pytest.mark.parametrize("name", ["straight-jeans", "riviera-tee"])
@pytest.mark.parametrize("angle", [-20, 7])
def test_a_garment_that_lies_askew_is_read_as_an_upright_one(request_for, name, angle):
    garment = request_for(garment=name).outfit[0].garment

    def turned(picture):
        size = size_of(picture)
        matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, 0.8)
        return cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)

    parsing = replace(garment.parsing, arms=turned(as_mask(garment.parsing.arms)) > 127)
    photo = replace(garment.photo, pixels=turned(garment.photo.pixels))
    askew, upright = map(read_pattern, (Garment(photo, parsing, turned(garment.cutout), garment.category), garment))
    assert askew.box.size[1] / askew.worn_radius == pytest.approx(upright.box.size[1] / upright.worn_radius, rel=0.1)
    assert askew.box.size[1] / askew.box.size[0] == pytest.approx(upright.box.size[1] / upright.box.size[0], rel=0.05)


def test_a_garment_on_a_floor_is_narrower_when_worn(request_for):
    garment = request_for().outfit[0].garment
    on_floor = np.where(garment.cutout[..., None] > 0, garment.photo.pixels, (120, 80, 50)).astype(np.uint8)
    flat = read_pattern(replace(garment, photo=replace(garment.photo, pixels=on_floor)))
    assert flat.worn_radius == pytest.approx(0.8 * read_pattern(garment).worn_radius)
