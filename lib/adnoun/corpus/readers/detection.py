"""Which format a file is in, and how its columns and tags are laid out."""

import re
from dataclasses import replace

from adnoun.core.errors import UserError
from adnoun.corpus.readers import conllu, tagged, trees
from adnoun.corpus.readers.columns import is_in_columns, judge_tags, unknown_tags, vertical_layout
from adnoun.corpus.readers.refused import kind_by_start, kind_by_suffix, refusal
from adnoun.corpus.readers.tei_text import TAG_ATTRIBUTES, UNIVERSAL_IN_MSD
from adnoun.corpus.readers.text import TAG, TEXT_ID
from adnoun.corpus.records import Layout, Source
from adnoun.corpus.tagsets import TAGSETS
from adnoun.settings.corpus import CorpusSettings

_SUFFIXES = {
    "markdown": "md markdown",
    "html": "html htm xhtml",
    "epub": "epub",
    "docx": "docx",
    "jsonl": "jsonl ndjson json",
    "table": "csv parquet pq xlsx xls ods",
    "conllu": "conllu conllup",
    "trees": "ptb mrg psd tree trees",
    "vertical": "vrt vert wlp",
}
_FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_STARTS = {
    "conllu": re.compile(
        r"^1\t(?:[^\t\n]*\t){5}(?:\d+|_)(?:\t[^\t\n]*){3}$|\A# global\.columns", re.MULTILINE
    ),
    "trees": re.compile(r"\A(?:(?:\*x\*|#|;;|%%).*\n|\s)*\(\s*(?:[A-Z][\w-]*\s*)?\([A-Z]"),
    "jsonl": re.compile(r'\A[\s\[]*\{\s*"[^"\n]*"\s*:'),
    "html": re.compile(
        r"\A(?:\s|<\?xml[^>]*>|<!--(?s:.*?)-->)*+<(?:!DOCTYPE\s+html|html[\s>])", re.IGNORECASE
    ),
}
_XML_START = re.compile(r"\A\s*<(?:\?xml|!DOCTYPE|TEI|teiCorpus|bncDoc)")
_PART_OF_A_PAGE = re.compile(
    r"\s*<(?:head|body|meta|link|style|script|title|div|article|h1|table)[\s>]", re.IGNORECASE
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
_PLAIN_TEXT = Layout("text")


def suffix_of(source: Source) -> str:
    """The suffix that tells the format, in lower case: "txt" for `a.TXT.gz`."""
    suffixes = source.path.rpartition("/")[2][len(source.name.rpartition("/")[2]) + 1 :]
    return suffixes.lower().partition(".")[0]


def binary_layout(source: Source, start: bytes, settings: CorpusSettings) -> Layout | None:
    """The layout of a file that is not read as text. One in a format that adnoun does not read is refused."""
    suffix = suffix_of(source)
    name = settings.format if settings.format != "auto" else _FORMAT_OF_SUFFIX.get(suffix)
    if name == "table" and suffix != "csv" and start:
        return Layout(name)
    if kind := kind_by_start(start) or (kind_by_suffix(suffix) if settings.format == "auto" else None):
        raise refusal(source.label, kind)
    if start.startswith(b"PK\x03\x04"):
        is_epub = name == "epub" or b"application/epub" in start[:100] or b"META-INF/container" in start
        return Layout("epub" if is_epub else "docx")
    return Layout(name) if name in ("epub", "docx") else None


def text_layout(source: Source, head: str, settings: CorpusSettings) -> Layout:
    """The layout that the settings state, or else that the suffix and the first lines show."""
    suffix = suffix_of(source)
    name = settings.format if settings.format != "auto" else _FORMAT_OF_SUFFIX.get(suffix)
    if name in ("html", "table") and head.strip():
        return Layout(name)
    is_xml = suffix in ("xml", "tei")
    if "\0" in head and not is_xml and len(_CONTROLS.findall(head)) > 1 + len(head) // 50:
        raise UserError(
            f"{source.label} is not {settings.encoding} text. Save it as plain text in UTF-8, give "
            'its encoding in corpus.encodings (Windows\' "Unicode" is "utf-16"), or add it to corpus.exclude.'
        )
    if not head.strip() or (name is None and not is_xml and suffix != "tsv" and _is_prose(head)):
        return _PLAIN_TEXT
    layout = _judged(head, name, suffix, settings)
    return replace(layout, tags=dict(settings.tags)) if settings.tags else layout


def _is_prose(head: str) -> bool:
    """A quick test that most plain text passes and no other format does, so that small files cost little."""
    if head.lstrip()[0] in "<([{#*;%" or "<" in head:
        return False
    lines, spaces = head.count("\n") - head.count("\n\n"), head.count(" ")
    if head.count("\t") * 2 > lines or (head.count("/") + head.count("_")) * 4 > spaces:
        return False
    if lines < 3:
        return True
    # Columns between spaces, commas or semicolons have as many of them in each line.
    sample = [line for line in head[-2000:].split("\n")[-10:-1] if line]
    if len(sample) < 3:
        return spaces > 20 * lines
    for separator in " ,;":
        widths = sorted(line.count(separator) for line in sample)
        usual = widths[len(widths) // 2]
        if usual and widths.count(usual) > 0.6 * len(widths):
            return False
    return spaces > 2 * lines


def _judged(head: str, name: str | None, suffix: str, settings: CorpusSettings) -> Layout:
    tagsets: list[str] = list(TAGSETS) if settings.tagset == "auto" else [settings.tagset]
    name = name or next((format_ for format_, pattern in _STARTS.items() if pattern.search(head)), None)
    if name == "conllu":
        return conllu.find_layout(head, tagsets, settings)
    if name == "trees":
        return trees.find_layout(head, tagsets, settings)
    is_xml = suffix in ("xml", "tei") or _XML_START.match(head)
    separators = "\t" if is_xml and name is None else "\t;, "
    if name in (None, "vertical") and (layout := vertical_layout(head, separators, tagsets, settings)):
        return layout
    if name == "xml" or (name is None and is_xml):
        return Layout("xml", _xml_tagset(head, tagsets, settings))
    if name in (None, "tagged") and (layout := tagged.find_layout(head, tagsets, settings)):
        return layout
    if name in ("vertical", "tagged") or (name is None and suffix != "tsv" and is_in_columns(head)):
        raise unknown_tags(1, [])
    if name is None and _PART_OF_A_PAGE.match(head):
        return Layout("html")
    name = name or ("table" if suffix == "tsv" else "text")
    return Layout(name, has_markup=name == "text" and _has_markup(head))


def _has_markup(head: str) -> bool:
    if TEXT_ID.search("\n" + head):  # COCA, whose <p> the reader of plain text knows
        return False
    tags = len(TAG.findall(head))
    return bool(TAG.match(head.lstrip())) or ("</" in head and tags > 1 and tags * 100 > head.count(" "))


def _xml_tagset(head: str, tagsets: list[str], settings: CorpusSettings) -> str:
    if UNIVERSAL_IN_MSD.search(head):
        return "universal"
    for attribute in TAG_ATTRIBUTES:
        if tags := re.findall(rf"""<w\b[^>]*\s{attribute}=["']#?([^"']*)""", head):
            return "claws5" if attribute == "c5" else judge_tags(tags, tagsets, settings.tags, 1)
    return "" if len(tagsets) > 1 else tagsets[0]
