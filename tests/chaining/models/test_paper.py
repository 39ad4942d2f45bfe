import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from adnoun.chaining.in_memory import evaluate
from adnoun.chaining.models.attribution import member_shares
from adnoun.core.errors import UserError
from adnoun.vectors.space import Vectors
from support.chaining_histories import dated, grow
from support.chaining_reference import Reference

PAPER = ["baseline", "exemplar", "prototype", "progenitor", "1-nn", "10-nn"]
COUNTS, VECTORS = grow(nouns=140, adjectives=14)
ADJECTIVES = sorted(set(COUNTS["adjective"].to_pylist()))
COMPASS = Vectors(["east", "north", "west", "null"], np.array([[1, 0], [0, 1], [-1, 0], [0.8, 0.6]]))


def counts_of(*rows):
    return pa.table(dict(zip(["adjective", "noun", "year", "count"], zip(*rows, strict=True), strict=True)))


SMALL = counts_of(
    ("cold", "north", 1900, 2),
    ("cold", "west", 1903, 1),
    ("cold", "west", 1909, 1),
    ("warm", "east", 1900, 5),
    ("warm", "null", 1900, 1),
    ("warm", "null", 1910, 2),
    ("cold", "south", 1910, 2),
)


def test_a_study_worked_by_hand():
    found = evaluate(SMALL, {1900: COMPASS}, models=["baseline", "exemplar"], bandwidth={"exemplar": 1})
    guesses = found.tables["predictions"].to_pandas().query("noun == 'null' and model == 'exemplar'")
    warm, cold = math.exp(-0.4), math.exp(-0.8) + math.exp(-3.6)
    assert guesses[["novelty", "rank", "adjective", "observed"]].values.tolist() == [
        ["paper", 1, "warm", True],
        ["paper", 2, "cold", False],
        ["strict", 1, "cold", False],
    ]
    assert guesses.probability.tolist() == pytest.approx([warm / (warm + cold), cold / (warm + cold), 1])
    scores = [(row["novel_pairs"], row["precision"]) for row in found.tables["scores"].to_pylist()]
    assert scores == [(1, 0), (1, 1), (0, None), (0, None)]
    coverage = found.tables["coverage"].to_pylist()[0]
    assert (coverage["nouns_left_out"], coverage["novel_pairs_left_out"]) == (1, 1)
    assert found.tables["periods"].select(["matches", "pairs", "member_pairs"]).to_pylist()[0] == {
        "matches": 10,
        "pairs": 4,
        "member_pairs": 3,
    }


def test_shares_of_a_score():
    found = member_shares("null", {"west": 2, "north": 2, "null": 9, "south": 2}, COMPASS, 1.0).to_pydict()
    assert found["noun"] == ["north", "west"]
    assert found["share"] == pytest.approx([1 / (1 + math.exp(-2.8)), 1 / (1 + math.exp(2.8))])


@pytest.mark.parametrize(
    ("truth", "threshold", "length"), [("next", 2, 10), ("future", 3, 10), ("next", 1, 20)]
)
def test_scores_equal_a_plain_implementation(truth, threshold, length):
    sets = {"all": ADJECTIVES, "few": [*ADJECTIVES[::2], "unheard-of"]}
    settings = {"truth": truth, "threshold": threshold, "period_length": length, "sets": sets}
    found = evaluate(COUNTS, dated(VECTORS), models=[*PAPER, "k-nn"], periods=[1920], **settings)
    reference = Reference(COUNTS, VECTORS, 1920, threshold=threshold, length=length)
    assert len(found.tables["scores"]) == 2 * 2 * 7
    for row in found.tables["scores"].to_pylist():
        expected = reference.evaluate(row["model"], row["bandwidth"], sets[row["set"]], row["novelty"], truth)
        assert (row["novel_pairs"], row["precision"], row["js_distance"]) == pytest.approx(
            expected[:3], abs=1e-5
        )


@pytest.mark.parametrize("model", ["exemplar", "prototype"])
def test_a_tiny_bandwidth_ranks_as_float64_logarithms_do(model):
    found = evaluate(
        COUNTS, dated(VECTORS), models=model, periods=[1930], novelty="strict", bandwidth={model: 0.002}
    )
    reference = Reference(COUNTS, VECTORS, 1930)
    for noun, guesses in found.tables["predictions"].to_pandas().groupby("noun"):
        best = np.sort(
            reference.log_scores(model, 0.002, noun, reference.eligible(noun, ADJECTIVES, "strict"))
        )
        ours = reference.log_scores(model, 0.002, noun, guesses.adjective)
        assert ours == pytest.approx(best[np.isfinite(best)][::-1][:10], abs=1e-9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"periods": [1915]}, "lists 1915.*1910, 1920"),
        ({"periods": [1920]}, "needs vectors for 1910"),
        ({"burn_in": 1}, "leaves none"),
        ({"models": ["exampler"]}, "Did you mean exemplar"),
        ({"models": ["1-nn", "1-NN"]}, "listed twice"),
        ({"models": ["nowhere:Model"]}, "cannot load the model nowhere:Model"),
        ({"models": [object()]}, "is no model"),
        ({"bandwidth": {"baseline": 1}}, "only these have one"),
        ({"bandwidth": {"exemplar": 0}}, "greater than or equal"),
        ({"sets": {"mine": ["colt"]}}, "No word of the set mine.*Did you mean cold"),
        ({"sets": {"mine": "frequent"}}, "needs adjectives' vectors for 1900"),
        ({"threshold": 99}, "lower chaining.threshold"),
        ({"progenitor_period": 1800}, "must be one of 1900, 1910"),
    ],
)
def test_mistakes_in_the_settings_are_explained(settings, message):
    with pytest.raises(UserError, match=message):
        evaluate(SMALL, {1900: COMPASS}, **settings)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (SMALL.drop_columns("year"), "no column year"),
        (counts_of(("a", "b", 1900, 1.5)), "whole numbers"),
        (counts_of(("a", "b", 1900, -1)), "negative"),
        (counts_of(("a", "b", 1900, 2)), "single period"),
        (counts_of(("a", "b", 1900, 2), ("a", "b", 1920, 2)), "gap"),
    ],
)
def test_mistakes_in_the_counts_are_explained(counts, message):
    with pytest.raises(UserError, match=message):
        evaluate(counts, COMPASS)


def test_an_unknown_adjective_in_a_set_is_counted_and_named():
    found = evaluate(SMALL.to_pandas(), {1900: COMPASS}, sets={"mine": ["Cold", "warm", "tepid"]})
    assert found.facts["sets"]["mine"] == {
        "kind": "listed",
        "adjectives": 2,
        "unknown": 1,
        "looks_back": True,
    }
    assert any("1 unknown adjective" in note and "tepid" in note for note in found.notes)
    pd.testing.assert_series_equal(
        found.tables["adjective_sets"].to_pandas().known, pd.Series([True, True, False], name="known")
    )
