"""Running text with a tag on each word: word/TAG or word_TAG."""

import re
from collections import Counter
from collections.abc import Iterator

from adnoun.corpus.readers.columns import ENOUGH, judge_tags
from adnoun.corpus.readers.elements import marked_documents
from adnoun.corpus.readers.pieces import BLANK_LINE, LINE_END, after_last, pieces
from adnoun.corpus.readers.vertical import split_at_stops
from adnoun.corpus.records import UNTAGGED, Layout, Passage, Sentence, Source
from adnoun.corpus.tagsets import best_tagset
from adnoun.settings.corpus import CorpusSettings

# The Penn Treebank's chunk brackets and rules, and CLAWS's sentence marks.
_MARKUP = re.compile(r"[\[\]^]|=+")
# The Treebank's copyright lines, Switchboard's speaker codes, and tags such as <p> that are no tagged word.
_NOT_THE_TEXT = re.compile(
    r"^\*x\*.*|\bSpeaker[A-Z]\d+/SYM \./\.|"
    r"""</?[A-Za-z][\w:.-]*(?: +[\w:.-]+=(?:"[^"\n]*"|[^\s<>]+))* */?>(?![/_][^\s<])""",
    re.MULTILINE,
)
_CHUNK = re.compile(r"^\[ \S+/\S+ .*\] *$", re.MULTILINE)
_ENDS_WITH_STOP = re.compile(r"[.!?][/_]\S+ *\n")
_find_break = after_last([_ENDS_WITH_STOP, BLANK_LINE, LINE_END, re.compile(r" [.!?][/_]\S+ ")])


def find_layout(head: str, tagsets: list[str], settings: CorpusSettings) -> Layout | None:
    """The layout, if nearly every word of these first lines has a tag."""
    text = _NOT_THE_TEXT.sub(" ", head[:30_000])
    items = [item for item in text.split()[:2000] if not _MARKUP.fullmatch(item)]
    for separator in "/_":
        tags = [item.rpartition(separator)[2] for item in items if separator in item[1:-1]]
        if items and len(tags) >= ENOUGH * len(items):
            is_stated = len(tagsets) == 1 or settings.tags
            recur = len(items) > 20 and len(set(tags)) < len(tags) / 2
            if is_stated or recur or best_tagset(tags, tagsets)[1] >= ENOUGH:
                tagset = judge_tags(tags, tagsets, settings.tags, 1)
                lines = sum(bool(line.strip()) for line in text.split("\n"))
                is_wrapped = bool(_CHUNK.search(text)) or len(text.split()) < 1.2 * lines
                return Layout("tagged", tagset, separator, is_wrapped=is_wrapped)
    return None


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    passages = marked_documents(pieces(source.text, _find_break), source, settings)
    return (passage for passage in passages if layout.separator in passage.content)


def parse(passage: Passage, layout: Layout) -> Iterator[Sentence]:
    """A line is a sentence, unless it is wrapped: it has no stop, and the next line starts in lower case.

    Where each chunk has a line, a sentence ends only at a stop or a rule. Where each word has one, it
    ends at a blank line too.
    """
    sentence = Sentence([], [], passage.line)
    text = _NOT_THE_TEXT.sub(" ", passage.content)
    has_chunks = layout.is_wrapped and _CHUNK.search(text)
    for number, line in enumerate(text.split("\n"), passage.line):
        if layout.is_wrapped:
            starts_anew = line.startswith("===") or not (has_chunks or line.strip())
        else:
            starts_anew = not line.lstrip("[ ")[:1].islower()
        if starts_anew:
            yield from split_at_stops(sentence)
            sentence = Sentence([], [], number)
        for item in line.split():
            word, _, tag = item.rpartition(layout.separator)
            if word and tag:
                sentence.words.append(word.replace("\\/", "/"))
                sentence.tags.append(tag)
            elif not _MARKUP.fullmatch(item):
                sentence.words.append(item)
                sentence.tags.append(UNTAGGED)
    yield from split_at_stops(sentence)
