"""Where phrases occur, and how each occurrence is written."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise_array
from adnoun.corpus.lemmas import lemma
from adnoun.corpus.phrase_variants import content_words
from adnoun.idioms.contexts import CONTEXT, EXCERPT, cut, excerpts
from adnoun.idioms.vocabulary import QUOTES, IdiomVocabulary
from adnoun.settings.language import ENGLISH

# The columns of `sentences` that are read.
COLUMNS = ["sentence_id", "document", "year", "text", "tokens", "lemmas", "tags", "starts"]
_SENTENCE = pa.schema({"sentence_id": pa.int64(), "document": pa.string(), "year": pa.int32()})
PLACE = pa.schema([("phrase", pa.string()), *_SENTENCE, *EXCERPT])
_WRITTEN = pa.schema(
    {
        "is_first": pa.bool_(),  # of this phrase in its sentence
        "form": pa.string(),
        "quoted": pa.bool_(),
        "capitalised": pa.bool_(),
        "words": pa.string(),  # the ids of the phrase's own words, with spaces between
    }
)
OCCURRENCES = pa.schema([*PLACE, *_WRITTEN, *CONTEXT])
TALLIED_BY, TALLIED = ["phrase", "words", "year"], ["sentences", "occurrences"]
TALLIES = pa.schema(
    {"phrase": pa.string(), "words": pa.string(), "year": pa.int32()} | dict.fromkeys(TALLIED, pa.int64())
)
UNDATED = -(1 << 40)

_ARTICLES = ("a", "an", "the")


@dataclass(frozen=True)
class PhraseForms:
    """How often the corpus has a phrase, and the ids that its words have there.

    `parts` are its content words, whose senses are the literal reading; -1 is one that the vocabulary lacks.
    `spellings` are the runs of ids as which it is written, commonest first.
    """

    sentences: int
    periods: dict[int, int]  # the number of occurrences in each, and of those that are `UNDATED`
    years: dict[int, int]
    parts: list[int]
    spellings: list[list[int]]

    @property
    def occurrences(self) -> int:
        return sum(self.periods.values())

    @property
    def words(self) -> list[int]:
        return sorted({word for words in (self.parts, *self.spellings) for word in words} - {-1})


def describe(
    matches: pa.Table, sentences: pa.Table, vocabulary: IdiomVocabulary, language: str = ENGLISH
) -> pa.Table:
    """A row of `OCCURRENCES` for each of the finder's `MATCHES`. Columns that `sentences` lacks are null."""
    matches = matches.sort_by([("row", "ascending"), ("phrase", "ascending"), ("start", "ascending")])
    # A sentence is taken once, however often it holds a phrase.
    distinct, rows = np.unique(matches["row"].to_numpy(), return_inverse=True)
    hits = sentences.take(distinct)
    (ids, bounds), tokens = vocabulary.encode(hits), ragged.flatten(hits["tokens"])[0]
    places, word_bounds = ragged.flatten(matches["places"])
    owners = ragged.rows_of(word_bounds)
    places = places.to_numpy() + bounds[rows][owners]
    first, last = places[word_bounds[:-1]], places[word_bounds[1:] - 1]

    def is_among(places: np.ndarray, words: tuple[str, ...]) -> np.ndarray:
        inside = (places >= bounds[rows]) & (places < bounds[rows + 1])
        return inside & ragged.is_among(pc.utf8_lower(tokens.take(np.where(inside, places, first))), *words)

    opened = is_among(first - 1, QUOTES) | is_among(first - 1, _ARTICLES) & is_among(first - 2, QUOTES)
    closed = is_among(last + 1, QUOTES) | is_among(last + 1, (",", ".")) & is_among(last + 2, QUOTES)
    shown = excerpts(hits["text"], rows, matches["start"].to_numpy(), matches["end"].to_numpy())
    spans = zip(*(column.to_pylist() for column in shown[:3]), strict=True)
    forms = pa.array([" ".join(text[start:end].split()) for text, start, end in spans], pa.string())
    phrases = ragged.encode(matches["phrase"].combine_chunks())[1]
    # German gives every noun a capital, so outside English the first word must have one too.
    name = r"[ -]\p{Lu}[^ -]*$" if language == ENGLISH else r"^\p{Lu}.*[ -]\p{Lu}[^ -]*$"
    words = pc.binary_join(ragged.nest(pa.array(ids[places]).cast(pa.string()), word_bounds), " ")
    columns = [
        matches["phrase"],
        *(hits[f.name].take(rows) if f.name in hits.column_names else pa.nulls(len(rows)) for f in _SENTENCE),
        *shown,
        (np.diff(rows, prepend=-1) != 0) | (np.diff(phrases, prepend=-1) != 0),
        normalise_array(forms),
        opened & closed,
        pc.match_substring_regex(forms, name),
        words,
        *cut(ids, bounds, rows, first, last),
    ]
    return pa.table(columns, schema=OCCURRENCES)


def periods_of(rows: pa.Table, length: int) -> np.ndarray:
    """The first year of each row's period, or `UNDATED`."""
    years = rows["year"].cast(pa.int64()).fill_null(UNDATED).to_numpy()
    return np.where(years == UNDATED, UNDATED, years - years % length)


def tally(occurrences: pa.Table) -> pa.Table:
    """A row of `TALLIES` for each occurrence, to be summed."""
    counts = occurrences["is_first"].cast(pa.int64()), np.ones(len(occurrences), np.int64)
    return pa.table([*occurrences.select(TALLIED_BY).columns, *counts], schema=TALLIES)


def forms_by_phrase(
    phrases: Iterable[str], tallies: pa.Table, vocabulary: IdiomVocabulary, language: str, period_length: int
) -> dict[str, PhraseForms]:
    """Each phrase's forms, from the summed `TALLIES`."""
    sentences: Counter[str] = Counter()
    periods: dict[str, Counter[int]] = {phrase: Counter() for phrase in phrases}
    spelled: dict[str, Counter[str]] = {phrase: Counter() for phrase in periods}
    years: dict[str, Counter[int]] = {phrase: Counter() for phrase in periods}
    tallies = tallies.sort_by([(name, "ascending") for name in TALLIED_BY])
    tallies = tallies.append_column("period", pa.array(periods_of(tallies, period_length)))
    for batch in tallies.to_batches(10_000):
        for row in batch.to_pylist():
            sentences[row["phrase"]] += row["sentences"]
            periods[row["phrase"]][row["period"]] += row["occurrences"]
            spelled[row["phrase"]][row["words"]] += row["occurrences"]
            if row["year"] is not None:
                years[row["phrase"]][row["year"]] += row["occurrences"]
    id_of = {word: number for number, word in enumerate(vocabulary.words.to_pylist())}
    forms = {}
    for phrase, counts in spelled.items():
        seen = [list(map(int, words.split())) for words, _ in counts.most_common()]
        parts, spellings = _parts(phrase, seen, id_of, vocabulary, language)
        forms[phrase] = PhraseForms(
            sentences[phrase], dict(periods[phrase]), dict(years[phrase]), parts, spellings
        )
    return forms


def _parts(
    phrase: str, seen: list[list[int]], id_of: dict[str, int], vocabulary: IdiomVocabulary, language: str
) -> tuple[list[int], list[list[int]]]:
    """A phrase's content words and spellings. Those that the corpus shows come before those as listed."""
    words, is_english = phrase.split(), language == ENGLISH
    # A hyphenated phrase is one token, which is none of its words.
    spellings = [each for each in seen if len(each) > 1]
    if len(words) == 2:
        spellings = [[each[0], each[-1]] for each in spellings] + [[id_of.get(word, -1) for word in words]]
        return spellings[0], spellings
    if not is_english:
        spellings = spellings or [[id_of.get(word, -1) for word in words]]
        content = [word for word in spellings[0] if word < 0 or vocabulary.is_content[word]]
        return content or spellings[0], spellings
    usual, parts = spellings[0] if spellings else [], []
    for word in content_words(phrase):
        ids = [id_of[form] for form in (word, lemma(word, "NOUN"), lemma(word, "VERB")) if form in id_of]
        parts.append(next((each for each in ids if each in usual), ids[0] if ids else -1))
    return parts, spellings
