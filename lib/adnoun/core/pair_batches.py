"""Batches of counted pairs, as every reader of counts gives them."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

SCHEMA = pa.schema(
    [("adjective", pa.string()), ("noun", pa.string()), ("year", pa.int32()), ("count", pa.int64())]
)

# What is recorded about a source that has been read.
Facts = dict[str, Any]


def tallied(batches: Iterable[pa.RecordBatch], facts: Facts) -> Iterator[pa.RecordBatch]:
    """Pass the batches on, then record how many rows and matches they held."""
    rows = matches = 0
    for batch in batches:
        rows += len(batch)
        matches += int(batch["count"].to_numpy().sum())
        yield batch
    facts.update(rows=rows, matches=matches)
