"""A word's senses by the encoder: found in a sample of its sentences, named, and given to any other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from adnoun.idioms.contexts import WORD_ROWS, Contexts, word_rows
from adnoun.idioms.sense_clusters import SenseClusters, find_senses, sense_window
from adnoun.idioms.summaries import name_senses
from adnoun.idioms.use_reader import UseReader
from adnoun.idioms.vocabulary import IdiomVocabulary

# The columns of `sentences` that are read.
COLUMNS = ["sentence_id", "year", "text", "tokens", "lemmas", "starts"]
# About how many sentences are read for a word of a top phrase, and for a word that a question names.
FOR_A_PHRASE, ON_REQUEST = 200, 300


class WordSenses(NamedTuple):
    """A word's `SENSES` rows, its `SENTENCE_SENSES`, and the `model` that `sense_of` reads."""

    senses: list[dict]
    sentences: pa.Table
    model: bytes


def word_senses(
    reader: UseReader, rows: pa.Table, vocabulary: IdiomVocabulary, most: int = 8, seed: int = 0
) -> WordSenses:
    """Up to `most` senses, from all the `WORD_ROWS` of one word. Each row must have its text."""
    rows, word = rows.sort_by("sentence_id"), rows["word"][0].as_py()
    name = vocabulary.words[word].as_py()
    spans = zip(*(rows[column].to_pylist() for column in ("text", "start", "end")), strict=True)
    vectors = reader.encoder.encode([sense_window(text, start, end, name) for text, start, end in spans])
    clusters = find_senses(vectors, most, seed)
    chances, documents = clusters.probabilities(vectors), Contexts.of(rows, [word]).content(vocabulary)
    assigned = chances.argmax(axis=1)[documents.owners]
    return WordSenses(*name_senses(name, documents, assigned, chances, rows, vocabulary), clusters.to_bytes())


def senses_on_request(
    reader: UseReader,
    sentences: Iterable[pa.RecordBatch],
    word: str,
    vocabulary: IdiomVocabulary,
    seed: int = 0,
) -> WordSenses | None:
    """The senses of a lemma, from the corpus's batches of `COLUMNS`. None if the vocabulary lacks it."""
    [number] = vocabulary.ids([word]).tolist()
    if number < 0:
        return None
    found = (word_rows(pa.table(batch), vocabulary, {number: ON_REQUEST}, seed, True) for batch in sentences)
    rows = pa.concat_tables([WORD_ROWS.empty_table(), *found])
    return word_senses(reader, rows, vocabulary, seed=seed) if len(rows) else None


def sense_of(
    reader: UseReader,
    model: bytes,
    lemma: str,
    texts: Sequence[str],
    starts: Sequence[int],
    ends: Sequence[int],
) -> tuple[np.ndarray, np.ndarray]:
    """The sense of the word at each `text[start:end]`, numbered from 1, and its probability."""
    vectors = reader.encoder.encode(
        [sense_window(*at, lemma) for at in zip(texts, starts, ends, strict=True)]
    )
    chances = SenseClusters.from_bytes(model).probabilities(vectors)
    return chances.argmax(axis=1) + 1, chances.max(axis=1)
