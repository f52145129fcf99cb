import pytest

from core.errors import StudioError
from core.fit.corners import Corners


def test_corners_are_read_clockwise_from_the_top_left():
    assert Corners.parse("-5, 0, 90,4, 100,80.5, 0,70").points == ((-5, 0), (90, 4), (100, 80.5), (0, 70))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3", "eight numbers"),
        ("a,0,9,0,9,9,0,9", "eight numbers"),
        ("0,0,90,90,90,0,0,90", "convex"),  # crossed
        ("0,0,90,0,20,20,0,90", "convex"),  # dented
        ("0,0,0,90,90,90,90,0", "convex"),  # mirrored
        ("0,0,0,0,0,0,0,0", "convex"),
        ("nan,0,90,0,90,90,0,90", "convex"),
    ],
)
def test_impossible_corners_are_refused(text, cause):
    with pytest.raises(StudioError, match=cause):
        Corners.parse(text)
