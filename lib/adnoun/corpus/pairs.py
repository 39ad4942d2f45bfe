"""The pairs of each sentence: by adjacent tags, or by dependency arcs. For trees, see `tree_patterns`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise_array

PAIRS = pa.list_(pa.struct({"adjective": pa.string(), "noun": pa.string()}))

# Modifiers and their nouns, as places among all the tokens of a table, in the order of the sentences.
Places = tuple[np.ndarray, np.ndarray]


def adjacent(sentences: pa.Table, noun_noun: bool = False) -> Places:
    """An adjective directly before a common noun."""
    tags, bounds = ragged.flatten(sentences["tags"])
    is_noun = ragged.is_among(tags, "NOUN")
    is_modifier = ragged.is_among(tags, "ADJ") | (is_noun & noun_noun)
    is_modifier[bounds[1:][bounds[1:] > 0] - 1] = False
    modifiers = np.flatnonzero(is_modifier[:-1] & is_noun[1:])
    return modifiers, modifiers + 1


def dependencies(sentences: pa.Table, noun_noun: bool = False) -> Places:
    """An adjective that is the `amod` of a common noun, on either side and at any distance."""
    tags, bounds = ragged.flatten(sentences["tags"])
    names, ids = ragged.encode(ragged.flatten(sentences["relations"])[0])
    relations = pa.array([name.lower().partition(":")[0] for name in names], pa.string()).take(ids)
    heads = ragged.flatten(sentences["heads"])[0].to_numpy()
    is_noun = ragged.is_among(tags, "NOUN")
    is_modifier = ragged.is_among(tags, "ADJ") & ragged.is_among(relations, "amod")
    if noun_noun:
        is_modifier |= is_noun & ragged.is_among(relations, "compound", "nn")
    modifiers = np.flatnonzero(is_modifier & (heads >= 0))
    nouns = heads[modifiers] + bounds[ragged.rows_of(bounds)[modifiers]]
    return modifiers[is_noun[nouns]], nouns[is_noun[nouns]]


def spelled(sentences: pa.Table, places: Places, forms: str) -> pa.ListArray:
    """The column `pairs`: lemmas, or normalised surface forms. Marks tagged as words are no pair."""
    words, bounds = ragged.flatten(sentences["tokens" if forms == "surface" else "lemmas"])
    adjectives, nouns = (normalise_array(words.take(side)) for side in places)
    are_words = _has_letter(adjectives) & _has_letter(nouns)
    pairs = pa.StructArray.from_arrays([adjectives, nouns], fields=list(PAIRS.value_type)).filter(are_words)
    rows = np.searchsorted(bounds, places[0][are_words], side="right") - 1
    return ragged.nest(pairs, ragged.bounds_of(np.bincount(rows, minlength=len(sentences))))


def _has_letter(words: pa.Array) -> np.ndarray:
    return pc.match_substring_regex(words, r"\pL").to_numpy(zero_copy_only=False)
