"""What a document's own text shows of it: its language, and whether it gives common nouns capitals.

A document is judged from its opening, wherever the blocks were cut. `with_habits` judges those that span
blocks while a file is read, and `Judge` judges the others when their block is parsed.
"""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.corpus import capitals
from adnoun.corpus.blocks import naming_file
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.languages import contradicts, evident_languages
from adnoun.corpus.readers.formats import PARSERS
from adnoun.corpus.records import Layout, Passage, Sentence
from adnoun.corpus.taggers import BUNDLED, own_language, tagger_for
from adnoun.settings.corpus import CorpusSettings
from adnoun.settings.language import ENGLISH

_OPENING = 1 << 19  # characters of raw text
OPENING_SENTENCES = 100  # of tagged text
_WINDOWS, _WINDOW = 16, 500
# In a file of many documents, a shorter one may be a quotation, and is taken to be in the file's language.
_SPEAKS_FOR_ITSELF = 300
# A crawl holds a few short documents in other languages. They are left out and counted, up to this share.
_STRAY_LENGTH, _STRAY_SHARE = 2000, 0.05
_STRAYS_BY_CHANCE = 5
STRAYS, _STRAY, _JUDGED = "stray documents in other languages", "stray document: ", "judged documents"
UNTAGGED = "untagged passages"
FOR_OTHER_TAGGERS = "documents for other taggers"
_FILE, _DOCUMENT = ("file", "label"), ("file", "label", "document")


class Habits(NamedTuple):
    """What the opening of a document or file shows. `capitals` is `capitals.described`, or ""."""

    stated: str
    evident: tuple[str, ...]
    capitals: str
    length: int
    has_tags: bool = False


def layout_of(block: pa.Table) -> Layout:
    return Layout(**json.loads(block.schema.metadata[b"layout"]))


def with_habits(blocks: Iterable[pa.Table], settings: CorpusSettings) -> Iterator[pa.Table]:
    """The blocks, each with the `Habits` of the files and documents that it shares with other blocks."""
    rest, ahead = iter(blocks), deque[pa.Table]()

    def following() -> Iterator[pa.Table]:
        yield from list(ahead)
        for block in rest:
            ahead.append(block)
            yield block

    carried: dict[str, Habits] = {}
    while (block := ahead.popleft() if ahead else next(rest, None)) is not None:
        begun, carried = carried, {}
        after = next(following(), None)
        for names in (_FILE, _DOCUMENT):
            key = _key(block, names, -1)
            if after is None or _key(after, names, 0) != key:
                continue
            carried[key] = begun.get(key) or _spanning(block, following(), names, settings)
        about = {b"habits": json.dumps(begun | carried), b"begun": json.dumps(list(begun))}
        yield block.replace_schema_metadata(block.schema.metadata | about)


def _key(block: pa.Table, names: tuple[str, ...], row: int) -> str:
    return json.dumps([block[name][row].as_py() for name in names])


def _spanning(
    block: pa.Table, following: Iterator[pa.Table], names: tuple[str, ...], settings: CorpusSettings
) -> Habits:
    """The habits of the file or document with which a block ends."""
    key, first = _key(block, names, -1), len(block) - 1
    while first and _key(block, names, first - 1) == key:
        first -= 1
    tagged = 0

    def texts() -> Iterator[str]:
        """An XML document can have both tagged and raw paragraphs, which lie in different blocks."""
        nonlocal tagged
        for part in chain([block.slice(first)], following):
            layout = layout_of(part)
            for row in range(len(part)):
                if _key(part, names, row) != key or tagged == OPENING_SENTENCES:
                    return
                passage = Passage("", part["content"][row].as_py(), part["line"][row].as_py())
                if layout.format == "text":
                    yield passage.content
                    continue
                for sentence in islice(PARSERS[layout.format](passage, layout), OPENING_SENTENCES - tagged):
                    tagged += 1
                    yield " ".join(sentence.words)

    with naming_file(block["label"][first].as_py()):
        opening = raw_opening(texts())
    habits = _habits(opening, block["language"][first].as_py(), settings, not tagged and names == _DOCUMENT)
    return habits._replace(has_tags=tagged > 0)


def raw_opening(contents: Iterable[str]) -> str:
    parts, size = [], 0
    for content in contents:
        parts.append(content)
        if (size := size + len(content)) >= _OPENING:
            break
    return " ".join(parts)[:_OPENING]


def tagged_opening(sentences: Iterable[Sentence]) -> str:
    return " ".join(word for one in islice(sentences, OPENING_SENTENCES) for word in one.words)[:_OPENING]


def _habits(
    opening: str, stated: str, settings: CorpusSettings, judges_capitals: bool, judges_language: bool = True
) -> Habits:
    sample = opening
    if len(opening) > _WINDOWS * _WINDOW:
        starts = range(0, len(opening), -(-len(opening) // _WINDOWS))
        sample = " | ".join(
            opening[at : at + _WINDOW].partition(" ")[2] or opening[at:][:_WINDOW] for at in starts
        )
    found = None
    if judges_capitals and settings.capitalised_nouns != "names":
        found = capitals.habits_of(sample)
        if settings.capitalised_nouns == "common":
            found = found or {"adjectives": False}
    evident = evident_languages(sample) if judges_language and settings.other_languages != "ignore" else ()
    return Habits(stated or "", evident, capitals.described(found, opening) if found else "", len(opening))


def check_strays(counts: Counter[str], is_whole: bool = True) -> None:
    """Once all blocks are parsed: stop if the short documents in other languages are more than a few.

    A sample must be far above the limit.
    """
    allowed = _STRAY_SHARE * counts[_JUDGED]
    if counts[STRAYS] > (allowed if is_whole else 2 * allowed + _STRAYS_BY_CHANCE):
        first = min(key for key in counts if key.startswith(_STRAY)).removeprefix(_STRAY)
        others = counts[STRAYS] - 1
        raise UserError(first + (f" Other documents in such languages: {others:,}." if others else ""))


class Judge:
    """Decides the language and the capitals of each document of one block."""

    def __init__(self, block: pa.Table, settings: CorpusSettings, conventions: Conventions) -> None:
        self._settings, self._conventions = settings, conventions
        self._is_raw = layout_of(block).format == "text"
        self._columns = {name: block[name].to_pylist() for name in (*_DOCUMENT, "language", "format")}
        about = block.schema.metadata
        self._spanning = {
            tuple(json.loads(key)): Habits(stated, tuple(evident), *more)
            for key, (stated, evident, *more) in json.loads(about.get(b"habits", "{}")).items()
        }
        self._begun = {tuple(json.loads(key)) for key in json.loads(about.get(b"begun", "[]"))}

    def documents(
        self, opening: Callable[[range], str], counts: Counter[str]
    ) -> Iterator[tuple[range, str, str]]:
        """The rows, language and capitals of each document that is to be read. `opening` gives rows' text."""
        has_strays = False
        for file, file_rows in self._runs(_FILE, range(len(self._columns["file"]))):
            of_file = None
            for key, rows in self._runs(_DOCUMENT, file_rows):
                is_the_file = rows == file_rows and file not in self._spanning
                # The user's paragraphs and lines are parts of one text.
                is_a_part = self._settings.documents != "file" and self._columns["format"][rows[0]] == "text"
                text = "" if key in self._spanning else opening(rows)
                length = self._spanning[key].length if key in self._spanning else len(text)
                speaks = is_the_file or (length >= _SPEAKS_FOR_ITSELF and not is_a_part)
                own = self._habits(key, rows, text, self._is_raw, speaks)
                evident = own.evident if speaks else ()
                if not (evident or own.stated or is_the_file):
                    of_file = of_file or self._habits(file, file_rows, opening(file_rows), False)
                    evident = of_file.evident
                is_new = key not in self._begun or rows[0] > 0
                counts[_JUDGED] += is_new
                try:
                    language = self._language(key, own.stated, evident)
                except UserError as error:
                    if self._is_raw and own.has_tags and len(opening(rows)) < _STRAY_LENGTH:
                        counts[UNTAGGED] += any(map(str.isalpha, opening(rows)))
                        continue
                    if length >= _STRAY_LENGTH or (evident and not speaks):
                        raise
                    counts[STRAYS] += is_new
                    if not has_strays:
                        counts[f"{_STRAY}{error}"] += 1
                    has_strays = True
                    continue
                if language is None:
                    counts["documents in other languages"] += is_new
                    continue
                if self._is_raw and tagger_for(language, self._settings) != self._settings.tagger:
                    counts[FOR_OTHER_TAGGERS] += 1
                habit = own.capitals if language == ENGLISH else ""
                if habit and is_new:
                    counts["documents with capitalised nouns"] += 1
                yield rows, language, habit

    def _runs(self, names: tuple[str, ...], rows: range) -> Iterator[tuple[tuple[Any, ...], range]]:
        first = rows.start
        for key, run in groupby(
            zip(*(self._columns[name][first : rows.stop] for name in names), strict=True)
        ):
            yield key, range(first, first := first + len(list(run)))

    def _habits(self, key: tuple[Any, ...], rows: range, opening: str, *judged: bool) -> Habits:
        stated = self._columns["language"][rows[0]]
        return self._spanning.get(key) or _habits(opening, stated, self._settings, *judged)

    def _language(self, key: tuple[Any, ...], stated: str, evident: tuple[str, ...]) -> str | None:
        """None for a document that is to be left out."""
        settings, wanted = self._settings, self._conventions.language
        if wanted and settings.other_languages == "ignore":
            stated = ""
        assumed = stated or wanted or (own_language(settings) if self._is_raw else None) or ENGLISH
        # A web page's template often states English, whatever the page is in.
        language = evident[0] if contradicts(evident, assumed) else assumed
        if settings.other_languages == "skip" and language != (wanted or ENGLISH):
            return None
        _, label, document = key
        name = label if document in label else f"{label}, document {document},"
        if wanted and language != wanted:
            raise UserError(
                f'{name} is in the language "{language}", but language = "{wanted}". Change or remove that '
                'setting, or set corpus.other_languages = "skip" to leave out such documents, or "ignore" to '
                f'read them as "{wanted}".'
            )
        if self._is_raw and (language != ENGLISH or settings.tagger != BUNDLED):
            try:
                tagger_for(language, settings)
            except UserError as error:
                raise UserError(f'{name} is in the language "{language}". {error}') from None
        return language
