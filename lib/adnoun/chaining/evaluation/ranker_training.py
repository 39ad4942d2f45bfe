"""Training the ranker: examples from each transition, and a network for each period from those before it."""

import math
from collections.abc import Collection, Mapping
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from adnoun.chaining.evaluation.transition import QuestionKey, Transition
from adnoun.chaining.evaluation.workers import BlockWork, RunTasks, map_blocks
from adnoun.chaining.ranker.features import BlockFeatures
from adnoun.chaining.ranker.model import SHORTLIST, SHORTLIST_A_PARTNER, Ranker, shortlist
from adnoun.chaining.ranker.network import Examples, Network, train

TRANSITIONS = 3
FEWEST_NOVEL_PAIRS = 50
# Of a larger transition, a sample of nouns with about this many memberships gives the examples.
_MOST_MEMBER_PAIRS = 1_000_000
_OTHERS_A_NOVEL_PAIR = 4
# Shortlists are also drawn from random shares of the adjectives, as a small set's would be.
_SHARES = (1, 1 / 8, 1 / 64)


class RankerTraining:
    """Trains the `networks`, which are keyed by rule and by the period before the one they predict."""

    def __init__(
        self, keys: list[QuestionKey], predicted: Collection[int], period_length: int, seed: int
    ) -> None:
        """`keys` ask about every adjective, one under each rule."""
        self.keys, self._length, self._seed = keys, period_length, seed
        self._wanted = {period - period_length for period in predicted}
        self._examples: dict[tuple[str, int], Examples] = {}
        self.networks: dict[tuple[str, int], Network] = {}

    def learns_from(self, period: int) -> bool:
        return any(period + later * self._length in self._wanted for later in range(1, TRANSITIONS + 1))

    def learn(self, transitions: Mapping[int, Transition], run: RunTasks) -> None:
        """Take examples from these transitions, and train the networks that they predict with."""
        work_items = {
            period: self._sampling(transitions[period]) for period in transitions if self.learns_from(period)
        }
        for period, blocks in zip(work_items, map_blocks(run, list(work_items.values())), strict=True):
            for key, parts in zip(self.keys, zip(*blocks, strict=True), strict=True):
                examples = Examples._make(map(np.concatenate, zip(*parts, strict=True)))
                if examples.novel.any():
                    self._examples[key.novelty, period] = examples
        self.networks = {}
        # More threads only slow such small products, and would change their rounding.
        with threadpool_limits(1):
            for period, key in product(self._wanted.intersection(transitions), self.keys):
                earlier = range(period - TRANSITIONS * self._length, period, self._length)
                slots = [(key.novelty, start) for start in earlier]
                usable = [self._examples[slot] for slot in slots if slot in self._examples]
                if sum(each.novel.sum() for each in usable) >= FEWEST_NOVEL_PAIRS:
                    self.networks[key.novelty, period] = train(usable, self._seed)
        oldest = max(transitions) - (TRANSITIONS - 1) * self._length
        self._examples = {slot: each for slot, each in self._examples.items() if slot[1] >= oldest}

    def _sampling(self, transition: Transition) -> BlockWork:
        """The nouns to take examples from, and for each rule the share of other pairs to keep."""
        past, seed = transition.past, [self._seed, abs(transition.past.period)]
        nouns, rates = len(past.nouns), {}
        for key in self.keys:
            partners = transition.fitted[Ranker.name][key.novelty].partners.nnz
            sizes = [nouns * SHORTLIST + SHORTLIST_A_PARTNER * share * partners for share in _SHARES]
            listed = sum(map(min, sizes, [nouns * share * len(past.adjectives) for share in _SHARES]))
            novel_pairs = max(int(transition.questions[key].novel.indptr[nouns]), 1)
            rates[key] = min(1.0, _OTHERS_A_NOVEL_PAIR * novel_pairs / listed)
        wanted = math.ceil(nouns * _MOST_MEMBER_PAIRS / past.members.nnz)
        rows = np.sort(np.random.default_rng(seed).permutation(nouns)[:wanted])
        return BlockWork(past.period, rows, partial(_examples, rates=rates, seed=seed))


def _examples(
    transition: Transition, rows: NDArray[np.int64], rates: Mapping[QuestionKey, float], seed: list[int]
) -> list[Examples]:
    block, found = transition.block(rows), []
    for key, rate in rates.items():
        features = BlockFeatures(transition.fitted[Ranker.name][key.novelty], block)
        random = np.random.default_rng([*seed, int(rows[0])])
        listed = np.zeros(features.rough_scores.shape, bool)
        for share in _SHARES:
            columns = np.flatnonzero(random.random(len(block.past.adjectives)) < share)
            listed[shortlist(features, columns)] = True
        nouns, adjectives = np.nonzero(listed)
        novel = transition.questions[key].novel[rows].astype(bool).toarray()[nouns, adjectives]
        kept = novel | (random.random(len(novel)) < rate)
        values = features.of_pairs(nouns[kept].astype(np.int32), adjectives[kept].astype(np.int32))
        log_rate = np.full(len(values), np.log(rate), np.float32)
        found.append(Examples(values.astype(np.float16), novel[kept], log_rate))
    return found
