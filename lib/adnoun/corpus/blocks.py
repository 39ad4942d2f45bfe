"""A corpus as blocks. Cutting a file is quick and sequential; its blocks are then parsed on any core."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.corpus.dating import Dating
from adnoun.corpus.readers.formats import read_source
from adnoun.corpus.records import PASSAGE_SIZE, Layout, LineError, Source
from adnoun.corpus.sources import CorpusFile, open_sources

_UNDATED_NAMES = 10
_PASSAGE_COST = 1000  # a passage, however short, takes about as long to cut as so many characters
READ_IN_PART = "files read in part"
_RAW_TEXT = Layout("text")
MAX_METADATA = 4000  # characters
# `file` is the file's number in the corpus, `label` names it, and `format` is the format that it is in.
DOCUMENT = pa.schema(
    {
        "document": pa.string(),
        "year": pa.int32(),
        "year_origin": pa.string(),
        "language": pa.string(),
        "metadata": pa.string(),
        "file": pa.int32(),
        "label": pa.string(),
        "format": pa.string(),
    }
)
_BLOCK = pa.schema([*DOCUMENT, ("line", pa.int64()), ("content", pa.string())])


@contextmanager
def naming_file(label: str) -> Iterator[None]:
    try:
        yield
    except LineError as error:
        raise UserError(f"{label}, {error}") from None


def cut_files(
    numbered: Iterable[tuple[int, CorpusFile]],
    dating: Dating,
    counts: Counter[str],
    enough: Callable[[str], float] = lambda _: math.inf,
) -> Iterator[pa.Table]:
    """The files' passages in order, as blocks of about half a megabyte that have one layout each.

    Small files share a block. A row is a passage with the columns of `DOCUMENT`, and is the same
    whichever files are cut together. A file is read up to the characters that are `enough` for its format.
    """
    # A parser is some hundred times slower than a tagger, so its share of the work is cut finer.
    block_size = PASSAGE_SIZE // (64 if dating.settings.parser else 2)
    rows: list[tuple[Any, ...]] = []
    size, current = 0, _RAW_TEXT
    for number, file in numbered:
        for layout, row, length in _file_rows(number, file, dating, counts, enough):
            if rows and layout is not current and layout != current:
                yield _block(rows, current)
                rows, size = [], 0
            rows.append(row)
            size, current = size + length, layout
            if size >= block_size:
                yield _block(rows, current)
                rows, size = [], 0
    if rows:
        yield _block(rows, current)


def _block(rows: list[tuple[Any, ...]], layout: Layout) -> pa.Table:
    schema = _BLOCK.with_metadata({"layout": json.dumps(asdict(layout))})
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=schema)


_Rows = Iterator[tuple[Layout, tuple[Any, ...], int]]


def _file_rows(
    number: int, file: CorpusFile, dating: Dating, counts: Counter[str], enough: Callable[[str], float]
) -> _Rows:
    for source in (sources := open_sources(file, dating.settings, counts)):
        try:
            yield from _source_rows(number, source, dating, counts, enough)
        except LineError as error:
            raise UserError(f"{source.label}, {error}") from None
        except Exception as error:
            sources.throw(error)  # what opened the file knows what its read errors mean


def _source_rows(
    number: int, source: Source, dating: Dating, counts: Counter[str], enough: Callable[[str], float]
) -> _Rows:
    """Each row of `_BLOCK`, with its layout and size. A document in several passages is looked up once."""
    layout, passages = read_source(source, dating.settings, counts)
    counts[f"files of format {layout.format}" + (f" with {layout.tagset} tags" if layout.tagset else "")] += 1
    previous, is_dated, left = None, False, enough(layout.format)
    for passage in passages:
        if left <= 0:
            counts[READ_IN_PART] += 1
            break
        if not passage.content or passage.content.isspace():
            if layout.format in ("jsonl", "table"):
                counts["records without text"] += 1
            continue
        if (identity := (passage.document, passage.date, passage.language, passage.metadata)) != previous:
            year, origin, language, metadata = dating.describe(passage, source, counts)
            as_json = _as_json(metadata, counts) if metadata else "{}"
            document = (
                passage.document,
                year,
                origin,
                language,
                as_json,
                number,
                source.label,
                layout.format,
            )
            previous, is_dated = identity, is_dated or year is not None
        is_raw = (passage.format or layout.format) == "text"
        size = len(passage.content) + len(as_json)
        yield _RAW_TEXT if is_raw else layout, (*document, passage.line, passage.content), size
        left -= size + _PASSAGE_COST
    if previous is None:
        counts["files without text"] += 1
    elif not is_dated:
        counts["undated files"] += 1
        if counts["undated files"] <= _UNDATED_NAMES:
            counts[f"undated file {source.path}"] += 1


def _as_json(metadata: dict[str, Any], counts: Counter[str]) -> str:
    """Every sentence carries its document's metadata, so a field such as a page's HTML cannot stay."""
    text = json.dumps(metadata, ensure_ascii=False)
    if len(text) <= MAX_METADATA:
        return text
    kept, size = {}, 0
    for length, name in sorted(
        (len(json.dumps({name: value}, ensure_ascii=False)), name) for name, value in metadata.items()
    ):
        if (size := size + length) <= MAX_METADATA:
            kept[name] = metadata[name]
    counts["long metadata fields"] += len(metadata) - len(kept)
    return json.dumps(kept, ensure_ascii=False)
