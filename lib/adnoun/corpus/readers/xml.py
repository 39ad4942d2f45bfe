"""BNC XML and TEI: tagged <w> elements where a text has them, and its raw text otherwise."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from lxml import etree

from adnoun.core.errors import UserError
from adnoun.corpus.readers.text import raw_passages
from adnoun.corpus.readers.vertical import split_at_stops
from adnoun.corpus.records import MAX_DEPTH, PASSAGE_SIZE, Layout, LineError, Passage, Sentence, Source
from adnoun.settings.corpus import CorpusSettings

TAG_ATTRIBUTES = ("c5", "c7", "pos", "type", "ana")
_DOCUMENTS = {"bncDoc", "TEI", "TEI.2"}
# Read as one run of text, unless it lies inside another.
_UNITS = {
    "s",
    "p",
    "u",
    "head",
    "l",
    "lg",
    "ab",
    "item",
    "cell",
    "stage",
    "quote",
    "trailer",
    "salute",
    "signed",
}
_BLOCKS = _UNITS - {"l", "quote"}
_NOT_THE_TEXT = {"note", "fw", "del", "figDesc", "desc", "rdg", "speaker", "teiHeader"}
_FIRST_READINGS = {"sic", "orig", "abbr"}
_GAP = "[…]"
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# Where a header dates its text, best first. Its own publicationStmt dates only the electronic edition.
_DATES = (
    "creation",
    "creation//date",
    "bibl[@type='firstEdition']//date",
    "sourceDesc//date",
    "setting//date",
)
_DETAILS = {"title": "titleStmt/title", "author": "titleStmt/author", "genre": "classCode"}
_SAFELY = {"resolve_entities": "internal", "no_network": True, "remove_comments": True, "remove_pis": True}

# Form, tag, lemma, and whether a space follows.
_Word = tuple[str, str, str | None, bool]


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2]


def cut(source: Source, layout: Layout, settings: CorpusSettings) -> Iterator[Passage]:
    for is_tagged, document, texts in _runs(source):
        if is_tagged:
            yield replace(document, content=f"<units>{''.join(texts)}</units>")
        else:
            yield from raw_passages(replace(document, content="\n\n".join(texts)))


def _runs(source: Source) -> Iterator[tuple[bool, Passage, list[str]]]:
    """Consecutive units of one document, tagged ones as XML and others as text."""
    held: tuple[bool, Passage, list[str]] | None = None
    size = 0
    for document, unit in _units(source):
        is_tagged = any(_given_tag(word) for word in unit.iter("{*}w"))
        text = etree.tostring(unit, encoding="unicode", with_tail=False) if is_tagged else _raw_text(unit)
        if not text.strip():
            continue
        if held and (
            held[0] != is_tagged
            or (held[1].document, held[1].date) != (document.document, document.date)
            or size > PASSAGE_SIZE
        ):
            yield held
            held = None
        if held is None:
            held, size = (is_tagged, replace(document, line=unit.sourceline), []), 0
        held[2].append(text)
        size += len(text)
    if held:
        yield held


def _units(source: Source) -> Iterator[tuple[Passage, Any]]:
    """Each outermost paragraph or sentence, with its document. What has been read is freed."""
    document = Passage(source.name, "", 1)
    names = _UNITS | _DOCUMENTS | {"teiHeader", "text", "wtext", "stext"}
    events = etree.iterparse(
        source.stream, ("start", "end"), tag=[f"{{*}}{name}" for name in names], **_SAFELY
    )
    has_text, numbers = False, count(1)
    try:
        for event, element in events:
            name = _name(element)
            if event == "start":
                if name in _DOCUMENTS or (name == "text" and element.get("id")):
                    unnamed = source.name if element.getparent() is None else f"{source.name}:{next(numbers)}"
                    identity = element.get(_XML_ID) or element.get("id") or unnamed
                    document = Passage(identity, "", 1, element.get("year") or element.get("date") or "")
                continue
            above = [_name(ancestor) for ancestor in element.iterancestors()]
            if len(above) > MAX_DEPTH:
                raise LineError(element.sourceline, f"elements are nested over {MAX_DEPTH} deep.")
            if name == "teiHeader":
                document = replace(document, date=_date(element), metadata=_details(element))
            elif name not in _DOCUMENTS and not (_UNITS | _NOT_THE_TEXT).intersection(above):
                # A whole text comes last, with only what no unit inside it held.
                has_text = True
                yield document, element
                element.clear(keep_tail=True)
                if (previous := element.getprevious()) is not None and not "".join(
                    previous.itertext()
                ).strip():
                    _drop(previous)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+.*", "", error.msg)
        cure = " Entities from other files are not read." if "not defined" in cause else ""
        raise LineError(error.lineno or 1, f"this XML cannot be read: {cause}.{cure}") from None
    if not has_text:
        raise UserError(f"{source.label} is XML, but neither TEI nor BNC. Add it to corpus.exclude.")


def _drop(element: Any) -> None:
    if not (element.tail or "").strip():
        element.getparent().remove(element)


def _find(header: Any, path: str) -> list[Any]:
    return header.findall(".//" + re.sub(r"(^|/)(?=\w)", r"\1{*}", path))


def _date(header: Any) -> str:
    for element in (found for path in _DATES for found in _find(header, path)):
        given = [element.get(name) for name in ("date", "when", "value", "notBefore", "from")]
        text = element.text if _name(element) == "date" else None
        if year := re.search(r"(?<!\d)(?!0000)\d{4}(?!\d)", " ".join(filter(None, [*given, text]))):
            return year[0]
    return ""


def _details(header: Any) -> dict[str, str]:
    found = {name: _find(header, path) for name, path in _DETAILS.items()}
    return {name: " ".join("".join(hits[0].itertext()).split()) for name, hits in found.items() if hits}


def _is_read(element: Any) -> bool:
    name = _name(element)
    return name not in _NOT_THE_TEXT and not (
        name in _FIRST_READINGS and _name(element.getparent()) == "choice"
    )


def _raw_text(unit: Any) -> str:
    def spelled(element: Any) -> str:
        name = _name(element)
        if name == "gap":
            return f" {_GAP} "
        if name in ("lb", "pb", "cb"):
            return "\x01" if element.get("break") == "no" else "\x02"
        inner = (element.text or "") + "".join(
            (spelled(child) if _is_read(child) else "") + (child.tail or "") for child in element
        )
        return f"\x03{inner}\x03" if name in _BLOCKS else f"{inner} " if name == "l" else inner

    text = re.sub(r"-? ?\x01 ?", "", " ".join(spelled(unit).split()))
    return re.sub(r" ?\x02 ?", " ", re.sub(r"(?<=\w-) ?\x02 ?", "\n", text)).replace("\x03", "\n\n")


def _given_tag(word: Any) -> str:
    return next((word.get(name) for name in TAG_ATTRIBUTES if word.get(name)), "").lstrip("#")


def parse(passage: Passage, layout: Layout) -> Iterator[Sentence]:
    for unit in etree.fromstring(passage.content, etree.XMLParser(huge_tree=True, **_SAFELY)):
        words: list[_Word] = []
        for word in [*_words(unit), None]:
            if word:
                words.append(word)
            elif words:
                forms, tags, lemmas, spaces = map(list, zip(*words, strict=True))
                # The BNC keeps each space inside its word. Elsewhere white space only lays out the markup.
                keeps_spaces = unit.find(".//*[@c5]") is not None and any(spaces)
                sentence = Sentence(forms, tags, passage.line, lemmas, spaces if keeps_spaces else None)
                is_marked = _name(unit) == "s" or unit.find(".//{*}s") is not None
                yield from [sentence] if is_marked else split_at_stops(sentence)
                words = []


def _words(element: Any) -> Iterator[_Word | None]:
    """The words under an element, and None at each sentence's end."""
    yield from _untagged(element.text)
    for child in element:
        name = _name(child)
        if name in ("gap", "unclear") and not len(child) and not child.text:
            yield _GAP, "", "", True
        elif name in ("w", "c", "pc") and child.find("{*}w") is None:
            if (text := "".join(child.itertext())).strip():
                tag = _given_tag(child) or ("" if name == "w" else ".")
                yield " ".join(text.split()), tag, child.get("hw") or child.get("lemma"), text[-1].isspace()
        elif _is_read(child):
            yield from _words(child)
            yield from [None] if name == "s" else []
        yield from _untagged(child.tail)


def _untagged(text: str | None) -> Iterator[_Word]:
    """Text between tagged words, such as bare punctuation, still keeps them apart."""
    for word in (text or "").split():
        yield word, "untagged" if any(map(str.isalnum, word)) else ".", None, True
