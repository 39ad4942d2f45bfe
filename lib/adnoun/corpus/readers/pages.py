"""HTML and Markdown: the text that a reader of the page sees, without menus and page numbers."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from lxml import etree

from adnoun.core.errors import UserError
from adnoun.core.years import year_in_header
from adnoun.corpus.fields import language_code
from adnoun.corpus.readers.text import in_pieces, of_file
from adnoun.corpus.records import Layout, Passage, Source
from adnoun.settings.corpus import CorpusSettings

MAX_BYTES = 128 << 20  # of a page, or of a book's text once it is unpacked
_FIRST_E_BOOKS = 1990


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BLOCKS = _words(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table td th tr ul"
)
_UNSEEN = _words(
    "audio button canvas del iframe math nav noframes noscript object rp rt script select style svg template "
    "textarea title video"
)
# Values of class, role and epub:type.
_NOT_THE_TEXT = _words(
    "navigation banner contentinfo doc-pagebreak doc-noteref doc-toc pagebreak noteref toc landmarks "
    "page-list colophon imprint copyright-page pagenum pageno page-number linenum fnanchor footnote-ref "
    "transnote tnote mw-editsection"
)
_HIDDEN = re.compile(r"display\s*:\s*none")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_CHARSET = re.compile(rb"""<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_PUBLISHED = ("article:published_time", "citation_publication_date", "citation_date")
_MAY_DATE_THE_FILE = ("year", "date", "dc.date", "dcterms.date", "dcterms.created", "dcterms.issued")
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]+\]:?")


class Page:
    """Takes the events of lxml's HTML parser. No tree is built, so unclosed tags may nest to any depth."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.meta: dict[str, str] = {}
        self.language = ""
        self.open: list[str] = []
        self.inside: Counter[str] = Counter()
        self.skipped_from: int | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("html", "body"):
            self.language = attributes.get("lang") or attributes.get("xml:lang") or self.language
        elif tag == "meta":
            name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv") or ""
            self.meta.setdefault(name.lower(), attributes.get("content", ""))
        if self.skipped_from is None and self._is_skipped(tag, attributes):
            self.skipped_from = len(self.open)
        self.open.append(tag)
        self.inside[tag] += 1
        if tag in _BLOCKS or (tag == "br" and self.skipped_from is None):
            self.parts.append("\n" if tag == "br" else "\n\n")

    def _is_skipped(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _UNSEEN or (tag == "code" and self.inside["pre"]):
            return True
        if tag == "footer" and not any(self.inside[name] for name in ("article", "section", "blockquote")):
            return True
        if not attributes or tag == "html":
            return False
        # A site's classes on <body> say what the page has, not what it is.
        names = ("epub:type",) if tag == "body" else ("class", "role", "epub:type")
        kinds = " ".join(attributes.get(name, "") for name in names).lower().split()
        is_hidden = tag != "body" and ("hidden" in attributes or _HIDDEN.search(attributes.get("style", "")))
        return bool(is_hidden) or not _NOT_THE_TEXT.isdisjoint(kinds)

    def end(self, tag: str) -> None:
        if self.open:
            self.inside[self.open.pop()] -= 1
        if self.skipped_from == len(self.open):
            self.skipped_from = None
        if tag in _BLOCKS:
            self.parts.append("\n\n")

    def data(self, text: str) -> None:
        if self.skipped_from is None:
            self.parts.append(text if self.inside["pre"] else _SPACES.sub(" ", text))
        elif self.open[-2:] == ["head", "title"]:
            self.meta["title"] = self.meta.get("title", "") + text

    def close(self) -> str:
        lines = (line.strip() for line in re.sub("  +", " ", "".join(self.parts)).split("\n"))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def read_page(markup: str, label: str) -> tuple[str, Page]:
    """A page's text, with a blank line between paragraphs, and what its head says."""
    page = Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)
    text = etree.fromstring(markup.encode(), parser) if markup.strip() else ""
    if fatal := parser.error_log.filter_from_fatals():
        raise UserError(f"{label} cannot be read as HTML: {fatal[0].message.strip()}. Save it as plain text.")
    return text, page


def decode_page(data: bytes, encoding: str) -> str:
    """A page in the encoding that it declares, or else in this one."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        # Editors save a page as UTF-8, and leave its declaration as it was.
        return data.decode("utf-8-sig")
    except UnicodeError:
        declared = _CHARSET.search(data, 0, 4096)
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
        # The HTML standard reads Latin-1 as Windows' superset of it.
        return data.decode({"utf-8": encoding, "iso8859-1": "cp1252", "ascii": "cp1252"}.get(name, name))
    except LookupError:
        return data.decode(encoding)


def read_whole(source: Source) -> bytes:
    data = source.stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"{source.label} is over {MAX_BYTES >> 20} MB. Split it, or save it as plain text.")
    return data


def before_e_books(date: str) -> str:
    """The year of a date that may be a file's or its text's, if it is too early to be the file's; or ""."""
    year = year_in_header(date)
    return year if year.isdecimal() and 1000 <= int(year) < _FIRST_E_BOOKS else ""


def cut_html(
    source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]
) -> Iterator[Passage]:
    text, page = read_page(decode_page(read_whole(source), settings.encoding), source.label)
    dates = [before_e_books(page.meta.get(name, "")) for name in _MAY_DATE_THE_FILE]
    dates += [year_in_header(page.meta.get(name, "")) for name in _PUBLISHED]
    metadata = {
        name: " ".join(page.meta[name].split()) for name in ("title", "author") if page.meta.get(name)
    }
    language = language_code(
        page.language or page.meta.get("content-language") or page.meta.get("dc.language", "")
    )
    file = Passage(source.name, "", 1, next(filter(None, dates), ""), metadata, language=language)
    yield from of_file(in_pieces(text), file, settings, counts)


def cut_markdown(
    source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]
) -> Iterator[Passage]:
    from markdown_it import MarkdownIt

    written = source.text.read(MAX_BYTES // 8 + 1)
    if len(written) > MAX_BYTES // 8:
        raise UserError(f"{source.label} is over {MAX_BYTES >> 23} MB of Markdown. Split it.")
    # In a text, an indented paragraph is prose or verse rather than code.
    markdown = (
        MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("code")
    )
    text, _ = read_page(markdown.render(_FOOTNOTE_MARK.sub("", written.replace("\xa0", " "))), source.label)
    yield from of_file(in_pieces(text), Passage(source.name, "", 1), settings, counts)
