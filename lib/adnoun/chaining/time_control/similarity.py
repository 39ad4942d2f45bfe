"""How near a new pair's noun lay to the adjective's earlier nouns, from nothing later than those."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from adnoun.chaining.inputs import PeriodVectors
from adnoun.chaining.time_control.kernels import Floats
from adnoun.chaining.time_control.shuffling import Numbers
from adnoun.chaining.time_control.sightings import Sightings
from adnoun.vectors.ppmi import ppmi_vectors
from adnoun.vectors.space import Vectors, unit_rows

_DIMENSIONS, _LEAST_CONTEXTS = 32, 3
# Vectors are made again once the distinct pairs have grown by this factor.
_GROWTH = 1.2
# A noun is compared with so many that are just rarer, and as many that are just commoner.
_PEERS = 12
# A noun's similarity to another is exp(this × their cosine), as in the exemplar model at a bandwidth of 0.4.
_SHARPNESS = 5


class Earlier(NamedTuple):
    """The matches up to the end of a period, as nouns × adjectives, and vectors for the nouns in `rows`."""

    counts: csr_array
    rows: Numbers
    vectors: Floats


def pasts(sightings: Sightings, undated: Vectors | None) -> Iterator[Earlier]:
    """What is known after each period but the last. Without `undated` vectors, its own counts give them."""
    counts = csr_array((len(sightings.nouns), len(sightings.adjectives)), dtype=np.int64)
    if undated is not None:
        places = undated.rows(sightings.nouns)
        rows, vectors = np.flatnonzero(places >= 0), undated.matrix[places[places >= 0]]
    pairs = 0
    for _, own in zip(sightings.periods.starts[:-1], sightings.by_period(), strict=False):
        counts = counts + own
        if undated is None and counts.nnz >= _GROWTH * pairs:
            (rows, vectors), pairs = ppmi_vectors(counts, _DIMENSIONS, _LEAST_CONTEXTS), counts.nnz
        yield Earlier(counts, rows, vectors)


def nearness(earlier: Earlier, nouns: Numbers, adjectives: Numbers) -> Floats:
    """For each of these unseen pairs, the share of the noun's peers that lie further from the adjective.

    Peers were about as common, and not seen with the adjective either. So a noun picked with no regard for
    meaning has 0.5 on average. NaN stands where the noun has no vector, or the adjective no noun with one.
    """
    near, counts = np.full(len(nouns), np.nan), earlier.counts[earlier.rows]
    if not counts.nnz or not len(nouns):
        return near
    vectors, members = unit_rows(earlier.vectors - earlier.vectors.mean(axis=0)), counts.T.tocsr()
    # Ties are broken at random, as nouns that are neighbours in the alphabet are often related.
    ties = np.random.default_rng(0).random(len(vectors))
    by_frequency = np.lexsort((ties, np.diff(counts.indptr)))
    ranks = np.full(earlier.counts.shape[0], -1)
    ranks[earlier.rows[by_frequency]] = np.arange(len(vectors))
    for pair in np.flatnonzero((ranks[nouns] >= 0) & (np.diff(members.indptr)[adjectives] > 0)):
        own, rank = slice(*members.indptr[adjectives[pair] : adjectives[pair] + 2]), ranks[nouns[pair]]
        compared = by_frequency[max(rank - _PEERS, 0) : rank + _PEERS + 1]
        compared = compared[~np.isin(compared, members.indices[own])]
        similarities = np.exp(_SHARPNESS * (vectors[compared] @ vectors[members.indices[own]].T))
        scores, is_own = similarities @ np.log1p(members.data[own]), compared == by_frequency[rank]
        if len(scores) > 1:
            near[pair] = (1 + np.sign(scores[is_own] - scores[~is_own]).mean()) / 2
    return near


def likeness_to_risers(earlier: Earlier, rises: csr_array, nouns: Numbers, adjectives: Numbers) -> Floats:
    """For each of these pairs, whether those of the adjective's other nouns rise that are like its noun.

    It is a cosine, or NaN where it cannot be measured. `rises` is adjectives × nouns.
    """
    likeness, places = np.full(len(nouns), np.nan), np.full(earlier.counts.shape[0], -1)
    places[earlier.rows] = np.arange(len(earlier.rows))
    for pair in np.flatnonzero(places[nouns] >= 0):
        own = slice(*rises.indptr[adjectives[pair] : adjectives[pair] + 2])
        others = (places[rises.indices[own]] >= 0) & (rises.indices[own] != nouns[pair])
        if others.sum() > 2:
            vectors, rise = earlier.vectors[places[rises.indices[own][others]]], rises.data[own][others]
            centre = vectors.mean(axis=0)
            direction = (rise - rise.mean()) @ vectors
            likeness[pair] = unit_rows(earlier.vectors[places[nouns[pair]]] - centre) @ unit_rows(direction)
    return likeness


def undated_vectors(given: PeriodVectors | None) -> Vectors | None:
    """The nouns' vectors from a user's files, if those are the same for every period.

    Vectors that differ by period were learned on the real dates, and would see across the shuffled ones.
    """
    if given is None or len(given.periods) < 2:
        return None
    first, *others = given.periods
    vectors = given.load(first, "noun")
    for other in (given.load(period, "noun") for period in others):
        if other.words != vectors.words or not np.array_equal(other.matrix, vectors.matrix):
            return None
    return vectors
