"""The rows of delimited text, each with its line number.

Arrow's CSV reader parses every line that is a whole, well-formed row. It cannot number lines, and
a bare quote would make it swallow the rows that follow, so the other lines (blank ones, bare
quotes, cells that span lines) are set aside and go through Python's `csv` one at a time.
"""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from adnoun.core.errors import UserError

BLOCK_CHARACTERS = 4 << 20
MAX_ROW_CHARACTERS = 128 << 20


@dataclass(frozen=True)
class RowFormat:
    """What a table's header says, and what its reader wants of it."""

    name: str  # of the file, for messages
    separator: str
    width: int
    columns: dict[str, int]  # the columns to keep, and their positions
    needed: int  # a row may stop short after this many cells
    one_line_cells: bool


class _RowContinuesError(Exception):
    """A quoted cell runs past the end of the block."""


def split_row(line: str, separator: str) -> list[str]:
    """One line's cells. Quotes that are not well-formed CSV are part of the text."""
    return _quoted_cells(iter([line]), separator) or line.rstrip("\n").split(separator)


def read_rows(stream: IO[str], layout: RowFormat, first_line: int) -> Iterator[pa.Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    unfinished = b""
    while True:
        text = stream.read(max(BLOCK_CHARACTERS, len(unfinished)))
        tail = stream.readline(MAX_ROW_CHARACTERS)
        if max(len(tail), len(unfinished)) >= MAX_ROW_CHARACTERS:
            line = first_line if unfinished else first_line + text.count("\n")
            raise UserError(
                f"{layout.name}, line {line}: a row is longer than {MAX_ROW_CHARACTERS >> 20} MB. "
                "Look for a quote that is never closed, or split the text."
            )
        data = b"".join((unfinished, text.encode(), tail.encode()))
        if not data:
            return
        block = _Block(data if data.endswith(b"\n") else data + b"\n", layout, first_line, not tail)
        rows, line_count, unfinished = block.parse()
        first_line += line_count
        yield rows


def _quoted_cells(lines: Iterator[str], separator: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        return None


class _Block:
    """Whole lines of a table, starting at a row."""

    def __init__(self, data: bytes, layout: RowFormat, first_line: int, last: bool) -> None:
        self.data, self.layout, self.first_line, self.last = data, layout, first_line, last
        self.codes = np.frombuffer(data, np.uint8)

    def parse(self) -> tuple[pa.Table, int, bytes]:
        """The rows, how many lines they take, and the start of a row that the next block ends."""
        unquoted = b'"' not in self.data
        if unquoted or self._quotes_only_enclose_cells():
            with suppress(pa.ArrowInvalid):  # some line has too few or too many cells
                rows = self._parse_regular(pa.py_buffer(self.data))
                if unquoted or len(rows) == np.count_nonzero(self.codes == ord("\n")):
                    return self._numbered(rows, np.arange(len(rows))), len(rows), b""
        return self._parse_mixed()

    def _quotes_only_enclose_cells(self) -> bool:
        quotes = np.flatnonzero(self.codes == ord('"'))
        # Index -1, before the first line, is the block's last newline.
        outside = np.concatenate((self.codes[quotes[::2] - 1], self.codes[quotes[1::2] + 1]))
        at_edge = (outside == ord(self.layout.separator)) | (outside == ord("\n"))
        return len(quotes) % 2 == 0 and bool(at_edge.all())

    def _parse_regular(self, data: pa.Buffer) -> pa.Table:
        names = [str(position) for position in range(self.layout.width)]
        kept = [names[position] for position in self.layout.columns.values()]
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=data.size + 1),
            pyarrow.csv.ParseOptions(delimiter=self.layout.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(kept, pa.string()), include_columns=kept, check_utf8=False
            ),
        )
        return rows.rename_columns(list(self.layout.columns))

    def _numbered(self, rows: pa.Table, indexes: np.ndarray) -> pa.Table:
        return rows.append_column("line", pa.array(indexes + self.first_line, pa.int64()))

    def _parse_mixed(self) -> tuple[pa.Table, int, bytes]:
        ends = np.flatnonzero(self.codes == ord("\n")) + 1
        self.offsets = np.concatenate(([0], ends))
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        lines = pa.Array.from_buffers(pa.large_binary(), len(ends), buffers)
        separator = f"\\x{ord(self.layout.separator):02x}"
        cell = f'(?:"(?:[^"]|"")*"|[^"{separator}]*)'
        row = f"^{cell}" + f"{separator}{cell}" * (self.layout.width - 1) + "\n$"
        regular = pc.match_substring_regex(lines, row).to_numpy(zero_copy_only=False)

        odd_rows: dict[int, list[str]] = {}
        line_count, position = len(ends), 0
        for index in np.flatnonzero(~regular).tolist():
            if index < position:
                continue
            try:
                cells, position = self._odd_row(index)
            except _RowContinuesError:
                line_count = index
                regular[index:] = False
                break
            regular[index:position] = False
            if any(cell.strip() for cell in cells):
                odd_rows[index] = self._fitted(cells, index)

        columns = {
            name: pa.array([cells[at] for cells in odd_rows.values()], pa.string())
            for name, at in self.layout.columns.items()
        }
        rows = self._numbered(pa.table(columns), np.array(list(odd_rows), np.int64))
        if regular.any():
            size = int(np.diff(self.offsets)[regular].sum())
            parsed = self._parse_regular(lines.filter(regular).buffers()[2][:size])
            parsed = self._numbered(parsed, np.flatnonzero(regular))
            rows = pa.concat_tables([rows, parsed]).sort_by("line") if odd_rows else parsed
        return rows, line_count, self.data[self.offsets[line_count] :]

    def _lines_from(self, index: int) -> Iterator[str]:
        for self.cursor in range(index, len(self.offsets) - 1):  # noqa: B020
            yield self.data[self.offsets[self.cursor] : self.offsets[self.cursor + 1]].decode()
        if not self.last:
            raise _RowContinuesError

    def _odd_row(self, index: int) -> tuple[list[str], int]:
        """The cells of the row that starts at a line, and the index of the line after it."""
        layout = self.layout
        lines = self._lines_from(index)
        line = next(lines)
        literal = line[:-1].split(layout.separator)
        cells = _quoted_cells(iter([line]), layout.separator) if '"' in line else literal
        if cells is None and not self._quotes_are_text(literal, lines):
            cells = _quoted_cells(self._lines_from(index), layout.separator)
            if cells is not None and len(cells) == layout.width:
                return cells, self.cursor + 1
            cells = None
        if cells is None or (len(cells) != layout.width == len(literal)):
            cells = literal
        return cells, index + 1

    def _quotes_are_text(self, literal: list[str], following: Iterator[str]) -> bool:
        """Whether a line with an unclosed quote is a row as it stands, rather than the start of one."""
        layout = self.layout
        if len(literal) != layout.width:
            return False
        if layout.one_line_cells:
            return any('"' in literal[at] for at in layout.columns.values())
        # Running text holds commas, but hardly ever a row's worth of tabs.
        next_line = next((line for line in following if line.strip()), "")
        return layout.separator == "\t" and next_line.count("\t") == layout.width - 1 > 0

    def _fitted(self, cells: list[str], index: int) -> list[str]:
        layout = self.layout
        if len(cells) < layout.needed or any(cell.strip() for cell in cells[layout.width :]):
            raise UserError(
                f"{layout.name}, line {self.first_line + index}: the header has {layout.width} cells, "
                f"but this row has {len(cells)}: {layout.separator.join(cells)[:80]!r}. Complete or "
                f"remove the row, and put quotes around any value that holds {layout.separator!r}."
            )
        return cells + [""] * (layout.width - len(cells))
