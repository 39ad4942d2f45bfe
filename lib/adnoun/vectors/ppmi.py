"""Vectors from counts: positive pointwise mutual information, reduced by SVD."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from adnoun.vectors.space import unit_rows

if TYPE_CHECKING:  # `adnoun detect` needs only `positive_pmi`, and must not wait for SciPy or numba
    from scipy.sparse import csr_array

_CONTEXT_SMOOTHING = 0.75
_PAIRS_A_DIMENSION = 4000


def positive_pmi(seen: NDArray, expected: NDArray, pseudo_count: float = 0) -> NDArray:
    """log(seen / expected), or 0 if that is less. `pseudo_count`, added to both, damps chance meetings."""
    return np.log(np.maximum((seen + pseudo_count) / (expected + pseudo_count), 1))


def ppmi(counts: "csr_array") -> "csr_array":
    """The PPMI of log(1 + count), with the columns' margin raised to 0.75."""
    weights = counts.astype(np.float64).log1p()
    contexts = weights.sum(axis=0) ** _CONTEXT_SMOOTHING
    expected = np.repeat(weights.sum(axis=1), np.diff(weights.indptr)) * contexts[weights.indices]
    pmi = positive_pmi(weights.data * contexts.sum(), expected)
    weights.data = np.where(pmi > 1e-9, pmi, 0).astype(np.float32)  # anything less is a rounded 0
    weights.eliminate_zeros()
    return weights


def ppmi_vectors(counts: "csr_array", dimensions: int, min_contexts: int) -> tuple[NDArray[np.intp], NDArray]:
    """The rows of `counts` that have enough contexts, and their unit vectors U·√S.

    Empty rows and columns change no bit of the result, so words of later periods may be among them.
    """
    from adnoun.vectors.svd import scaled_left_vectors

    rows = np.flatnonzero(np.diff(counts.indptr) >= min_contexts)
    weights = ppmi(counts[rows])
    informative = np.flatnonzero(np.diff(weights.indptr))
    if not len(informative):
        return informative, np.empty((0, dimensions), np.float32)
    weights = weights[informative][:, np.flatnonzero(np.bincount(weights.indices))]
    scaled, singular = scaled_left_vectors(weights, dimensions)
    vectors = np.zeros((len(scaled), dimensions), np.float32)
    vectors[:, : len(singular)] = scaled / np.sqrt(singular)
    # A word whose contexts lie wholly outside the kept dimensions has only rounding for a direction.
    captured = np.linalg.norm(scaled, axis=1) > 1e-3 * np.sqrt(weights.power(2).sum(axis=1))
    return rows[informative[captured]], unit_rows(vectors[captured])


def suitable_dimensions(pairs: int) -> int:
    """The dimensions that a table of this many distinct pairs can fill. More would hold only noise."""
    return min(max(pairs // _PAIRS_A_DIMENSION, 32), 300)
