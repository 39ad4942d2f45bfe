"""Documents as records: JSON Lines, and CSV, TSV or Parquet tables."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from adnoun.core.errors import UserError
from adnoun.corpus.fields import ID_FIELDS, UNKNOWN, find_field, stated_date, stated_language
from adnoun.corpus.readers.text import raw_passages
from adnoun.corpus.records import Layout, LineError, Passage, Source
from adnoun.io.tables import read_table
from adnoun.settings.corpus import CorpusSettings

_LONGEST_RECORD = 1 << 28
_HALF_A_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")


def cut_json_lines(
    source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]
) -> Iterator[Passage]:
    is_array = source.stream.peek(64).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"[")
    read = source.text.read if is_array else source.text.readline
    for number, line in enumerate(iter(lambda: read(_LONGEST_RECORD), ""), 1):
        if len(line) == _LONGEST_RECORD:
            raise LineError(number, f"this record is over {_LONGEST_RECORD:,} characters long. Split it.")
        if line.strip():
            record = _json_value(line, number)
            for index, fields in enumerate(record if isinstance(record, list) else [record]):
                if not isinstance(fields, dict):
                    raise LineError(number, 'expected a JSON object, as in {"text": "...", "year": 1850}.')
                yield from _passages(fields, source, number + index, settings, counts)


def _json_value(line: str, number: int) -> Any:
    try:
        value = json.loads(line, strict=False)
        if _HALF_A_CHARACTER.search(line):  # as when a tweet was cut inside an emoji
            whole = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
            value = json.loads(whole.decode("utf-16", "replace"))
    except RecursionError:
        raise LineError(number, "this JSON is nested too deeply.") from None
    except ValueError as error:
        cause = getattr(error, "msg", error)
        number += line.rstrip().count("\n", 0, getattr(error, "pos", 0))
        raise LineError(number, f"this is not JSON ({cause}). Write one whole object a line.") from None
    return value


def cut_table(
    source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]
) -> Iterator[Passage]:
    if source.uri is None:
        raise UserError(
            f"{source.label} is a table inside an archive. Unpack it, or add it to corpus.exclude."
        )
    for batch in read_table(source.uri, [settings.text_field], keep_others=True, encoding=settings.encoding):
        for fields in batch.to_pylist():
            line = fields.pop("line")
            yield from _passages(fields, source, line, settings, counts)


def _passages(
    fields: dict[str, Any], source: Source, line: int, settings: CorpusSettings, counts: Counter[str]
) -> Iterator[Passage]:
    text = _take(fields, settings.text_field, (), line, "text_field")
    if not isinstance(text, str | None):
        raise LineError(line, f"the field {settings.text_field!r} holds no text, but {str(text)[:40]}.")
    name = _take(fields, settings.id_field, ID_FIELDS, line, "id_field", settings.metadata is not None)
    try:
        date = stated_date(fields, settings.date_field)
    except UserError as error:
        raise LineError(line, str(error)) from None
    if date is None and settings.date_field:
        nested = _take(fields, settings.date_field, (), line, "date_field", settings.metadata is not None)
        date = None if nested is None else str(nested)
    document = f"{source.name}:{line}" if name in (None, "") else str(name)
    # The year in the name of a file of dated records is no date for those that lack one.
    date = "" if date is None else date or UNKNOWN
    whole = Passage(document, text or "", line, date, fields, language=stated_language(fields))
    yield from raw_passages(whole, counts)


def _take(
    fields: dict[str, Any],
    named: str | None,
    usual: tuple[str, ...],
    line: int,
    setting: str,
    optional: bool = False,
) -> Any:
    """A field's value. The text is removed from the fields; the others stay, as metadata."""
    key = find_field(fields, named, usual)
    if key is not None:
        return fields[key] if usual else fields.pop(key)
    value: Any = fields
    for step in (named or "").split("."):
        value = value.get(step, ...) if isinstance(value, dict) else ...
    if value is ... and named and not optional:
        raise LineError(line, f"there is no field {named!r}, only {', '.join(fields)}. Set corpus.{setting}.")
    return None if value is ... else value
