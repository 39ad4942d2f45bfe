"""Batches of counted pairs, as every reader of counts gives them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

SCHEMA = pa.schema(
    [("adjective", pa.string()), ("noun", pa.string()), ("year", pa.int32()), ("count", pa.int64())]
)


@dataclass
class PartFacts:
    """What reading one source found. The readers fill it in, and it is stored with the source's part.

    A count table has `rows` and `matches`, and a shard also `lines`, `editions` and whether any line is a
    `tagged` pair. A file of yearly totals has only `totals`: each year with its number of tokens.
    """

    rows: int | None = None
    matches: int | None = None
    lines: int | None = None
    editions: list[int] | None = None
    tagged: bool | None = None
    totals: list[tuple[int, int]] | None = None


def add_up(rows: pa.Table, keys: list[str]) -> pa.Table:
    """One row for each value of the columns `keys`, with the sum of its `count`."""
    sums = rows.group_by(keys, use_threads=False).aggregate([("count", "sum")])
    return sums.rename_columns([*keys, "count"])


def tallied(batches: Iterable[pa.RecordBatch], facts: PartFacts) -> Iterator[pa.RecordBatch]:
    """Pass the batches on, then record how many rows and matches they held."""
    rows = matches = 0
    for batch in batches:
        rows += len(batch)
        matches += int(batch["count"].to_numpy().sum())
        yield batch
    facts.rows, facts.matches = rows, matches
