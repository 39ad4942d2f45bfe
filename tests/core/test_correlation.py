import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from adnoun.core.correlation import spearman


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 50)), min_size=2, max_size=60))
def test_spearman_is_the_correlation_of_average_ranks(cases):
    x, y = np.array(cases).T
    [found] = spearman(x, y)
    if np.ptp(x) and np.ptp(y):
        assert found == pytest.approx(np.corrcoef(rankdata(x), rankdata(y))[0, 1], abs=1e-12)
    else:
        assert np.isnan(found)


def test_each_resample_is_ranked_afresh():
    x, y = np.random.default_rng(1).integers(0, 9, (2, 40))
    random = np.random.default_rng(7)
    draws = [random.integers(40, size=40) for _ in range(5)]
    expected = [np.corrcoef(rankdata(x[rows]), rankdata(y[rows]))[0, 1] for rows in draws]
    assert spearman(x, y, resamples=5, seed=7)[1:] == pytest.approx(expected)
