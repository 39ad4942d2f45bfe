"""One word a line: COCA's word-lemma-tag files, and the vertical files of CWB and Sketch Engine."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from adnoun.corpus.readers.elements import marked_documents
from adnoun.corpus.readers.pieces import BLANK_LINE, LINE_END, after_last, pieces
from adnoun.corpus.records import UNTAGGED, Layout, Passage, Sentence, Source
from adnoun.io.delimited import split_row
from adnoun.settings.corpus import CorpusSettings

STRUCTURE = re.compile(r"<(?:[/?!]?([A-Za-z][\w:.-]*)(?:[ /][^\t]*)?|!--.*)>(?:\t|$)")
_TOKEN_LINE = re.compile(r"^(?:[^<\s]|<[^>\n]*\t|[ \t]+\S)", re.MULTILINE)
_ENDS_A_SENTENCE = {"s", "p", "h", "head", "u", "sentence", "paragraph", "item"}
_TEXT_ID = re.compile(r"(?:##|@@)\d+")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+);")
_QUOTED = re.compile(r'(?:^|[\t;,])"[^\t]+"(?:$|[\t;,])')
_STOPS = {".", "!", "?", "。"}
_CLOSERS = {")", "”", "’", "''", *_STOPS}
_NO_LEMMA = {"", "_", "<unknown>", "<nul>", "@card@", "@ord@"}
_END_TAG, _STOP_LINE = re.compile(r"</s>\n"), re.compile(r"[\n\t][.!?]\t.*\n")


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    parts = pieces(source.text, after_last([_END_TAG, _STOP_LINE, BLANK_LINE, LINE_END]))
    if "document" in layout.columns:
        yield from _by_id_column(parts, layout)
    else:
        passages = marked_documents(parts, source, settings)
        yield from (passage for passage in passages if _TOKEN_LINE.search(passage.content))


def _by_id_column(parts: Iterator[tuple[int, str]], layout: Layout) -> Iterator[Passage]:
    column, name = layout.columns.index("document"), ""
    for line, text in parts:
        rows = text.split("\n")
        for key, run in groupby(rows, key=lambda row: row.split(layout.separator, column + 1)[column:][:1]):
            lines = list(run)
            name = "".join(key).strip('#@" ') or name
            yield Passage(name, "\n".join(lines), line)
            line += len(lines)


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    cells = line.split(separator)
    if '"' in line and (
        separator != "\t" or '"' not in cells
    ):  # a spreadsheet's quoting, as opposed to the word "
        cells = split_row(line, separator) if _QUOTED.search(line) else cells
    return [cell.strip() for cell in cells]


def parse(passage: Passage, layout: Layout) -> Iterator[Sentence]:
    """Sentences end at <s> marks if there are any, and otherwise at blank lines and full stops."""
    word_at, tag_at = layout.columns.index("word"), layout.columns.index("tag")
    lemma_at = layout.columns.index("lemma") if "lemma" in layout.columns else None
    is_marked = "</s>" in passage.content
    enders = {"s"} if is_marked else _ENDS_A_SENTENCE
    glued: set[int] = set()
    words: list[str] = []
    tags: list[str] = []
    lemmas: list[str | None] = []
    first_line = passage.line
    for number, line in enumerate([*passage.content.replace("\0", "").split("\n"), "</s>"], passage.line):
        cells = cells_of(line, layout.separator)
        word = cells[word_at] if len(cells) > word_at else ""
        mark = (STRUCTURE.match(line.strip()) or STRUCTURE.match(word)) if "<" in line else None
        if mark and mark[1] == "g":
            glued.add(len(words) - 1)
        elif (mark and (mark[1] or "").lower() in enders) or not (is_marked or any(cells)):
            spaces = [at not in glued for at in range(len(words))] if glued else None
            sentence = Sentence(words, tags, first_line, lemmas, spaces)
            yield from [sentence] if is_marked and words else split_at_stops(sentence)
            words, tags, lemmas, glued, first_line = [], [], [], set(), number + 1
        elif mark or not any(cells) or _TEXT_ID.fullmatch(word) or number <= layout.header_lines:
            continue
        elif len(cells) <= max(word_at, tag_at) and word != "@":
            words.append(word or max(cells, key=len))
            tags.append(UNTAGGED)
            lemmas.append(None)
        elif word:
            lemma = cells[lemma_at] if lemma_at is not None and lemma_at < len(cells) else ""
            words.append(html.unescape(word) if _ENTITY.search(word) else word)
            tags.append(cells[tag_at] if tag_at < len(cells) else "")
            lemmas.append(None if lemma in _NO_LEMMA else lemma.removesuffix(_lempos(lemma, word)))


def _lempos(lemma: str, word: str) -> str:
    """Sketch Engine ends a lemma with its word class, as in house-n."""
    return lemma[-2:] if lemma[-2:-1] == "-" and not word.lower().endswith(lemma[-2:].lower()) else ""


def split_at_stops(run: Sentence) -> Iterator[Sentence]:
    """Words without sentence marks, cut after each full stop and the marks that close with it."""
    start, has_stopped, quotes = 0, False, 0
    for at, word in enumerate([*run.words, ""]):
        closes = word in _CLOSERS or (word == '"' and quotes % 2 == 1)
        if at > start and (at == len(run.words) or (has_stopped and not closes)):
            lemmas, spaces = run.lemmas and run.lemmas[start:at], run.spaces and run.spaces[start:at]
            yield Sentence(run.words[start:at], run.tags[start:at], run.line, lemmas, spaces)
            start, has_stopped, quotes = at, False, 0
        has_stopped |= word in _STOPS
        quotes += word == '"'
