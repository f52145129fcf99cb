import pytest

from core.errors import StudioError
from core.fit.corners import Corners
from core.fit.placement import Placement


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


def test_dragged_corners_go_with_a_changed_proposal():
    before, dragged, wider = (
        Corners.parse(f"0,{y},{x},{y},{x},{y + 90},0,{y + 90}") for x, y in ((60, 0), (60, 5), (99, 0))
    )
    placement = Placement.from_json(Placement(dragged, moved_from=before).to_json())
    assert placement.corners_given(before) == dragged
    assert placement.corners_given(wider).points[2] == pytest.approx((99, 95))
