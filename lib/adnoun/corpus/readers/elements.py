"""The documents of a file that marks them by lines such as `<text id="a" year="1850">` or `@@123`."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from adnoun.core.errors import UserError
from adnoun.corpus.fields import ID_FIELDS, find_field, stated_date, stated_language
from adnoun.corpus.records import LineError, Passage, Source
from adnoun.settings.corpus import CorpusSettings

_DOCUMENTS = ("text", "doc")
_ATTRIBUTE = re.compile(r"""([\w:.-]{1,80})=(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")

# The name of each element that is open, and its document without content.
_Open = list[tuple[str, Passage]]


def marked_documents(
    parts: Iterator[tuple[int, str]], source: Source, settings: CorpusSettings
) -> Iterator[Passage]:
    """The pieces cut again wherever a document or a date starts or ends. Elements inherit dates."""
    dates = "|".join(["year", "date", re.escape(settings.date_field or "decade")])
    mark = re.compile(
        r"\n(?:(?:##|@@)(?P<number>\d+)(?!\S).*|</(?!s>|p>)(?P<closed>[\w:.-]+)>"
        rf"|<(?=(?:text|doc|corpus)[\s>]|[\w:.-]+ [^\n>]*?(?:{dates})\w*=)(?P<name>[\w:.-]+)"
        r"""(?P<attributes>(?:"[^"\n]*"|[^>\n])*+)>)""",
        re.IGNORECASE,
    )
    stack: _Open = [("", Passage(source.name, "", 1))]
    for line, piece in parts:
        text, start, line = "\n" + piece, 0, line - 1
        for match in mark.finditer(text):
            name = (match["closed"] or match["name"] or "text").lower()
            depth = next((at for at, (opened, _) in enumerate(stack) if opened == name), None)
            if match["closed"] and depth is None:
                continue
            yield replace(stack[-1][1], content=text[start : match.start()], line=line)
            line += text.count("\n", start, match.end())
            start, stack = match.end(), stack[:depth]
            if not match["closed"]:
                stack.append((name, _opened(name, match, stack, source, line, settings)))
        yield replace(stack[-1][1], content=text[start:], line=line)


def _opened(
    name: str, match: re.Match[str], stack: _Open, source: Source, line: int, settings: CorpusSettings
) -> Passage:
    outer = stack[-1][1]
    own = {
        key: html.unescape("".join(values)) for key, *values in _ATTRIBUTE.findall(match["attributes"] or "")
    }
    given = match["number"] or own.get(find_field(own, settings.id_field, ID_FIELDS) or "")
    try:
        date = stated_date(own, settings.date_field) or outer.date
    except UserError as error:
        raise LineError(line, str(error)) from None
    if name in ("s", "p") or (name not in _DOCUMENTS and any(opened in _DOCUMENTS for opened, _ in stack)):
        return replace(outer, date=date)
    is_whole_file = name == "corpus" or (not own and line <= 2)
    unnamed = outer.document if is_whole_file else f"{source.name}:{line}"
    language = stated_language(own) or outer.language
    return Passage(given or unnamed, "", line, date, outer.metadata | own, language=language)
