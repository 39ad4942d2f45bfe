"""A document's year and metadata: from the metadata table, else its own fields, else its file's name."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from adnoun.core.errors import UserError
from adnoun.core.wording import in_words, indented
from adnoun.core.years import parse_year
from adnoun.corpus.fields import stated_date, stated_language
from adnoun.corpus.metadata_table import MetadataTable, Row
from adnoun.corpus.name_years import NameYears
from adnoun.corpus.naming import document_name
from adnoun.corpus.records import LineError, Passage, Source
from adnoun.corpus.sources import CorpusFile
from adnoun.io.tables import place
from adnoun.settings.corpus import CorpusSettings

_TWO_NUMBERS = re.compile(r"\d{4}.*\d{4}")
_NO_DATE = re.compile(
    r"|0000.*|0|[ns]\.? ?d\.?|n/?a|nan|nat|none|null|unknown|undated|no date|[-?_\u2013\u2014]+",
    re.IGNORECASE,
)


class Description(NamedTuple):
    """`origin` is "metadata table", "document" or "file name", and "" where there is no year."""

    year: int | None
    origin: str
    language: str
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Dating:
    """`in_doubt` has a line for each listed file whose name leaves its year open, and that has no row."""

    settings: CorpusSettings
    table: MetadataTable | None
    names: NameYears
    in_doubt: list[str]

    @classmethod
    def prepare(cls, settings: CorpusSettings, paths: Iterable[str], names: Iterable[str] = ()) -> "Dating":
        """`paths` are those of the corpus's files, and `names` are the files' names as documents."""
        table = MetadataTable.read(settings) if settings.metadata else None
        paths = list(paths)
        if table:
            named = zip(paths, list(names) or map(document_name, paths), strict=True)
            table.check_rows_name_one_file([(path, _long_path(path, name)) for path, name in named])
        if settings.year_pattern is not None:
            return cls(settings, table, NameYears(), [])
        years = NameYears.among(paths)
        suspects = paths if years.doubtful else filter(_TWO_NUMBERS.search, paths)
        doubts = ((path, _doubt(path, *years.of(path))) for path in suspects)
        in_doubt = [doubt for path, doubt in doubts if doubt and not (table and table.of_file(path, path))]
        return cls(settings, table, years, in_doubt)

    @classmethod
    def of_corpus(cls, settings: CorpusSettings, files: list[CorpusFile]) -> "Dating":
        paths = (path for file in files for path in file.text_paths())
        return cls.prepare(settings, paths, (name for file in files for name in file.text_names()))

    def describe(self, passage: Passage, source: Source, counts: Counter[str]) -> Description:
        """What is known of a passage's document."""
        metadata, language, listed = passage.metadata, passage.language, ""
        if self.table and (row := _row(self.table, passage, source)) is not None:
            counts["documents in the metadata table"] += 1
            metadata = metadata | {name: value for name, value in row.items() if name != "line"}
            language = stated_language(row) or language
            try:
                listed = stated_date(row, self.settings.date_field) or ""
                if (year := _year(listed)) is not None:
                    return Description(year, "metadata table", language, metadata)
            except UserError as error:
                raise UserError(f"{place(self.table.uri, row['line'])}: {error}") from None
        elif self.table:
            counts["documents not in the metadata table"] += 1
        try:
            year, origin = _year(passage.date), "document"
        except UserError as error:
            raise LineError(passage.line, str(error)) from None
        # Where the table or the document says that the date is unknown, a name knows no better.
        if year is None and not listed and not passage.date:
            year, origin = self._named_year(passage, source), "file name"
            if year is not None:
                counts["documents dated by file name"] += 1
        return Description(year, "" if year is None else origin, language, metadata)

    def _named_year(self, passage: Passage, source: Source) -> int | None:
        if (pattern := self.settings.year_pattern) is not None:
            found = pattern and (
                re.search(pattern, posixpath.basename(source.path)) or re.search(pattern, source.path)
            )
            try:
                return _year(found[1] or "") if found else None
            except UserError as error:
                raise UserError(f"corpus.year_pattern finds no year in {source.label}: {error}") from None
        number = passage.metadata.get("gutenberg_id", "")
        years, is_doubtful = self.names.of(source.path, number)
        if doubt := _doubt(source.path, years, is_doubtful):
            raise UserError(
                f"These names leave the year open:{indented(list(dict.fromkeys([doubt, *self.in_doubt])))}\n"
                "Give the years in a table with the columns file and year (corpus.metadata), or say where "
                "the year stands, as in corpus.year_pattern = '(\\d{4})\\.txt' for the end of a name or "
                "'(\\d{4})/' for a folder. With corpus.year_pattern = \"\", names date nothing."
            )
        return years[0] if years else None


def _row(table: MetadataTable, passage: Passage, source: Source) -> Row | None:
    has_id = passage.document != source.name
    if has_id and (row := table.of_id(passage.document)):
        return row
    rows = table.of_file(source.path, source.label if source.uri else _long_path(source.path, source.name))
    if not rows and source.uri:
        rows = table.of_file(source.path, _long_path(source.path, source.name))
    if len(rows) > 1 and not has_id:
        raise UserError(
            f"{place(table.uri, rows[1]['line'])}: {source.path} is described on line {rows[0]['line']} too. "
            "Keep one row a file."
        )
    return rows[0] if len(rows) == 1 else None


def _long_path(path: str, name: str) -> str:
    """A path with the start that tells its document from others of its name, as in `a/ch1.txt`."""
    return name.removesuffix(document_name(path)) + path


def _doubt(path: str, years: list[int], may_be_serial: bool) -> str:
    if len(years) > 1:
        return f"{path}: {in_words(years, 'or')}"
    return f"{path}: {years[0]}, or a serial number as in names like it" if years and may_be_serial else ""


@lru_cache(maxsize=1 << 14)
def _year(date: str) -> int | None:
    return None if _NO_DATE.fullmatch(date.strip()) else parse_year(date)
