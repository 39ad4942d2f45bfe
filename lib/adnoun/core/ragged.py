"""Lists of lists, held as one flat array and the bounds between its rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def bounds_of(lengths: np.ndarray | list[int]) -> np.ndarray:
    """The bounds of rows with these lengths: row i is `flat[bounds[i]:bounds[i + 1]]`."""
    bounds = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def rows_of(bounds: np.ndarray) -> np.ndarray:
    """The row of each flat item."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def ranges(firsts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members of many ranges of integers, end to end: the number of each one's range, and its value."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (firsts - (np.cumsum(sizes) - sizes))[which]


def flatten(lists: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """A list column's items and bounds."""
    if isinstance(lists, pa.ChunkedArray):
        lists = lists.combine_chunks()
    return lists.flatten(), bounds_of(lists.value_lengths().fill_null(0).to_numpy())


def nest(items: pa.Array | np.ndarray, bounds: np.ndarray) -> pa.ListArray:
    return pa.ListArray.from_arrays(bounds, items)


def encode(words: pa.Array) -> tuple[list[str], np.ndarray]:
    """The distinct words, and each word's place among them. Slow work is then done once for each."""
    encoded = words.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def codes(values: np.ndarray | pa.ChunkedArray) -> np.ndarray:
    """Numbers from 0 that are equal where the values are."""
    whole = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else pa.array(values)
    return whole.dictionary_encode().indices.to_numpy().astype(np.int64)


def distinct(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values' `codes`, and for each code a place that has it."""
    numbers = codes(values)
    places = np.empty(numbers.max(initial=-1) + 1, np.int64)
    places[numbers] = np.arange(len(numbers))
    return numbers, places


def ranks(values: pa.Array) -> np.ndarray:
    """Numbers from 0 that sort as the values do, and are equal where they are. Numbers sort far faster."""
    encoded = values.dictionary_encode()
    return (pc.rank(encoded.dictionary).to_numpy().astype(np.int64) - 1)[encoded.indices.to_numpy()]


def numbered(distinct: list[str], places: np.ndarray, numbers: dict[str, int]) -> np.ndarray:
    """A number for each word, from the result of `encode`. New words are added to `numbers`."""
    return np.array([numbers.setdefault(word, len(numbers)) for word in distinct], np.int32)[places]


def is_among(words: pa.Array, *wanted: str) -> np.ndarray:
    return pc.is_in(words, pa.array(wanted, pa.string())).to_numpy(zero_copy_only=False)
