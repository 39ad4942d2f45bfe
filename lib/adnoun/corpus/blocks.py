"""A corpus as blocks. Cutting a file is quick and sequential; its blocks are then parsed on any core."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from typing import Any

import pyarrow as pa

from adnoun.core import ragged
from adnoun.core.errors import UserError
from adnoun.corpus.annotation import from_tagged, too_long
from adnoun.corpus.dating import Dating
from adnoun.corpus.readers.formats import CUTTERS, PARSERS, detect
from adnoun.corpus.records import PASSAGE_SIZE, Layout, LineError, Passage, Source
from adnoun.corpus.sentences import split_sentences
from adnoun.corpus.sources import CorpusFile, open_sources
from adnoun.io import files
from adnoun.settings.corpus import CorpusSettings

MAX_METADATA = 4000  # characters
_DOCUMENT = pa.schema({"document": pa.string(), "year": pa.int32(), "metadata": pa.string()})
_BLOCK = pa.schema([*_DOCUMENT, ("line", pa.int64()), ("content", pa.string())])


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except LineError as error:
        raise UserError(f"{label}, {error}") from None


def cut_file(file: CorpusFile, dating: Dating, counts: Counter[str]) -> Iterator[pa.Table]:
    """A file's blocks: passages of one format, with their documents' names, years and metadata."""
    settings = dating.settings
    for source in (sources := open_sources(file, settings, counts)):
        try:
            with _reading(source.label):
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
            rows.append(row)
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
            year, metadata = dating.describe(passage, source, counts)
            as_json = _as_json(metadata, counts)
            previous, document = identity, {"document": passage.document, "year": year, "metadata": as_json}
        yield document | {"line": passage.line, "content": passage.content}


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


def parse_block(block: pa.Table, settings: CorpusSettings, forms: str, counts: Counter[str]) -> pa.Table:
    """A block's sentences: `document`, `year`, `metadata`, `text` and, if the file has tags, the rest."""
    layout = Layout(**json.loads(block.schema.metadata[b"layout"]))
    label = block.schema.metadata[b"label"].decode()
    lines, contents = block["line"].to_pylist(), block["content"].to_pylist()
    passages = [Passage("", content, line) for line, content in zip(lines, contents, strict=True)]
    with _reading(label):
        if layout.format == "text":
            texts = [_raw_sentences(passage, settings) for passage in passages]
            sizes = list(map(len, texts))
            table = pa.table({"text": pa.array([text for part in texts for text in part], pa.string())})
        else:
            parsed = [list(PARSERS[layout.format](passage, layout)) for passage in passages]
            sizes = list(map(len, parsed))
            table = from_tagged(
                [one for part in parsed for one in part], layout.tagset, settings, forms, counts
            )
    # As dictionaries, so that a document's metadata is not copied for each of its sentences.
    owners = ragged.rows_of(ragged.bounds_of(sizes))
    for name in _DOCUMENT.names:
        table = table.append_column(name, block[name].combine_chunks().dictionary_encode().take(owners))
    return table


def _raw_sentences(passage: Passage, settings: CorpusSettings) -> list[str]:
    sentences = split_sentences(passage.content, settings.lines)
    longest = max(sentences, key=len, default="")
    if len(longest) > settings.longest_sentence:
        line = passage.line + passage.content.count("\n", 0, max(passage.content.find(longest[:30]), 0))
        raise too_long(line, len(longest), settings)
    return sentences
