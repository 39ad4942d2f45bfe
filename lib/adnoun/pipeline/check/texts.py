"""What a sample of a study's corpus shows. Where a run would stop, this raises the same error."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.words import normalise
from adnoun.corpus.assumptions import notes_on_few_pairs
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.dating import Dating
from adnoun.corpus.documents import PAIRS_OF_KIND, TOKENS_OF_KIND, under
from adnoun.corpus.notes import cautions, left_out, pairs_found_by
from adnoun.corpus.reprints import LONG_SENTENCE_BYTES, fingerprints
from adnoun.corpus.sample import SampleSize, check_sample, read_sample
from adnoun.corpus.sources import list_corpus, other_inputs
from adnoun.corpus.taggers import describe_tagger, taggers_used
from adnoun.io.listing.skipping import notes_on
from adnoun.settings import Settings

_SAMPLE = SampleSize(files=1000, read=16 << 20, skimmed=128 << 20, parsed=1 << 20)
COMMONEST_PAIRS, _EXAMPLES = 15, 6
_EXAMPLE_LENGTHS = range(40, 200)  # characters


@dataclass(frozen=True)
class Dated:
    """The documents whose year has one `origin`, or, if that is "undated", those that have none."""

    origin: str
    documents: int
    first: int | None
    last: int | None
    example: str


@dataclass(frozen=True)
class PairRate:
    """The text of one format and language."""

    format: str
    language: str
    tokens: int
    pairs: int
    pairs_per_thousand: float


@dataclass(frozen=True)
class CommonPair:
    """A pair as it is counted, and the way in which it is most often `written`."""

    adjective: str
    noun: str
    written: str
    count: int


@dataclass(frozen=True)
class MarkedSentence:
    """A sentence with the words of its pairs in square brackets."""

    document: str
    year: int | None
    text: str


@dataclass(frozen=True)
class CheckedTexts:
    """`files` counts the corpus's files. All other numbers are those of the sample."""

    files: int
    files_opened: int
    is_whole: bool
    is_all_read: bool
    formats: dict[str, int]
    languages: dict[str, int]
    tagger: str | None
    pairs_found_by: str
    years: list[Dated]
    sentences: int
    tokens: int
    pairs: int
    rates: list[PairRate]
    commonest_pairs: list[CommonPair]
    examples: list[MarkedSentence]
    left_out: list[str]
    cautions: list[str]


def check_texts(settings: Settings) -> CheckedTexts:
    corpus, conventions = settings.corpus, Conventions.of(settings)
    files, skipped = list_corpus(corpus, other_inputs(settings))
    notes = notes_on(skipped)
    describe_tagger(corpus)
    sample = read_sample(files, Dating.of_corpus(corpus, files), conventions, _SAMPLE)
    tables, counts = check_sample(sample, corpus, conventions, notes), sample.counts
    notes += left_out(counts)
    if corpus.reprints == "once" and (repeats := _repeats(tables)):
        notes.append(f"Long sentences that repeat others. They count here, but not in a run: {repeats:,}.")
    columns = ["document", "year", "text", "tokens", "lemmas", "tags", "starts", "pairs"]
    paired = (table.filter(pc.list_value_length(table["pairs"]).to_numpy() > 0) for table in tables)
    rows = [row for table in paired for row in table.select(columns).to_pylist()]
    return CheckedTexts(
        files=sum(len(file.text_paths()) for file in files),
        files_opened=sample.files,
        is_whole=sample.is_whole,
        is_all_read=sample.is_all_read,
        formats=under(counts, "files of format "),
        languages=under(counts, "sentences in language "),
        tagger=taggers_used(corpus, counts),
        pairs_found_by=pairs_found_by(counts),
        years=_years(sample.documents),
        sentences=counts["sentences"],
        tokens=counts["tokens"],
        pairs=counts["pairs"],
        rates=[_rate(kind, counts) for kind in under(counts, TOKENS_OF_KIND)],
        commonest_pairs=_commonest(rows),
        examples=_examples(rows),
        left_out=notes,
        cautions=cautions(counts) + notes_on_few_pairs(corpus, counts),
    )


def _repeats(tables: list[pa.Table]) -> int:
    hashes, letters = fingerprints([text for table in tables for text in table["text"].to_pylist()])
    long = hashes[letters >= LONG_SENTENCE_BYTES].tolist()
    return len(long) - len(set(long))


def _years(passages: pa.Table) -> list[Dated]:
    keys = ["year_origin", "year", "document", "label"]
    by_origin = defaultdict(list)
    for row in passages.group_by(keys, use_threads=False).aggregate([]).to_pylist():
        by_origin[row["year_origin"] or "undated"].append((row["year"], row["document"]))
    found = []
    for origin, documents in sorted(by_origin.items()):
        (first, example), (last, _) = min(documents), max(documents)
        found.append(Dated(origin, len(documents), first, last, example))
    return found


def _rate(kind: str, counts: Counter[str]) -> PairRate:
    tokens, pairs = counts[TOKENS_OF_KIND + kind], counts[PAIRS_OF_KIND + kind]
    format_, language = kind.split()
    return PairRate(format_, language, tokens, pairs, round(1000 * pairs / tokens, 1))


def _commonest(rows: list[dict[str, Any]]) -> list[CommonPair]:
    uses = defaultdict(list)
    for row in rows:
        for pair in row["pairs"]:
            uses[pair["adjective"], pair["noun"]].append((row, pair))
    found = []
    for words in sorted(uses, key=lambda words: (-len(uses[words]), words))[:COMMONEST_PAIRS]:
        spellings = Counter(
            " ".join(row["tokens"][at] for at in sorted(places))
            for row, pair in uses[words]
            for places in _places(row, pair)[:1]
        )
        written = max(spellings, key=spellings.__getitem__, default=" ".join(words))
        found.append(CommonPair(*words, written, len(uses[words])))
    return found


def _examples(rows: list[dict[str, Any]]) -> list[MarkedSentence]:
    readable = [row for row in rows if len(row["text"]) in _EXAMPLE_LENGTHS]
    rows = readable if len(readable) >= _EXAMPLES else rows
    chosen = sorted(random.Random(0).sample(range(len(rows)), min(_EXAMPLES, len(rows))))
    return [MarkedSentence(rows[at]["document"], rows[at]["year"], _marked(rows[at])) for at in chosen]


def _marked(row: dict[str, Any]) -> str:
    marked: set[int] = set()
    for words, count in Counter(tuple(pair.items()) for pair in row["pairs"]).items():
        marked.update(at for places in _places(row, dict(words))[:count] for at in places)
    text = row["text"]
    for at in sorted(marked, reverse=True):
        start, end = row["starts"][at], row["starts"][at] + len(row["tokens"][at])
        opening, closing = "[" * (at - 1 not in marked), "]" * (at + 1 not in marked)
        text = text[:start] + opening + text[start:end] + closing + text[end:]
    return text


def _places(row: dict[str, Any], pair: dict[str, str]) -> list[tuple[int, int]]:
    """Where a pair's two words stand among a sentence's tokens, the closest together first."""
    forms = list(zip(row["lemmas"], map(normalise, row["tokens"]), strict=True))
    adjectives, nouns = (
        [at for at, spelt in enumerate(forms) if word in spelt and row["tags"][at] in ("ADJ", "NOUN")]
        for word in (pair["adjective"], pair["noun"])
    )
    apart = [(adjective, noun) for adjective, noun in product(adjectives, nouns) if adjective != noun]
    return sorted(apart, key=lambda places: abs(places[0] - places[1]))
