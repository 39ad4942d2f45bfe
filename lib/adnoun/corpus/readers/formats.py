"""Which reader reads a file, and how its columns and tags are laid out."""

import posixpath
import re

from adnoun.core.errors import UserError
from adnoun.corpus.readers import conllu, rows, tagged, text, trees, vertical, xml
from adnoun.corpus.readers.columns import ENOUGH, is_in_columns, vertical_layout
from adnoun.corpus.records import Cutter, Layout, Parser, Source
from adnoun.corpus.sources import HEAD_BYTES
from adnoun.corpus.tagsets import TAGSETS, best_tagset
from adnoun.settings.corpus import CorpusSettings

CUTTERS: dict[str, Cutter] = {
    "text": text.cut,
    "jsonl": rows.cut_json_lines,
    "table": rows.cut_table,
    "conllu": conllu.cut,
    "trees": trees.cut,
    "xml": xml.cut,
    "vertical": vertical.cut,
    "tagged": tagged.cut,
}
PARSERS: dict[str, Parser] = {
    "conllu": conllu.parse,
    "trees": trees.parse,
    "xml": xml.parse,
    "vertical": vertical.parse,
    "tagged": tagged.parse,
}
_SUFFIXES = {
    "jsonl": "jsonl ndjson json",
    "table": "csv parquet pq xlsx xls ods",
    "conllu": "conllu",
    "trees": "ptb mrg tree trees",
    "vertical": "vrt vert wlp",
}
_FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_STARTS = {
    "conllu": re.compile(r"^1\t(?:[^\t\n]*\t){5}(?:\d+|_)(?:\t[^\t\n]*){3}$", re.MULTILINE),
    "trees": re.compile(r"\A(?:(?:\*x\*|#|;;|%%).*\n|\s)*\(\s*(?:[A-Z][\w-]*\s*)?\([A-Z]"),
    "jsonl": re.compile(r'\A[\s\[]*\{\s*"[^"\n]*"\s*:'),
}
_XML_START = re.compile(r"\A\s*<(?:\?xml|!DOCTYPE|TEI|teiCorpus|bncDoc)")


def detect(source: Source, settings: CorpusSettings) -> Layout:
    """The layout that the settings state, or else that the suffix and the first lines show."""
    start = source.stream.peek(HEAD_BYTES)
    head = (
        start.decode(settings.encoding, "ignore").lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    )
    if len(start) >= HEAD_BYTES // 2:
        head = head[: max(head.rfind("\n"), head.rfind(" "))]
    suffix = posixpath.basename(source.path)[len(posixpath.basename(source.name)) :].lower().split(".")[1:2]
    name = settings.format if settings.format != "auto" else _FORMAT_OF_SUFFIX.get("".join(suffix))
    if not head.strip() and len(start) < HEAD_BYTES:
        return Layout("text")
    if name == "table":
        return Layout(name)
    if "\0" in head and suffix != ["xml"]:
        raise UserError(
            f"{source.label} is not {settings.encoding} text. Save it as plain text in UTF-8, set "
            'corpus.encoding (Windows\' "Unicode" is "utf-16"), or add it to corpus.exclude.'
        )
    tagsets: list[str] = list(TAGSETS) if settings.tagset == "auto" else [settings.tagset]
    name = name or next((format_ for format_, pattern in _STARTS.items() if pattern.search(head)), None)
    is_xml = suffix in (["xml"], ["tei"]) or _XML_START.match(head)
    separators = "\t" if is_xml and name is None else "\t;, "
    if name in (None, "vertical") and (layout := vertical_layout(head, separators, tagsets, settings)):
        return layout
    if name == "xml" or (name is None and is_xml):
        return Layout("xml", _xml_tagset(head, tagsets))
    if name in (None, "tagged") and (layout := _tagged(source, head, tagsets)):
        return layout
    if name in ("vertical", "tagged") or (name is None and suffix != ["tsv"] and is_in_columns(head)):
        raise UserError(
            f"{source.label} has no Penn, CLAWS5, CLAWS7 or Universal tags where we looked for them. "
            "Set corpus.columns and corpus.tagset, or corpus.format."
        )
    name = name or ("table" if suffix == ["tsv"] else "text")
    return Layout(name, {"conllu": "universal", "trees": "penn"}.get(name, ""))


def _tagged(source: Source, head: str, tagsets: list[str]) -> Layout | None:
    items = [item for item in head.split()[:2000] if not tagged.MARKUP.fullmatch(item)]
    for separator in "/_":
        tags = [item.rpartition(separator)[2] for item in items if separator in item[1:-1]]
        if items and len(tags) >= ENOUGH * len(items):
            tagset, share = best_tagset(tags, tagsets)
            if share >= ENOUGH or len(tagsets) == 1:
                return Layout("tagged", tagset, separator)
            if len(items) > 20 and len(set(tags)) < len(tags) / 2:
                raise UserError(
                    f"{source.label} has tags that are not Penn, CLAWS5, CLAWS7 or Universal. "
                    "Set corpus.tagset to the nearest, and the others are counted as unknown."
                )
    return None


def _xml_tagset(head: str, tagsets: list[str]) -> str:
    for attribute in xml.TAG_ATTRIBUTES:
        if tags := re.findall(rf"""<w\b[^>]*\s{attribute}=["']#?([^"']*)""", head):
            return "claws5" if attribute == "c5" else best_tagset(tags, tagsets)[0]
    return "" if len(tagsets) > 1 else tagsets[0]
