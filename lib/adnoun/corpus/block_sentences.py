"""A block's passages as sentences."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby

import numpy as np
import pyarrow as pa

from adnoun.core import ragged
from adnoun.corpus.annotation import ANALYSED, check_lengths, from_raw, from_tagged, too_long, way_of
from adnoun.corpus.blocks import DOCUMENT, naming_file
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.habits import OPENING_SENTENCES, Judge, layout_of, raw_opening, tagged_opening
from adnoun.corpus.readers.formats import parse_passage
from adnoun.corpus.records import Passage, Sentence
from adnoun.corpus.sentences import split_sentences
from adnoun.settings.corpus import CorpusSettings

# A sample takes raw text in stretches of so many characters.
EXCERPT_LENGTH = 4000
_TAGGED_SENTENCE = 300  # characters, with its tags


def parse_block(
    block: pa.Table,
    settings: CorpusSettings,
    conventions: Conventions,
    counts: Counter[str],
    excerpts: list[int] | None = None,
) -> pa.Table:
    """A block's sentences: their document's columns, `text`, and the rest of `ANALYSED` if the file has tags.

    Raw sentences have `capitals` instead, for `tag_sentences`. Blocks should have passed `with_habits`.
    For a sample, `excerpts` says about how many characters to take from each passage.
    """
    layout, labels = layout_of(block), block["label"].to_pylist()
    lines, contents = block["line"].to_pylist(), block["content"].to_pylist()
    is_raw = layout.format == "text"
    parsed: list[list] = []
    for label, rows in groupby(range(len(block)), labels.__getitem__):
        with naming_file(label):
            for row in rows:
                passage, excerpt = Passage("", contents[row], lines[row]), excerpts[row] if excerpts else None
                if is_raw:
                    parsed.append(_raw_sentences(passage, settings, excerpt))
                else:
                    most = excerpt and max(excerpt // _TAGGED_SENTENCE, OPENING_SENTENCES)
                    parsed.append(parse_passage(passage, layout, counts, most))

    def opening(rows: range) -> str:
        if is_raw:
            return raw_opening(contents[row] for row in rows)
        return tagged_opening(sentence for row in rows for sentence in parsed[row])

    languages, capitals, ways = ([""] * len(block) for _ in range(3))
    for document, language, habit in Judge(block, settings, conventions).documents(opening, counts):
        for row in document:
            languages[row], capitals[row] = language, habit
    parsed = [part if language else [] for part, language in zip(parsed, languages, strict=True)]
    owners = ragged.rows_of(ragged.bounds_of(list(map(len, parsed))))
    sentences = [sentence for part in parsed for sentence in part]
    counts["sentences read"] += len(sentences)
    if is_raw:
        counts["raw sentences read"] += len(sentences)
        table = pa.table({"text": pa.array(sentences, pa.string())})
        table = table.append_column("capitals", _for_each(pa.array(capitals), owners))
    else:
        for label, rows in groupby(range(len(block)), labels.__getitem__):
            of_file = list(rows)
            own = [sentence for row in of_file for sentence in parsed[row]]
            with naming_file(label):
                check_lengths(own, settings)
                way = way_of(own, settings)
            ways[of_file[0] : of_file[-1] + 1] = [way] * len(of_file)

        def analyse(kind: str, places: np.ndarray) -> pa.Table:
            chosen: list[Sentence] = [sentences[at] for at in places.tolist()]
            language, way = kind.split()
            return from_tagged(chosen, layout.tagset, language, way, settings, conventions, counts)

        kinds = pa.array([f"{language} {way}" for language, way in zip(languages, ways, strict=True)])
        table = _kind_by_kind(_for_each(kinds, owners), analyse)
    for name in DOCUMENT.names:
        column = pa.array(languages) if name == "language" else block[name].combine_chunks()
        table = table.append_column(name, _for_each(column, owners))
    return table


def tag_sentences(
    sentences: pa.Table, settings: CorpusSettings, conventions: Conventions, counts: Counter[str]
) -> pa.Table:
    """Raw sentences from `parse_block`, with the rest of `ANALYSED`. Each language goes to its own tagger."""
    texts, capitals = sentences["text"].combine_chunks(), sentences["capitals"].combine_chunks()

    def analyse(language: str, places: np.ndarray) -> pa.Table:
        chosen = texts if len(places) == len(texts) else texts.take(places)
        return from_raw(chosen, settings, conventions, counts, language, capitals.take(places))

    analysed = _kind_by_kind(sentences["language"].combine_chunks(), analyse)
    for name in ANALYSED.names[1:]:
        sentences = sentences.append_column(name, analysed[name])
    return sentences.drop_columns("capitals")


def _for_each(values: pa.Array, owners: np.ndarray) -> pa.DictionaryArray:
    """As a dictionary, so that a document's metadata is not copied for each of its sentences."""
    return values.dictionary_encode().take(owners)


def _kind_by_kind(kinds: pa.DictionaryArray, analyse: Callable[[str, np.ndarray], pa.Table]) -> pa.Table:
    """The sentences of each kind analysed together, and put back in their order."""
    ids = kinds.indices.to_numpy()
    places = {kinds.dictionary[at].as_py(): np.flatnonzero(ids == at) for at in np.unique(ids).tolist()}
    tables = [analyse(kind, chosen) for kind, chosen in places.items()] or [ANALYSED.empty_table()]
    if len(tables) == 1:
        return tables[0]
    return pa.concat_tables(tables).take(np.argsort(np.concatenate(list(places.values()))))


def _raw_sentences(passage: Passage, settings: CorpusSettings, excerpt: int | None) -> list[str]:
    if excerpt and len(passage.content) > excerpt:
        starts = range(0, len(passage.content), len(passage.content) // max(excerpt // EXCERPT_LENGTH, 1))
        parts = (passage.content[start : start + EXCERPT_LENGTH] for start in starts)
        return [sentence for part in parts for sentence in split_sentences(part, settings.lines)[1:-1]]
    sentences = split_sentences(passage.content, settings.lines)
    longest = max(sentences, key=len, default="")
    if len(longest) > settings.longest_sentence:
        line = passage.line + passage.content.count("\n", 0, max(passage.content.find(longest[:30]), 0))
        raise too_long(line, len(longest), settings)
    return sentences
