"""Sampling sentences, and cutting out what stands around a word or a phrase."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.fingerprint import scrambled
from adnoun.idioms.documents import Documents
from adnoun.idioms.vocabulary import IdiomVocabulary

# A context ends this many tokens from its word, so that an endless sentence costs no more than a long one.
REACH = 40
# `around` holds word ids, or -1; the word or phrase runs from its item `first` to its item `last`.
CONTEXT = pa.schema({"around": pa.list_(pa.int32()), "first": pa.int32(), "last": pa.int32()})
# The word or phrase is `text[start:end]`, and `text` begins at the character `offset` of its sentence.
EXCERPT = pa.schema({"text": pa.string(), "start": pa.int32(), "end": pa.int32(), "offset": pa.int32()})
WORD_ROWS = pa.schema(
    [("word", pa.int32()), ("sentence_id", pa.int64()), ("year", pa.int32()), *EXCERPT, *CONTEXT]
)
# Of a longer sentence, only `_MARGIN` characters on each side are kept, so that no use carries all of it.
LONGEST_TEXT, _MARGIN = 1000, 400
# Only about this many of a word's sentences carry their text through the shuffle, to serve as examples.
_EXAMPLE_CANDIDATES = 200


def groups(table: pa.Table, column: str) -> dict[Any, pa.Table]:
    """The rows for each value of a column, in the order of the values."""
    table = table.sort_by(column).combine_chunks()
    values, owners = ragged.encode(table[column].combine_chunks())
    bounds = ragged.bounds_of(np.bincount(owners))
    return {
        value: table[start:end] for value, start, end in zip(values, bounds[:-1], bounds[1:], strict=True)
    }


def nested(table: pa.Table) -> pa.ListArray:
    """A table's rows as one list of structs, to be a cell of another table."""
    return ragged.nest(table.to_struct_array().combine_chunks(), np.array([0, len(table)], np.int32))


def among(tokens: np.ndarray, few: list[int]) -> np.ndarray:
    return np.equal.outer(few, tokens).any(0)


def sentence_draws(sentence_ids: pa.Array | pa.ChunkedArray, seed: int) -> np.ndarray:
    """A random number in [0, 1) for each sentence, which depends only on its id and the seed."""
    bits = np.asarray(sentence_ids).astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    return (scrambled(bits) >> 11) / 2**53


def cut(
    ids: np.ndarray, bounds: np.ndarray, rows: np.ndarray, first: np.ndarray, last: np.ndarray
) -> list[pa.Array]:
    """The `CONTEXT` columns for spans of `ids`, from `first` to `last`, in the sentences `rows`."""
    begins, ends = np.maximum(bounds[rows], first - REACH), np.minimum(bounds[rows + 1], last + REACH + 1)
    kept = ragged.bounds_of(ends - begins)
    around = ids[np.arange(kept[-1]) + np.repeat(begins - kept[:-1], ends - begins)]
    return [ragged.nest(around, kept), *(pa.array(end - begins, pa.int32()) for end in (first, last))]


def excerpts(
    texts: pa.ChunkedArray, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> list[pa.Array]:
    """The `EXCERPT` columns for spans of the sentences `rows`."""
    whole = texts.combine_chunks()
    is_long = pc.utf8_length(whole).to_numpy()[rows] > LONGEST_TEXT
    shown, offsets = whole.take(pa.array(rows, mask=is_long)), np.zeros(len(rows), np.int32)
    if is_long.any():
        long = {row: whole[row].as_py() for row in np.unique(rows[is_long]).tolist()}
        parts = []
        for at in np.flatnonzero(is_long).tolist():
            text, start, end = long[rows[at]], starts[at], ends[at]
            # Between words, where there is a space to cut at.
            offsets[at] = start > _MARGIN and (text.find(" ", start - _MARGIN, start) + 1 or start - _MARGIN)
            space = text.rfind(" ", end, end + _MARGIN) if end + _MARGIN < len(text) else -1
            parts.append(text[offsets[at] : space if space >= 0 else end + _MARGIN])
        shown = pc.replace_with_mask(shown, is_long, pa.array(parts, shown.type))
    return [shown, *(pa.array(each, pa.int32()) for each in (starts - offsets, ends - offsets, offsets))]


def word_rows(
    sentences: pa.Table,
    vocabulary: IdiomVocabulary,
    limits: dict[int, int],
    seed: int,
    all_texts: bool = False,
) -> pa.Table:
    """`WORD_ROWS` for the sentences of each word id in `limits`, thinned to about its limit in all."""
    ids, bounds = vocabulary.encode(sentences)
    limit_of = np.zeros(len(vocabulary) + 1)  # the last is that of an unknown word
    limit_of[list(limits)] = list(limits.values())
    at = np.flatnonzero(limit_of[ids])
    rows = ragged.rows_of(bounds)[at]
    draw = sentence_draws(sentences["sentence_id"], seed)[rows] * vocabulary.counts[ids[at]]
    drawn = np.flatnonzero(draw < limit_of[ids[at]])
    drawn = drawn[np.unique(rows[drawn].astype(np.int64) << 32 | ids[at[drawn]], return_index=True)[1]]
    at, rows, has_text = at[drawn], rows[drawn], (draw[drawn] < _EXAMPLE_CANDIDATES) | all_texts
    starts = ragged.flatten(sentences["starts"])[0].to_numpy()[at[has_text]]
    ends = starts + pc.utf8_length(ragged.flatten(sentences["tokens"])[0].take(at[has_text])).to_numpy()
    places = pa.array(np.cumsum(has_text) - 1, mask=~has_text)
    shown = [column.take(places) for column in excerpts(sentences["text"], rows[has_text], starts, ends)]
    known = [pc.take(sentences[name], rows) for name in ("sentence_id", "year")]
    return pa.table([ids[at], *known, *shown, *cut(ids, bounds, rows, at, at)], schema=WORD_ROWS)


def embedding_text(
    sentences: pa.Table | pa.RecordBatch, vocabulary: IdiomVocabulary, limit: int, seed: int
) -> Documents:
    """The known words of the sentences that belong to a sample of about `limit` tokens in all."""
    ids, bounds = vocabulary.encode(sentences)
    drawn = sentence_draws(sentences["sentence_id"], seed) * vocabulary.counts.sum() < limit
    text = Documents(ids, bounds).keep_tokens((ids >= 0) & drawn[ragged.rows_of(bounds)])
    return Documents.of_lengths(text.tokens, text.lengths[drawn])


@dataclass(frozen=True)
class Contexts:
    """The known words around some occurrences, with each token's distance from the occurrence."""

    words: Documents
    distances: np.ndarray

    @classmethod
    def of(cls, rows: pa.Table, own_words: list[int]) -> Self:
        """The contexts in `CONTEXT` columns, without the occurrence itself or any repeat of `own_words`."""
        around, bounds = ragged.flatten(rows["around"])
        tokens, owners = around.to_numpy(), ragged.rows_of(bounds)
        places = np.arange(len(tokens)) - bounds[owners]
        first, last = (rows[end].to_numpy()[owners] for end in ("first", "last"))
        kept = (tokens >= 0) & ~among(tokens, own_words) & (places != first) & (places != last)
        distances = np.maximum(np.maximum(first - places, places - last), 1)
        return cls(Documents(tokens, bounds).keep_tokens(kept), distances[kept])

    @property
    def closeness(self) -> np.ndarray:
        return self.distances**-0.5

    def content(self, vocabulary: IdiomVocabulary) -> Documents:
        """The contexts cut down to the nouns, verbs and adjectives, which is what LDA reads."""
        return self.words.keep_tokens(vocabulary.is_content[self.words.tokens])
