"""Bandwidths, mechanisms, the ranker, and that none of them sees the future."""

import gc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from adnoun.chaining.in_memory import evaluate
from adnoun.chaining.models.block import Block
from adnoun.vectors.space import Vectors
from support.chaining_histories import dated, grow
from support.chaining_reference import Reference

COUNTS, VECTORS = grow(nouns=260, adjectives=20, periods=5)
ADJECTIVES = sorted(set(COUNTS["adjective"].to_pylist()))
ADJECTIVE_VECTORS = Vectors(ADJECTIVES, np.random.default_rng(0).standard_normal((len(ADJECTIVES), 4)))


@pytest.mark.parametrize(
    ("mechanism", "bandwidth"),
    [("exemplar", 0.05), ("exemplar", 0.2), ("prototype", 0.12), ("baseline", None)],
)
def test_the_study_names_the_mechanism_that_grew_a_history(mechanism, bandwidth):
    counts, vectors = grow(mechanism, bandwidth, nouns=1500, adjectives=60)
    models = ["baseline", "exemplar", "prototype", "progenitor", "1-nn", "10-nn"]
    found = evaluate(
        counts, dated(vectors), models=models, objective="map", burn_in=1, depth=0, control=False
    )
    assert [row["mechanism"] for row in found.facts["mechanisms"]] == [mechanism] * 2
    if bandwidth:
        learned = found.tables["scores"].to_pandas().query("model == @mechanism").bandwidth
        # One step of the grid is a factor of 1.41.
        assert np.abs(np.log(learned / bandwidth)).max() < np.log(1.42)


@pytest.mark.parametrize("objective", ["precision", "js", "map"])
def test_the_bandwidth_is_the_one_that_did_best_on_the_period_before(objective):
    counts, vectors = grow(nouns=80, adjectives=10)
    found = evaluate(
        counts, dated(vectors), models="prototype", periods=[1920], novelty="paper", objective=objective
    )
    tried, reference = found.tables["bandwidths"].to_pandas(), Reference(counts, vectors, 1910)
    for row in tried.itertuples():
        _, precision, distance, logs = reference.evaluate(
            "prototype", row.bandwidth, ADJECTIVES[:10], "paper"
        )
        assert row.value == pytest.approx(
            {"precision": precision, "js": distance, "map": np.mean(logs)}[objective], rel=1e-4
        )
    chosen = tried[tried.chosen].iloc[0]
    assert chosen.value == (tried.value.min() if objective == "js" else tried.value.max())
    assert found.tables["scores"]["bandwidth"].to_pylist() == [chosen.bandwidth]
    assert tried.bandwidth.min() < chosen.bandwidth < tried.bandwidth.max()


def test_the_first_period_says_that_it_uses_defaults():
    found = evaluate(
        COUNTS, dated(VECTORS), models=["exemplar", "prototype", "k-nn", "ranker"], periods=[1910]
    )
    scores = found.tables["scores"].to_pandas().query("novelty == 'strict'").set_index("model")
    assert scores.bandwidth.tolist()[:3] == [0.1, 0.02, 10]
    assert scores.precision["ranker"] == scores.precision["prototype"]
    assert found.facts["ranker_untrained"] == [1910]
    assert "default bandwidths: exemplar 0.1" in found.notes[0] and "falls back" in found.notes[1]


def of_early_nouns(predictions):
    """Later counts decide whether a word that is not yet attested is a noun, and so has rows at all."""
    early = predictions.noun.isin(COUNTS.to_pandas().query("year < 1930").noun)
    return predictions[early].drop(columns="observed").reset_index(drop=True)


def guesses(counts, vectors=None, **settings):
    found = evaluate(counts, vectors or dated(VECTORS, 5), adjective_vectors=ADJECTIVE_VECTORS, **settings)
    assert not found.facts["ranker_untrained"]
    return of_early_nouns(found.tables["predictions"].to_pandas())


@pytest.mark.parametrize("truth", ["next", "future"])
@pytest.mark.parametrize("objective", ["precision", "map"])
def test_predictions_do_not_depend_on_their_period_or_any_later(truth, objective):
    changed, random = COUNTS.to_pandas(), np.random.default_rng(1)
    later = changed.year >= 1930
    changed.loc[later, "count"] = random.integers(1, 9, later.sum())
    changed.loc[later, "adjective"] = random.choice([*ADJECTIVES[5:], "aaa", "new"], later.sum())
    changed.loc[later, "noun"] = random.choice([*VECTORS.words, "aardvark"], later.sum())
    other = Vectors(VECTORS.words, VECTORS.matrix[::-1])
    drawn = {"size": 8, "clusters": 3}
    settings = {
        "models": ["baseline", "exemplar", "prototype", "progenitor", "k-nn", "ranker"],
        "sets": {"all": "all", "frq": drawn | {"kind": "frequent"}, "rand": drawn | {"kind": "random"}},
        "periods": [1930],
        "truth": truth,
        "objective": objective,
    }
    after = guesses(changed, dated(VECTORS, 5) | {1930: other, 1940: other}, **settings)
    pd.testing.assert_frame_equal(guesses(COUNTS, **settings), after, check_exact=True)


def test_a_forecast_is_what_the_study_would_have_predicted():
    known = COUNTS.to_pandas().query("year < 1940")
    found = evaluate(known, dated(VECTORS))
    forecast = found.tables["predictions"].to_pandas().query("period == 1940").reset_index(drop=True)
    assert found.facts["forecast"] == 1940 and forecast.observed.isna().all()
    assert 1940 not in found.tables["scores"]["period"].to_pylist()
    pd.testing.assert_frame_equal(of_early_nouns(forecast), guesses(COUNTS, periods=[1940]), check_exact=True)


def test_results_do_not_depend_on_the_size_of_a_task_or_on_the_other_sets(monkeypatch):
    few = {"few": ADJECTIVES[:9]}
    together = (
        guesses(COUNTS, burn_in=1, sets=few | {"all": "all"}).query("set == 'few'").reset_index(drop=True)
    )
    monkeypatch.setattr("adnoun.chaining.evaluation.period_tasks.NOUNS_A_TASK", 128)
    pd.testing.assert_frame_equal(guesses(COUNTS, burn_in=1, sets=few), together, check_exact=True)


def test_sightings_below_the_threshold_are_no_feature():
    table = COUNTS.to_pandas()
    seen_before = set(table.query("year < 1920").noun)
    strays = (table["count"] == 1) & table.year.between(1920, 1929) & table.noun.isin(seen_before)
    assert strays.sum() > 20
    settings = {"periods": [1930], "novelty": "paper"}
    pd.testing.assert_frame_equal(
        guesses(table, **settings), guesses(table[~strays], **settings), check_exact=True
    )


def test_nouns_attested_later_are_scored_but_are_nobodys_neighbour():
    late = pa.table({"adjective": ["adj000"], "noun": ["latecomer"], "year": [1935], "count": [2]})
    wider = Vectors([*VECTORS.words, "latecomer"], np.vstack([VECTORS.matrix, VECTORS.matrix[0]]))
    found = evaluate(pa.concat_tables([COUNTS, late]), dated(wider, 5), periods=[1930])
    after = found.tables["predictions"].to_pandas()
    assert after.query("noun == 'latecomer'").model.nunique() == 7
    pd.testing.assert_frame_equal(of_early_nouns(after), guesses(COUNTS, periods=[1930]), check_exact=True)


def test_a_block_is_freed_as_soon_as_it_is_scored():
    gc.collect()
    gc.disable()
    try:
        guesses(COUNTS, periods=[1930])
        assert not any(type(each) is Block for each in gc.get_objects())
    finally:
        gc.enable()
