"""Two low-rank models of the nouns × adjectives table: the ranker's collaborative signals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from adnoun.chaining.models.similarity import exp32
from adnoun.core.compiled import kernel
from adnoun.core.sampling import chances_by_size
from adnoun.vectors.svd import scaled_left_vectors

Floats = NDArray[np.float32]

_LARGEST_RANK, _PAIRS_A_RANK = 176, 2000
_LOGISTIC_RANK, _EPOCHS, _PENALTY = 126, 4, 18.0
_NOUN_RATE, _ADJECTIVE_RATE, _NOUNS_AT_ONCE = 0.1, 0.07, 512
# A batch of nouns meets about this many adjectives: the common ones, and a sample of the rest.
_ADJECTIVES_AT_ONCE = 2560


def spectral_factors(counts: csr_array) -> tuple[Floats, Floats]:
    """U·√S and V·√S of the log counts, with common words damped."""
    rows, columns = (diags_array((counts.sign().sum(axis=axis) + 5) ** -0.3) for axis in (1, 0))
    weights = csr_array(rows @ counts.log1p() @ columns, dtype=np.float32)
    rank = min(max(counts.nnz // _PAIRS_A_RANK, 14), _LARGEST_RANK)
    scaled, singular = scaled_left_vectors(weights, rank)
    nouns = (scaled / np.sqrt(singular)).astype(np.float32)
    return nouns, ((weights.T @ nouns) / singular).astype(np.float32)


def logistic_factors(counts: csr_array, start: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """Factors whose product is a pair's log odds of having occurred, by Adagrad from the spectral ones.

    The last two columns carry the biases: a noun's against a constant 1, and then an adjective's.
    """
    rank, random = min(start[0].shape[1], _LOGISTIC_RANK), np.random.default_rng(0)
    nouns, adjectives = (np.pad(3 * each[:, :rank], ((0, 0), (0, 2)), constant_values=1) for each in start)
    nouns[:, -2] = np.log1p(counts.sign().sum(axis=1)) - np.log(counts.nnz) / 2
    adjectives[:, -1] = np.log1p(counts.sign().sum(axis=0)) - np.log(counts.nnz) / 2
    penalty = np.array([_PENALTY] * rank + [0, 0], np.float32)
    noun_squares, adjective_squares = np.full_like(nouns, 0.01), np.full_like(adjectives, 0.01)
    degrees = np.bincount(counts.indices, minlength=len(adjectives))
    chances = chances_by_size(degrees + 1, _ADJECTIVES_AT_ONCE).astype(np.float32)
    for _ in range(_EPOCHS):
        for rows in np.array_split(random.permutation(len(nouns)), len(nouns) // _NOUNS_AT_ONCE + 1):
            columns = np.flatnonzero(random.random(len(chances)) < chances)
            some, squares, occurred = nouns[rows], noun_squares[rows], counts[rows][:, columns].tocoo()
            met, weights = adjectives[columns], 1 / chances[columns, None]
            # A noun comes round once an epoch and an adjective in many batches, so nouns take two steps.
            for step in range(2):
                errors = _errors(some, met, occurred.row, occurred.col)
                if step:
                    slope = errors.T @ some + penalty * met * (len(rows) / len(nouns))
                    slope[:, -2] = 0
                    adjective_squares[columns] += slope**2
                    met -= _ADJECTIVE_RATE * slope / np.sqrt(adjective_squares[columns])
                slope = errors @ (met * weights) + penalty * some
                slope[:, -1] = 0
                squares += (slope**2 + np.mean(slope**2, axis=1, keepdims=True)) / 2
                some -= _NOUN_RATE * slope / np.sqrt(squares)
            nouns[rows], noun_squares[rows], adjectives[columns] = some, squares, met
    return nouns, adjectives


def _errors(nouns: Floats, adjectives: Floats, rows: NDArray, columns: NDArray) -> Floats:
    """Each pair's modelled chance, less 1 where it occurred."""
    errors: Floats = nouns @ adjectives.T
    _to_chances(errors.ravel())
    errors[rows, columns] -= 1
    return errors


@kernel(fastmath={"contract", "nnan", "ninf", "nsz"}, error_model="numpy")
def _to_chances(log_odds: Any) -> None:
    """No chance is so small that products of it are subnormal, which would be slow."""
    one, limit = np.float32(1), np.float32(30)
    for i in range(len(log_odds)):
        log_odds[i] = one / (one + exp32(min(max(-log_odds[i], -limit), limit)))
