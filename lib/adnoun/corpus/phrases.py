"""Finding listed phrases in tagged sentences, whatever their case and inflection."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise
from adnoun.corpus.lemmas import lemma
from adnoun.corpus.tokens import tokenise

FOUND = pa.schema(
    {"row": pa.int32(), "phrase": pa.string(), "token": pa.int32(), "start": pa.int32(), "end": pa.int32()}
)


def _plain(word: str) -> str:
    return normalise(word).replace("’", "'")


class PhraseFinder:
    """Finds "black box" in "Black Boxes", whatever tags its words were given.

    A token matches a listed word by its form or its lemma. The last word also matches in the other
    number, so "hot potatoes" finds "hot potato".
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = list(dict.fromkeys(phrases))
        tokens, _ = tokenise(pa.array(self.phrases, pa.string()))
        self._word_ids: dict[str, int] = {}
        # A trie of words. State 0 is its root, and each phrase ends in a state.
        steps: dict[int, int] = {}
        ends = []
        for index, spelling in enumerate(tokens.to_lists().to_pylist()):
            words = [_plain(word) for word in spelling]
            for last in {words[-1], lemma(words[-1], "NOUN")} if words else ():
                state = 0
                for word in [*words[:-1], last]:
                    word_id = self._word_ids.setdefault(word, len(self._word_ids))
                    state = steps.setdefault(state << 32 | word_id, len(steps) + 1)
                ends.append((state, index))
        self._steps = pa.array(list(steps), pa.int64())
        ends.sort()
        self._end_bounds = np.searchsorted([state for state, _ in ends], np.arange(len(steps) + 2))
        self._end_phrases = np.array([index for _, index in ends], np.int64)

    def find(self, sentences: pa.Table | pa.RecordBatch) -> pa.Table:
        """Each occurrence: its `row`, the `phrase` as listed, its first `token`, and `text[start:end]`."""
        tokens, bounds = ragged.flatten(sentences["tokens"])
        readings = self._readings(tokens, ragged.flatten(sentences["lemmas"])[0])
        rows = ragged.rows_of(bounds)
        first = np.flatnonzero((readings >= 0).any(axis=0))
        last, state = first, np.zeros(len(first), np.int64)
        found = [np.empty((3, 0), np.int64)]
        while len(first):
            reading, path = np.nonzero(readings[:, last] >= 0)
            keys = state[path] << 32 | readings[reading, last[path]]
            state = pc.index_in(keys, self._steps).fill_null(-1).to_numpy().astype(np.int64) + 1
            first, last, state = first[path][state > 0], last[path][state > 0], state[state > 0]
            end_bounds = ragged.bounds_of(self._end_bounds[state + 1] - self._end_bounds[state])
            ended = ragged.rows_of(end_bounds)
            phrase = self._end_phrases[
                self._end_bounds[state[ended]] + np.arange(len(ended)) - end_bounds[ended]
            ]
            found.append(np.stack([first[ended], last[ended], phrase]))
            goes_on = last + 1 < bounds[rows[last] + 1]
            first, last, state = first[goes_on], last[goes_on] + 1, state[goes_on]
        first, last, phrase = np.unique(np.concatenate(found, axis=1), axis=1)
        starts = ragged.flatten(sentences["starts"])[0].to_numpy()
        columns = [
            rows[first],
            pa.array(self.phrases, pa.string()).take(phrase),
            first - bounds[rows[first]],
            starts[first],
            starts[last] + pc.utf8_length(tokens.take(last)).to_numpy(),
        ]
        return pa.table(columns, schema=FOUND)

    def _readings(self, tokens: pa.Array, lemmas: pa.Array) -> np.ndarray:
        """Three listed words that each token may be, or -1: its form, its lemma, and its lemma as a noun."""
        forms, form_ids = ragged.encode(tokens)
        forms = [_plain(form) for form in forms]
        given, given_ids = ragged.encode(lemmas)
        singulars = [lemma(form, "NOUN") for form in forms]
        readings = np.stack(
            [
                np.array([self._word_ids.get(word, -1) for word in words], np.int32)[ids]
                for words, ids in ((forms, form_ids), (given, given_ids), (singulars, form_ids))
            ]
        )
        readings[2, (readings[2] == readings[0]) | (readings[2] == readings[1])] = -1
        readings[1, readings[1] == readings[0]] = -1
        return readings
