"""Plain text, and the linear text of COCA and its kin, where a line `@@123 ...` starts a document."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from adnoun.corpus.readers.elements import marked_documents
from adnoun.corpus.readers.gutenberg import Unwrapping
from adnoun.corpus.readers.pieces import BLANK_LINE, LINE_END, after_last, pieces, sections
from adnoun.corpus.records import PASSAGE_SIZE, Layout, Passage, Source
from adnoun.settings.corpus import CorpusSettings

TEXT_ID = re.compile(r"\n(?:##|@@)(\d+)(?!\S)")
TAG = re.compile(r"<(?:/?(?P<name>[A-Za-z][\w:.-]*)|[$#?!&/\[{,])[^<>\n]{0,500}>")
_PARAGRAPH_TAGS = {"p", "h", "s", "u", "div", "head", "title", "text", "doc", "li", "h1", "h2", "h3"}
_ENTITY = re.compile(r"&#?\w+;")
_SENTENCE_END = r"(?<=\w{4}|\w{3} )[.!?][\"”’']?"
_find_break = after_last(
    [BLANK_LINE, re.compile(_SENTENCE_END + "\n"), LINE_END, re.compile(_SENTENCE_END + " |[。！？]")]
)
# "OLD MAN.", "Mrs Hill:", "SPEAKER 1:" or "*MOT:" at the start of a line.
_SPEAKER = re.compile(
    r"\n(\*?[A-Z][\w.'-]{0,20}+(?: [A-Z\d][\w.'-]{0,20}+){0,2}+:"
    r"|(?:MRS?\. )?(?!MRS\.)[A-Z]{3,20}+(?: [A-Z]{2,20}+){0,2}+\.)(?=\s)"
)
_COCA_SPEAKER = re.compile(r"@!\S+(?: :)?|@\([^()\n]{1,80}\)")
_FEWEST_TURNS = 3
_LINES_A_TURN = 15
_SAMPLE = 1 << 15


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    parts = pieces(source.text, _find_break)
    if not layout.has_markup:
        return of_file(parts, Passage(source.name, "", 1), settings, counts)
    return (
        passage
        for whole in marked_documents(parts, source, settings)
        for passage in of_file([(whole.line, _without_markup(whole.content))], whole, settings, counts)
    )


def of_file(
    parts: Iterable[tuple[int, str]], file: Passage, settings: CorpusSettings, counts: Counter[str]
) -> Iterator[Passage]:
    """The passages of a file's raw text, in the documents that the text or the settings ask for."""
    unwrapping = Unwrapping(counts)
    for heading, line, text in sections(((line, unwrapping(text)) for line, text in parts), TEXT_ID):
        about = (file.date, file.metadata | unwrapping.metadata, "text", unwrapping.language or file.language)
        text = _without_speakers(text.replace("\0", ""), counts)
        if heading:
            text = _COCA_SPEAKER.sub("\u2029", text) if "@!" in text or "@(" in text else text
            yield Passage(heading[1], text.replace("<p>", "\u2029").replace("<h>", "\u2029"), line, *about)
        elif settings.documents == "file":
            yield Passage(file.document, text, line, *about)
        else:
            start = 0
            for end in (BLANK_LINE if settings.documents == "paragraph" else LINE_END).finditer(
                text + "\n\n"
            ):
                part = text[start : end.end()]
                first_line = line + len(part) - len(part.lstrip("\n"))
                yield Passage(f"{file.document}:{first_line}", part, line, *about)
                start, line = end.end(), line + part.count("\n")


def in_pieces(text: str) -> Iterable[tuple[int, str]]:
    """A text in pieces that can be parsed apart, each with its first line's number."""
    if len(text) <= PASSAGE_SIZE and "\r" not in text:
        return [(1, text)]
    return pieces(io.StringIO(text, newline=None), _find_break)


def raw_passages(whole: Passage, counts: Counter[str]) -> Iterator[Passage]:
    """Raw text that a record or XML holds, in pieces if it is long."""
    unwrapping = Unwrapping(counts)
    for _, piece in in_pieces(whole.content):
        text = _without_speakers("\n" + unwrapping(piece).replace("\0", ""), counts)[1:]
        language = whole.language or unwrapping.language
        yield Passage(whole.document, text, whole.line, whole.date, whole.metadata, "text", language)


def _without_markup(text: str) -> str:
    text = TAG.sub(
        lambda tag: (
            "\u2029" if (tag["name"] or "").lower() in _PARAGRAPH_TAGS else " " * (tag["name"] == "br")
        ),
        text,
    )
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _without_speakers(text: str, counts: Counter[str]) -> str:
    """A play or a transcript is known by its first lines, where at least two labels keep coming back."""
    sample = _SPEAKER.findall(text, 0, _SAMPLE)
    if len(sample) < 2 * _FEWEST_TURNS:
        return text
    turns = [n for n in Counter(sample).values() if n >= _FEWEST_TURNS]
    if len(turns) < 2 or sum(turns) * _LINES_A_TURN < text.count("\n", 0, _SAMPLE):
        return text
    labels = Counter(_SPEAKER.findall(text))
    counts["speaker labels"] += sum(n for n in labels.values() if n > 1)
    return _SPEAKER.sub(lambda label: "\n\u2029" if labels[label[1]] > 1 else label[0], text)
