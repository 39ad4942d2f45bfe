"""A weighted bag of words, kept in a form that can say how close any other word is to it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.vectors.ppmi import positive_pmi

DIRECTION = pa.struct({"words": pa.list_(pa.int32()), "values": pa.list_(pa.float32())})
# Without embeddings, only this many of a bag's words are kept.
_KEPT_WORDS = 2000
_PSEUDO_COUNT = 3


@dataclass(frozen=True)
class Direction:
    """With embeddings, `values` is the bag's summed vector. Without, it is the weights of the ids `words`.

    It is scaled so that the closeness of the corpus's tokens has a root mean square of 1.
    """

    words: np.ndarray
    values: np.ndarray

    @classmethod
    def of_bag(cls, weights: np.ndarray, vocabulary: IdiomVocabulary) -> Self:
        """The direction of a bag of words, given as one weight for each word of the vocabulary."""
        words = np.flatnonzero(weights).astype(np.int32)
        if vocabulary.vectors is None:
            words = np.sort(words[np.argsort(-weights[words], kind="stable")[:_KEPT_WORDS]])
            values = weights[words]
            square = vocabulary.background[words] @ values**2
        else:
            values = weights[words].astype(np.float32) @ vocabulary.vectors[words]
            words, square = words[:0], values @ vocabulary.second_moments @ values
        return cls(words, (values / np.sqrt(square or 1)).astype(np.float32))

    @classmethod
    def of_collocates(cls, tokens: np.ndarray, weights: np.ndarray, vocabulary: IdiomVocabulary) -> Self:
        """The direction of the words commoner among these tokens than in the corpus, weighted by PPMI."""
        seen = np.bincount(tokens, weights, len(vocabulary))
        return cls.of_bag(positive_pmi(seen, seen.sum() * vocabulary.frequencies, _PSEUDO_COUNT), vocabulary)

    @classmethod
    def from_row(cls, row: dict) -> Self:
        return cls(np.array(row["words"], np.int32), np.array(row["values"], np.float32))

    def closeness(self, tokens: np.ndarray, vocabulary: IdiomVocabulary) -> np.ndarray:
        if not len(self.values):
            return np.zeros(len(tokens))
        if vocabulary.vectors is None:
            places = np.searchsorted(self.words, tokens).clip(max=len(self.words) - 1)
            return np.where(self.words[places] == tokens, self.values[places], 0).astype(np.float64)
        words, places = np.unique(tokens, return_inverse=True)
        # Unlike BLAS, einsum rounds a word's sum the same way whichever words are beside it.
        return np.einsum("wd,d->w", vocabulary.vectors[words], self.values)[places].astype(np.float64)


NO_DIRECTION = Direction(np.empty(0, np.int32), np.empty(0, np.float32))
