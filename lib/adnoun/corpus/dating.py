"""A document's year and metadata: from the metadata table, else its own fields, else its file's name."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from adnoun.core.errors import UserError
from adnoun.core.words import normalise
from adnoun.core.years import parse_year
from adnoun.corpus.readers.rows import DATE_FIELDS, ID_FIELDS, find_field
from adnoun.corpus.records import LineError, Passage, Source
from adnoun.corpus.sources import document_name
from adnoun.io.listing.walking import expand
from adnoun.io.tables import place, read_table
from adnoun.settings.corpus import CorpusSettings

_YEAR_IN_NAME = r"(?<!\d)(1[4-9]\d\d|20\d\d)(?:(?:0\d|1[0-2])[0-3]\d)?(?!\d)"
_FOUR_DIGITS = re.compile(r"(?<!\d)\d{4}(?!\d)")
_NO_DATE = re.compile(r"|0000.*|n\.? ?d\.?|n/?a|nan|nat|none|null|unknown|undated|[-?]+", re.IGNORECASE)


@dataclass(frozen=True)
class Dating:
    """`table` holds the metadata table's rows by document, each with its line."""

    settings: CorpusSettings
    table: dict[str, dict[str, Any]]
    year_pattern: str

    @classmethod
    def prepare(cls, settings: CorpusSettings, paths: Iterable[str]) -> "Dating":
        pattern = settings.year_pattern
        if pattern is None:
            # Among wsj_0001 to wsj_2454, wsj_1850 is no year.
            is_serial = any(
                _FOUR_DIGITS.search(path) and not re.search(_YEAR_IN_NAME, path) for path in paths
            )
            pattern = "" if is_serial else _YEAR_IN_NAME
        return cls(settings, _read_metadata(settings) if settings.metadata else {}, pattern)

    def describe(
        self, passage: Passage, source: Source, counts: Counter[str]
    ) -> tuple[int | None, dict[str, Any]]:
        """The year and the metadata of a passage's document."""
        names = (passage.document, source.name, posixpath.basename(source.name))
        row = next((self.table[key] for name in names if (key := normalise(name)) in self.table), None)
        metadata = passage.metadata
        if row is not None:
            counts["documents in the metadata table"] += 1
            metadata = metadata | {name: value for name, value in row.items() if name != "line"}
            date = row.get(find_field(row, self.settings.date_field, DATE_FIELDS) or "", "")
            try:
                if (year := _year(date)) is not None:
                    return year, metadata
            except UserError as error:
                raise UserError(f"{place(str(self.settings.metadata), row['line'])}: {error}") from None
        elif self.table:
            counts["documents not in the metadata table"] += 1
        try:
            if (year := _year(passage.date)) is not None:
                return year, metadata
            for name in (posixpath.basename(source.path), source.path) if self.year_pattern else ():
                if found := re.search(self.year_pattern, name):
                    counts["documents dated by file name"] += 1
                    return _year(found[1] or ""), metadata
        except UserError as error:
            raise LineError(passage.line, str(error)) from None
        return None, metadata


@lru_cache(maxsize=1 << 14)
def _year(date: str) -> int | None:
    return None if _NO_DATE.fullmatch(date.strip()) else parse_year(date)


def _read_metadata(settings: CorpusSettings) -> dict[str, dict[str, Any]]:
    table: dict[str, dict[str, Any]] = {}
    for file in expand([str(settings.metadata)]):
        key = _key_column(file.uri, settings)
        for batch in read_table(file.uri, [key], keep_others=True, encoding=settings.encoding):
            for row in batch.to_pylist():
                name = normalise(row.pop(key).replace("\\", "/").lstrip("#@"))
                first = table.setdefault(name, row)
                if name and first | {"line": 0} != row | {"line": 0}:
                    raise UserError(
                        f"{place(file.uri, row['line'])}: {name!r} is described on line {first['line']} too. "
                        "Keep one row a document."
                    )
    return {document_name(name): row for name, row in table.items()} | table


def _key_column(uri: str, settings: CorpusSettings) -> str:
    errors = []
    for name in [settings.id_field] if settings.id_field else ID_FIELDS:
        try:
            next(read_table(uri, [name], encoding=settings.encoding), None)
            return name
        except UserError as error:
            errors.append(error)
    raise UserError(f"{errors[0]} (corpus.id_field names the column that holds document ids or file names.)")
