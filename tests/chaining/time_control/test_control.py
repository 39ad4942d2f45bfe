"""The control on corpora whose history is known. benchmarks/change_or_chance.py has the rates of error."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from adnoun.chaining.in_memory import evaluate
from adnoun.chaining.time_control.comparison import chances_of_change, chances_of_rising_together
from adnoun.chaining.time_control.evidence import Evidence
from adnoun.chaining.time_control.sightings import Sightings, sampled_rows
from adnoun.chaining.time_control.similarity import pasts
from adnoun.chaining.verdict import verdict
from adnoun.core.pair_batches import add_up
from adnoun.core.periods import Periods
from adnoun.settings.chaining import ChainingSettings
from support.controlled import controlled
from support.generated_corpus import generate

SMALL = {"matches": 60_000, "documents": 60, "periods": 4, "nouns": 500, "adjectives": 100, "topics": 12}
SMALL |= {"rate": 5e-4}
PERIODS = Periods((1840, 1850, 1860, 1870), 10, 1840, 1879)


def sightings_of(counts):
    return Sightings.of([counts.to_batches()], PERIODS)


@pytest.mark.parametrize("given", [True, False], ids=["given vectors", "learned vectors"])
@pytest.mark.parametrize("change", [None, "random", "exemplar"])
def test_only_chaining_is_historical(change, given):
    corpus = generate(1, change=change, **SMALL)
    for row in controlled(corpus.counts, corpus.vectors if given else None):
        assert row["historical"] == (change == "exemplar")
        assert (row["p_change"] <= 0.05) == (change is not None)


def test_words_that_rise_and_fall_on_their_own_are_no_chaining():
    corpus = generate(2, trends=2, **SMALL)
    assert not any(row["historical"] for row in controlled(corpus.counts, corpus.vectors))


@pytest.mark.parametrize(("change", "is_chaining"), [("fashions", False), ("drift", True)])
def test_where_pairs_come_and_go_like_nouns_must_rise_together(change, is_chaining):
    corpus = generate(change=change)
    [row] = controlled(corpus.counts, corpus.vectors, novelty=["strict"])
    assert max(row["p_change"], row["p_nearness"]) <= 0.05
    assert (row["p_together"] <= 0.05) == row["historical"] == is_chaining


@pytest.mark.parametrize(
    ("design", "is_chaining"),
    [
        ({"change": "fashions"}, False),
        ({"change": "exemplar", "gains": 100, "losses": 60, "rate": 2e-4}, True),
    ],
)
def test_vectors_from_the_counts_do_not_make_wandering_rates_rise_together(design, is_chaining):
    [row] = controlled(generate(5, **design).counts, novelty=["strict"])
    assert max(row["p_change"], row["p_nearness"]) <= 0.05
    assert (row["p_together"] <= 0.05) == row["historical"] == is_chaining


def test_each_set_has_its_own_verdict():
    corpus = generate(3, change="exemplar", **SMALL)
    gaining = set(corpus.planted["adjective"].to_pylist())
    others = set(corpus.counts["adjective"].to_pylist()) - gaining
    sets = {"gaining": sorted(gaining), "others": sorted(others), "unknown": ["zzz"]}
    rows = controlled(corpus.counts, corpus.vectors, sets, novelty=["strict"])
    assert {row["set"]: row["historical"] for row in rows} == {
        "gaining": True,
        "others": False,
        "unknown": False,
    }


def test_yearly_counts_move_whole_years_and_counts_by_decade_cannot_be_tested():
    corpus = generate(4, change="exemplar", **SMALL)
    yearly = add_up(corpus.counts, ["adjective", "noun", "year"])
    [row] = controlled(yearly, corpus.vectors, novelty=["strict"])
    assert (row["moved"], row["historical"]) == ("years", True)
    by_decade = yearly.set_column(2, "year", pa.array(PERIODS.of(yearly["year"].to_numpy())))
    [row] = controlled(by_decade, corpus.vectors, repeats=True, novelty=["strict"])
    assert (row["historical"], verdict([], [], row).change.outcome) == (False, "cannot be known")
    assert row["novel_pairs"] > row["control_novel_pairs"] > 0


def test_one_author_is_too_few_however_much_changes():
    counts = generate(5, change="exemplar", **SMALL).counts
    alone = counts.set_column(1, "author", pa.repeat("Anne", len(counts)))
    [row] = controlled(alone, novelty=["strict"])
    assert (row["historical"], verdict([], [], row).change.outcome) == (False, "too small")


def test_the_real_figures_are_those_of_the_study_and_similarity_predicts_without_history_too():
    corpus = generate(6, **SMALL)
    rows = controlled(corpus.counts, corpus.vectors, repeats=True)
    pooled = evaluate(corpus.counts, corpus.vectors, models=["prototype"]).tables["pooled"].to_pylist()
    for row, own in zip(rows, pooled, strict=True):
        assert (row["novel_pairs"], row["ratio"]) == (own["novel_pairs"], pytest.approx(own["ratio"]))
    assert rows[0]["control_ratio"] > 1.2


def test_a_pair_weighs_by_its_writers_and_not_by_its_matches():
    def used(adjective, noun, documents, count=1):
        return [
            {"adjective": adjective, "noun": noun, "year": 1840 + each, "count": count}
            | {"document": f"{each:02}", "author": f"{each:02}"}
            for each in documents
        ]

    old = [(f"a{i}", f"n{j}") for i in range(150) for j in range(150) if (i == 0) != (j == 0)]
    rows = [row for pair in old for row in used(*pair, range(40))]
    rows += used("a0", "n0", range(20, 30)) + used("a1", "n1", [39], count=500)
    sightings = sightings_of(pa.Table.from_pylist(rows))
    settings = ChainingSettings(novelty=["strict"], threshold=1)
    [new] = Evidence(sightings, sightings.dates, np.arange(1, 4), settings).new_pairs()
    assert [sightings.nouns[noun] for noun in sightings.pair_nouns[new.pairs]] == ["n0"]
    # Ten writers all fall in the later half with a chance of 2⁻¹⁰. The words' trends explain a little of it.
    assert 2**-10 < 0.01 / np.exp(new.weights[0]) < 1.5 * 2**-10


def test_no_vector_knows_what_a_draw_puts_later():
    counts = generate(7, **SMALL).counts
    drawn = sightings_of(counts).drawn(1, seed=0)
    changed = sightings_of(counts).drawn(1, seed=0)
    changed.uses.data[drawn.dates[drawn.uses.indices] > 1] *= 7
    same = [
        np.array_equal(a.vectors, b.vectors)
        for a, b in zip(pasts(drawn, None), pasts(changed, None), strict=True)
    ]
    assert same[:2] == [True, True]


def test_a_sample_has_all_the_rows_of_its_nouns():
    counts = generate(8, **SMALL).counts
    sample = pa.Table.from_batches(sampled_rows(lambda: counts.to_batches(1000), PERIODS, 0.3, 0))
    nouns = pc.unique(sample["noun"])
    assert 120 < len(nouns) < 180
    assert sample.equals(counts.filter(pc.is_in(counts["noun"], nouns)))


def test_rising_together_allows_for_other_rows_but_not_for_copies():
    # Of the 16 ways to sign four adjectives, one has them all positive; and so for four others.
    own, other, empty = [1.0] * 4 + [0] * 4, [0] * 4 + [1.0] * 4, [0] * 8
    alike = chances_of_rising_together(np.array([own, own, empty]))
    assert alike == pytest.approx([1 / 16, 1 / 16, 1], abs=0.015)
    apart = chances_of_rising_together(np.array([own, other]))
    assert apart == pytest.approx([1 - (15 / 16) ** 2] * 2, abs=0.015)
    assert chances_of_rising_together(np.array([empty])) == [1]


def test_more_rows_need_more_evidence():
    weights = np.random.default_rng(0).standard_normal((100, 30))
    weights[0] = [2.0] + [0] * 29
    assert chances_of_change(weights[:, :1])[0] <= 0.05 < chances_of_change(weights)[0]
    assert chances_of_change(weights[:, [0, 0, 0]])[0] == chances_of_change(weights[:, :1])[0]
