"""What is measured under one draw of the dates. Each result is a list with an item for each set and rule."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from adnoun.chaining.time_control.comparison import Nearness
from adnoun.chaining.time_control.evidence import Evidence, NewPairs
from adnoun.chaining.time_control.kernels import Floats
from adnoun.chaining.time_control.shuffling import Numbers
from adnoun.chaining.time_control.sightings import Sightings
from adnoun.chaining.time_control.similarity import Earlier, likeness_to_risers, nearness
from adnoun.settings.chaining import ChainingSettings

# Added to the opportunities of two draws before one is divided by the other, as both may be next to nothing.
LEAST_OPPORTUNITY = 1.0


class Totals(NamedTuple):
    """The number and weight of the lasting new pairs, and the weight that the dates leave open to chance."""

    number: int
    weight: float
    opportunity: float


class Turnover(NamedTuple):
    """The pairs that were lost, and each adjective's sum of its new pairs' weight × likeness to risers."""

    lost: Totals
    likeness: Floats


@dataclass(frozen=True)
class Measurer:
    """Measures these sightings under any dates. `sets` has each set's words, or None for all."""

    sightings: Sightings
    scored: Sequence[int]
    sets: Mapping[str, Sequence[str] | None]
    settings: ChainingSettings

    @cached_property
    def of_sets(self) -> list[NDArray[np.bool_]]:
        """For each set, whether each pair is of it."""
        adjectives = self.sightings.adjectives
        listed = (set(adjectives if words is None else words) for words in self.sets.values())
        return [
            np.array([word in own for word in adjectives])[self.sightings.pair_adjectives] for own in listed
        ]

    def totals(self, dates: Numbers) -> list[Totals]:
        return self._totals(self._evidence(dates))

    def nearness(self, dates: Numbers, known: Sequence[Earlier]) -> list[Nearness]:
        """`known` has what was known after each period, under these dates."""
        found, adjectives = self._evidence(dates).new_pairs(), self.sightings.pair_adjectives
        near = np.full(len(adjectives), np.nan)
        for earlier, pairs in _before_first_seen(found, known):
            near[pairs] = nearness(earlier, self.sightings.pair_nouns[pairs], adjectives[pairs])
        return [
            Nearness.of(new.weights, near[new.pairs], adjectives[new.pairs]) for new in self._by_row(found)
        ]

    def turnover(self, known: Sequence[Earlier], least_likeness: float) -> list[Turnover]:
        """Under the real dates. A lost pair is one that would be new and lasting if time ran backwards."""
        sightings, periods, shared = (
            self.sightings,
            len(self.sightings.periods.starts),
            self.sightings.shared_pairs,
        )
        nouns, adjectives = sightings.pair_nouns, sightings.pair_adjectives
        forwards = self._evidence(sightings.dates)
        backwards = Evidence(sightings, periods - 1 - sightings.dates, periods - self._scored, self.settings)
        entries = forwards.rises()[shared], (adjectives[shared], nouns[shared])
        rises = csr_array(entries, (len(sightings.adjectives), len(sightings.nouns)))
        found, likeness = forwards.new_pairs(), np.zeros(len(nouns))
        for earlier, pairs in _before_first_seen(found, known):
            measured = likeness_to_risers(earlier, rises, nouns[pairs], adjectives[pairs])
            likeness[pairs] = np.nan_to_num(measured - least_likeness)
        sums = (
            np.bincount(
                adjectives[new.pairs], new.weights * likeness[new.pairs], len(sightings.adjectives)
            ).astype(np.float64)
            for new in self._by_row(found)
        )
        return list(map(Turnover, self._totals(backwards), sums))

    @property
    def _scored(self) -> Numbers:
        return np.searchsorted(self.sightings.periods.starts, self.scored)

    def _evidence(self, dates: Numbers) -> Evidence:
        return Evidence(self.sightings, dates, self._scored, self.settings)

    def _totals(self, evidence: Evidence) -> list[Totals]:
        each = evidence.opportunities()
        by_row = np.repeat(
            [LEAST_OPPORTUNITY + each @ own for own in self.of_sets], len(self.settings.novelty)
        )
        found = zip(self._by_row(evidence.new_pairs()), by_row, strict=True)
        return [Totals(len(new.pairs), new.weights.sum(), opportunity) for new, opportunity in found]

    def _by_row(self, by_rule: list[NewPairs]) -> Iterator[NewPairs]:
        for own, new in product(self.of_sets, by_rule):
            kept = own[new.pairs]
            yield NewPairs(new.pairs[kept], new.weights[kept], new.first_seen[kept])


def _before_first_seen(found: list[NewPairs], known: Sequence[Earlier]) -> Iterator[tuple[Earlier, Numbers]]:
    """The new pairs by what was known before their first sighting, so that no vector depends on them."""
    for period, earlier in enumerate(known, 1):
        if len(pairs := np.unique(np.concatenate([new.pairs[new.first_seen == period] for new in found]))):
            yield earlier, pairs
