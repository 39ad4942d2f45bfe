"""Headers of metadata at the top of a text: YAML front matter, CLMET's elements, and `Name: value` lines."""

import html
import re
from typing import NamedTuple

from adnoun.io.tables import column_key

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n){1,500}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_ELEMENT = re.compile(
    r"\s*<(?!(?:text|body|p|s|h\d?|div)\b)([\w-]+)(?:\s*/>|>(.{0,5000}?)</\1>)[ \t]*\n", re.DOTALL
)
_LINES = re.compile(
    r"\s*((?:[A-Za-z][A-Za-z _-]{0,24}:(?:[ \t].*)?\n){2,40})(?=[ \t]*\n|[-=*_]{3})(?:[-=*_]{3,}\n)?"
)
_USUAL = {"id", "title", "author", "year", "date", "language", "lang", "genre", "source", "url", "publisher"}


class Header(NamedTuple):
    fields: dict[str, str]
    length: int  # in characters


def find_header(head: str) -> Header | None:
    """The header that a text starts with, if it has one."""
    if front := _FRONT_MATTER.match(head):
        fields = _front_matter(front[1])
        return Header(fields, front.end()) if fields else None
    fields, end = {}, 0
    while element := _ELEMENT.match(head, end):
        fields[element[1]], end = html.unescape(" ".join((element[2] or "").split())), element.end()
    if not fields and (lines := _LINES.match(head)):
        fields, end = _named_lines(lines[1]), lines.end()
    is_header = len(fields) > 1 and len(_USUAL.intersection(map(column_key, fields))) > 1
    return Header({name: value for name, value in fields.items() if value}, end) if is_header else None


def _named_lines(text: str) -> dict[str, str]:
    named = (line.partition(":") for line in text.splitlines())
    return {name.strip(): value.strip() for name, colon, value in named if colon}


def _front_matter(text: str) -> dict[str, str]:
    import yaml

    try:
        # BaseLoader builds only strings, lists and dictionaries.
        fields = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = _named_lines(text)  # as when a title holds a colon
    if not isinstance(fields, dict) or not any(re.fullmatch(r"[\w-]+", name) for name in fields):
        return {}  # prose between two rules
    return {
        name: value if isinstance(value, str) else ", ".join(item for item in value if isinstance(item, str))
        for name, value in fields.items()
    }
