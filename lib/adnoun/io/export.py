"""Writing a table to a file that other programs open."""

import bz2
import gzip
import io
import json
import lzma
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import product
from pathlib import PurePath
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.io.saving import InputLister, no_inputs, refuse_folder, save

Batches = Iterable[pa.RecordBatch]


def export(rows: pa.RecordBatchReader, uri: str, inputs: InputLister = no_inputs, force: bool = False) -> int:
    """Save CSV, TSV, Parquet or JSON Lines, as the suffix says, and return the number of rows."""
    suffix, packing = export_format(uri)
    written = 0

    def counted() -> Batches:
        nonlocal written
        for batch in rows:
            written += batch.num_rows
            yield batch

    def write(file: IO[bytes]) -> None:
        with _PACKERS[packing](file) if packing else nullcontext(file) as packed:
            _WRITERS[suffix](counted(), rows.schema, packed)

    save({uri: write}, inputs, force)
    return written


def export_format(uri: str) -> tuple[str, str]:
    """The suffix that names a file's format, and the one that names its compression or else ""."""
    refuse_folder(uri)
    path = PurePath(uri.lower())
    suffix, packing = (
        (PurePath(path.stem).suffix, path.suffix) if path.suffix in _PACKERS else (path.suffix, "")
    )
    if suffix not in _WRITERS or (packing and suffix == ".parquet"):
        raise UserError(f"Cannot tell the format of {redact(uri)}. End its name in {', '.join(_WRITERS)}.")
    return suffix, packing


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
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if column.type == pa.json_():
            column = _as_cells(cell and json.loads(cell) for cell in column.to_pylist())
        elif pa.types.is_nested(column.type) or "binary" in str(column.type):
            column = pa.array(
                [None if cell is None else _json(cell) for cell in column.to_pylist()], pa.string()
            )
        elif isinstance(column.type, pa.BaseExtensionType):
            column = _as_cells(None if cell is None else str(cell) for cell in column.to_pylist())
        columns.append(_never_formulas(column) if "string" in str(column.type) else column)
    return pa.record_batch(columns, _never_formulas(pa.array(batch.schema.names, pa.string())).to_pylist())


def _as_cells(values: Iterable[object]) -> pa.Array:
    return pa.array(
        [value if isinstance(value, str | None) else _json(value) for value in values], pa.string()
    )


def _never_formulas(texts: pa.Array) -> pa.Array:
    """A signed number, or a sign alone, is no formula."""
    texts = texts.cast(pa.large_string())
    is_number = pc.match_substring_regex(texts, r"^ *[+-]([\d.,]+([eE][+-]?\d+)?%?)? *$")
    return pc.if_else(is_number, texts, pc.replace_substring_regex(texts, r"^(\s*[=+\-@]|[\t\r])", r"'\1"))


def _parquet(batches: Batches, schema: pa.Schema, file: IO[bytes]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _json_lines(batches: Batches, schema: pa.Schema, file: IO[bytes]) -> None:
    """A column that is JSON already is written as it is, and left out where it is null."""
    ready = [field.name for field in schema if field.type == pa.json_()]
    for batch in batches:
        rows = _without_nan(batch).to_pylist()
        for row, name in product(rows, ready):
            if row[name] is None:
                del row[name]
            else:
                row[name] = json.loads(row[name])
        file.write("".join(f"{_json(row)}\n" for row in rows).encode())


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
_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}
