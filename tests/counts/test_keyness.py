import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from adnoun.core.many_tests import false_discovery_rates
from adnoun.core.periods import Periods
from adnoun.counts.keyness import PartCounts, keyness
from adnoun.counts.sampling import sampled, shares_kept


def figures(counts, sizes, is_a):
    """From a matrix of items by documents."""
    items, documents = (np.repeat(places, counts[counts > 0]) for places in np.nonzero(counts))
    parts = [
        PartCounts.of_matches(items[own[documents]], documents[own[documents]], sizes * own, len(counts))
        for own in (is_a, ~is_a)
    ]
    return keyness(*parts, counts.sum(axis=1) >= 5)


def bursty(random, documents):
    sizes = np.exp(random.normal(9, 0.7, documents)).round()
    rates = 2e-3 / np.arange(1, 601)[:, None] * random.gamma(0.3, 1 / 0.3, (600, documents))
    return sizes, rates


@pytest.mark.parametrize("in_a", [5, 50])
def test_bursts_fool_the_log_likelihood_but_not_the_test(in_a):
    clear = fooled = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        sizes, rates = bursty(random, 100)
        found = figures(random.poisson(rates * sizes), sizes, np.arange(100) < in_a)
        clear += (found["q"] <= 0.05).any()
        fooled += (false_discovery_rates(stats.chi2.sf(found["log_likelihood"], 1)) <= 0.05).any()
    assert (clear <= 1, fooled) == (True, 20)


def test_real_differences_are_found_and_lie_in_their_intervals():
    random, is_a = np.random.default_rng(0), np.arange(400) < 200
    sizes, rates = bursty(random, 400)
    rates[:20, is_a] *= 4
    found = figures(random.poisson(rates * sizes), sizes, is_a)
    assert (found["q"][:20] <= 0.05).sum() >= 18
    assert (found["q"][20:] <= 0.05).sum() <= 2
    assert ((found["log_ratio_low"][:20] < 2) & (found["log_ratio_high"][:20] > 2)).sum() >= 18


@settings(max_examples=40)
@given(st.lists(st.integers(0, 50), min_size=4, max_size=4).filter(lambda counts: sum(counts) >= 5))
def test_the_sides_mirror_each_other_and_the_interval_agrees_with_the_test(counts):
    sizes, is_a = np.array([100.0, 300, 200, 900]), np.array([True, True, False, False])
    found, mirrored = (figures(np.array([counts]), sizes, side) for side in (is_a, ~is_a))
    assert found["p"] == pytest.approx(mirrored["p"])
    assert found["log_ratio_low"] == pytest.approx(-mirrored["log_ratio_high"], nan_ok=True)
    assert (found["p"] < 0.05) == (found["log_ratio_low"] > 0) | (found["log_ratio_high"] < 0)


def test_independent_matches_get_wilsons_interval():
    found = keyness(PartCounts(np.array([30.0]), 1000), PartCounts(np.array([10.0]), 1000), np.array([True]))
    ends = np.array(stats.binomtest(30, 40).proportion_ci(method="wilson"))
    assert [*found["log_ratio_low"], *found["log_ratio_high"]] == pytest.approx(np.log2(ends / (1 - ends)))


def test_a_partly_covered_period_does_not_set_the_size_of_samples():
    periods = Periods((1800, 1810, 1820), 10, 1809, 1829, (1800,))
    years = [(1700, 9), (1809, 5), (1810, 60), (1815, 40), (1829, 400)]
    assert shares_kept(years, periods, None) == {1809: 1, 1810: 1, 1815: 1, 1829: 0.25}
    assert shares_kept(years, periods, 50) == {1809: 1, 1810: 0.5, 1815: 0.5, 1829: 0.125}


def test_a_sample_is_binomial_and_the_same_in_any_pieces():
    nouns = [f"noun{number}" for number in range(4000)]
    rows = pa.record_batch(
        {"adjective": ["old"] * 4000, "noun": nouns, "year": [1800] * 4000, "count": [3] * 4000}
    )
    whole = sampled(rows, {1800: 0.3}, 1)
    times = np.bincount(whole["count"].to_numpy(), minlength=4)
    times[0] = 4000 - len(whole)
    assert stats.chisquare(times, 4000 * stats.binom.pmf(range(4), 3, 0.3)).pvalue > 0.01
    pieces = [sampled(piece, {1800: 0.3}, 1) for piece in (rows[:77], rows[77:])]
    assert pa.concat_batches(pieces) == whole != sampled(rows, {1800: 0.3}, 2)
    assert sampled(rows, {}, 1) == rows
