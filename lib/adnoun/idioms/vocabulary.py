"""The lemmas that the idiom models know, with their counts and vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.errors import NotEnoughData

SIZE = 40_000
MIN_COUNT = 2
COUNTS = pa.schema({"word": pa.string(), "count": pa.int64(), "as_content": pa.int64()})

QUOTES = ('"', "'", "“", "”", "‘", "’", "«", "»", "„", "``", "''", "`")

_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")
# A word of this frequency gets half the weight of a rare one (smooth inverse frequency).
_HALF_WEIGHT_FREQUENCY = 5e-4


def count_words(sentences: pa.Table | pa.RecordBatch) -> pa.Table:
    """How often each word and quotation mark occurs, and how often as a content word."""
    lemmas = ragged.flatten(sentences["lemmas"])[0].dictionary_encode()
    ids, size = lemmas.indices.to_numpy(), len(lemmas.dictionary)
    is_content = ragged.is_among(ragged.flatten(sentences["tags"])[0], *_CONTENT_TAGS)
    counts = [np.bincount(chosen, minlength=size) for chosen in (ids, ids[is_content])]
    has_letter = pc.match_substring_regex(lemmas.dictionary, r"\pL")
    return pa.table([lemmas.dictionary, *counts], schema=COUNTS).filter(
        pc.or_(has_letter, ragged.is_among(lemmas.dictionary, *QUOTES))
    )


@dataclass(frozen=True)
class IdiomVocabulary:
    """A word's id is its place in `words`, commonest first. `vectors` is None without embeddings."""

    words: pa.Array
    counts: np.ndarray
    is_content: np.ndarray
    vectors: np.ndarray | None = None
    concreteness: np.ndarray | None = None
    quotes_per_word: float = 0.0  # needed only to fit a phrase, and so not stored

    @classmethod
    def of_counts(cls, counts: pa.Table) -> Self:
        """The commonest words of a `COUNTS` table that has one row for each word."""
        is_quote = pc.field("word").isin(QUOTES)
        quotes = counts.filter(is_quote)["count"].to_numpy().sum()
        counts = counts.filter(~is_quote & (pc.field("count") >= MIN_COUNT))
        counts = counts.sort_by([("count", "descending"), ("word", "ascending")]).slice(0, SIZE)
        totals = counts["count"].to_numpy()
        is_content = 2 * counts["as_content"].to_numpy() > totals
        if not is_content.any():
            raise NotEnoughData("The idiom study needs more text: no noun, verb or adjective occurs twice.")
        return cls(counts["word"].combine_chunks(), totals, is_content, quotes_per_word=quotes / totals.sum())

    @classmethod
    def from_arrow(cls, table: pa.Table) -> Self:
        table = table.sort_by("id")
        known = table["word"].combine_chunks(), table["count"].to_numpy(), table["is_content"].to_numpy()
        vectors = ragged.flatten(table["vector"])[0].to_numpy().reshape(len(table), -1)
        concreteness = None if table["concreteness"].null_count else table["concreteness"].to_numpy()
        return cls(*known, vectors if vectors.size else None, concreteness)

    def to_arrow(self) -> pa.Table:
        vectors = np.empty((len(self), 0), np.float32) if self.vectors is None else self.vectors
        bounds = ragged.bounds_of(np.full(len(self), vectors.shape[1]))
        concreteness = pa.nulls(len(self), pa.float32()) if self.concreteness is None else self.concreteness
        return pa.table(
            {
                "id": np.arange(len(self), dtype=np.int32),
                "word": self.words,
                "count": self.counts,
                "is_content": self.is_content,
                "concreteness": concreteness,
                "vector": ragged.nest(vectors.ravel(), bounds),
            }
        )

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def frequencies(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    @cached_property
    def weights(self) -> np.ndarray:
        """How much each word says about its sentence, from 0 to 1."""
        return _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + self.frequencies)

    @cached_property
    def background(self) -> np.ndarray:
        """Each word's share of the corpus's weighted tokens."""
        weighted = self.frequencies * self.weights
        return weighted / weighted.sum()

    @cached_property
    def second_moments(self) -> np.ndarray:
        """The mean outer product of the vectors of the corpus's weighted tokens."""
        assert self.vectors is not None
        return (self.vectors.T * self.background.astype(np.float32)) @ self.vectors

    def ids(self, words: pa.Array | list[str]) -> np.ndarray:
        """Each word's id, or -1."""
        words = words if isinstance(words, pa.Array) else pa.array(words, pa.string())
        return pc.index_in(words, self.words).fill_null(-1).to_numpy()

    def encode(self, sentences: pa.Table | pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
        """The id of every token's lemma, and the bounds between the sentences."""
        lemmas, bounds = ragged.flatten(sentences["lemmas"])
        return self.ids(lemmas), bounds
