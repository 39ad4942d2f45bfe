"""The one reading of a TEI element that counts: as raw text, or as tagged words."""

import re
from collections.abc import Iterator
from typing import Any

from adnoun.corpus.readers.tei_header import name_of
from adnoun.corpus.records import UNTAGGED

TAG_ATTRIBUTES = ("c5", "c7", "upos", "pos", "type", "ana")
UNIVERSAL_IN_MSD = re.compile(r"UPosTag=(\w+)")
# Each is read as one run of text, unless it lies inside another.
UNITS = {
    "s",
    "p",
    "u",
    "sp",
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
NOT_THE_TEXT = {
    *("note", "fw", "del", "figDesc", "desc", "speaker", "teiHeader", "standOff", "facsimile", "surplus"),
    *("metamark", "am", "witDetail", "wit", "interp", "interpGrp", "spanGrp", "index", "rdg"),
}
# Of these, one child is read.
ALTERNATIVES = {"choice", "app"}
_BLOCKS = (UNITS - {"l", "quote"}) | {
    *("div", "opener", "closer", "dateline", "byline", "label", "titlePart", "docImprint", "castItem"),
    *("argument", "epigraph", "addrLine"),
}
_MENDED = {"corr", "reg", "expan"}
_GAP = "[…]"
# While text is put together, these stand for a break inside a word, a line break, a paragraph's
# edge, and lost letters. XML cannot hold them.
_JOIN, _LINE, _EDGE, _LETTERS = "\x01", "\x02", "\x03", "\x04"
_DAMAGED_WORD = re.compile(rf"(?<![\w'’])[\w'’]*+{_LETTERS}[\w'’{_LETTERS}]*+")
_WITHIN_A_WORD = re.compile(r"letter|char", re.IGNORECASE)

# Form, tag, lemma, and whether a space follows.
Word = tuple[str, str, str | None, bool]


def _content(element: Any) -> Iterator[Any]:
    """The strings and child elements that are read, in order."""
    name = name_of(element)
    if name == "choice":
        yield from [child for child in element if name_of(child) in _MENDED][:1] or element[:1]
    elif name == "app":
        lemmas = element.findall("{*}lem") or element.findall("{*}rdgGrp/{*}lem")
        yield from (lemmas or element.findall(".//{*}rdg"))[:1]
    else:
        has_text = name != "subst"  # white space in it only lays out the markup
        if element.text and has_text:
            yield element.text
        for child in element:
            if name_of(child) not in NOT_THE_TEXT:
                yield child
            if child.tail and has_text:
                yield child.tail


def _spelled(element: Any) -> str:
    name = name_of(element)
    if name == "gap":
        is_in_word = _WITHIN_A_WORD.search(element.get("extent", "") + element.get("unit", ""))
        return _LETTERS if is_in_word else f" {_GAP} "
    if name in ("lb", "pb", "cb"):
        return _JOIN if element.get("break") == "no" else _LINE
    if name == "g" and element.get("ref", "").startswith(
        "char:EOL"
    ):  # the Text Creation Partnership's hyphen
        return _JOIN
    if name == "space":
        return " "
    inner = "".join(part if isinstance(part, str) else _spelled(part) for part in _content(element))
    return f"{_EDGE}{inner}{_EDGE}" if name in _BLOCKS else f"{inner} " if name == "l" else inner


def raw_text(element: Any) -> str:
    """The text, with a blank line between paragraphs. A word that has lost letters is a gap as a whole."""
    text = " ".join(_spelled(element).split())
    if _JOIN in text:
        text = re.sub(f"[-¬\u00ad]? ?{_JOIN}[ {_JOIN}{_LINE}]*", "", text)
    if _LETTERS in text:
        text = _DAMAGED_WORD.sub(_GAP, text).replace(_LETTERS, _GAP)
    if _LINE in text:
        text = re.sub(f" ?{_LINE} ?", " ", re.sub(rf"(?<=\w-) ?{_LINE}[ {_LINE}]*", "\n", text))
    return text.replace(_EDGE, "\n\n")


def given_tag(word: Any) -> str:
    if universal := UNIVERSAL_IN_MSD.search(word.get("msd", "")):
        return universal[1]
    return next((word.get(name) for name in TAG_ATTRIBUTES if word.get(name)), "").lstrip("#")


def words(element: Any) -> Iterator[Word | None]:
    """The words under an element, and None at each sentence's end."""
    for part in _content(element):
        if isinstance(part, str):
            # Text between tagged words, such as bare punctuation, still keeps them apart.
            for word in part.split():
                yield word, UNTAGGED if any(map(str.isalnum, word)) else ".", None, True
            continue
        name = name_of(part)
        if name == "gap" or (name == "unclear" and not len(part) and not part.text):
            yield _GAP, "", "", True
        elif name in ("w", "c", "pc", "mw") and (given_tag(part) or part.find("{*}w") is None):
            yield from _word(part, name)
        elif name == "w":  # a contraction, whose parts have the tags
            for inner in part.iterfind("{*}w"):
                yield from _word(inner, name)
        else:
            yield from words(part)
            yield from [None] if name in _BLOCKS else []


def _word(element: Any, name: str) -> Iterator[Word]:
    written = (raw_text(element) if len(element) else element.text) or element.get("norm", "")
    if not (form := " ".join(written.split())):
        return
    lemma = element.get("hw") or element.get("lemma")
    if name == "mw":  # several words that act as one
        lemma = form.replace(" ", "-")
    is_spaced = ("".join(element.itertext()) if len(element) else written)[-1:].isspace()
    if _GAP in form:
        yield form, "", "", is_spaced
    else:
        yield form, given_tag(element) or (UNTAGGED if name == "w" else "."), lemma, is_spaced
