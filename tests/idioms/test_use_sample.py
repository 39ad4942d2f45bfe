"""Which uses the encoder reads, and what they cost."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.idioms.contexts import LONGEST_TEXT, excerpts
from adnoun.idioms.in_memory import study_idioms
from adnoun.idioms.use_sample import in_turn, mean_log_odds, sample_size
from adnoun.settings.idioms import IdiomsSettings
from support.idiom_corpus import generate


@given(st.lists(st.integers(1, 30), max_size=6), st.integers(1, 60), st.integers(0, 12))
def test_a_sample_takes_from_the_periods_in_turn(sizes, wanted, each_period):
    years = np.repeat(1900 + 10 * np.arange(len(sizes)), sizes)
    zeros = np.zeros(len(years), np.int32)
    uses = pa.table({"year": years, "offset": zeros, "start": zeros, "is_first": zeros == 0})
    size = sample_size(dict(enumerate(sizes)), wanted, each_period)

    chosen = in_turn(uses, np.random.default_rng(0).random(len(years)), 10, size.total)

    taken = np.bincount((chosen["year"].to_numpy() - 1900) // 10, minlength=len(sizes))
    assert len(chosen) == max(min(wanted, sum(sizes)), sum(min(each, each_period) for each in sizes))
    assert taken.max(initial=0) == size.from_a_period
    assert (taken >= np.minimum(sizes, max(each_period, size.from_a_period - 1))).all()


def test_the_mean_gives_each_period_the_weight_of_its_uses():
    mean, worth = mean_log_odds(np.array([4.0, 0, -2, -2]), np.array([0, 0, 10, 10]), {0: 10, 10: 90})

    assert mean == pytest.approx(0.1 * 2 + 0.9 * -2)
    assert worth == pytest.approx(1 / (2 * 0.05**2 + 2 * 0.45**2))


@given(st.text("aé ", min_size=1, max_size=9), st.integers(1, 400), st.data())
def test_an_excerpt_holds_its_span_and_is_short(piece, times, data):
    text = piece * times
    start = data.draw(st.integers(0, len(text) - 1))
    end = min(len(text), start + 9)

    columns = excerpts(pa.chunked_array([["x", text]]), np.array([1]), np.array([start]), np.array([end]))

    shown, first, last, offset = (column[0].as_py() for column in columns)
    assert (first + offset, last + offset, shown[first:last]) == (start, end, text[start:end])
    assert text[offset:].startswith(shown) and len(shown) <= LONGEST_TEXT
    assert shown == text or len(text) > LONGEST_TEXT


def test_an_endless_sentence_that_repeats_a_phrase_is_not_copied_for_each_use():
    endless = "wind hot air " * 6000
    texts = [*(text for text, _, _ in generate()[:300]), endless]

    usages = study_idioms(texts, ["hot air"], IdiomsSettings(encoder="none")).usages

    own = [usage for usage in usages.to_pylist() if usage["sentence_id"] == 300]
    assert [usage["offset"] + usage["start"] for usage in own] == list(range(5, len(endless), 13))
    assert {usage["text"][usage["start"] : usage["end"]] for usage in own} == {"hot air"}
    assert usages.nbytes < 1000 * len(usages)
