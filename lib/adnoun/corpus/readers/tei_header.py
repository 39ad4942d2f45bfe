"""What a TEI or BNC header says of its text: year, language, title, author and genre."""

import re
from typing import Any

from adnoun.core.years import year_in_header
from adnoun.corpus.fields import UNKNOWN, language_code

# Where a header says when its text was written or first printed, best first.
_WRITTEN = (
    "correspAction[@type='sent']//date",
    "origDate",
    "origin//date",
    "creation",
    "creation//date",
    "correspAction//date",
)
_OF_THE_SOURCE = ("sourceDesc//date", "setting//date", "editionStmt/edition/date")
# A date inside one of these is that of a person, a subject, or the later life of a copy.
_NOT_OF_THE_TEXT = {
    *("acquisition", "provenance", "additional", "physDesc", "author", "editor", "respStmt", "person"),
    *("persName", "listPerson", "title", "note", "seriesStmt", "series", "availability"),
}
_OF_A_COPY = re.compile("digit|electronic|access|download|retriev|online", re.IGNORECASE)
_FIRST = re.compile("first|original|creation|composition|written", re.IGNORECASE)
_DETAILS = {"title": "titleStmt/title", "author": "titleStmt/author", "genre": "classCode"}
_FIRST_E_TEXTS = "1970"


def name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2]


def _find(header: Any, path: str) -> list[Any]:
    return header.findall(".//" + re.sub(r"(^|/)(?=\w)", r"\1{*}", path))


def date(header: Any) -> str:
    """The year of the text; "unknown" where the header leaves it open, and "" where it says nothing.

    The header's own publicationStmt dates only the electronic edition.
    """
    for path in _WRITTEN:
        if year := next(filter(None, map(_year, _find(header, path))), ""):
            return year
    if _find(header, "correspAction"):  # an undated letter, whose source is a later edition
        return UNKNOWN
    for path in _OF_THE_SOURCE:
        dated = [
            (not _FIRST.search(_types(found)), _year(found))
            for found in _find(header, path)
            if _is_of_text(found)
        ]
        years = [year for _, year in sorted(dated) if year]
        if years and not (path.startswith("edition") and years[0] >= _FIRST_E_TEXTS):
            return years[0]
    return ""


def _types(element: Any) -> str:
    return " ".join(one.get("type", "") for one in (element, *element.iterancestors()))


def _is_of_text(element: Any) -> bool:
    above = set(map(name_of, element.iterancestors()))
    return _NOT_OF_THE_TEXT.isdisjoint(above) and not _OF_A_COPY.search(_types(element))


def _year(element: Any) -> str:
    """From the attributes, or else from the words."""
    exact = [element.get(name, "") for name in ("date", "when", "when-iso", "value")]
    ends = [element.get(name, "")[:4] for name in ("notBefore", "from", "notAfter", "to")]
    has_own_date = name_of(element) == "creation" and (len(element) or element.get("date"))
    words = "" if has_own_date else "".join(element.itertext())
    return next(filter(None, map(year_in_header, [*exact, "-".join(filter(None, ends)), words])), "")


def language(header: Any) -> tuple[str, bool]:
    """The main language that the header lists, and whether it is plainly the main one."""
    listed = _find(header, "langUsage/language")
    shares = [int(usage) if (usage := one.get("usage", "")).isdecimal() else 0 for one in listed]
    if not listed:
        return "", False
    main = listed[shares.index(max(shares))]
    code = language_code(main.get("ident") or main.get("id") or "") or language_code(main.text or "")
    return code, len(listed) == 1 or max(shares) > 0


def details(header: Any) -> dict[str, str]:
    found = {name: _find(header, path) for name, path in _DETAILS.items()}
    return {name: " ".join("".join(hits[0].itertext()).split()) for name, hits in found.items() if hits}
