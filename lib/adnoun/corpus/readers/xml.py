"""BNC XML and TEI: tagged <w> elements where a text has them, and its raw text otherwise."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from lxml import etree

from adnoun.core.errors import UserError
from adnoun.corpus.fields import language_code
from adnoun.corpus.readers import tei_header
from adnoun.corpus.readers.tei_header import name_of
from adnoun.corpus.readers.tei_text import ALTERNATIVES, NOT_THE_TEXT, UNITS, Word, given_tag, raw_text, words
from adnoun.corpus.readers.text import raw_passages
from adnoun.corpus.readers.vertical import split_at_stops
from adnoun.corpus.records import MAX_DEPTH, PASSAGE_SIZE, Layout, LineError, Passage, Sentence, Source
from adnoun.settings.corpus import CorpusSettings

_DOCUMENTS = {"bncDoc", "TEI", "TEI.2", "teiCorpus", "teiCorpus.2"}
_TEXTS = {"text", "wtext", "stext"}
_READ_AS_A_WHOLE = UNITS | NOT_THE_TEXT | ALTERNATIVES
_XML = "{http://www.w3.org/XML/1998/namespace}"
_SAFELY = {"resolve_entities": "internal", "no_network": True, "remove_comments": True, "remove_pis": True}


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    for is_tagged, document, texts in _runs(source):
        if is_tagged:
            yield replace(document, content=f"<units>{''.join(texts)}</units>")
        else:
            yield from raw_passages(replace(document, content="\n\n".join(texts)), counts)


def _runs(source: Source) -> Iterator[tuple[bool, Passage, list[str]]]:
    """Consecutive units of one document, tagged ones as XML and others as text."""
    held: tuple[bool, Passage, list[str]] | None = None
    size, current = 0, None
    for document, unit in _units(source):
        is_tagged = any(given_tag(word) for word in unit.iter("{*}w"))
        text = etree.tostring(unit, encoding="unicode", with_tail=False) if is_tagged else raw_text(unit)
        if not text.strip():
            continue
        if held and (held[0] != is_tagged or document != current or size > PASSAGE_SIZE):
            yield held
            held = None
        if held is None:
            held, size, current = (is_tagged, replace(document, line=unit.sourceline), []), 0, document
        held[2].append(text)
        size += len(text)
    if held:
        yield held


def _units(source: Source) -> Iterator[tuple[Passage, Any]]:
    """Each outermost paragraph or sentence, with its document. What has been read is freed."""
    # Each element that is open and starts a document, with what is known of that so far.
    documents: list[tuple[Any, Passage]] = [(None, Passage(source.name, "", 1))]
    names = UNITS | _DOCUMENTS | _TEXTS | {"teiHeader"}
    events = etree.iterparse(
        source.stream, ("start", "end"), tag=[f"{{*}}{name}" for name in names], **_SAFELY
    )
    has_text, numbers = False, count(1)
    try:
        for event, element in events:
            name = name_of(element)
            owner, document = documents[-1]
            if event == "start":
                if name in _DOCUMENTS or name in _TEXTS:
                    documents.append((element, _opened(element, document, source.name, numbers)))
                continue
            above = [name_of(ancestor) for ancestor in element.iterancestors()]
            if len(above) > MAX_DEPTH:
                raise LineError(element.sourceline, f"elements are nested over {MAX_DEPTH} deep.")
            if name == "teiHeader":
                documents[-1] = (owner, _with_header(document, element))
            elif name not in _DOCUMENTS and _READ_AS_A_WHOLE.isdisjoint(above):
                # A whole text comes last, with only what no unit inside it held.
                has_text = True
                yield document, element
                element.clear(keep_tail=True)
                previous = element.getprevious()
                if previous is not None and not "".join(previous.itertext()).strip():
                    _drop(previous)
            if element is owner:
                documents.pop()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+.*", "", error.msg)
        cure = " Entities from other files are not read." if "not defined" in cause else ""
        raise LineError(error.lineno or 1, f"this XML cannot be read: {cause}.{cure}") from None
    if not has_text:
        raise UserError(f"{source.label} is XML, but neither TEI nor BNC. Add it to corpus.exclude.")


def _opened(element: Any, outer: Passage, file_name: str, numbers: Iterator[int]) -> Passage:
    """The document that an element starts. It inherits its date and its language, unless it has its own."""
    name = outer.document
    if name_of(element) in _DOCUMENTS or element.get("id"):
        unnamed = file_name if element.getparent() is None else f"{file_name}:{next(numbers)}"
        name = element.get(f"{_XML}id") or element.get("id") or unnamed
    date = element.get("year") or element.get("date") or outer.date
    language = language_code(element.get(f"{_XML}lang") or element.get("lang") or "") or outer.language
    return replace(outer, document=name, date=date, language=language)


def _with_header(document: Passage, header: Any) -> Passage:
    # The root's xml:lang may be the language of the header only.
    listed, is_main = tei_header.language(header)
    language = (listed if is_main else "") or document.language or listed
    date = tei_header.date(header) or document.date
    return replace(document, date=date, metadata=tei_header.details(header), language=language)


def _drop(element: Any) -> None:
    if not (element.tail or "").strip():
        element.getparent().remove(element)


def parse(passage: Passage, layout: Layout) -> Iterator[Sentence]:
    for unit in etree.fromstring(passage.content, etree.XMLParser(huge_tree=True, **_SAFELY)):
        # The BNC keeps each space inside its word. Elsewhere white space only lays out the markup.
        is_bnc = unit.find(".//*[@c5]") is not None
        is_marked = name_of(unit) == "s" or unit.find(".//{*}s") is not None
        held: list[Word] = []
        for word in [*words(unit), None]:
            if word:
                held.append(word)
            elif held:
                forms, tags, lemmas, spaces = map(list, zip(*held, strict=True))
                sentence = Sentence(
                    forms, tags, passage.line, lemmas, spaces if is_bnc and any(spaces) else None
                )
                yield from [sentence] if is_marked else split_at_stops(sentence)
                held = []
