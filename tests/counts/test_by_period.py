import numpy as np

from adnoun.core.periods import study_periods
from adnoun.counts.by_period import CountsByPeriod
from support.chaining_histories import grow

COUNTS, _ = grow(nouns=140, adjectives=14)


def test_the_sums_do_not_depend_on_how_the_rows_arrive(monkeypatch):
    periods = study_periods(range(1900, 1940), (1900, 1929), 10)
    whole = CountsByPeriod.from_batches(COUNTS.to_batches(), periods, 2)
    monkeypatch.setattr("adnoun.counts.by_period.ROWS_BEFORE_SUMMING", 10)
    mixed = COUNTS.take(np.random.default_rng(0).permutation(len(COUNTS)))
    pieces = CountsByPeriod.from_batches(mixed.to_batches(37), periods, 2)
    assert (pieces.nouns, pieces.adjectives) == (whole.nouns, whole.adjectives)
    assert all((pieces.matrices[start] != whole.matrices[start]).nnz == 0 for start in periods.starts)
    assert (
        sum(matrix.sum() for matrix in whole.matrices.values())
        == COUNTS.to_pandas().query("year < 1930")["count"].sum()
    )
