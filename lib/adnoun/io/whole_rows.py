"""A user's table with its names, types and cells unchanged, for writing it out again with more columns."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.core.grouping import in_groups
from adnoun.core.urls import redact
from adnoun.io import files
from adnoun.io.delimited import RowFormat, read_rows
from adnoun.io.tables import (
    MAX_COLUMNS,
    column_key,
    column_positions,
    filled_rows,
    find_header,
    is_json_lines,
    is_parquet,
    json_records,
    open_parquet,
    place,
    refuse_workbook,
    rows_a_batch,
)

_JSON_BATCH_CHARACTERS = 1 << 20


class WholeRows:
    """A CSV, TSV, Parquet or JSON Lines file. `required` are the positions of the columns asked for.

    Opening reads the file through, so a fault on its last line is found before any work is done. The cells
    of CSV and TSV are text. With `keep_json`, those of JSON Lines stay JSON, and a missing field is null.
    """

    def __init__(self, uri: str, required: Sequence[str], encoding: str = "utf-8", keep_json: bool = False):
        refuse_workbook(uri)
        self._uri, self._required, self._encoding = uri, required, encoding
        if is_parquet(uri):
            with open_parquet(uri) as parquet:
                self.schema = parquet.schema_arrow
            self._read = self._parquet
        elif is_json_lines(uri):
            self.schema, self._read = self._json_schema(keep_json), self._json
        else:
            with files.open_text(uri, encoding) as stream:
                _, _, header = find_header(stream, required)
            self.schema, self._read = pa.schema((name, pa.string()) for name in header), self._delimited
        self.required = list(column_positions(redact(uri), self.schema.names, required).values())
        for field in map(self.schema.field, self.required):
            if pa.types.is_nested(field.type):
                raise UserError(f"{redact(uri)}: the column {field.name!r} must hold text, not {field.type}.")
        self.count = sum(map(len, self))

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        return self._read()

    def _parquet(self) -> Iterator[pa.RecordBatch]:
        with open_parquet(self._uri) as parquet:
            yield from parquet.iter_batches(rows_a_batch(parquet.metadata))

    def _delimited(self) -> Iterator[pa.RecordBatch]:
        with files.open_text(self._uri, self._encoding) as stream:
            line, separator, header = find_header(stream, self._required)
            columns = {str(at): at for at in range(len(header))}
            row_format = RowFormat(redact(self._uri), separator, len(header), columns, 1, False)
            for rows in read_rows(stream, row_format, line + 1):
                for batch in map(filled_rows, rows.to_batches()):
                    yield pa.record_batch(batch.columns[:-1], schema=self.schema)

    def _json(self) -> Iterator[pa.RecordBatch]:
        for records in self._record_groups():
            columns = [_json_column(records, field) for field in self.schema]
            yield pa.record_batch(columns, schema=self.schema)

    def _record_groups(self) -> Iterator[list[dict[str, Any]]]:
        records = (record for _, record in json_records(self._uri, self._encoding))
        return in_groups(records, lambda record: len(str(record)), _JSON_BATCH_CHARACTERS)

    def _json_schema(self, keep_json: bool) -> pa.Schema:
        """Every record's fields. One whose values have no common type stays JSON."""
        kinds: dict[str, pa.DataType] = {}
        for records in self._record_groups():
            for name in dict.fromkeys(name for record in records for name in record):
                known = kinds.get(name, pa.json_() if keep_json else pa.null())
                kinds[name] = _common_type(known, [record.get(name) for record in records])
                if len(kinds) > MAX_COLUMNS:
                    raise UserError(f"{place(self._uri, 1)}: the records have over {MAX_COLUMNS} fields.")
        texts = set(map(column_key, self._required))
        return pa.schema(
            (name, pa.string() if column_key(name) in texts else kind) for name, kind in kinds.items()
        )


def _common_type(known: pa.DataType, values: list[Any]) -> pa.DataType:
    if known != pa.json_():
        with suppress(pa.ArrowException, OverflowError):
            schemas = [pa.schema({"": kind}) for kind in (known, pa.array(values).type)]
            kind = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
            if "struct<>" not in str(kind):  # Parquet cannot hold one
                return kind
    return pa.json_()


def _json_column(records: list[dict[str, Any]], field: pa.Field) -> pa.Array:
    def as_json(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    if field.type == pa.json_():
        values = [as_json(record[field.name]) if field.name in record else None for record in records]
        return pa.array(values, field.type)
    values = [record.get(field.name) for record in records]
    if field.type == pa.string():
        values = [value if isinstance(value, str | None) else as_json(value) for value in values]
    return pa.array(values, field.type)
