"""Training the ranker: examples from each transition, and a network for each period from those before it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.transition import QuestionKey, Transition, blocks_of
from adnoun.chaining.ranker.features import BlockFeatures, PeriodFeatures
from adnoun.chaining.ranker.model import SHORTLIST, SHORTLIST_A_PARTNER, shortlist
from adnoun.chaining.ranker.network import Examples, Network, train

TRANSITIONS = 3
FEWEST_NOVEL_PAIRS = 50
# Of a larger transition, a sample of nouns with about this many memberships gives the examples.
_MOST_MEMBER_PAIRS = 1_000_000
_OTHERS_A_NOVEL_PAIR, _OTHERS_A_NOUN = 4, 2
# Shortlists are also drawn from random shares of the adjectives, as a small set's would be.
_SHARES = (1, 1 / 8, 1 / 64)


def example_nouns(nouns: int, member_pairs: int) -> int:
    """How many of a period's nouns give examples."""
    return min(nouns, math.ceil(nouns * _MOST_MEMBER_PAIRS / max(member_pairs, 1)))


def take_examples(
    transition: Transition,
    features: Mapping[QuestionKey, PeriodFeatures],
    seed: int,
    share: slice,
) -> dict[str, Examples]:
    """Each rule's examples from a `share` of the sampled nouns. The keys ask about every adjective."""
    past, seeds = transition.past, [seed, abs(transition.past.period)]
    nouns, rates = len(past.nouns), {}
    for key, known in features.items():
        sizes = [nouns * SHORTLIST + SHORTLIST_A_PARTNER * each * known.partners.nnz for each in _SHARES]
        listed = sum(map(min, sizes, [nouns * each * len(past.adjectives) for each in _SHARES]))
        novel_pairs = max(int(transition.questions[key].novel.indptr[nouns]), 1)
        rates[key] = min(1.0, _OTHERS_A_NOVEL_PAIR * novel_pairs / listed)
    rows = np.sort(np.random.default_rng(seeds).permutation(nouns)[: example_nouns(nouns, past.members.nnz)])
    weights, rows = _noun_weights(transition, list(features), seeds), rows[share]
    rows = np.union1d(rows[:1], rows[weights[rows] > 0])  # the first, so that there is always a block
    blocks = (_examples(transition, features, each, rates, weights, seeds) for each in blocks_of(rows))
    by_rule = zip(features, zip(*blocks, strict=True), strict=True)
    return {key.novelty: _joined(parts) for key, parts in by_rule}


def _noun_weights(transition: Transition, keys: list[QuestionKey], seed: list[int]) -> NDArray[np.float64]:
    """How many nouns each stands for in the examples of pairs that did not come.

    In a small corpus most nouns have no novel pair and would give no example, so a few of them give more.
    """
    novel = np.max(
        [transition.questions[key].novel_per_noun[: len(transition.past.nouns)] for key in keys], 0
    )
    chance = min(1.0, _OTHERS_A_NOVEL_PAIR * max(novel.sum(), 1) / _OTHERS_A_NOUN / len(novel))
    return np.where(novel > 0, 1, (np.random.default_rng([*seed, 0, 1]).random(len(novel)) < chance) / chance)


def train_network(
    transitions: Sequence[Sequence[Mapping[str, Examples]]], novelty: str, seed: int
) -> Network | None:
    """A rule's network from the examples of some transitions, latest last, given enough novel pairs."""
    joined = (_joined([share[novelty] for share in shares]) for shares in transitions)
    usable = [each for each in joined if each.novel.any()]
    return train(usable, seed) if sum(each.novel.sum() for each in usable) >= FEWEST_NOVEL_PAIRS else None


def _joined(parts: Sequence[Examples]) -> Examples:
    return Examples._make(map(np.concatenate, zip(*parts, strict=True)))


def _examples(
    transition: Transition,
    known: Mapping[QuestionKey, PeriodFeatures],
    rows: NDArray[np.int64],
    rates: Mapping[QuestionKey, float],
    weights: NDArray[np.float64],
    seed: list[int],
) -> list[Examples]:
    """A block's novel pairs on the shortlists, and under each rule a share `rate` of the others."""
    block, found = transition.block(rows), []
    for key, rate in rates.items():
        features = BlockFeatures(known[key], block)
        random = np.random.default_rng([*seed, int(rows[0])])
        listed = np.zeros(features.rough_scores.shape, bool)
        for share in _SHARES:
            columns = np.flatnonzero(random.random(len(block.past.adjectives)) < share)
            listed[shortlist(features, columns)] = True
        nouns, adjectives = np.nonzero(listed)
        novel = transition.questions[key].novel[rows].astype(bool).toarray()[nouns, adjectives]
        kept = novel | (random.random(len(novel)) < rate * weights[rows[nouns]])
        values = features.of_pairs(nouns[kept].astype(np.int32), adjectives[kept].astype(np.int32))
        log_rate = np.full(len(values), np.log(rate), np.float32)
        found.append(Examples(values.astype(np.float16), novel[kept], log_rate))
    return found
