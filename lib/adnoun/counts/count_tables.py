"""Count tables: CSV, TSV or Parquet files with the columns adjective, noun, year and count."""

import re
import unicodedata
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.grouping import in_groups
from adnoun.core.pair_batches import SCHEMA, PartFacts, add_up, tallied
from adnoun.core.words import normalise_array
from adnoun.core.years import parse_year
from adnoun.io.tables import place, read_table

MAX_COUNT = 10**15  # leaves room for sums in 64 bits
_ROWS_HELD = 1 << 22
_BATCH_ROWS = 1 << 17

_DECIMAL = re.compile(r"[+-]?\d{1,20}([.,]\d{0,20})?(e[+-]?\d{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' _\u2019])\d{3}(\1\d{3})*")


def read_count_table(
    uri: str, facts: PartFacts, years: tuple[int, int] | None, encoding: str
) -> Iterator[pa.RecordBatch]:
    """A count table's pairs, with the rows of one pair and year added up."""
    return tallied(_added_up(within_years(batch, years) for batch in read_counts(uri, encoding)), facts)


def within_years(batch: pa.RecordBatch, years: tuple[int, int] | None) -> pa.RecordBatch:
    """The rows that a trial on these years keeps."""
    return batch.filter((pc.field("year") >= years[0]) & (pc.field("year") <= years[1])) if years else batch


def _added_up(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for held in in_groups(filter(len, batches), len, _ROWS_HELD):
        sums = add_up(pa.Table.from_batches(held), SCHEMA.names[:3])
        yield from sums.combine_chunks().to_batches(_BATCH_ROWS)


def read_counts(uri: str, encoding: str = "utf-8") -> Generator[pa.RecordBatch, None, None]:
    """Stream a count table, its words normalised. An empty year is null; a count of 0 is no row."""
    empty = True
    for batch in read_table(uri, SCHEMA.names, encoding=encoding, one_line_cells=True, keep_integers=True):
        empty = False
        columns = [_words(uri, batch, "adjective"), _words(uri, batch, "noun")]
        years = _each_distinct(uri, batch, "year", lambda text: parse_year(text) if text else None)
        counts = _counts(uri, batch)
        rows = pa.record_batch([*columns, years.cast(pa.int32()), counts], schema=SCHEMA)
        yield rows if pc.min(counts).as_py() else rows.filter(pc.greater(counts, 0))
    if empty:
        raise UserError(f"{place(uri, 1)}: the table has a header but no rows of counts.")


def parse_count(text: str, decimal_comma: bool = False) -> int:
    """A whole number of matches, also as `12.0`, `1.2e3`, `1,234` or `1 234`."""
    number = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if grouped := _GROUPED.fullmatch(number):
        digits = number.replace(grouped[1], "")
        if not grouped[2] and grouped[1] in (".," if decimal_comma else "."):
            raise UserError(
                f"the count {text!r} could be {digits} or a decimal number. "
                "Save the counts without thousands separators or decimals."
            )
        number = digits
    elif re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+\.0+", number):
        number = number.replace(",", "")
    if not _DECIMAL.fullmatch(number):
        cause = f"{text[:60]!r} is not a number" if text else "is empty"
    elif (value := Decimal(number.replace(",", "."))) < 0:
        cause = f"{text} is negative"
    elif value != int(value):
        cause = f"{text} is not a whole number"
    elif value > MAX_COUNT:
        cause = f"{text} is over the limit of {MAX_COUNT:,}"
    else:
        return int(value)
    raise UserError(f"the count {cause}. Give the number of times that the pair occurred.")


def _words(uri: str, batch: pa.RecordBatch, name: str) -> pa.Array:
    words = batch[name].cast(pa.string())
    lengths = pc.binary_length(words)
    if pc.min(lengths).as_py() == 0:
        line = batch["line"][pc.index(lengths, 0).as_py()].as_py()
        raise UserError(f"{place(uri, line)}: the {name} is empty. Fill it in, or remove the row.")
    # Most words are ASCII, for which Arrow's lower case is ours and needs no hashing.
    lowered, others = pc.ascii_lower(words), pc.invert(pc.string_is_ascii(words))
    if not others.true_count:
        return lowered
    return pc.replace_with_mask(lowered, others, normalise_array(words.filter(others)))


def _counts(uri: str, batch: pa.RecordBatch) -> pa.Array:
    column = batch["count"]
    if column.type != pa.string() or not pc.ascii_is_decimal(column).false_count:
        with suppress(pa.ArrowInvalid):  # past 64 bits
            counts = column.cast(pa.int64())
            if pc.min(counts).as_py() >= 0 and pc.max(counts).as_py() <= MAX_COUNT:
                return counts
    # Semicolons between cells are the mark of a locale whose commas are decimal points.
    decimal_comma = (batch.schema.metadata or {}).get(b"separator") == b";"
    return _each_distinct(uri, batch, "count", partial(parse_count, decimal_comma=decimal_comma))


def _each_distinct(
    uri: str, batch: pa.RecordBatch, name: str, parse: Callable[[str], int | None]
) -> pa.Array:
    """Parse a column of numbers. It has few distinct values, so Python sees each only once."""
    column = pc.dictionary_encode(batch[name])
    values = []
    for code, value in enumerate(column.dictionary.to_pylist()):
        try:
            values.append(parse(str(value)))
        except UserError as error:
            line = batch["line"][pc.index(column.indices, code).as_py()].as_py()
            raise UserError(f"{place(uri, line)}: {error}") from None
    return pa.array(values, pa.int64()).take(column.indices)
