"""A seeded sample of a corpus, read without Spark by the functions that the step's tasks call."""

import posixpath
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.corpus.annotation import check_raw_text_settings
from adnoun.corpus.assumptions import check_pairs, check_reading
from adnoun.corpus.block_sentences import EXCERPT_LENGTH, parse_block, tag_sentences
from adnoun.corpus.blocks import DOCUMENT, READ_IN_PART, cut_files
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.dating import Dating
from adnoun.corpus.documents import add_totals, document_rows
from adnoun.corpus.habits import check_strays, with_habits
from adnoun.corpus.naming import document_name
from adnoun.corpus.records import PASSAGE_SIZE
from adnoun.corpus.sources import CorpusFile
from adnoun.io.listing.archives import is_archive
from adnoun.settings.corpus import CorpusSettings

# A file in one of these formats holds many documents, which are quick to pass over.
_QUICK_TO_SKIM = ("jsonl", "table", "conllu", "vertical")


class SampleSize(NamedTuple):
    """At most so many `files` are opened. Of the characters `read`, about `parsed` become sentences.

    Files of many documents are read further, up to `skimmed` characters, since their years differ.
    """

    files: int
    read: int
    skimmed: int
    parsed: int


@dataclass(frozen=True)
class Sample:
    """`documents` has the columns of `DOCUMENT` for all that was read. `sentences` are from `parse_block`.

    `is_all_read` says that every file was read to its end, and `is_whole` that it was all parsed too.
    """

    files: int
    documents: pa.Table
    sentences: list[pa.Table]
    counts: Counter[str]
    is_all_read: bool
    is_whole: bool


class _Text(NamedTuple):
    """A file, or the file of this `name` in an archive. `number` is the outer file's place in the corpus."""

    number: int
    name: str
    path: str
    size: int


def read_sample(
    files: list[CorpusFile],
    dating: Dating,
    conventions: Conventions,
    size: SampleSize,
    is_the_corpus: bool = True,
) -> Sample:
    """A small corpus whole, and otherwise stretches of files from all over it. Faults raise as in a run.

    `is_the_corpus` says that the corpus has no files but these.
    """
    chance, counts = random.Random(0), Counter[str]()
    texts = list(_texts(files))
    chosen = _chosen(texts, dating, size, chance)
    names = defaultdict(list)
    for text in sorted(chosen):
        names[text.number].append(text.name)
    numbered = [(number, _only(files[number], wanted)) for number, wanted in names.items()]
    large = max(sum(text.size > PASSAGE_SIZE // 8 for text in chosen), 1)

    def enough(format_: str) -> int:
        return max((size.skimmed if format_ in _QUICK_TO_SKIM else size.read) // large, PASSAGE_SIZE)

    blocks = list(with_habits(cut_files(numbered, dating, counts, enough), dating.settings))
    share = size.parsed / max(sum(block["content"].nbytes for block in blocks), 1)
    sentences = []
    for block in blocks:
        passages, excerpts = _thinned(block, share, chance) if share < 1 else (block, None)
        if len(part := parse_block(passages, dating.settings, conventions, counts, excerpts)):
            sentences.append(part)
    about = [block.select(DOCUMENT.names).replace_schema_metadata() for block in blocks]
    documents = pa.concat_tables([DOCUMENT.empty_table(), *about])
    is_all_read = is_the_corpus and len(chosen) == len(texts) and not counts[READ_IN_PART]
    return Sample(len(chosen), documents, sentences, counts, is_all_read, is_all_read and share >= 1)


def check_sample(
    sample: Sample,
    settings: CorpusSettings,
    conventions: Conventions,
    left_out: list[str],
    tags_raw_text: bool = True,
) -> list[pa.Table]:
    """Stop where the sample shows that a run would. Returns its sentences that have tags, and counts them."""
    counts = sample.counts
    if sample.is_whole:
        check_reading(settings, counts, left_out)
    else:
        check_strays(counts, is_whole=False)
    tagged = [table for table in sample.sentences if "tokens" in table.column_names]
    if raw := [table for table in sample.sentences if "tokens" not in table.column_names]:
        check_raw_text_settings(settings)
        if not tags_raw_text:
            return tagged
        tagged.append(tag_sentences(pa.concat_tables(raw), settings, conventions, counts))
    for table in tagged:
        add_totals(document_rows(table), counts)
    check_pairs(settings, counts, sample.is_whole)
    return tagged


def _texts(files: list[CorpusFile]) -> Iterator[_Text]:
    for number, file in enumerate(files):
        if is_archive(file.uri):
            size = file.size // max(len(file.packed), 1)
            yield from (_Text(number, name, inner.paths[-1], size) for name, inner in file.packed.items())
        else:
            yield _Text(number, "", file.path, file.size)


def _chosen(texts: list[_Text], dating: Dating, size: SampleSize, chance: random.Random) -> list[_Text]:
    """A name that leaves its year open, a file with each suffix, and then files at random."""
    shuffled = chance.sample(texts, len(texts))
    doubts = {doubt.rpartition(": ")[0] for doubt in dating.in_doubt}
    doubtful = [text for text in shuffled if text.path in doubts][: size.files // 4]
    by_suffix = {}
    for text in reversed(shuffled):
        name = posixpath.basename(text.path)
        by_suffix[name[len(document_name(name)) :]] = text
    chosen = dict.fromkeys([*doubtful, *list(by_suffix.values())[: size.files // 2]])
    read = 0
    for text in shuffled:
        if len(chosen) >= size.files or read >= size.read:
            break
        chosen[text] = None
        read += min(text.size, PASSAGE_SIZE)
    return list(chosen)


def _only(file: CorpusFile, names: list[str]) -> CorpusFile:
    return replace(file, packed={name: file.packed[name] for name in names}) if file.packed else file


def _thinned(block: pa.Table, share: float, chance: random.Random) -> tuple[pa.Table, list[int]]:
    """Passages that hold this share of a block's text, and the length of the excerpt to take from each."""
    lengths = pc.binary_length(block["content"]).to_numpy()
    excerpts = np.minimum(np.maximum(share * lengths, EXCERPT_LENGTH), lengths).astype(int)
    draws = np.array([chance.random() for _ in lengths]) * excerpts / (share * lengths)
    is_kept = (draws < 1) | (draws == draws.min())
    return block.filter(is_kept), excerpts[is_kept].tolist()
