import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from adnoun.chaining.models.block import Block
from adnoun.chaining.models.paper import Exemplar
from adnoun.chaining.models.past import Past
from adnoun.chaining.models.similarity import take_logs


def random_block(seed, nouns, scored):
    random = np.random.default_rng(seed)
    points = random.standard_normal((nouns, 5))
    points = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    taken = random.random((12, nouns)) < random.random((12, 1)) ** 3
    taken[np.arange(12), random.integers(nouns, size=12)] = True
    members = csr_array(taken.astype(np.float32))
    past = Past(0, [""] * nouns, [""] * 12, points, members, members)
    rows = np.arange(min(scored, nouns))
    return Block(past, rows, points[rows]), cdist(points[rows], points, "sqeuclidean"), taken


blocks = st.builds(random_block, st.integers(0, 99), st.integers(1, 200) | st.just(1500), st.integers(1, 128))


@given(blocks, st.sampled_from([1e-4, 0.002, 0.005, 0.029, 0.03, 0.05, 0.1, 50.0]))
def test_exemplar_scores_equal_log_space_sums_at_any_bandwidth(made, bandwidth):
    block, distances, taken = made
    expected = np.column_stack([logsumexp(-distances[:, own] / bandwidth, axis=1) for own in taken])
    assert Exemplar().score(None, block, bandwidth) == pytest.approx(expected, abs=1e-5 + 2e-6 / bandwidth)


@given(blocks, st.integers(1, 30))
def test_neighbours_are_the_nearest_other_nouns(made, k):
    block, distances, _ = made
    assert block.distances == pytest.approx(distances, abs=1e-5)
    for row, found in enumerate(block.neighbours(k)):
        others = np.sort(np.delete(distances[row], row))[:k]
        assert row not in found
        assert distances[row, found[found >= 0]] == pytest.approx(others, abs=1e-5)


@given(st.lists(st.floats(2.0**-120, 2.0**120, width=32) | st.just(0.0), min_size=1, max_size=40))
def test_logarithms_are_numpys(values):
    found = np.array([values], np.float32)
    take_logs(found, np.float32(0))
    with np.errstate(divide="ignore"):
        assert found[0] == pytest.approx(np.log(values), rel=3e-7)
