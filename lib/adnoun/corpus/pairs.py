"""The pairs of each sentence: by adjacent tags, or by dependency arcs. For trees, see `tree_patterns`."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise
from adnoun.settings.language import Position

PAIRS = pa.list_(pa.struct({"adjective": pa.string(), "noun": pa.string()}))

# Universal and Stanford relations, then those of the German TIGER scheme, which spaCy's models use.
_ATTRIBUTE = ("amod", "nk")
_CONJUNCT = ("conj", "cj", "cd")
_MOST_CONJUNCTS = 63

# Modifiers and their nouns, as places among all the tokens of a table, in the order of the sentences.
Places = tuple[np.ndarray, np.ndarray]


def adjacent(
    sentences: pa.Table,
    noun_noun: bool = False,
    position: Position = "before",
    skipped: np.ndarray | None = None,
) -> Places:
    """An adjective directly beside a common noun. The tokens that are `skipped` do not part the two.

    Where adjectives stand on both sides, one between two nouns belongs to the first.
    """
    tags, bounds = ragged.flatten(sentences["tags"])
    is_noun, is_adjective = ragged.is_among(tags, "NOUN"), ragged.is_among(tags, "ADJ")
    kept = None
    if skipped is not None and skipped.any():
        kept = np.flatnonzero(~skipped | is_noun | is_adjective)
        is_noun, is_adjective, bounds = is_noun[kept], is_adjective[kept], np.searchsorted(kept, bounds)
    # Entry i says that token i and token i + 1 are of one sentence, and the one modifies the other.
    is_inside = np.ones(len(is_noun), bool)
    is_inside[bounds[1:][bounds[1:] > 0] - 1] = False
    is_inside = is_inside[:-1]
    compounds = is_inside & is_noun[:-1] & is_noun[1:] & noun_noun
    leads = is_inside & is_adjective[:-1] & is_noun[1:] & (position != "after")
    follows = is_inside & is_noun[:-1] & is_adjective[1:] & (position != "before")
    leads[1:] &= ~follows[:-1]
    if position == "before":
        leads |= compounds
    else:
        follows |= compounds
    firsts = np.flatnonzero(leads | follows)
    modifiers, nouns = firsts + follows[firsts], firsts + leads[firsts]
    return (modifiers, nouns) if kept is None else (kept[modifiers], kept[nouns])


def dependencies(sentences: pa.Table, noun_noun: bool = False) -> Places:
    """An adjective that modifies a common noun, on either side, or is coordinated with a word that does."""
    tags, bounds = ragged.flatten(sentences["tags"])
    names, ids = ragged.encode(ragged.flatten(sentences["relations"])[0])
    relations = pa.array([re.split("[:_]", name.lower())[0] for name in names], pa.string()).take(ids)
    heads = ragged.flatten(sentences["heads"])[0].to_numpy()
    heads = np.where(heads >= 0, heads + bounds[ragged.rows_of(bounds)], -1)
    is_noun, is_adjective = ragged.is_among(tags, "NOUN"), ragged.is_among(tags, "ADJ")
    is_attribute = ragged.is_among(relations, *_ATTRIBUTE)
    is_conjunct = ragged.is_among(relations, *_CONJUNCT) & (heads >= 0)
    # The word that bears the arc to the noun: "cold" for both adjectives of "a cold and dark night".
    bearers = np.where(is_conjunct, heads, np.arange(len(heads)))
    for _ in range(_MOST_CONJUNCTS.bit_length()):
        bearers = bearers[bearers]
    is_modifier = is_adjective & is_attribute[bearers]
    if noun_noun:
        is_modifier |= is_noun & ragged.is_among(relations, "compound", "nn")
    modifiers = np.flatnonzero(is_modifier & (heads[bearers] >= 0))
    nouns = heads[bearers[modifiers]]
    return modifiers[is_noun[nouns]], nouns[is_noun[nouns]]


def spelled(
    words: pa.ChunkedArray, places: Places, spell: Callable[[list[str]], list[str]] = list
) -> tuple[pa.ListArray, pa.ListArray]:
    """The columns `pairs` and `noun_first`, from the `words`. Marks tagged as words are no pair."""
    flat, bounds = ragged.flatten(words)

    def counted(side: np.ndarray) -> pa.Array:
        distinct, ids = ragged.encode(flat.take(side))
        return pa.array(map(normalise, spell(distinct)), pa.string()).take(ids)

    adjectives, nouns = map(counted, places)
    are_words = _has_letter(adjectives) & _has_letter(nouns)
    pairs = pa.StructArray.from_arrays([adjectives, nouns], fields=list(PAIRS.value_type)).filter(are_words)
    rows = np.searchsorted(bounds, places[0][are_words], side="right") - 1
    pair_bounds = ragged.bounds_of(np.bincount(rows, minlength=len(words)))
    return ragged.nest(pairs, pair_bounds), ragged.nest((places[1] < places[0])[are_words], pair_bounds)


def _has_letter(words: pa.Array) -> np.ndarray:
    return pc.match_substring_regex(words, r"\pL").to_numpy(zero_copy_only=False)
