"""Telling an export of `sentences` or `usages` by its columns, where no record shows that adnoun wrote it."""

import re
from contextlib import suppress

import pyarrow as pa

from adnoun.corpus.records import Source
from adnoun.io.files import open_bytes

# The columns that these tables have had since the first release.
_COLUMNS = {
    "sentences": {"sentence_id", "document", "position", "year", "text", "tokens", "starts", "pairs"},
    "usages": {"phrase", "sentence_id", "document", "year", "text", "start", "end", "literal"},
}


def exported_table(source: Source) -> str | None:
    """The table that a file is an export of, even if it was renamed or saved again by a spreadsheet."""
    start = source.stream.peek()
    columns: set[str] = set()
    if start.startswith(b"PAR1") and source.uri:
        from pyarrow import parquet

        with suppress(pa.ArrowException, OSError), open_bytes(source.uri) as stream:
            columns = set(parquet.read_schema(stream).names)
    elif b"sentence_id" in (line := start.partition(b"\n")[0].replace(b"\0", b"")):
        columns = set(re.findall(r"\w+", line.decode("ascii", "ignore")))
    return next((table for table, known in _COLUMNS.items() if known <= columns), None)
