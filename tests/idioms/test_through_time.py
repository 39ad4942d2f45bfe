import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from adnoun.core.periods import Periods
from adnoun.idioms.through_time import CHANGE, ranked_changes, through_time

DECADES = Periods((0,), 10, 0, 0)
PHRASES = 120


def uses(years, log_odds, documents=None):
    numbers = np.arange(len(years))
    names = pa.array([str(name) for name in (numbers if documents is None else documents)], pa.string())
    scored = {"year": pa.array(years, pa.int32()), "log_odds": pa.array(log_odds, pa.float64())}
    place = {"sentence_id": numbers, "start": numbers * 0, "end": numbers * 0 + 1}
    return pa.table(scored | place | {"document": names, "text": names})


def simulated(shares, documents, each, likeness):
    """Phrases whose scores overlap and lean to one side, in documents whose uses are alike."""
    random, histories = np.random.default_rng(0), []
    document = np.repeat(np.arange(len(shares) * documents), each)
    for phrase in range(PHRASES):
        own = np.repeat(shares, documents)
        own = random.beta(*np.array([own, 1 - own]) * (1 / likeness - 1)) if likeness else own
        is_figurative = random.random(len(document)) < own[document]
        scores = random.normal(np.where(is_figurative, -2.5, 3) + random.normal(0, 1.2), 1.6)
        table = uses(1800 + 10 * (document // documents), scores, document)
        histories.append(through_time(str(phrase), table, DECADES))
    low, high = (np.array([history.periods[end] for history in histories]) for end in ("low", "high"))
    changes = ranked_changes(pa.concat_tables(history.change for history in histories)).to_pylist()
    return np.mean((low <= shares) & (shares <= high)), np.mean(high - low), changes


@pytest.mark.parametrize(
    ("documents", "each", "likeness", "widest"), [(30, 1, 0, 0.45), (1, 30, 0, 0.65), (10, 5, 0.4, 0.5)]
)
def test_a_turn_is_found_and_the_intervals_hold_the_truth(documents, each, likeness, widest):
    held, width, changes = simulated(np.repeat([0.15, 0.8], [4, 4]), documents, each, likeness)
    assert held >= 0.95
    assert width < widest
    assert np.mean([row["changed"] and row["turn"] == 1840 for row in changes]) >= 0.9
    assert np.mean([row["turn_low"] <= 1840 <= row["turn_high"] for row in changes]) >= 0.95
    assert np.median([row["change"] for row in changes]) == pytest.approx(0.65, abs=0.06)
    assert [row["rank"] for row in changes[:3]] == [1, 2, 3]
    assert changes[0]["change"] == max(row["change"] for row in changes)


@pytest.mark.parametrize(("documents", "each", "likeness"), [(30, 1, 0), (4, 10, 0.5), (2, 20, 0.9)])
def test_without_a_turn_none_is_reported(documents, each, likeness):
    held, _, changes = simulated(np.full(8, 0.4), documents, each, likeness)
    assert held >= 0.93
    assert not any(row["changed"] for row in changes)
    assert np.mean([row["p_value"] < 0.05 for row in changes]) <= 0.05


def test_the_correction_is_benjamini_and_hochbergs():
    values = [0.001, 0.02, 0.021, 0.04, 0.9, 0.0001]
    rows = [{"phrase": str(p), "p_value": p, "change": 0.05 if p < 0.001 else p + 0.2} for p in values]
    found = ranked_changes(pa.Table.from_pylist([*rows, {"phrase": "rare"}], CHANGE)).to_pylist()
    expected = dict(zip(values, false_discovery_control(values), strict=True)) | {None: None}
    assert {row["p_value"]: row["q_value"] for row in found} == pytest.approx(expected)
    assert [row["p_value"] for row in found if row["changed"]] == [0.04, 0.021, 0.02, 0.001]


def test_few_uses_are_too_little_evidence():
    history = through_time("a b", uses([1801] * 3 + [1855] * 12 + [None], [5] * 3 + [-4] * 13), DECADES)
    periods = history.periods.select(["period", "uses", "evidence"]).to_pydict()
    assert periods == {"period": [1800, 1850], "uses": [3, 12], "evidence": ["little", "enough"]}
    [change] = ranked_changes(history.change).to_pylist()
    assert (change["evidence"], change["turn"], change["changed"]) == ("little", None, None)


def test_the_earliest_uses_are_confident_and_from_different_documents():
    years, scores = [1790, 1801, 1802, 1802, 1803, 1830, 1840], [None, -1, -3, -5, 4, -4, -3]
    table = uses(years, scores, "abccdef")
    history = through_time("a b", table, DECADES, year_counts={1790: 1, 1800: 6, 1830: 1, 1840: 9})
    first = history.first_uses.select(["year", "document", "unlabelled_before"]).to_pydict()
    assert first == {"year": [1802, 1830, 1840], "document": list("cef"), "unlabelled_before": [3, 3, 11]}
    assert history.periods["evidence"][0].as_py() == "none"


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.none() | st.integers(1800, 1840), st.none() | st.floats(-40, 40), st.integers(0, 4)),
        max_size=30,
    ),
    st.booleans(),
)
def test_any_uses_give_sound_figures_in_any_order(rows, from_encoder):
    table = uses(*([row[at] for row in rows] for at in range(3)))
    history = through_time("a b", table, DECADES, 2, from_encoder)
    assert history == through_time("a b", table[::-1] if rows else table, DECADES, 2, from_encoder)
    assert sum(history.periods["uses"].to_pylist()) == sum(row[0] is not None for row in rows)
    for row in history.periods.to_pylist():
        assert not row["labelled"] or 0 <= row["low"] <= row["figurative"] <= row["high"] <= 1
    for row in history.change.to_pylist():
        assert row["turn"] is None or row["turn_low"] <= row["turn"] <= row["turn_high"]
        assert row["turn"] is None or 0 <= row["p_value"] <= 1
