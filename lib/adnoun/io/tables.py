"""The one reader of the tables and word lists that users type."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.words import normalise
from adnoun.io import files
from adnoun.io.delimited import RowFormat, read_rows, split_row

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData

SEPARATORS = "\t,;|"
HEADER_WITHIN_LINES = 100
MAX_COLUMNS = 1000
_MAX_LINE_CHARACTERS = 1 << 16  # of a header or an entry of a word list
_PARQUET_BATCH_BYTES = 8 << 20
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def read_table(
    uri: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    keep_others: bool = False,
    encoding: str = "utf-8",
    one_line_cells: bool = False,
    keep_integers: bool = False,
) -> Iterator[pa.RecordBatch]:
    """Stream a CSV, TSV or Parquet file as trimmed text columns and an int64 column `line`.

    The header is the first line that names every required column, whatever its case, spacing and
    separator. Columns are named as in the arguments, and others as in the file; an optional column
    that the file lacks is absent. An empty cell is "", never null, and empty rows are skipped.

    `one_line_cells` says that the wanted cells hold no line breaks, so that an unclosed quote in
    one is text. `keep_integers` leaves Parquet's integer columns as they are.
    """
    if _has_suffix(uri, _WORKBOOKS):
        raise UserError(f"{redact(uri)} is a workbook. Save the sheet as CSV (UTF-8).")
    if is_parquet(uri):
        batches = _read_parquet(uri, required, optional, keep_others, keep_integers)
    else:
        batches = _read_text(uri, required, optional, keep_others, encoding, one_line_cells)
    return (tidy for batch in batches if len(tidy := _tidied(batch)))


def read_words(uri: str, encoding: str = "utf-8") -> list[str]:
    """The distinct, normalised entries of a list with one word or phrase a line, in its order.

    Blank lines and `# comments` are skipped, and a spreadsheet's quotes and empty cells removed.
    """
    words: dict[str, None] = {}
    with files.open_text(uri, encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_CHARACTERS), ""), 1):
            entry = line.strip()
            entry = entry.rstrip(",; \t") or (entry if len(entry) == 1 else "")
            if len(line) == _MAX_LINE_CHARACTERS or "\0" in entry:
                raise UserError(f"{place(uri, number)}: expected text with one entry a line.")
            if len(entry) > 2 and entry[0] == entry[-1] == '"':
                entry = entry[1:-1].replace('""', '"')
            if entry and not entry.startswith("# "):
                words[normalise(" ".join(entry.split()))] = None
    if not words:
        raise UserError(f"{redact(uri)} is empty. List one word or phrase a line.")
    return list(words)


def is_parquet(uri: str) -> bool:
    return _has_suffix(uri, (".parquet", ".parq", ".pq"))


def rows_a_batch(parquet: "FileMetaData") -> int:
    """How many rows of a Parquet file to read at a time."""
    size = sum(parquet.row_group(at).total_byte_size for at in range(parquet.num_row_groups))
    return min(1 << 18, 1 + _PARQUET_BATCH_BYTES * parquet.num_rows // max(size, 1))


def place(uri: str, line: int) -> str:
    """Where a value of the column `line` points, for the start of a message."""
    return f"{redact(uri)}, {'row' if is_parquet(uri) else 'line'} {line}"


def _has_suffix(uri: str, suffixes: tuple[str, ...]) -> bool:
    return (uri.partition("?")[0] if "://" in uri else uri).lower().endswith(suffixes)


@lru_cache(maxsize=1 << 12)
def column_key(name: str) -> str:
    """The same for every case and spacing of a column's name."""
    return re.sub(r"[\s_#-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def _missing(header: Sequence[str], required: Sequence[str]) -> list[str]:
    keys = set(map(column_key, header))
    return [name for name in required if column_key(name) not in keys]


def _positions(
    where: str, header: Sequence[str], required: Sequence[str], optional: Sequence[str], keep_others: bool
) -> dict[str, int]:
    """Each column to keep, and its position in the header."""
    if missing := _missing(header, required):
        found = ", ".join(repr(name.strip()[:30]) for name in header[:20]) or "nothing"
        raise UserError(
            f"{where}: no column {' or '.join(map(repr, missing))}; found {found}. "
            f"The table needs a header row with the columns {', '.join(required)}."
        )
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{where}: more than {MAX_COLUMNS} columns. Remove those not needed.")
    positions: dict[str, int] = {}
    for name in (*required, *optional):
        matches = [at for at, cell in enumerate(header) if column_key(cell) == column_key(name)]
        if len(matches) > 1:
            raise UserError(f"{where}: {len(matches)} columns are called {name!r}. Rename all but one.")
        if matches:
            positions[name] = matches[0]
    for at, name in enumerate(map(str.strip, header) if keep_others else ()):
        if name and at not in positions.values():
            positions[f"{name}_{at + 1}" if name in (*positions, "line") else name] = at
    return positions


def _find_header(stream: IO[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line number, separator and cells of the header, or of the line most like one."""
    best: tuple[int, str, list[str]] = (1, SEPARATORS[0], [])
    best_fit = (-len(required), 0)
    for number in range(1, HEADER_WITHIN_LINES + 1):
        line = stream.readline(_MAX_LINE_CHARACTERS)
        for separator in SEPARATORS if line.strip() else ():
            cells = split_row(line, separator)
            fit = (-len(_missing(cells, required)), len(cells))
            if fit > best_fit:
                best, best_fit = (number, separator, cells), fit
        if best_fit[0] == 0:
            break
    return best


def _read_text(
    uri: str,
    required: Sequence[str],
    optional: Sequence[str],
    keep_others: bool,
    encoding: str,
    one_line_cells: bool,
) -> Iterator[pa.RecordBatch]:
    with files.open_text(uri, encoding) as stream:
        line, separator, header = _find_header(stream, required)
        columns = _positions(place(uri, line), header, required, optional, keep_others)
        needed = 1 + max((columns[name] for name in required), default=0)
        layout = RowFormat(redact(uri), separator, len(header), columns, needed, one_line_cells)
        for rows in read_rows(stream, layout, line + 1):
            yield from rows.replace_schema_metadata({"separator": separator}).to_batches()


def _read_parquet(
    uri: str, required: Sequence[str], optional: Sequence[str], keep_others: bool, keep_integers: bool
) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet as pq

    filesystem, path = files.filesystem(uri)
    with filesystem.open(path, "rb") as stream:
        try:
            parquet = pq.ParquetFile(stream)
            header = parquet.schema_arrow.names
            positions = _positions(redact(uri), header, required, optional, keep_others)
            row, kept = 1, [header[at] for at in positions.values()]
            for batch in parquet.iter_batches(rows_a_batch(parquet.metadata), columns=kept):
                columns = {name: _as_text(batch[header[at]], keep_integers) for name, at in positions.items()}
                yield pa.record_batch(columns | {"line": pa.arange(row, row + len(batch))})
                row += len(batch)
        except pa.ArrowException as error:
            raise UserError(f"{redact(uri)} is not a whole Parquet file: {error}") from error


def _as_text(column: pa.Array, keep_integers: bool) -> pa.Array:
    if keep_integers and pa.types.is_integer(column.type) and not column.null_count:
        return column
    if pa.types.is_nested(column.type):
        values = column.to_pylist()
        column = pa.array(
            [v if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values]
        )
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)  # pandas writes a missing number as NaN
    return column.cast(pa.string()).fill_null("")


def _may_hold_spaces(column: pa.Array) -> bool:
    # As signed bytes, all that is not ASCII lies below the space too.
    is_text = column.type == pa.string()
    return is_text and bool(np.frombuffer(column.buffers()[2] or b"", np.int8).min(initial=127) <= ord(" "))


def _tidied(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Trim the cells and drop the rows that have nothing in them."""
    columns = [pc.utf8_trim_whitespace(c) if _may_hold_spaces(c) else c for c in batch.columns]
    batch = pa.RecordBatch.from_arrays(columns, schema=batch.schema)
    filled = pa.repeat(False, len(batch))
    for column in columns[:-1]:
        if column.type != pa.string():
            return batch
        filled = pc.or_(filled, pc.binary_length(column).cast(pa.bool_()))
        if filled.true_count == len(batch):
            return batch
    return batch.filter(filled)
