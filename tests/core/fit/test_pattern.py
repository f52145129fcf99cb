import pytest

from core.fit.pattern import read_pattern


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
