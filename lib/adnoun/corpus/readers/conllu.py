"""CoNLL-U and CoNLL-X: ten columns a word, with tags and dependency arcs."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from adnoun.core.errors import UserError
from adnoun.corpus.fields import language_code, stated_date, stated_language
from adnoun.corpus.readers.columns import ENOUGH, judge_tags
from adnoun.corpus.readers.pieces import BLANK_LINE, after_last, pieces, sections
from adnoun.corpus.records import Layout, LineError, Passage, Sentence, Source
from adnoun.corpus.tagsets import SETTLED, best_tagset, universal
from adnoun.settings.corpus import CorpusSettings

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_OWN_COLUMNS = re.compile(r"# *global\.columns *=(.*)")
_NEW_DOCUMENT = re.compile(r"\n# *newdoc(?: +id *=(.*))? *((?:\n+#.*)*)", re.IGNORECASE)
_FIRST_COMMENTS = re.compile(r"(?:\s*+#.*+)*+")
_COMMENT = re.compile(r"^# *(?:meta::)?([^=\n]+?) *= *(.*?) *$", re.MULTILINE)
_OF_A_SENTENCE = re.compile(r"text|sent_id|newpar|s_|transition|speaker|addressee|global\.")
_TREEBANK_NAME = re.compile(r"([a-z]{2,3})_[a-z]+-ud-")
_UNIVERSAL_RELATIONS = {"amod", "nsubj", "advmod"}


def find_layout(head: str, tagsets: list[str], settings: CorpusSettings) -> Layout:
    """The file's columns by their names in CoNLL-U. UPOS names the tags to use, and - what is not used."""
    own = _OWN_COLUMNS.match(head)
    columns = own[1].split() if own else list(_COLUMNS)
    if not {"ID", "FORM"} <= set(columns) or not {"UPOS", "XPOS"} & set(columns):
        raise LineError(1, "global.columns must name ID, FORM, and UPOS or XPOS.")
    rows = [
        row for line in head.split("\n") if len(row := _cells(line)) >= len(columns) and row[0].isdecimal()
    ]
    given = {name: [row[at] for row in rows if row[at] != "_"] for at, name in enumerate(columns)}
    coarse, fine = given.get("UPOS", []), given.get("XPOS", [])
    tagset = "universal"
    if rows and best_tagset(coarse, [tagset])[1] < ENOUGH:
        # CoNLL-X has a corpus's own tags in both columns.
        if (
            fine
            and best_tagset(fine, tagsets, settings.tags)[1] >= best_tagset(coarse, tagsets, settings.tags)[1]
        ):
            coarse, columns = fine, [{"UPOS": "-", "XPOS": "UPOS"}.get(name, name) for name in columns]
        if not coarse:
            raise LineError(1, "this file has no tags. Tag it, or give adnoun its raw text.")
        tagset = judge_tags(coarse, tagsets, settings.tags, 1)
    relations = {relation.partition(":")[0] for relation in given.get("DEPREL", [])}
    if (
        relations
        and relations.isdisjoint(_UNIVERSAL_RELATIONS)
        and (tagset != "universal" or len(rows) > 200)
    ):
        columns = ["-" if name == "HEAD" else name for name in columns]  # no arc of another scheme is amod
    return Layout("conllu", tagset, columns=columns)


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    treebank = _TREEBANK_NAME.match(posixpath.basename(source.path))
    language = language_code(treebank[1]) if treebank else ""
    current, name, metadata, date = None, source.name, None, ""
    for heading, line, text in sections(pieces(source.text, after_last([BLANK_LINE])), _NEW_DOCUMENT):
        if heading is not current or metadata is None:
            first = _FIRST_COMMENTS.match(text)
            comments = _COMMENT.findall(heading[2] if heading else first[0] if first else "")
            metadata = {key: value for key, value in comments if not _OF_A_SENTENCE.match(key)}
            try:
                date = stated_date(metadata, settings.date_field) or ""
            except UserError as error:
                raise LineError(line, str(error)) from None
            current, name = (
                heading,
                ((heading[1] or "").strip() or f"{source.name}:{line}") if heading else name,
            )
        if not _FIRST_COMMENTS.fullmatch(text.rstrip()):
            yield Passage(name, text, line, date, metadata, language=stated_language(metadata) or language)


def _cells(line: str) -> list[str]:
    return line.split("\t") if "\t" in line else line.split()


def parse(passage: Passage, layout: Layout) -> Iterator[Sentence]:
    rows: list[list[str]] = []
    # Words written as one token (don't = do + n't): first and last id, spelling, and whether a space follows.
    fused: list[tuple[int, int, str, bool]] = []
    first_line = passage.line
    columns = layout.columns or _COLUMNS
    places = [columns.index(name) if name in columns else None for name in _COLUMNS]
    for number, line in enumerate([*passage.content.split("\n"), "1"], passage.line):
        if not line.strip() or line.startswith("#"):
            continue
        cells = _cells(line)
        if rows and cells[0].partition("-")[0] == "1":
            yield _sentence(rows, fused, first_line)
            rows, fused = [], []
        if line == "1":
            continue
        if len(cells) < len(columns) or any(cells[len(columns) :]):
            raise LineError(
                number, f"CoNLL-U has {len(columns)} columns between tabs, and this line has {len(cells)}."
            )
        if columns != _COLUMNS:
            cells = ["_" if at is None else cells[at] for at in places]
        first, _, last = cells[0].partition("-")
        if first.isdecimal() and last.isdecimal():
            fused.append((int(first), int(last), cells[1], "SpaceAfter=No" not in cells[9]))
        elif "." not in cells[0]:  # 8.1 is an elided word
            if cells[0] != str(len(rows) + 1) or not (cells[6].isdecimal() or cells[6] == "_"):
                raise LineError(number, f"expected word {len(rows) + 1}, with a number or _ as its head.")
            first_line = first_line if rows else number
            rows.append(cells)


def _sentence(rows: list[list[str]], fused: list[tuple[int, int, str, bool]], line: int) -> Sentence:
    words = [row[1] for row in rows]
    spaces = ["SpaceAfter=No" not in row[9] for row in rows]
    for first, last, spelling, space in fused:
        if 0 < first <= last <= len(rows):
            spaces[first - 1 : last] = ["".join(words[first - 1 : last]) != spelling] * (last - first) + [
                space
            ]
    tags = [row[3] if row[3] != "_" else SETTLED + (universal(row[4], "penn") or "X") for row in rows]
    sentence = Sentence(words, tags, line, [None if row[2] == "_" else row[2] for row in rows], spaces)
    if any(row[6] != "_" for row in rows):
        sentence.heads = [-1 if row[6] == "_" else int(row[6]) - 1 for row in rows]
        sentence.relations = [row[7] for row in rows]
        if max(sentence.heads) >= len(rows):
            raise LineError(
                line, f"a word's head is word {max(sentence.heads) + 1}, but there are {len(rows)}."
            )
    return sentence
