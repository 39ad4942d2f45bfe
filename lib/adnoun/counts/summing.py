"""From `pairs` to `counts`: the word forms and the vocabulary, and one row for each pair and year."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.pair_batches import SCHEMA
from adnoun.core.ragged import ranks
from adnoun.counts.vocabulary import Vocabulary


@dataclass(frozen=True)
class PairFilter:
    vocabulary: Vocabulary
    lemmatise: bool

    def kept(self, pairs: pa.RecordBatch) -> pa.RecordBatch:
        """The dated rows whose words, as lemmas if asked, are in the vocabulary."""
        adjectives = self._forms(pairs["adjective"], "ADJ", self.vocabulary.adjectives)
        nouns = self._forms(pairs["noun"], "NOUN", self.vocabulary.nouns)
        return pa.record_batch([adjectives, nouns, pairs["year"], pairs["count"]], schema=SCHEMA).drop_null()

    def _forms(self, words: pa.Array, tag: str, allowed: frozenset[str] | None) -> pa.Array:
        """Each word's form, or null where the vocabulary lacks it. Python sees each distinct word once."""
        if allowed is None and not self.lemmatise:
            return words
        encoded = words.dictionary_encode()
        forms = encoded.dictionary.to_pylist()
        if self.lemmatise:
            from adnoun.corpus.lemmas import lemma

            forms = [lemma(form, tag) for form in forms]
        if allowed is not None:
            forms = [form if form in allowed else None for form in forms]
        return pa.array(forms, pa.string()).take(encoded.indices)


def summed(batches: Iterable[pa.RecordBatch], tokens: Mapping[int, int]) -> pa.Table:
    """One row for each pair and year, sorted; with `per_million` if the years' `tokens` are given."""
    pairs = pa.Table.from_batches(list(batches), SCHEMA).combine_chunks()
    # Sorting one number for each row is several times faster than `add_up` and then sorting the words.
    key = np.zeros(len(pairs), np.int64)
    for name in ("adjective", "noun", "year"):
        places = ranks(pairs[name].combine_chunks())
        key = key * (places.max(initial=0) + 1) + places
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    counts = np.add.reduceat(pairs["count"].to_numpy()[order], firsts)
    rows = pairs.drop_columns("count").take(order[firsts]).append_column("count", pa.array(counts))
    if not tokens:
        return rows
    sizes = pa.array(tokens.values()).take(pc.index_in(rows["year"], pa.array(tokens.keys(), pa.int32())))
    return rows.append_column("per_million", pc.divide(counts * 1e6, sizes))
