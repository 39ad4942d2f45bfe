"""How the hot loops are compiled, and how their arrays lie in memory.

A first run waits for each kernel to compile. Array expressions, fancy indexing and searching take seconds
each, so kernels keep to plain loops and leave those to their callers.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, lazy, without the GIL, and cached on disk so that each worker need not compile again."""
    if function is None:
        return partial(kernel, **options)
    options |= {"nogil": True, "no_cfunc_wrapper": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found nowhere to write, as on a read-only executor
        return numba.njit(**options)(function)


def aligned_zeros(rows: int, width: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A matrix that starts on a cache line, so that no vector load of its rows straddles two."""
    spare = np.zeros(rows * width + _CACHE_LINE, dtype)
    skip = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[skip : skip + rows * width].reshape(rows, width)
