"""A capped sample of each period's sentences, drawn in one pass.

Each sentence gets a key from its own words and the seed, and a period keeps those with the lowest
keys. So the sample depends neither on the order of the files nor on any other period's text.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adnoun.core import ragged
from adnoun.core.fingerprint import scrambled
from adnoun.core.periods import Periods

SENTENCES = pa.schema({"key": pa.uint64(), "words": pa.large_list(pa.int32())})


@dataclass(frozen=True)
class TextSample:
    """`sentences[period]` holds numbers into `words`, sorted by key. `sizes` counts tokens before the cap."""

    words: list[str]
    sentences: dict[int, pa.Table]
    sizes: dict[int, int]


def sample_text(
    batches: Iterable[tuple[NDArray[np.integer], pa.ListArray]], periods: Periods, cap: int, seed: int
) -> TextSample:
    """Sample up to `cap` tokens a period from batches of years and sentences, all inside the periods."""
    numbers: dict[str, int] = {}
    parts = {start: [SENTENCES.empty_table()] for start in periods.starts}
    sizes, waiting = dict.fromkeys(periods.starts, 0), dict.fromkeys(periods.starts, 0)
    for years, sentences in batches:
        rows, starts = _keyed(sentences, numbers, seed), periods.of(years)
        for start in np.unique(starts).tolist():
            parts[start].append(rows.filter(starts == start))
            size = token_count(parts[start][-1])
            sizes[start] += size
            waiting[start] += size
            if waiting[start] > 2 * cap:
                parts[start], waiting[start] = [lowest_keys(parts[start], cap)], cap
    return TextSample(list(numbers), {start: lowest_keys(parts.pop(start), cap) for start in sizes}, sizes)


def lowest_keys(parts: list[pa.Table], cap: int) -> pa.Table:
    """The sentences with the lowest keys, up to the one that reaches `cap` tokens."""
    rows = pa.concat_tables(parts)
    order = np.argsort(rows["key"].to_numpy(), kind="stable")
    return rows.take(first_tokens(rows, order, cap))


def first_tokens(rows: pa.Table, order: NDArray[np.intp], cap: int) -> NDArray[np.intp]:
    """The start of an order of sentences, up to the one that reaches `cap` tokens."""
    lengths = pc.list_value_length(rows["words"]).to_numpy()[order]
    return order[np.cumsum(lengths) - lengths < cap]


def token_count(rows: pa.Table) -> int:
    return pc.sum(pc.list_value_length(rows["words"])).as_py() or 0


def _keyed(sentences: pa.ListArray, numbers: dict[str, int], seed: int) -> pa.Table:
    tokens, bounds = ragged.flatten(sentences)
    distinct, places = ragged.encode(tokens)
    checksums = np.array([zlib.crc32(word.encode()) for word in distinct], np.uint64)
    positions = (np.arange(len(places)) - bounds[ragged.rows_of(bounds)]).astype(np.uint64)
    running = np.cumsum(scrambled(checksums[places] + (positions << 32)))  # wraps around, as a hash should
    sums = np.diff(np.concatenate((np.zeros(1, np.uint64), running))[bounds])
    words = pa.LargeListArray.from_arrays(bounds.astype(np.int64), ragged.numbered(distinct, places, numbers))
    return pa.table([scrambled(sums + np.uint64(seed)), words], schema=SENTENCES)
