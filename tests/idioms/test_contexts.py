"""Occurrences, contexts, samples and vectors."""

import numpy as np
import pyarrow as pa
import pytest

from adnoun.corpus.phrases import PhraseFinder, locate
from adnoun.corpus.tagging import annotate
from adnoun.idioms import embedding
from adnoun.idioms.contexts import REACH, Contexts, embedding_text, sentence_draws, word_rows
from adnoun.idioms.documents import Documents
from adnoun.idioms.occurrences import describe
from adnoun.idioms.vocabulary import IdiomVocabulary, count_words
from support.idiom_corpus import TOPICS, generate


def corpus(texts):
    sentences = annotate(texts)
    sentences = sentences.append_column("sentence_id", pa.array(range(len(sentences))))
    sentences = sentences.append_column("year", pa.nulls(len(sentences), pa.int32()))
    return sentences, IdiomVocabulary.of_counts(count_words(pa.concat_tables([sentences] * 2)))


def occurrences(phrase, sentences, vocabulary):
    return describe(PhraseFinder([phrase], hyphenated=True).find_words(sentences), sentences, vocabulary)


def test_occurrences_record_how_they_are_written():
    texts = [
        "So-called “Black Boxes,” in a black-box test.",
        "It was 'a black box'.",
        "The pilots' black box",
        "No box.",
    ]

    found = occurrences("black box", *corpus(texts)).to_pylist()

    assert [row["text"][row["start"] : row["end"]] for row in found] == [
        "Black Boxes",
        "black-box",
        "black box",
        "black box",
    ]
    assert [row["form"] for row in found[:2]] == ["black boxes", "black-box"]
    assert [row["quoted"] for row in found] == [True, False, True, False]
    assert [row["capitalised"] for row in found] == [True, False, False, False]
    assert [row["is_first"] for row in found] == [True, False, True, True]


def test_a_sentence_said_to_hold_a_phrase_may_have_words_between():
    texts = [
        "He played the ball.",
        "Play on, for it is a very long way to the ball.",
        "They play a ball or play ball.",
    ]
    sentences, vocabulary = corpus(texts)

    found = describe(locate(["play ball"] * 3, sentences), sentences, vocabulary)

    assert found.select(["sentence_id", "form"]).to_pydict() == {
        "sentence_id": [0, 2],
        "form": ["played the ball", "play ball"],
    }


def test_a_context_is_the_known_words_at_their_distances():
    sentences, vocabulary = corpus(["Dogs, cats love red tape and tape dogs"])
    found = occurrences("red tape", sentences, vocabulary)

    contexts = Contexts.of(found, list(vocabulary.ids(["red", "tape"])))

    assert vocabulary.words.take(contexts.words.tokens).to_pylist() == ["dog", "cat", "love", "and", "dog"]
    assert contexts.distances.tolist() == [4, 2, 1, 1, 3]


def test_a_common_word_is_thinned_before_the_shuffle_however_the_corpus_is_cut():
    sentences, _ = corpus(["the otter swims"] * 5 + ["the dog " + "runs " * 100] * 2000)
    vocabulary = IdiomVocabulary.of_counts(count_words(sentences))
    wanted = vocabulary.ids(["dog", "otter"])
    limits = dict.fromkeys(wanted.tolist(), 400)

    whole = word_rows(sentences, vocabulary, limits, 0)
    pieces = [word_rows(pa.table(batch), vocabulary, limits, 0) for batch in sentences.to_batches(77)]

    assert pa.concat_tables(pieces).equals(whole)
    dogs, otters = np.bincount(whole["word"])[wanted]
    assert 340 < dogs < 460 and otters == 5
    assert 150 < len(whole) - whole["text"].null_count < 250
    assert max(map(len, whole["around"].to_pylist())) == 2 + REACH


def test_the_lottery_is_even_and_differs_by_seed():
    ids = pa.array(np.arange(20_000) << 20)

    assert np.histogram(sentence_draws(ids, 0), 10, (0, 1))[0] == pytest.approx(2000, rel=0.1)
    assert abs(np.corrcoef(sentence_draws(ids, 0), sentence_draws(ids, 1))[0, 1]) < 0.03


@pytest.fixture(scope="module")
def embedded():
    sentences, vocabulary = corpus([text for text, _, _ in generate()])
    text = embedding_text(sentences, vocabulary, 10**9, 0)
    return text, embedding.with_vectors(vocabulary, text)


def test_a_words_nearest_vector_is_of_its_topic(embedded):
    _, vocabulary = embedded
    ids = vocabulary.ids([word for words in TOPICS.values() for word in words.split()])
    topics = np.repeat(np.arange(len(TOPICS)), 12)[ids >= 0]
    vectors = vocabulary.vectors[ids[ids >= 0]]

    nearest = (vectors @ vectors.T - 2 * np.eye(len(vectors))).argmax(1)

    assert np.mean(topics[nearest] == topics) > 0.95


def test_vectors_do_not_depend_on_the_order_of_sentences(embedded):
    text, vocabulary = embedded
    backwards = np.split(text.tokens, text.offsets[1:-1])[::-1]

    again = embedding.with_vectors(
        vocabulary, Documents.of_lengths(np.concatenate(backwards), text.lengths[::-1])
    )

    assert np.array_equal(again.vectors, vocabulary.vectors)


def test_the_vocabulary_survives_its_table(embedded):
    _, vocabulary = embedded

    restored = IdiomVocabulary.from_arrow(vocabulary.to_arrow().sort_by("word"))

    assert restored.words == vocabulary.words
    assert np.array_equal(restored.vectors, vocabulary.vectors)
