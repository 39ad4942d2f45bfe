"""A block: a few nouns that are scored together, with the distances that all models share."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.models.neighbours import nearest_others
from adnoun.chaining.models.past import Past, squared_norms
from adnoun.chaining.models.similarity import (
    TILE_WIDTH,
    distance_tiles,
    products_to_distances,
)

BLOCK_SIZE = 4 * TILE_WIDTH
# So many nouns' products with a block are still in the cache when they are turned into distances.
_ROWS_AT_ONCE = 1024
# The ranker wants so many neighbours, and one search serves it and the k-nn models.
NEIGHBOURS = 48

T = TypeVar("T")


class Block:
    """Up to BLOCK_SIZE nouns, with their `vectors`.

    `rows` are their places in `past.nouns`. A noun that has a vector but was not yet attested has a row
    past the end of that list.
    """

    def __init__(self, past: Past, rows: NDArray[np.int64], vectors: NDArray[np.float32]) -> None:
        self.past, self.rows, self.vectors = past, rows, vectors
        # BLAS rounds differently for other shapes, and a noun's scores must not depend on the others.
        self._padded = np.zeros((BLOCK_SIZE, vectors.shape[1]), np.float32)
        self._padded[: len(rows)] = vectors
        self._norms = squared_norms(self._padded)
        self._kept: dict[Hashable, Any] = {}
        self._neighbours = np.empty((len(rows), 0), np.int32)

    def __len__(self) -> int:
        return len(self.rows)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, remembered under `key`, for work that several bandwidths or models need."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    # No cached_property, whose one lock for all blocks would make threads take turns before Python 3.12.
    @property
    def tiles(self) -> NDArray[np.float32]:
        """Squared distances to `past.nouns`, as tiles × past nouns × TILE_WIDTH."""
        return self.once(Block._tiles, self._tiles)

    def _tiles(self) -> NDArray[np.float32]:
        known = self.past.vectors
        tiles = np.empty((-(-len(self) // TILE_WIDTH), len(known), TILE_WIDTH), np.float32)
        for first in range(0, len(known), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            distance_tiles(
                known[some] @ self._padded.T, self.past.squared_norms[some], self._norms, tiles, first
            )
        return tiles

    @property
    def distances(self) -> NDArray[np.float32]:
        """Squared distances, as this block's nouns × `past.nouns`."""
        return self.once(Block._distances, self._distances)

    def _distances(self) -> NDArray[np.float32]:
        return self.tiles.transpose(0, 2, 1).reshape(-1, len(self.past.nouns))[: len(self)]

    def distances_to(self, points: NDArray[np.floating]) -> NDArray[np.float32]:
        """Squared distances, as this block's nouns × `points`."""
        distances = (self._padded @ points.T)[: len(self)]
        products_to_distances(distances, self._norms, squared_norms(points))
        return distances

    def neighbours(self, k: int) -> NDArray[np.int32]:
        """The rows of each noun's k nearest other nouns, nearest first; -1 where there are too few."""
        k = min(k, len(self.past.nouns))
        if k > self._neighbours.shape[1]:
            self._neighbours = nearest_others(self.tiles, self.rows, max(k, NEIGHBOURS))
        return np.ascontiguousarray(self._neighbours[:, :k])
