"""The year of a date, however it is spelled."""

import re
import unicodedata

from adnoun.core.errors import UserError

_EARLIEST, _LATEST = 100, 2200
_NUMBER = re.compile(r"\d{3,4}(\.0*)?|\d\.\d+e\+?0?3", re.IGNORECASE)
_GROUPED = re.compile(r"([12])[,.' ](\d{3})")
_COMPACT_DATE = re.compile(r"(\d{4})(0\d|1[0-2])([0-2]\d|3[01])(T?\d{4,6}Z?)?")
# A time of day goes first, because its zone (+0100) or fraction could pass for a year.
_TIME = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*((UTC|GMT)?[+-]\d\d:?\d\d)?")
_FOUR_DIGITS = re.compile(r"(?<!\d)\d{4}(?!\d)")
_NOT_A_DATE = re.compile(r"[-\u2212]\d+|\d+[.,]\d{1,3}|.*\bB\.?C\.?E?\.?", re.IGNORECASE)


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
