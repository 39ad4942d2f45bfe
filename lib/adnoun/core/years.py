"""The year of a date, however it is spelled, and the years that a file's name may hold."""

import re
import unicodedata
from datetime import date
from typing import NamedTuple

from adnoun.core.errors import UserError

_EARLIEST, _LATEST = 100, 2200
_NUMBER = re.compile(r"\d{3,4}(\.0*)?|\d\.\d+e\+?0?3", re.IGNORECASE)
_GROUPED = re.compile(r"([12])[,.' ](\d{3})")
_COMPACT_DATE = re.compile(r"(\d{4})(0\d|1[0-2])([0-2]\d|3[01])(T?\d{4,6}Z?)?")
# A time of day goes first, because its zone (+0100) or fraction could pass for a year.
_TIME = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*((UTC|GMT)?[+-]\d\d:?\d\d)?")
_FOUR_DIGITS = re.compile(r"(?<!\d)\d{4}(?!\d)")
_NOT_A_DATE = re.compile(r"[-\u2212]\d+|\d+[.,]\d{1,3}|.*\bB\.?C\.?E?\.?", re.IGNORECASE)

_WIDEST_SPAN = 10  # years
_SPAN = re.compile(r"(?<!\d)(\d{4})\s*(?:[-\u2013/]|to)\s*(\d{4}|\d\d(?![-/\d]))")

_THIS_YEAR = date.today().year
_YEAR_IN_NAME = re.compile(
    r"(?<!\d)(?P<year>[12]\d{3})(?:(?P<decade>(?<=0)'?s(?![a-z]))|(?:[-\u2013]| - | to )(?P<last>[12]\d{3})"
    r"|(?:0\d|1[0-2])(?:[0-2]\d|3[01])(?:t?\d{6})?)?(?!\d)"
)
_CATALOGUE = re.compile(
    r"(?:#|(?<![a-z])(?:pg|gutenberg|wsj|id|no|nr|num|mss?|scan|img|image|dsc|page|pp|item|ebook|etext|seed)"
    r"[-_. ]?)$"
)
_SHORT_CODE = re.compile(r"(?<![^\W\d_])(?!(?:c|ca|y|ad)$)[a-z]{1,2}$")
_OF_A_COPY = r"(?:edition|édition|ausgabe|release|version|reprint|download|export|backup|scanned|accessed)"
_COPY_BEFORE = re.compile(rf"(?<![a-z]){_OF_A_COPY}(?:ed)?[-_. ]*(?:of )?$")
_COPY_AFTER = re.compile(rf"[-_. ]*{_OF_A_COPY}(?![a-z])(?![-_. ]*\d)|x\d|px|dpi")
_MAY_BE_A_HASH = re.compile(r"[\da-f]{12}")
_HASH = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=(?:[a-f]*\d){6})(?=\d*[a-f]+\d)[\da-f]{12,}")


class NamedYear(NamedTuple):
    """A year, or a span such as `1850s` or `1800-1849`, that starts at character `start` of a name."""

    first: int
    last: int
    start: int


def years_in_name(name: str, earliest: int = 1400, short_codes: bool = True) -> list[NamedYear]:
    """The numbers in a file's or a folder's name that may be years, from `earliest` to next year.

    Catalogue numbers (`pg1661`, `scan_1850`), hashes and the years of copies (`2021 edition`) are left
    out. So are numbers joined to one or two letters (`A1850`), unless `short_codes` is false.
    """
    name = name.lower()
    if _MAY_BE_A_HASH.search(name):
        name = _HASH.sub(lambda match: " " * len(match[0]), name)
    found = []
    for match in _YEAR_IN_NAME.finditer(name):
        first, last = int(match["year"]), int(match["last"] or match["year"])
        before = name[max(match.start() - 16, 0) : match.start()]
        if _COPY_AFTER.match(name, match.end()) or _COPY_BEFORE.search(before):
            continue
        is_code = _CATALOGUE.search(before) or (short_codes and _SHORT_CODE.search(before))
        spans = [] if is_code else [NamedYear(first, first + 9 if match["decade"] else first, match.start())]
        if spans and earliest <= first < last <= _THIS_YEAR + _WIDEST_SPAN:
            spans = [NamedYear(first, last, match.start())]
        elif last != first:
            spans.append(NamedYear(last, last, match.start("last")))
        found += [span for span in spans if earliest <= span.first <= _THIS_YEAR + 1]
    return found


def year_in_header(text: str) -> str:
    """The year of a date as cataloguers write it, such as `1706 [1705]` or `ca. 1749-52`.

    It is "" if the text holds no year, and "unknown" if it spans over ten years.
    """
    years = [year for year in _FOUR_DIGITS.findall(_TIME.sub(" ", text)) if 0 < int(year) <= _LATEST]
    if compact := _COMPACT_DATE.fullmatch(text.strip()):
        years = [compact[1]]
    if span := _SPAN.search(text):
        first, last = int(span[1]), int(span[1][: 4 - len(span[2])] + span[2])
        if last - first > _WIDEST_SPAN and (len(span[2]) == 4 or int(span[2]) > 12):  # 1800-12 is a month
            return "unknown"
    return years[0] if years else ""


def parse_year(text: str) -> int:
    """The year in `1850`, `1850-03-01T12:00Z`, `1/3/1850`, `1 Mar 1850`, `18500301` or `1850s`.

    Day and month are never needed, so their order does not matter. Raises a UserError, which
    the caller should prefix with the file and line, where the text names no one year.
    """
    years = _candidates(unicodedata.normalize("NFKC", text).strip())
    if len({year // 10 for year in years}) > 1:
        raise UserError(f"{text[:60]!r} names more than one decade. Give one year.")
    if not years or not _EARLIEST <= years[0] <= _LATEST:
        raise UserError(
            f"{text[:60]!r} is not a year or a date. Write the year in full, as in 1850 or 1850-03-01."
        )
    return years[0]


def _candidates(text: str) -> list[int]:
    if grouped := _GROUPED.fullmatch(text):
        return [int(grouped[1] + grouped[2])]
    if _NUMBER.fullmatch(text):
        return [int(float(text))] if float(text).is_integer() else []
    if compact := _COMPACT_DATE.fullmatch(text):
        return [int(compact[1])]
    if _NOT_A_DATE.fullmatch(text):
        return []
    return [int(year) for year in _FOUR_DIGITS.findall(_TIME.sub(" ", text))]
