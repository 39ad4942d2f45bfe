"""The table that the setting `corpus.metadata` names, and the row of it that describes a document."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from adnoun.core.errors import UserError
from adnoun.core.words import normalise
from adnoun.corpus.fields import FILE_FIELDS, ID_FIELDS, find_field
from adnoun.corpus.sources import document_name
from adnoun.io.listing.walking import expand
from adnoun.io.tables import place, read_table
from adnoun.settings.corpus import CorpusSettings

Row = dict[str, Any]
_ONLY_IDS = tuple(name for name in ID_FIELDS if name not in FILE_FIELDS)


@dataclass(frozen=True)
class MetadataTable:
    """Rows by document id, and by the name of a file without its suffix. Each row has its `line`."""

    uri: str
    by_id: dict[str, Row]
    by_file: dict[str, list[tuple[list[str], Row]]]

    @classmethod
    def read(cls, settings: CorpusSettings) -> "MetadataTable":
        by_id: dict[str, Row] = {}
        by_file = defaultdict(list)
        for file in expand([str(settings.metadata)]):
            encoding = settings.encoding_of(file.uri)
            key = _key_column(file.uri, settings, encoding)
            for batch in read_table(file.uri, [key], keep_others=True, encoding=encoding):
                for row in batch.to_pylist():
                    file_field = key if settings.id_field else find_field(row, None, FILE_FIELDS) or key
                    name, path = _tidy(row[key]), _tidy(row[file_field])
                    del row[key]
                    first = by_id.setdefault(name, row)
                    if name and first | {"line": 0} != row | {"line": 0}:
                        raise UserError(
                            f"{place(file.uri, row['line'])}: {name!r} is described on line {first['line']} "
                            "too. Keep one row a document."
                        )
                    parts = [part for part in path.split("/") if part not in (".", "..")]
                    if path and parts and (first is row or not name):
                        for known_as in {parts[-1], document_name(parts[-1])}:
                            by_file[known_as].append((parts, row))
        by_id = {document_name(name): row for name, row in by_id.items()} | by_id
        return cls(str(settings.metadata), by_id, dict(by_file))

    def of_id(self, document: str) -> Row | None:
        return self.by_id.get(normalise(document))

    def of_file(self, path: str, location: str) -> list[Row]:
        """The rows whose path best fits a file at `location`, which is `path` below its source."""
        parts = normalise(location).split("/")
        listed = self.by_file.get(document_name(parts[-1])) or self.by_file.get(parts[-1], [])
        fits = []
        for given, row in listed:
            folders = zip(reversed(given[:-1]), reversed(parts[:-1]), strict=False)
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], folders)))
            # A whole path may come from another computer.
            is_whole = given[0] == "" or given[0].endswith(":")
            if shared == len(given) - 1 or (is_whole and shared >= path.count("/")):
                fits.append(((shared, given[-1] == parts[-1]), row))
        best = max((fit for fit, _ in fits), default=None)
        return [row for fit, row in fits if fit == best]

    def check_rows_name_one_file(self, files: list[tuple[str, str]]) -> None:
        """A row `ch1` cannot date both `a/ch1.txt` and `b/ch1.txt`. Each file is a path and a location."""
        described: dict[int, tuple[str, str]] = {}
        for path, location in files:
            if len(rows := self.of_file(path, location)) != 1:
                continue
            (row,) = rows
            if id(row) in described:
                other, other_location = described[id(row)]
                if other == path or document_name(other) != document_name(path):
                    raise UserError(
                        f"{place(self.uri, row['line'])}: this row fits two files, {other_location} and "
                        f"{location}. Give each its own row, with its folder or archive before its name."
                    )
            described[id(row)] = path, location


def _tidy(name: str) -> str:
    return normalise(name.replace("\\", "/").lstrip("#@"))


def _key_column(uri: str, settings: CorpusSettings, encoding: str) -> str:
    errors = []
    for name in [settings.id_field] if settings.id_field else (*_ONLY_IDS, *FILE_FIELDS):
        try:
            next(read_table(uri, [name], encoding=encoding), None)
            return name
        except UserError as error:
            errors.append(error)
    raise UserError(f"{errors[0]} (corpus.id_field names the column that holds document ids or file names.)")
