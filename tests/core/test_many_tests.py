import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from adnoun.core.many_tests import allowing_for_all, false_discovery_rates


@settings(max_examples=30)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 4)), min_size=1, max_size=20))
def test_false_discovery_rates_are_scipys(tests):
    p, times = map(np.array, zip(*tests, strict=True))
    assert false_discovery_rates(p) == pytest.approx(stats.false_discovery_control(p))
    repeated = stats.false_discovery_control(np.repeat(p, times))
    assert np.repeat(false_discovery_rates(p, times), times) == pytest.approx(repeated)


def test_holms_adjustment_by_hand():
    assert allowing_for_all(np.array([0.04, 0.01, 0.015])) == pytest.approx([0.04, 0.03, 0.03])
