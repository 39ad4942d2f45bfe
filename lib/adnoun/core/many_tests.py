"""Adjusting p-values for their number. SciPy has one of these too, but takes a second to import."""

import numpy as np
from numpy.typing import NDArray


def false_discovery_rates(
    p: NDArray[np.floating], times: NDArray[np.integer] | None = None
) -> NDArray[np.float64]:
    """Benjamini and Hochberg's q for each p. Each stands for so many `times` the same test, or for one."""
    order, q = np.argsort(p), np.empty(len(p))
    tests = np.arange(1, len(p) + 1) if times is None else np.cumsum(times[order])
    q[order] = np.fmin.accumulate((p[order] * tests.max(initial=0) / tests)[::-1])[::-1]
    return q


def allowing_for_all(p: NDArray[np.floating]) -> NDArray[np.float64]:
    """Holm's adjustment, which bounds the chance of even one false finding."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
