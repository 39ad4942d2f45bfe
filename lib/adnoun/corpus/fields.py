"""Which of a document's fields name it, date it and give its language."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from adnoun.core.errors import UserError
from adnoun.core.wording import in_words
from adnoun.io.tables import column_key

FILE_FIELDS = ("file", "filename", "path", "filepath")
ID_FIELDS = ("id", "document", "textid", "docid", "fileid", "file", "filename")
# The date of a document that says it has none. Its file's name is then not asked.
UNKNOWN = "unknown"

_LANGUAGE_FIELDS = ("language", "lang", "xml:lang", "languagecode", "dc:language")
# Best first. Each is a whole name without its spaces, and without the words year, date, of, at, on and in.
_DATE_KINDS = (
    "",
    "created|creation|written|writing|composed|composition|sent",
    "first(published|publication|edition|pub)|orig(inal)?(publication)?",
    "published|publication|publish|pub|publ|printed|print|issued|issue",
    "jahr|datum|erscheinungsjahr|ann[ée]e|año|anno|fecha|jaar",
)
_DATE_NAMES = [re.compile(f"(year|date)?(of)?({kind})(year|date|at|on|in)?") for kind in _DATE_KINDS]
_OTHER_DATE = re.compile(r"(?i:^(year|date)[ _-]?of|[ _.:-](year|date)$)|[a-z](Year|Date)$")
_NOT_OF_THE_TEXT = re.compile(
    "birth|born|death|died|access|download|retriev|crawl|scrap|collect|modif|update|edit|revis|releas|digiti"
    "|scan|upload|added|acqui|ingest|import|export|process|annotat|expir|end|last|reprint|copyright"
)
# A field called "publication" may as well hold a newspaper's name.
_SURELY_A_DATE = re.compile("year|date|published|decade")
_FOUR_DIGITS = re.compile(r"(?<!\d)(1[4-9]|20)\d\d(?!\d)")


def find_field(fields: Mapping[str, Any], named: str | None, usual: tuple[str, ...]) -> str | None:
    """The field of this name, or else the first usual one that is filled, whatever its case and spacing."""
    keys = _by_key(tuple(fields))
    if named:
        return named if named in fields else keys.get(column_key(named))
    return next((keys[name] for name in usual if name in keys and fields[keys[name]] not in (None, "")), None)


@lru_cache(maxsize=1 << 8)
def _by_key(names: tuple[str, ...]) -> dict[str, str]:
    return {column_key(name): name for name in names}


def stated_date(fields: Mapping[str, Any], named: str | None) -> str | None:
    """The date in the field `named`, or else in the best field that dates the text.

    It is "" if such a field is empty, and None if there is none.
    """
    if named:
        key = find_field(fields, named, ())
        return None if key is None else "" if fields[key] is None else str(fields[key])
    usual, others = _date_fields(tuple(fields))
    is_settled = any(_SURELY_A_DATE.search(column_key(name)) for name in usual)
    if not is_settled and len(others) > 1:
        raise UserError(
            f"{in_words([repr(name) for name in others], 'or')} may date the text. Set corpus.date_field."
        )
    for name in usual if is_settled else (*usual, *others):
        value = "" if fields[name] is None or isinstance(fields[name], bool) else str(fields[name])
        if _SURELY_A_DATE.search(column_key(name)):
            if value:
                return value
        elif len(value) < 40 and _FOUR_DIGITS.search(value):
            return value
    return "" if is_settled or others else None


@lru_cache(maxsize=1 << 8)
def _date_fields(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The names that are known to date a text, best first, and others such as `letter date`."""
    keys = _by_key(names)
    years_first = sorted(keys, key=lambda key: "year" not in key)
    usual = [
        keys[key]
        for pattern in _DATE_NAMES
        for key in years_first
        if pattern.fullmatch(key) and (len(key) > 3 or key == "año")
    ]
    others = [
        name for key, name in keys.items() if _OTHER_DATE.search(name) and not _NOT_OF_THE_TEXT.search(key)
    ]
    return usual + ([keys["decade"]] if "decade" in keys and not others else []), others


def stated_language(fields: Mapping[str, Any]) -> str:
    """The ISO 639-1 code of the language that a field gives, or ""."""
    key = find_field(fields, None, _LANGUAGE_FIELDS)
    return language_code(fields[key]) if key and isinstance(fields[key], str) else ""


@lru_cache(maxsize=1 << 8)
def language_code(stated: str) -> str:
    """ "fr" for `fr-CA`, `fra`, `fre` or `French`; "" for anything that has no ISO 639-1 code."""
    stated = stated.strip().lower()
    code = re.split("[-_]", stated)[0]
    return (_language_codes().get(stated) or _language_codes().get(code, "")) if stated else ""


@cache
def _language_codes() -> dict[str, str]:
    from babel.core import Locale, get_global

    codes = {name.lower(): code for code, name in Locale("en").languages.items()}
    codes |= {code: code for code in codes.values()}
    codes = dict(get_global("language_aliases")) | codes
    return {name: short for name, code in codes.items() if len(short := code.partition("_")[0]) == 2}
