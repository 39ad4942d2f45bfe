"""A sample of a source's rows, and the counts that another source has for the sampled pairs and years."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.fingerprint import scrambled
from adnoun.core.pair_batches import SCHEMA, add_up


@dataclass(frozen=True)
class PairSample:
    """Some of a source's pairs and years, in that order, each with its whole count and its `row_key`.

    Two sources have the same `checksum` if they give the same counts, in whatever order and however split.
    """

    rows: pa.Table
    checksum: int


def take_sample(batches: Iterable[pa.RecordBatch], size: int) -> PairSample:
    """The rows with the smallest keys: a random choice that does not depend on the order of the rows."""
    kept = [SCHEMA.append(pa.field("row_key", pa.uint64())).empty_table()]
    limit, checksum = np.uint64(2**64 - 1), 0
    for batch in batches:
        keys = row_keys(batch)
        checksum += int((keys * batch["count"].to_numpy().astype(np.uint64)).sum())
        if len(smallest := _distinct(keys[keys <= limit])) > size:
            limit = smallest[size - 1]
        chosen = np.flatnonzero(keys <= limit)
        kept.append(pa.table(batch.take(chosen)).cast(SCHEMA).append_column("row_key", [keys[chosen]]))
    rows = add_up(pa.concat_tables(kept), ["row_key", *SCHEMA.names[:3]]).sort_by("row_key").slice(0, size)
    return PairSample(rows.sort_by([(name, "ascending") for name in SCHEMA.names[:3]]), checksum % 2**64)


def counts_of(batches: Iterable[pa.RecordBatch], wanted: np.ndarray) -> np.ndarray:
    """A source's count for each of these sorted, distinct keys; 0 where it has none."""
    found = np.zeros(len(wanted), np.int64)
    # A look at a key's last bits rules out most rows, many times faster than a search would.
    mask = np.uint64((1 << 20) - 1)
    possible = np.zeros(mask + 1, bool)
    possible[(wanted & mask).view(np.int64)] = True
    for batch in batches:
        keys = row_keys(batch)
        rows = np.flatnonzero(possible[(keys & mask).view(np.int64)])
        places = np.searchsorted(wanted, keys[rows]).clip(max=len(wanted) - 1)
        hit = wanted[places] == keys[rows]
        np.add.at(found, places[hit], batch["count"].to_numpy()[rows[hit]])
    return found


def row_keys(batch: pa.RecordBatch) -> np.ndarray:
    """For each row, a hash of its pair and year."""
    years = batch["year"].fill_null(-1).to_numpy().astype(np.uint64)
    return scrambled(3 * _word_hashes(batch["adjective"]) + _word_hashes(batch["noun"]) + years)


def _word_hashes(words: pa.Array) -> np.ndarray:
    encoded = pc.dictionary_encode(words)
    distinct = encoded.dictionary
    if not len(distinct):
        return np.zeros(0, np.uint64)
    _, offsets, data = distinct.buffers()
    bounds = np.frombuffer(offsets, np.int32)[distinct.offset : distinct.offset + len(distinct) + 1]
    letters = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]
    places = np.arange(bounds[0], bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))
    sums = np.cumsum(scrambled(np.append(0, 256 * (places + 1) + letters).astype(np.uint64)))
    return scrambled(np.diff(sums[bounds - bounds[0]]))[encoded.indices.to_numpy()]


def _distinct(keys: np.ndarray) -> np.ndarray:
    """As `np.unique`, which is several times slower."""
    keys = np.sort(keys)
    return np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
