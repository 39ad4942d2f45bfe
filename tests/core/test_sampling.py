import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.sampling import chances_by_size


def test_chances_worked_by_hand():
    assert chances_by_size(np.array([1, 100, 0, 3]), 2).tolist() == [0.25, 1, 0, 0.75]


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=30), st.integers(1, 30))
def test_chances_sum_to_the_number_wanted_and_leave_no_item_out(sizes, wanted):
    chances = chances_by_size(np.array(sizes), wanted)
    assert chances.sum() == pytest.approx(min(wanted, np.count_nonzero(sizes)))
    assert (chances > 0).tolist() == [size > 0 for size in sizes] and chances.max() <= 1
