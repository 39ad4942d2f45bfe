"""A table's Parquet files, written and read by the tasks themselves.

Turning rows into the JVM's form and back takes longer than most of our work on them. A file is no part of
its table until the driver commits it, so the rows of a task that fails are never seen.
"""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adnoun.io.files import filesystem
from adnoun.io.tables import rows_a_batch
from adnoun.workspace.store import OUTPUT, DataFile


def write_file(table_uri: str, key: str, parts: Iterable[pa.Table | pa.RecordBatch]) -> DataFile | None:
    """Write an output's rows to one file, if there are any. Its name is random, since a task may rerun."""
    filled = (part for part in parts if len(part))
    if (first := next(filled, None)) is None:
        return None
    fs, root = filesystem(table_uri)
    name, rows = f"{OUTPUT}={key}/{uuid.uuid4()}.parquet", 0
    path = f"{root}/{name}"
    # Only the columns that readers filter on are worth statistics.
    flat = [each.name for each in first.schema if each.name != "text" and not pa.types.is_nested(each.type)]
    # Probabilities seldom repeat, so a dictionary of them costs time and space.
    repeating = [each.name for each in first.schema if each.type != pa.float32()]
    options = {"write_statistics": flat, "use_dictionary": repeating if flat == first.schema.names else True}
    fs.makedirs(path.rpartition("/")[0], exist_ok=True)
    try:
        with (
            fs.open(path, "wb") as file,
            pq.ParquetWriter(
                file, first.schema, store_schema=False, write_batch_size=8192, **options
            ) as writer,
        ):
            for part in chain([first], filled):
                writer.write(part)
                rows += len(part)
    except Exception:
        with suppress(OSError):
            fs.rm_file(path)
        raise
    return DataFile(key, name, fs.size(path), rows)


def read_files(uris: Sequence[str], schema: pa.Schema, wanted: pc.Expression) -> pa.Table:
    """The wanted rows of some files of one table."""
    if not uris:
        return schema.empty_table()
    fs, _ = filesystem(uris[0])
    paths = [fs._strip_protocol(uri) for uri in uris]
    reading = {"partitioning": None, "use_threads": False, "pre_buffer": False}
    return pq.read_table(paths, schema=schema, filesystem=fs, filters=wanted, **reading)


def read_rows(uris: Sequence[str], columns: list[str]) -> Iterator[pa.RecordBatch]:
    """Some columns of these files, a batch at a time."""
    return chain.from_iterable(read_share(uri, columns, 0, 1) for uri in uris)


def read_share(uri: str, columns: list[str], share: int, shares: int) -> Iterator[pa.RecordBatch]:
    """The rows of one share of a file's row groups, when `shares` tasks read that file together."""
    fs, path = filesystem(uri)
    with fs.open(path, "rb") as stream:
        file = pq.ParquetFile(stream, pre_buffer=False)
        if groups := list(range(share, file.num_row_groups, shares)):
            yield from file.iter_batches(rows_a_batch(file.metadata), groups, columns, use_threads=False)
