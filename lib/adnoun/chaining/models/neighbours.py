"""The compiled loops that find a noun's nearest others in the tiles of distances, and count their votes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from adnoun.chaining.models.similarity import FARTHEST, TILE_WIDTH, take_logs
from adnoun.core.compiled import kernel

# The nearest nouns are sought in this many interleaved groups, most of which their minimum rules out.
_GROUPS = 512


@kernel
def nearest_others(tiles: Any, selves: Any, k: int) -> Any:
    """Each noun's k nearest, nearest first and ties by row, without itself; -1 where there are too few."""
    found, keys = np.full((len(selves), k), -1, np.int32), np.empty(k + 1, np.int64)
    minima = np.empty(max(_GROUPS, 2 * k) * TILE_WIDTH, np.float32)
    groups = len(minima) // TILE_WIDTH
    for first in range(0, len(selves), TILE_WIDTH):
        tile = tiles[first // TILE_WIDTH]
        _least_by_group(tile.ravel(), minima)
        for lane in range(min(TILE_WIDTH, len(selves) - first)):
            own, size = minima[lane::TILE_WIDTH].copy(), 0
            radius = _radius(own, k + 1)
            for group in range(groups):
                for other in range(group, len(tile) if own[group] < radius else 0, groups):
                    if tile[other, lane] < radius and other != selves[first + lane]:
                        _insert(keys, size, tile[other, lane], other)
                        size = min(size + 1, k)
            for rank in range(size):
                found[first + lane, rank] = keys[rank] & 0xFFFFFFFF
    return found


@kernel(inline="always")
def _insert(keys: Any, size: int, distance: Any, row: int) -> None:
    """Put a row among the first `size` keys. The bits of a distance sort as it does, as none is negative."""
    key, place = np.int64(np.float32(distance).view(np.int32)) << 32 | row, size
    while place and keys[np.uint32(place - 1)] > key:
        keys[np.uint32(place)], place = keys[np.uint32(place - 1)], place - 1
    keys[np.uint32(place)] = key


@kernel
def _least_by_group(values: Any, minima: Any) -> None:
    for group in range(len(minima)):
        minima[group] = np.inf
    for first in range(0, len(values), len(minima)):
        some = values[first : first + len(minima)]
        for group in range(len(some)):
            minima[group] = some[group] if some[group] < minima[group] else minima[group]


@kernel
def _radius(distances: Any, k: int) -> Any:
    """A short distance that k of these lie within, by bisection; or infinity."""
    radius, trial = np.float32(np.inf), np.float32(FARTHEST / 2)
    for turn in range(12):
        within, step = np.int32(0), np.float32(FARTHEST / (4 << turn))
        for place in range(len(distances)):
            within = np.int32(within + (distances[place] < trial))
        radius, trial = (trial, trial - step) if within >= k else (radius, trial + step)
    return radius


def log_votes(
    neighbours: NDArray[np.int32], by_noun: csr_array, weights: NDArray[np.float32] | None = None
) -> NDArray[np.float32]:
    """The log of how many of each noun's neighbours have each adjective, or of the sum of their `weights`."""
    votes = _votes(neighbours, by_noun.indptr, by_noun.indices, by_noun.shape[1], weights)
    take_logs(votes, np.float32(0))
    return votes


@kernel
def _votes(neighbours: Any, starts: Any, adjectives: Any, width: int, weights: Any) -> Any:
    votes = np.zeros((len(neighbours), width), np.float32)
    for noun in range(len(neighbours)):
        for other in neighbours[noun]:
            if other >= 0:
                for at in range(starts[other], starts[other + 1]):
                    votes[noun, adjectives[at]] += np.float32(1) if weights is None else weights[at]
    return votes
