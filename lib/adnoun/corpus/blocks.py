"""A corpus as blocks. Cutting a file is quick and sequential; its blocks are then parsed on any core."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from typing import Any

import pyarrow as pa

from adnoun import files
from adnoun.corpus.dating import Dating
from adnoun.corpus.readers.formats import CUTTERS, detect
from adnoun.corpus.records import PASSAGE_SIZE, LineError, Passage, Source
from adnoun.corpus.sources import CorpusFile, open_sources
from adnoun.errors import UserError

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


def cut_file(file: CorpusFile, dating: Dating, counts: Counter[str]) -> Iterator[pa.Table]:
    """A file's blocks: passages of one format, with their documents' names, years and metadata."""
    settings = dating.settings
    for source in (sources := open_sources(file, settings, counts)):
        try:
            with naming_file(source.label):
                yield from _cut_source(source, dating, counts)
        except UnicodeError:
            if source.uri:
                raise files.undecodable(source.uri, settings.encoding) from None
            raise UserError(
                f'{source.label} is not {settings.encoding} text. Set corpus.encoding, such as to "cp1252".'
            ) from None
        except Exception as error:
            sources.throw(error)  # what opened the file knows what its read errors mean


def _cut_source(source: Source, dating: Dating, counts: Counter[str]) -> Iterator[pa.Table]:
    layout = detect(source, dating.settings)
    counts[f"files of format {layout.format}" + (f" with {layout.tagset} tags" if layout.tagset else "")] += 1
    passages = (p for p in CUTTERS[layout.format](source, layout, dating.settings) if _has_text(p, counts))
    # A parser is some hundred times slower than a tagger, so its share of the work is cut finer.
    block_size = PASSAGE_SIZE // (64 if dating.settings.parser else 2)
    for format_, run in groupby(passages, key=lambda passage: passage.format or layout.format):
        about = {"label": source.label, "layout": json.dumps(asdict(layout) | {"format": format_})}
        rows, size = [], 0
        for row in _dated(run, source, dating, counts):
            rows.append(row | {"file": 0, "label": source.label, "format": layout.format})
            size += len(row["content"]) + len(row["metadata"])
            if size >= block_size:
                yield pa.Table.from_pylist(rows, _BLOCK.with_metadata(about))
                rows, size = [], 0
        if rows:
            yield pa.Table.from_pylist(rows, _BLOCK.with_metadata(about))


def _dated(
    passages: Iterator[Passage], source: Source, dating: Dating, counts: Counter[str]
) -> Iterator[dict[str, Any]]:
    """Rows of `_BLOCK`. A document in several passages is looked up once."""
    document: dict[str, Any] = {}
    previous = None
    for passage in passages:
        if (identity := (passage.document, passage.date, passage.metadata)) != previous:
            year, origin, metadata = dating.describe(passage, source, counts)
            previous, document = identity, {"document": passage.document, "year": year, "year_origin": origin}
            document["metadata"] = _as_json(metadata, counts)
        yield document | {"language": passage.language, "line": passage.line, "content": passage.content}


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


def _has_text(passage: Passage, counts: Counter[str]) -> bool:
    is_empty = not passage.content or passage.content.isspace()
    if is_empty and passage.format:
        counts["records without text"] += 1
    return not is_empty
