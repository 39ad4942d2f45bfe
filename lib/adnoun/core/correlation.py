"""Spearman's rank correlation, with a bootstrap."""

import numpy as np
from numpy.typing import NDArray


def spearman(x: NDArray, y: NDArray, resamples: int = 0, seed: int = 0) -> NDArray[np.float64]:
    """The correlation of two or more cases, and then of each resample; NaN where a side is constant."""
    random, levels = np.random.default_rng(seed), [np.unique(each, return_inverse=True)[1] for each in (x, y)]
    values, weights = np.full(1 + resamples, np.nan), np.ones(len(x))
    for draw in range(len(values)):
        # Ranks follow from how often each value was drawn, so no resample needs sorting.
        tallies = [np.bincount(level, weights) for level in levels]
        a, b = ((np.cumsum(n) - (n + len(x)) / 2)[level] for n, level in zip(tallies, levels, strict=True))
        ab, aa, bb = np.array([weights @ (a * b), weights @ a**2, weights @ b**2]) * (1 / (len(x) - 1))
        if aa and bb:
            values[draw] = np.clip(ab / np.sqrt(aa) / np.sqrt(bb), -1, 1)
        weights = np.bincount(random.integers(len(x), size=len(x)), minlength=len(x)).astype(np.float64)
    return values
