"""From an open file to its passages, and from a tagged passage to its sentences, whatever the format."""

import codecs
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from adnoun.core.errors import UserError
from adnoun.core.years import year_in_header
from adnoun.corpus.fields import UNKNOWN, stated_date, stated_language
from adnoun.corpus.readers import books, conllu, pages, rows, tagged, text, trees, vertical, xml
from adnoun.corpus.readers.detection import binary_layout, text_layout
from adnoun.corpus.readers.headers import Header, find_header
from adnoun.corpus.readers.tidying import tidied
from adnoun.corpus.records import Cutter, Layout, LineError, Parser, Passage, Sentence, Source
from adnoun.corpus.sources import HEAD_BYTES
from adnoun.corpus.tagsets import LANGUAGE_OF_TAGSET
from adnoun.io import files
from adnoun.settings.corpus import CorpusSettings

CUTTERS: dict[str, Cutter] = {
    "text": text.cut,
    "markdown": pages.cut_markdown,
    "html": pages.cut_html,
    "epub": books.cut,
    "docx": books.cut,
    "jsonl": rows.cut_json_lines,
    "table": rows.cut_table,
    "conllu": conllu.cut,
    "trees": trees.cut,
    "xml": xml.cut,
    "vertical": vertical.cut,
    "tagged": tagged.cut,
}
PARSERS: dict[str, Parser] = {
    "conllu": conllu.parse,
    "trees": trees.parse,
    "xml": xml.parse,
    "vertical": vertical.parse,
    "tagged": tagged.parse,
}
_MAY_HAVE_A_HEADER = ("text", "markdown", "tagged", "vertical")
_DECLARE_THEIR_ENCODING = ("xml", "html", "epub", "docx")


def read_source(
    source: Source, settings: CorpusSettings, counts: Counter[str]
) -> tuple[Layout, Iterator[Passage]]:
    """A file's layout, as the settings state it or as the file shows it, and its passages."""
    start = source.stream.peek(HEAD_BYTES)
    if settings.encodings:
        archive = source.label.removeprefix(f"{source.path} in ")
        encoding = settings.encoding_of(source.label if source.uri else f"{archive}/{source.path}")
        if encoding != settings.encoding:
            settings = settings.model_copy(update={"encoding": encoding})
            source = replace(source, text=files.decoded(source.stream, encoding))
    header = None
    if (layout := binary_layout(source, start, settings)) is None:
        head = _head(start, settings.encoding)
        if header := find_header(head):
            layout = text_layout(source, head[header.length :], settings)
        if layout is None or layout.format not in _MAY_HAVE_A_HEADER:
            header, layout = None, text_layout(source, head, settings)
    return layout, _passages(source, layout, header, start, settings, counts)


def parse_passage(
    passage: Passage, layout: Layout, counts: Counter[str], most: int | None = None
) -> list[Sentence]:
    """The sentences of a passage that has tags, or the first `most` of them."""
    return tidied(list(islice(PARSERS[layout.format](passage, layout), most)), layout, counts)


def _head(start: bytes, encoding: str) -> str:
    head = start.decode(encoding, "ignore").removeprefix("\ufeff")
    if "\r" in head:
        head = head.replace("\r\n", "\n").replace("\r", "\n")
    return head[: max(head.rfind("\n"), head.rfind(" "))] if len(start) >= HEAD_BYTES // 2 else head


def _passages(
    source: Source,
    layout: Layout,
    header: Header | None,
    start: bytes,
    settings: CorpusSettings,
    counts: Counter[str],
) -> Iterator[Passage]:
    try:
        lines = source.text.read(header.length).count("\n") if header else 0
        passages = CUTTERS[layout.format](source, layout, settings, counts)
        if header:
            counts["headers of metadata"] += 1
            passages = _under_header(passages, header, lines, settings)
        if not settings.encoding.startswith("utf") and layout.format not in _DECLARE_THEIR_ENCODING:
            passages = _unless_utf8(passages, source, settings.encoding)
        if language := LANGUAGE_OF_TAGSET.get(layout.tagset):
            passages = (replace(passage, language=passage.language or language) for passage in passages)
        yield from passages
    except UnicodeError:
        if not settings.encoding.startswith("utf-8") and _is_utf8(start):
            raise _wrong_encoding(source, settings.encoding) from None
        cause = (
            files.undecodable(source.uri, settings.encoding)
            if source.uri
            else f"{source.label} is not {settings.encoding} text."
        )
        cure = f"For some files only, write {_encodings(source, 'cp1252')}."
        raise UserError(f"{cause} {cure}") from None


def _under_header(
    passages: Iterator[Passage], header: Header, lines: int, settings: CorpusSettings
) -> Iterator[Passage]:
    try:
        stated = stated_date(header.fields, settings.date_field) or ""
    except UserError as error:
        raise LineError(1, str(error)) from None
    date = year_in_header(stated) or (UNKNOWN if stated else "")
    language = stated_language(header.fields)
    for passage in passages:
        yield replace(
            passage,
            line=passage.line + lines,
            date=passage.date or date,
            metadata=header.fields | passage.metadata,
            language=passage.language or language,
        )


def _unless_utf8(passages: Iterator[Passage], source: Source, encoding: str) -> Iterator[Passage]:
    """Nearly any bytes pass for an old encoding, but text in one is hardly ever valid UTF-8 as well."""
    may_be_utf8, is_ascii = not source.path.lower().endswith((".parquet", ".pq")), True
    for passage in passages:
        if may_be_utf8 and not (content := passage.content.replace("\u2029", "")).isascii():
            is_ascii, may_be_utf8 = False, _is_utf8(content.encode(encoding, "replace"))
        yield passage
    if may_be_utf8 and not is_ascii:
        raise _wrong_encoding(source, encoding)


def _is_utf8(data: bytes) -> bool:
    """Whether these bytes, which may stop inside a character, are UTF-8 and not mere ASCII."""
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(data).isascii()
    except UnicodeError:
        return False


def _wrong_encoding(source: Source, encoding: str) -> UserError:
    return UserError(
        f"{source.label} is valid UTF-8, and would be garbled as {encoding}. Give each file its own "
        f"encoding, as in {_encodings(source, 'utf-8')}. A key may also be a folder or a pattern."
    )


def _encodings(source: Source, encoding: str) -> str:
    return f'corpus.encodings = {{ "{source.path}" = "{encoding}" }}'
