"""Writing a table to a file that other programs open."""

import io
import json
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.io.saving import InputLister, no_inputs, refuse_folder, save

Batches = Iterable[pa.RecordBatch]


def export(rows: pa.RecordBatchReader, uri: str, inputs: InputLister = no_inputs, force: bool = False) -> int:
    """Save CSV, TSV, Parquet or JSON Lines, as the suffix says, and return the number of rows."""
    refuse_folder(uri)
    suffix = PurePath(uri).suffix.lower()
    if suffix not in _WRITERS:
        raise UserError(f"Cannot tell the format of {redact(uri)}. End its name in {', '.join(_WRITERS)}.")
    written = 0

    def counted() -> Batches:
        nonlocal written
        for batch in rows:
            written += batch.num_rows
            yield batch

    save({uri: lambda file: _WRITERS[suffix](counted(), rows.schema, file)}, inputs, force)
    return written


def as_csv(rows: pa.Table) -> bytes:
    """A small table as `export` would write it."""
    buffer = io.BytesIO()
    _WRITERS[".csv"](rows.to_batches(), rows.schema, buffer)
    return buffer.getvalue()


def _delimited(delimiter: str) -> Callable[[Batches, pa.Schema, IO[bytes]], None]:
    def write(batches: Batches, schema: pa.Schema, file: IO[bytes]) -> None:
        from pyarrow import csv

        flat = _for_spreadsheets(pa.RecordBatch.from_pylist([], schema)).schema
        with csv.CSVWriter(file, flat, write_options=csv.WriteOptions(delimiter=delimiter)) as writer:
            for batch in batches:
                writer.write(_for_spreadsheets(batch))

    return write


def _for_spreadsheets(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Lists as JSON, and an apostrophe before any text that a spreadsheet would run as a formula."""
    columns = []
    for column in batch.columns:
        if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
            column = pa.array(
                [None if cell is None else _json(cell) for cell in column.to_pylist()], pa.string()
            )
        elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = pc.replace_substring_regex(column, r"^(\s*[=+\-@]|[\t\r])", r"'\1")
        columns.append(column)
    return pa.record_batch(columns, batch.schema.names)


def _parquet(batches: Batches, schema: pa.Schema, file: IO[bytes]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _json_lines(batches: Batches, schema: pa.Schema, file: IO[bytes]) -> None:
    for batch in batches:
        file.write("".join(f"{_json(row)}\n" for row in _without_nan(batch).to_pylist()).encode())


def _without_nan(batch: pa.RecordBatch) -> pa.RecordBatch:
    """JSON has no NaN or infinity."""
    columns = [
        pc.if_else(pc.is_finite(column), column, None) if pa.types.is_floating(column.type) else column
        for column in batch.columns
    ]
    return pa.record_batch(columns, batch.schema.names)


def _json(value: object) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda odd: odd.hex() if isinstance(odd, bytes) else str(odd)
    )


_WRITERS = {".csv": _delimited(","), ".tsv": _delimited("\t"), ".parquet": _parquet, ".jsonl": _json_lines}
