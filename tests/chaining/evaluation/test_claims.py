"""Intervals, controls, sets, sources of vectors side by side, and surprise."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import bootstrap, spearmanr

from adnoun.chaining.adjective_sets import by_change, draw_by_cluster
from adnoun.chaining.in_memory import evaluate
from adnoun.chaining.surprise import correlations, with_compositionality
from adnoun.vectors.space import Vectors
from support.chaining_histories import dated, grow

COUNTS, VECTORS = grow(nouns=500)
MODELS = ["baseline", "exemplar"]


@pytest.fixture(scope="module")
def tables():
    noise = Vectors(VECTORS.words[:400], np.random.default_rng(1).standard_normal((400, 3)))
    compare = {"noise": dated(noise), "copy": dated(VECTORS)}
    found = evaluate(COUNTS, dated(VECTORS), compare=compare, models=MODELS, novelty="strict")
    return {name: table.to_pandas() for name, table in found.tables.items()}


def test_pooled_intervals_are_those_of_a_paired_bootstrap_over_nouns(tables):
    sums = tables["noun_scores"].groupby(["model", "noun"])[["hits", "novel_pairs"]].sum()
    ours, base, pairs = sums.hits["exemplar"], sums.hits["baseline"], sums.novel_pairs["baseline"]
    row = tables["pooled"].set_index("model").loc["exemplar"]
    for name, hits in (("precision", ours), ("gain", ours - base)):
        expected = bootstrap(
            (hits, pairs),
            lambda a, b: a.sum() / b.sum(),
            paired=True,
            method="percentile",
            n_resamples=2000,
            rng=0,
        )
        assert row[name] == pytest.approx(hits.sum() / pairs.sum())
        assert (row[f"{name}_low"], row[f"{name}_high"]) == pytest.approx(
            expected.confidence_interval, abs=0.005
        )
    assert (tables["intervals"].precision_low < tables["scores"].precision).all()


def test_precision_by_frequency_follows_each_nouns_matches_in_the_period_before(tables):
    counts = COUNTS.to_pandas().assign(period=lambda rows: rows.year // 10 * 10 + 10)
    noun_scores = (
        tables["noun_scores"]
        .merge(counts.groupby(["noun", "period"], as_index=False)["count"].sum(), how="left")
        .fillna(0)
    )
    assert len(tables["by_frequency"]) == 4
    for row in tables["by_frequency"].itertuples():
        inside = noun_scores[
            (noun_scores.model == row.model) & noun_scores["count"].between(row.matches_from, row.matches_to)
        ]
        assert (row.novel_pairs, row.precision) == pytest.approx(
            (inside.novel_pairs.sum(), inside.hits.sum() / inside.novel_pairs.sum())
        )


def test_shuffled_vectors_lose_what_chaining_gained(tables):
    (control,) = tables["controls"].itertuples()
    assert control.model == "exemplar" and control.gain_low < 0 and control.loss_low > 0.2


def test_sources_are_compared_on_the_nouns_that_they_share(tables):
    rows = tables["comparison"].set_index(["model", "source"])
    shared = evaluate(COUNTS, dated(VECTORS.take(np.arange(400))), models=MODELS, novelty="strict")
    expected = shared.tables["pooled"].to_pylist()[1]
    assert set(rows.novel_pairs) == {expected["novel_pairs"]}
    assert rows.precision["exemplar", "main"] == expected["precision"]
    assert rows.difference_high["exemplar", "noise"] < -0.2
    assert rows.difference_high["exemplar", "copy"] == rows.difference_low["baseline", "noise"] == 0


def test_a_drawn_set_takes_equally_from_each_cluster():
    sizes = [30, 10, 2]
    points = np.repeat(np.eye(3), sizes, axis=0) + np.random.default_rng(0).normal(0, 0.01, (42, 3))
    pool = Vectors(
        [f"{'abc'[cluster]}{i}" for cluster, size in enumerate(sizes) for i in range(size)], points
    )
    even = np.ones(42)
    assert sorted(word[0] for word in draw_by_cluster(pool, even, 10, 3, 0)) == list("aaaabbbbcc")
    assert (
        draw_by_cluster(pool, even, 10, 3, 0)
        == draw_by_cluster(pool, even, 10, 3, 0)
        != draw_by_cluster(pool, even, 10, 3, 1)
    )
    skewed = np.r_[0, 1e9, np.ones(40)]
    assert all("a1" in draw_by_cluster(pool, skewed, 3, 3, seed) for seed in range(5))
    assert "a0" not in draw_by_cluster(pool, skewed, 99, 3, 0)


def test_the_word_that_moved_has_changed_most():
    angles = np.linspace(0, 3, 400)
    words, moved = [f"w{i}" for i in range(400)], np.where(np.arange(400) == 7, 2.9, angles)
    first, last = (
        Vectors(words, np.column_stack([np.cos(each), np.sin(each)])) for each in (angles, moved + 1)
    )
    assert by_change(first, last)[0] == "w7"


def test_sets_that_know_later_times_are_labelled():
    words = sorted(set(COUNTS["adjective"].to_pylist()))
    spaces = {
        period: Vectors(words, np.random.default_rng(period).standard_normal((40, 4)))
        for period in dated(None)
    }
    sets = {kind: {"kind": kind, "size": 10} for kind in ("frequent", "most-changed", "least-changed")}
    sets |= {"late": {"kind": "random", "period": 1930}, "all": "all"}
    found = evaluate(COUNTS, dated(VECTORS), adjective_vectors=spaces, models="baseline", sets=sets)
    labelled = found.tables["scores"].to_pandas().query("looks_back").set
    assert set(labelled) == {"most-changed", "least-changed", "late"}
    members = found.tables["adjective_sets"].to_pandas().groupby("set").adjective.agg(set)
    assert len(members["most-changed"] | members["least-changed"]) == 20
    assert evaluate(COUNTS, VECTORS, models="baseline").facts["sets"]["all"]["looks_back"]


def test_the_synaesthetic_set_is_built_in():
    counts = COUNTS.to_pandas().replace({"adj000": "sweet", "adj001": "shrill"})
    found = evaluate(counts, dated(VECTORS), models="baseline", sets={"syn": "synaesthetic"})
    assert (found.facts["sets"]["syn"]["adjectives"], found.facts["sets"]["syn"]["unknown"]) == (2, 59)


def test_surprise_is_the_log_of_the_stored_probability(tables):
    both = tables["novel_pairs"].merge(tables["predictions"])
    assert len(both) == tables["predictions"].observed.sum()
    assert both.surprise.tolist() == pytest.approx(-np.log2(both.probability), abs=1e-4)


def test_surprise_is_correlated_with_compositionality(tables):
    pairs = tables["novel_pairs"].assign(phrase=lambda rows: rows.adjective + " " + rows.noun)
    rated = pairs.query("model == 'exemplar'").iloc[:200]
    literal = np.round(np.random.default_rng(0).normal(-rated.surprise, 2))
    phrases = pa.table({"phrase": [*rated.phrase, "hot dog"], "compositionality": [None, *literal[1:], 0.0]})
    rows = with_compositionality(pa.table(tables["novel_pairs"]), phrases)
    (found,) = correlations(rows, ["exemplar"], 200, 0)
    beyond = rated.surprise.to_numpy() - pairs.query("model == 'baseline'").surprise.to_numpy()[:200]
    assert found["pairs"] == 199
    assert found["spearman"] == pytest.approx(spearmanr(rated.surprise[1:], literal[1:]).statistic)
    assert found["beyond_size"] == pytest.approx(spearmanr(beyond[1:], literal[1:]).statistic)
    assert found["spearman_low"] < found["spearman"] < found["spearman_high"] < 0
    assert correlations(rows.slice(0, 4), ["baseline"], 200, 0)[0]["spearman"] is None


def test_a_sample_of_nouns_gives_nearly_the_control_and_the_objectives_of_all(tables, monkeypatch):
    monkeypatch.setattr("adnoun.chaining.evaluation.transition.SAMPLED_NOUNS", 120)
    sampled = evaluate(COUNTS, dated(VECTORS), models=MODELS, novelty="strict").tables
    (control,), (whole,) = sampled["controls"].to_pandas().itertuples(), tables["controls"].itertuples()
    assert control.novel_pairs == whole.novel_pairs and control.loss != whole.loss
    assert control.loss_low < whole.loss < control.loss_high
    assert control.loss_high - control.loss_low > whole.loss_high - whole.loss_low
    both = sampled["bandwidths"].to_pandas().merge(tables["bandwidths"], on=["period", "bandwidth"])
    assert 0 < (both.value_x - both.value_y).abs().max() < 0.08
