"""Samples in which an item's chance grows with its size."""

import numpy as np
from numpy.typing import NDArray


def chances_by_size(sizes: NDArray[np.integer], wanted: int) -> NDArray[np.float64]:
    """Chances in proportion to the sizes, but at most 1, that sum to `wanted` if there are so many items."""
    if np.count_nonzero(sizes) <= wanted:
        return (sizes > 0).astype(np.float64)
    falling = np.sort(sizes)[::-1].astype(np.int64)
    # If the largest i are certain, the others share the places that are left.
    rates = (wanted - np.arange(wanted)) / np.cumsum(falling[::-1])[::-1][:wanted]
    return np.minimum(sizes * rates[np.argmax(rates * falling[:wanted] <= 1)], 1)
