"""Finding any phrase in tagged sentences: inflected, hyphenated, with gaps and with open slots.

Each pattern is looked for only near its rarest word, and all those places advance together, a word at a time.
The work at one place is bounded, so time grows in line with the text, however long its sentences are.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.ragged import bounds_of, encode, flatten, nest, rows_of
from adnoun.corpus.lemmas import lemma
from adnoun.corpus.phrase_variants import (
    FILLERS_BY_FORM,
    FILLERS_BY_TAG,
    WORD_CLASSES,
    loose_orders,
    plain,
    split_phrases,
    variants,
)

MATCHES = pa.schema(
    {
        "row": pa.int32(),
        "phrase": pa.string(),
        "token": pa.int32(),
        "start": pa.int32(),
        "end": pa.int32(),
        "places": pa.list_(pa.int32()),
    }
)
# How many tokens `locate` lets stand between two of a phrase's words.
LOOSE_GAP = 5

# A token is read as its form, its lemma, its lemma as a noun, its class, and last its lemma as a verb.
_AS_VERB = 4
_UNLISTED, _NO_SPELLING = -1, -2
_MOST_SPELLINGS = 3


class PatternFinder:
    """Finds "spill the beans" in "spilled all the beans", and "pull someone's leg" in "pulling my leg".

    A phrase of two words is found only where they are adjacent. With `hyphenated`, "red tape" also finds
    "red-tape", and "red-letter day" finds "red letter day".
    """

    def __init__(self, phrases: Iterable[str], hyphenated: bool = False) -> None:
        self.phrases = list(dict.fromkeys(phrases))
        patterns = [
            (number, pattern)
            for number, tokens in enumerate(split_phrases(self.phrases))
            for pattern in variants(self.phrases[number], tokens, hyphenated)
            if pattern
        ]
        words = [word for _, pattern in patterns for word in pattern]
        self._phrase_of = np.array([number for number, _ in patterns], np.int64)
        self._bounds = bounds_of([len(pattern) for _, pattern in patterns])
        self._ids: dict[str, int] = {}
        self._spellings = np.full((len(words), _MOST_SPELLINGS), _NO_SPELLING, np.int32)
        for spellings, word in zip(self._spellings, words, strict=True):
            ids = [self._ids.setdefault(form, len(self._ids)) for form in dict.fromkeys(word.spellings)]
            spellings[: len(ids)] = ids
        gaps = np.array([word.gap for word in words], np.int64).reshape(-1, 4)
        self._least, self._most, self._allowed, self._needed = gaps.T
        self._last_reading = np.array([w.inflects * (_AS_VERB - (not w.is_verb)) for w in words], np.int8)
        self._is_participle = np.array([word.is_participle for word in words], bool)

    def find(self, sentences: pa.Table | pa.RecordBatch) -> pa.Table:
        """Each occurrence, in the order of the text, as `MATCHES`.

        It has its `row`, the `phrase` as listed, its first `token`, and `text[start:end]`. `places` are the
        tokens that are the phrase's own words, without what fills its gaps and slots.
        """
        text = _Text(sentences, self._ids, _AS_VERB in self._last_reading)
        patterns, places = self._advance(text, *self._beginnings(text))
        phrases, first, last = self._phrase_of[patterns], places[:, 0], places.max(axis=1)
        # Of the matches that share their first or their last word, the shortest is the occurrence.
        kept = _least_in_groups(last, phrases, first)
        kept = kept[_least_in_groups(-first[kept], phrases[kept], last[kept])]
        kept = kept[np.lexsort((phrases[kept], last[kept], first[kept]))]
        phrases, first, last, places = phrases[kept], first[kept], last[kept], places[kept]
        rows = text.rows[first]
        starts = flatten(sentences["starts"])[0].to_numpy()
        in_sentence = (places - text.bounds[rows, None])[places >= 0].astype(np.int32)
        columns = [
            rows,
            pa.array(self.phrases, pa.string()).take(phrases),
            first - text.bounds[rows],
            starts[first],
            starts[last] + pc.utf8_length(text.tokens.take(last)).to_numpy(),
            nest(in_sentence, bounds_of((places >= 0).sum(axis=1))),
        ]
        return pa.table(columns, schema=MATCHES)

    def _beginnings(self, text: "_Text") -> tuple[np.ndarray, np.ndarray]:
        """Each pattern with each token at which it may begin, judging by where its rarest word is."""
        reading, token = np.nonzero(text.readings >= 0)
        ids = text.readings[reading, token]
        tokens_by_id = token[np.argsort(ids, kind="stable")]
        counts = np.append(np.bincount(ids, minlength=len(self._ids)), [0, 0])  # for `_NO_SPELLING`
        owners = rows_of(self._bounds)
        rarest = _least_in_groups(counts[self._spellings].sum(axis=1), owners)
        spellings = self._spellings[rarest].ravel()
        which, at = _ranges(bounds_of(counts)[spellings], counts[spellings])
        pattern, anchor = which // _MOST_SPELLINGS, tokens_by_id[at]

        def distance(gaps: np.ndarray) -> np.ndarray:
            passed = np.cumsum(gaps + 1)
            return (passed[rarest] - passed[self._bounds[:-1]])[pattern]

        earliest = np.maximum(anchor - distance(self._most), text.bounds[text.rows[anchor]])
        which, first = _ranges(earliest, np.maximum(anchor - distance(self._least) - earliest + 1, 0))
        fits = self._fits(text, self._bounds[pattern[which]], first)
        return pattern[which][fits], first[fits]

    def _advance(
        self, text: "_Text", pattern: np.ndarray, first: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The patterns that run to their end, and the token of each of their words, padded with -1."""
        sizes = np.diff(self._bounds)
        places = np.full((len(first), sizes[pattern].max(initial=1)), -1, np.int32)
        places[:, 0] = first
        ended = []
        for step in range(1, places.shape[1] + 1):
            is_done = sizes[pattern] == step
            ended.append((pattern[is_done], places[is_done]))
            pattern, places = pattern[~is_done], places[~is_done]
            if not len(pattern):
                break
            path, token = self._next_words(text, self._bounds[pattern] + step, places[:, step - 1])
            pattern, places = pattern[path], places[path]
            places[:, step] = token
            # Paths that meet go on as one, or a run of repeated words would multiply them.
            kept = _least_in_groups(places.sum(axis=1), pattern, places[:, 0], token)
            pattern, places = pattern[kept], places[kept]
        return np.concatenate([done[0] for done in ended]), np.concatenate([done[1] for done in ended])

    def _next_words(self, text: "_Text", word: np.ndarray, previous: np.ndarray) -> np.ndarray:
        """Each path and token at which the path's `word` follows its `previous` token, over a fitting gap."""
        path, token = np.arange(len(word)), previous + 1
        is_filled = self._needed[word] == 0
        ends = text.bounds[text.rows[previous] + 1]
        found = [np.empty((2, 0), np.int64)]
        for skipped in range(self._most[word].max() + 1):
            inside = token < ends[path]
            path, token, is_filled = path[inside], token[inside], is_filled[inside]
            fits = is_filled & (skipped >= self._least[word[path]]) & self._fits(text, word[path], token)
            found.append(np.stack([path[fits], token[fits]]))
            goes_on = skipped < self._most[word[path]]
            if not goes_on.any():
                break
            fillers = text.fillers[token]
            goes_on &= fillers & self._allowed[word[path]] != 0
            is_filled |= fillers & self._needed[word[path]] != 0
            path, token, is_filled = path[goes_on], token[goes_on] + 1, is_filled[goes_on]
        return np.concatenate(found, axis=1)

    def _fits(self, text: "_Text", word: np.ndarray, token: np.ndarray) -> np.ndarray:
        spellings, last_reading = self._spellings[word].T, self._last_reading[word]
        fits = np.zeros(len(word), bool)
        for number, reading in enumerate(text.readings):
            fits |= (spellings == reading[token]).any(axis=0) & (number <= last_reading)
        passive = np.flatnonzero(fits & self._is_participle[word])
        fits[passive] = [
            not form.lower().endswith("ing") for form in text.tokens.take(token[passive]).to_pylist()
        ]
        return fits


def locate(phrases: Sequence[str], sentences: pa.Table) -> pa.Table:
    """Where each sentence holds the phrase that is given for it: `MATCHES`, and whether it is `exact`.

    The first occurrence is taken. Failing one, the phrase's words serve if they stand close together, as in
    "played the ball" for "play ball", and the match is not exact. A sentence without them has no row.
    """
    finder = PatternFinder(phrases, hyphenated=True)
    found = finder.find(sentences)
    found = found.filter(pc.equal(found["phrase"], pa.array(phrases, pa.string()).take(found["row"])))
    rows, firsts = np.unique(found["row"].to_numpy(), return_index=True)
    missing = np.setdiff1d(np.arange(len(phrases)), rows).tolist()
    loose = []
    for row, tokens in zip(missing, split_phrases([phrases[row] for row in missing]), strict=True):
        [sentence] = sentences.slice(row, 1).select(["tokens", "lemmas", "starts"]).to_pylist()
        if tokens and (places := _loose_places(loose_orders(tokens), sentence)):
            start, last = (sentence["starts"][place] for place in (places[0], places[-1]))
            span = {"start": start, "end": last + len(sentence["tokens"][places[-1]])}
            loose.append({"row": row, "phrase": phrases[row], "token": places[0], "places": places} | span)
    located = pa.concat_tables([found.take(firsts), pa.Table.from_pylist(loose, MATCHES)])
    return located.append_column("exact", pa.array(np.arange(len(located)) < len(rows))).sort_by("row")


class _Text:
    """A batch's tokens, end to end, with the listed words that each may be read as."""

    def __init__(self, sentences: pa.Table | pa.RecordBatch, ids: dict[str, int], with_verbs: bool) -> None:
        self._sentences = sentences
        self.tokens, self.bounds = flatten(sentences["tokens"])
        self.rows = rows_of(self.bounds)
        forms, self._form_of = encode(self.tokens)
        self._forms = list(map(plain, forms))
        lemmas, lemma_of = encode(flatten(sentences["lemmas"])[0])

        def numbered(words: Iterable[str], places: np.ndarray = self._form_of) -> np.ndarray:
            return np.array([ids.get(word, _UNLISTED) for word in words], np.int32)[places]

        readings = [
            numbered(self._forms),
            numbered(lemmas, lemma_of),
            numbered(lemma(form, "NOUN") for form in self._forms),
            numbered(WORD_CLASSES.get(form, "") for form in self._forms),
        ]
        if with_verbs:
            readings.append(numbered(lemma(form, "VERB") for form in self._forms))
        self.readings = np.stack(readings)
        for later in range(len(readings) - 1, 0, -1):
            self.readings[later, (self.readings[:later] == self.readings[later]).any(axis=0)] = _UNLISTED

    @cached_property
    def fillers(self) -> np.ndarray:
        """What each token can be in a gap. Only phrases with gaps need the column `tags`."""
        by_form: dict[str, int] = defaultdict(int)
        for filler, forms in FILLERS_BY_FORM.items():
            for form in forms:
                by_form[form] |= filler
        tags, tag_of = encode(flatten(self._sentences["tags"])[0])
        listed = np.array([by_form.get(form, 0) for form in self._forms], np.int16)[self._form_of]
        return np.where(
            listed, listed, np.array([FILLERS_BY_TAG.get(tag, 0) for tag in tags], np.int16)[tag_of]
        )


def _loose_places(orders: list[list[str]], sentence: dict[str, list]) -> list[int]:
    """The closest tokens that are these words in one of their orders. A hyphenated token may be several."""
    parts = [
        (place, {part, given, lemma(part, "NOUN"), lemma(part, "VERB"), WORD_CLASSES.get(part)})
        for place, (token, given) in enumerate(zip(sentence["tokens"], sentence["lemmas"], strict=True))
        for part in plain(token).split("-")
    ]
    best: list[int] = []
    for words in orders:
        # For each part that can be the latest word, the path to it that begins last.
        paths: dict[int, list[int]] = {}
        for step, word in enumerate(words):
            spellings = {word, lemma(word, "NOUN"), lemma(word, "VERB")}
            earlier, paths = paths, {}
            for at, (place, readings) in enumerate(parts):
                if spellings & readings:
                    near = [earlier[p] for p in range(at - LOOSE_GAP - 1, at) if p in earlier]
                    if near or not step:
                        paths[at] = [*max(near, default=[]), place]
        best = min(filter(None, [best, *paths.values()]), key=lambda path: path[-1] - path[0], default=[])
    return sorted(set(best))


def _ranges(firsts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members of many ranges of integers, end to end: the number of each one's range, and its value."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (firsts - (np.cumsum(sizes) - sizes))[which]


def _least_in_groups(values: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """The index of the least value among those with the same keys, in the order of the keys."""
    order = np.lexsort((values, *reversed(keys)))
    is_first = np.arange(len(order)) == 0
    for key in keys:
        is_first[1:] |= np.diff(key[order]) != 0
    return order[is_first]
