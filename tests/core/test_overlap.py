import time
from contextlib import closing

import pytest

from core.overlap import ahead, shared_cache


def test_outcomes_come_in_order_and_a_failure_is_only_its_own_items():
    first, second, third = ahead(lambda number: 6 // number, [2, 0, 3])
    assert (first.result(), third.result()) == (3, 2)
    with pytest.raises(ZeroDivisionError):
        second.result()


def test_stopping_early_leaves_the_rest_undone():
    begun = []
    with closing(ahead(begun.append, range(100))) as outcomes:
        next(outcomes).result()
    assert 1 <= len(begun) <= 3


def test_threads_that_want_the_same_thing_work_it_out_once():
    asked = []
    cached = shared_cache(lambda key: (asked.append(key), time.sleep(0.02), key.upper())[-1], 2)
    assert [each.result() for each in ahead(cached, "aabb")] == list("AABB")
    assert asked == ["a", "b"]
