import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from core.fit.corners import Corners
from core.fit.draft import Fitting
from core.fit.placement import Placement

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@st.composite
def quadrilaterals(draw):
    """From specks to far larger than the photo, turned any way, on it or off it."""
    skew = np.reshape(draw(st.lists(st.floats(-0.9, 0.9), min_size=8, max_size=8)), (4, 2))
    sides = 10 ** np.array(draw(st.tuples(*[st.floats(0.4, 4.5)] * 2)))
    angle, middle = draw(st.floats(0, 6.3)), draw(st.tuples(*[st.floats(-600, 1800)] * 2))
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    return Corners.of(((_SQUARE + skew) * sides) @ turn + middle)


@pytest.fixture(scope="module")
def fitting(request_for):
    request = request_for()
    return Fitting(request.model, request.outfit[0])


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(corners=quadrilaterals(), is_sewn=st.booleans())
def test_any_valid_corners_give_a_finite_picture(fitting, corners, is_sewn):
    assume(corners.is_convex)
    usual = fitting.draft(max_side=200)
    with np.errstate(invalid="raise", over="raise"):  # as bytes, a NaN would pass for a colour
        draft = fitting.draft(Placement(corners), max_side=200, is_sewn=is_sewn)
    untouched = (draft.edit == 0) & (usual.edit == 0)
    assert np.array_equal(draft.pixels[untouched], usual.pixels[untouched])
