"""Reading one source into a file of `pairs`. A shard that fails its checksum leaves none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.core.pair_batches import SCHEMA as PAIR_SCHEMA
from adnoun.core.pair_batches import PartFacts
from adnoun.ngrams.sources import CountSource
from adnoun.spark.table_files import write_file
from adnoun.workspace.store import DataFile

PAIRS = "pairs"
SCHEMA = pa.schema([("source", pa.string()), *PAIR_SCHEMA])

Reader = Callable[[str, PartFacts], Iterator[pa.RecordBatch]]


@dataclass(frozen=True)
class SourceResult:
    """What came of reading a source: facts and, if it has rows, a file; or an error."""

    source: CountSource
    facts: PartFacts
    file: DataFile | None = None
    error: UserError | None = None


def write_source(source: CountSource, location: str, read: Reader, table_uri: str) -> SourceResult:
    facts = PartFacts()
    try:
        batches = (_with_source(batch, source.name) for batch in read(location, facts))
        return SourceResult(source, facts, write_file(table_uri, source.key, batches))
    except UserError as error:
        return SourceResult(source, PartFacts(), error=error)


def _with_source(batch: pa.RecordBatch, name: str) -> pa.RecordBatch:
    return batch.add_column(
        0, "source", pa.DictionaryArray.from_arrays(np.zeros(len(batch), np.int32), [name])
    )
