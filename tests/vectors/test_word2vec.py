import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.periods import Periods
from adnoun.settings.vectors import VectorSource
from adnoun.vectors.text_sample import sample_text, token_count
from adnoun.vectors.word2vec import train_by_period, word_vectors

PERIODS = Periods((1800, 1810, 1820), 10, 1800, 1829)
GROUPS = {
    "drink": (["hot", "sweet", "bitter"], ["tea", "coffee", "cocoa", "broth"]),
    "climb": (["steep", "high", "rocky"], ["hill", "cliff", "peak", "slope"]),
    "read": (["long", "dull", "printed"], ["book", "letter", "poem", "essay"]),
}
NOUNS = [noun for _, nouns in GROUPS.values() for noun in nouns]


def text(year, size=600, extra=()):
    random = np.random.default_rng(year)
    sentences = [
        [
            f"name{random.integers(300)}",
            "will",
            verb,
            *(str(random.choice(words)) for words in GROUPS[verb]),
            ".",
        ]
        for verb in random.choice(list(GROUPS), size).tolist()
    ]
    return [(year, sentence) for sentence in [*sentences, *extra]]


def sampled(rows, cap, seed=0, batch=500):
    parts = [rows[at : at + batch] for at in range(0, len(rows), batch)]
    batches = [
        (np.array([year for year, _ in part]), pa.array([words for _, words in part], pa.list_(pa.string())))
        for part in parts
    ]
    return sample_text(batches, PERIODS, cap, seed)


def trained(rows, cap=10**6, seed=0):
    models = train_by_period(
        sampled(rows, cap, seed), VectorSource(dimensions=16, epochs=5, sample_words=cap, seed=seed)
    )
    return {period: model and word_vectors(model, [*NOUNS, "tram"], 16) for period, model in models}


def spelled(sample, period):
    return [[sample.words[at] for at in row] for row in sample.sentences[period]["words"].to_pylist()]


@pytest.fixture(scope="module")
def vectors():
    return trained(text(1800) + text(1815) + text(1829))


def test_nouns_used_alike_are_neighbours(vectors):
    similar = vectors[1820].matrix @ vectors[1820].matrix.T - 3 * np.eye(12)
    assert (similar.argmax(axis=1) // 4).tolist() == [0] * 4 + [1] * 4 + [2] * 4


def test_periods_share_one_space(vectors):
    across = vectors[1810].matrix @ vectors[1820].matrix.T
    assert across.diagonal().min() > 0.8
    assert (across.argmax(axis=1) // 4).tolist() == [0] * 4 + [1] * 4 + [2] * 4


@pytest.mark.parametrize("cap", [10**6, 2000])
def test_later_text_and_the_order_of_files_change_no_bit(cap):
    rare = [["an", "electric", "tram"]]
    earlier = text(1800, extra=rare) + text(1815)
    one = trained(earlier + text(1829), cap)
    other = trained(text(1825, 900, rare * 50) + earlier[::-1], cap)
    for period in 1800, 1810:
        assert one[period].words == other[period].words == NOUNS
        assert np.array_equal(one[period].matrix, other[period].matrix)
    assert not np.array_equal(one[1820].matrix, other[1820].matrix)


def test_a_word_that_grows_common_slowly_gets_a_vector():
    twice = [["an", "electric", "tram"]] * 2
    found = trained([row for year in PERIODS.starts for row in text(year, 100, twice)])
    assert ["tram" in found[period] for period in PERIODS.starts] == [False, False, True]


def test_periods_with_too_little_text_or_none():
    found = trained(text(1800, 1) + text(1810))
    assert found[1800] is None
    assert np.array_equal(found[1810].matrix, found[1820].matrix)


@given(
    st.lists(st.lists(st.sampled_from("abcde"), max_size=5), max_size=40),
    st.integers(1, 30),
    st.integers(1, 7),
)
def test_the_sample_is_capped_and_independent_of_batches(sentences, cap, batch):
    rows = [(1800, sentence) for sentence in sentences]
    whole, pieces = sampled(rows, cap), sampled(rows[::-1], cap, batch=batch)
    total = sum(map(len, sentences))
    assert spelled(whole, 1800) == spelled(pieces, 1800)
    assert min(cap, total) <= token_count(whole.sentences[1800]) < cap + 5
    assert whole.sizes[1800] == total


def test_the_seed_chooses_the_sample():
    assert spelled(sampled(text(1800), 100, seed=1), 1800) != spelled(sampled(text(1800), 100, seed=2), 1800)
