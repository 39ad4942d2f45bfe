"""What the ranker knows of a pair: chaining scores, frequencies, their trends and collaborative signals.

Trends are differences that are exactly 0 in a study's first period. A network trained on that period alone
therefore ignores them, instead of meeting values that it never saw.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from adnoun.chaining.models.block import NEIGHBOURS, Block
from adnoun.chaining.models.paper import Exemplar
from adnoun.chaining.models.past import centres
from adnoun.chaining.ranker.factors import Floats, logistic_factors, spectral_factors
from adnoun.core.compiled import kernel

_NEAREST = 10
_ROUGH_BANDWIDTH = 0.06


class WordFeatures(NamedTuple):
    """A row for each noun, or for each adjective.

    Factors and odds are low-rank models of all pairs so far, so no adjective × adjective matrix exists.
    """

    traits: Floats
    factors: Floats
    odds: Floats


class PeriodFeatures(NamedTuple):
    """What is worked out once a period and rule. `nouns` end in one more row, for nouns not yet attested."""

    nouns: WordFeatures
    adjectives: WordFeatures
    prototype_drifts: Floats
    partners: csr_array


def period_features(vectors: Floats, members: csr_array, now: csr_array, ever: csr_array) -> PeriodFeatures:
    """The features that follow from the adjectives × nouns counts of the members, and of the sightings.

    `now` has those of this period, and `ever` those of all so far.
    """
    fresh = now - now * (ever - now).sign()
    partners = ever.T.tocsr()
    noun_factors, adjective_factors = spectral = spectral_factors(partners)
    noun_odds, adjective_odds = logistic_factors(partners, spectral)
    members_only, so_far = centres(vectors, members), centres(vectors, ever)
    # An adjective that is only remembered has no sighting now.
    prototypes = np.where(_degrees(now)[:, None] > 0, centres(vectors, now), so_far)
    drifts = [
        so_far - prototypes,
        (centres(vectors, fresh) - prototypes) * (_degrees(fresh) > 0)[:, None],
        prototypes - members_only,
    ]
    tightness = np.square(prototypes).sum(axis=1)
    # How this period's sightings differ from the members, from which the chaining scores come.
    added = (
        np.log(np.maximum(_degrees(now), 0.5) / _degrees(members)),
        tightness - np.square(members_only).sum(axis=1),
    )
    noun_traits = _traits(now.T.tocsr(), partners, fresh.T.tocsr(), noun_factors)
    adjective_traits = np.column_stack([_traits(now, ever, fresh, adjective_factors), tightness, *added])
    nouns = WordFeatures(
        np.pad(_relative(noun_traits, _degrees(partners)), ((0, 1), (0, 0))),
        np.pad(noun_factors, ((0, 1), (0, 0))),
        np.vstack([noun_odds, noun_odds[np.argmin(_degrees(partners))]]),
    )
    adjectives = WordFeatures(_relative(adjective_traits, _degrees(ever)), adjective_factors, adjective_odds)
    return PeriodFeatures(nouns, adjectives, np.stack(drifts), partners.astype(bool))


def _degrees(counts: csr_array) -> Floats:
    return np.diff(counts.indptr).astype(np.float32)


def _traits(now: csr_array, ever: csr_array, fresh: csr_array, factors: Floats) -> Floats:
    """For each row's word: how common it is, how many of its partners are rare or new, and the trends."""
    partners, matches = np.log1p(_degrees(ever)), np.log1p(ever.sum(axis=1))
    reach = np.log1p(ever.sign().sum(axis=0))
    damped = ever.log1p().sum(axis=1)
    traits = [
        partners,
        matches,
        np.log1p(damped),
        # Like the share of words seen once, this tells how readily a word takes partners it never had.
        (ever.power(-2.0).sum(axis=1) + 0.1) / (_degrees(ever) + 1),
        (ever.sign() @ reach) / np.maximum(_degrees(ever), 1),
        np.log(np.square(factors).sum(axis=1) + 1e-6),
        np.log1p(_degrees(now)) - partners,
        np.log1p(now.sum(axis=1)) - matches,
        np.log1p(now.log1p().sum(axis=1)) - np.log1p(damped),
        np.log1p(_degrees(fresh)) - partners,
        np.log1p(fresh.sum(axis=1)) - matches,
    ]
    return np.column_stack(traits).astype(np.float32)


def _relative(traits: Floats, weights: Floats) -> Floats:
    """The traits standardised within the period, so that a corpus's growth keeps them in range."""
    centred = traits - np.average(traits, axis=0, weights=weights)
    return (centred / np.sqrt(np.average(centred**2, axis=0, weights=weights) + 1e-3)).astype(np.float32)


class BlockFeatures:
    """The features of one block's pairs. `rough_scores` rank every adjective, for the shortlist."""

    def __init__(self, evidence: PeriodFeatures, block: Block) -> None:
        # Not the block itself, which keeps this object: such a cycle would hold every block's matrices.
        self.known, self._vectors = evidence, block.vectors
        self.rows = np.minimum(block.rows, len(block.past.nouns))
        self._exemplar, self._prototype, self.rough_scores = block.once(_chaining, lambda: _chaining(block))
        partners = evidence.partners
        self._votes, self._surroundings = _neighbourhood(
            block.tiles, block.neighbours(NEIGHBOURS), partners.indptr, partners.indices, partners.shape[1]
        )

    def of_pairs(self, nouns: NDArray[np.integer], adjectives: NDArray[np.integer]) -> Floats:
        """A row of features for each pair. `nouns` are places in the block."""
        traits, factors, odds = (matrix[self.rows] for matrix in self.known.nouns)
        words = WordFeatures(np.hstack([traits, self._surroundings]), factors, odds), self.known.adjectives
        scores = self._exemplar, self._prototype, self._votes
        return _pair_features(nouns, adjectives, words, scores, self._vectors, self.known.prototype_drifts)


def _chaining(block: Block) -> tuple[Any, Floats, Floats]:
    """The exemplar scores, the distances to the prototypes, and their blend. Both rules share them."""
    past, exemplar = block.past, Exemplar().score(None, block, Exemplar.bandwidth)
    prototype = block.once(id(past.prototypes), lambda: block.distances_to(past.prototypes))
    blend = prototype * np.float32(-1 / _ROUGH_BANDWIDTH)
    blend += np.log(past.sizes, dtype=np.float32)
    blend += exemplar
    blend *= np.float32(0.5)
    return exemplar, prototype, blend


@kernel(fastmath=True)
def _neighbourhood(tiles: Any, neighbours: Any, starts: Any, partners: Any, width: int) -> Any:
    """The share of each noun's nearest, and of its wider neighbours, that ever took each adjective."""
    votes = np.zeros((len(neighbours), width, 2), np.float32)
    surroundings = np.zeros((len(neighbours), 3), np.float32)
    for noun in range(len(neighbours)):
        distances = tiles[noun // tiles.shape[2], :, noun % tiles.shape[2]]
        others = neighbours[noun][neighbours[noun] >= 0]
        weights = np.exp(-distances[others] / 0.2)
        weights /= weights.sum() + 1e-30
        for rank, other in enumerate(others):
            near, wide = np.float32((rank < _NEAREST) / _NEAREST), np.float32(weights[rank])
            for at in range(starts[other], starts[other + 1]):
                votes[noun, np.uint32(partners[at]), 0] += near
                votes[noun, np.uint32(partners[at]), 1] += wide
            reach = np.log1p(starts[other + 1] - starts[other])
            surroundings[noun, 0] += near * reach
            surroundings[noun, 1] += wide * reach
            surroundings[noun, 2] += near * distances[other]
    return votes, surroundings


@kernel(fastmath=True, inline="always")
def _dot(left: Any, right: Any) -> Any:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel(fastmath=True, inline="always")
def _squashed(value: Any) -> Any:
    """The value, nearly unchanged near 0 and shrunk to its square root far from it."""
    return value / np.sqrt(np.float32(1) + abs(value))


@kernel(fastmath=True)
def _pair_features(nouns: Any, adjectives: Any, words: Any, scores: Any, vectors: Any, drifts: Any) -> Any:
    (noun_traits, noun_factors, noun_odds), (adjective_traits, adjective_factors, adjective_odds) = words
    exemplar, prototype, votes = scores
    first, second = noun_traits.shape[1], adjective_traits.shape[1]
    features = np.empty((len(nouns), 11 + first + second), np.float32)
    rank = noun_factors.shape[1]
    cuts = (0, rank // 11, rank * 4 // 11, rank)
    for pair in range(len(nouns)):
        noun, adjective = nouns[pair], adjectives[pair]
        features[pair, 0] = exemplar[noun, adjective]
        features[pair, 1] = prototype[noun, adjective]
        features[pair, 9] = _dot(noun_odds[noun], adjective_odds[adjective])
        features[pair, 10] = _dot(vectors[noun], drifts[2, adjective])
        rebuilt = np.float32(0)
        for i in range(3):
            rebuilt += _dot(
                noun_factors[noun, cuts[i] : cuts[i + 1]], adjective_factors[adjective, cuts[i] : cuts[i + 1]]
            )
            features[pair, 2 + i] = _squashed(_squashed(np.float32(300) * rebuilt))
        for i in range(2):
            features[pair, 5 + i] = np.sqrt(np.sqrt(votes[noun, adjective, i] + np.float32(0.003)))
            features[pair, 7 + i] = _dot(vectors[noun], drifts[i, adjective])
        for i in range(first):
            features[pair, 11 + i] = noun_traits[noun, i]
        for i in range(second):
            features[pair, 11 + first + i] = adjective_traits[adjective, i]
    return features
