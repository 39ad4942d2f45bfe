"""Where phrases occur, and how each occurrence is written."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise, normalise_array
from adnoun.corpus.lemmas import lemma
from adnoun.corpus.phrases import PhraseFinder
from adnoun.idioms.contexts import CONTEXT, cut
from adnoun.idioms.vocabulary import QUOTES, IdiomVocabulary

_SENTENCE = pa.schema(
    {"sentence_id": pa.int64(), "document": pa.string(), "year": pa.int32(), "text": pa.string()}
)
_WRITTEN = pa.schema(
    {
        "phrase": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "is_first": pa.bool_(),  # of this phrase in its sentence
        "form": pa.string(),
        "quoted": pa.bool_(),
        "capitalised": pa.bool_(),
        "compared": pa.bool_(),  # as in "it was a black box" and "like a black box"
        "first_word": pa.int32(),
        "last_word": pa.int32(),
    }
)
OCCURRENCES = pa.schema([*_SENTENCE, *_WRITTEN, *CONTEXT])
TALLIED_BY = ["phrase", "first_word", "last_word"]

_COMPARING = ("like", "as", "be", "is", "are", "was", "were", "been", "being", "become", "becomes", "became")
_ARTICLES = ("a", "an", "the")
# How far apart `locate` lets a phrase's words stand.
_MAX_GAP = 5


@dataclass(frozen=True)
class PhraseForms:
    """How often the corpus has a phrase, and the ids that its words have there, commonest first."""

    sentences: int
    occurrences: int
    firsts: list[int]
    lasts: list[int]

    @property
    def parts(self) -> tuple[int, int]:
        """The two words whose senses are the literal reading; -1 for one that the vocabulary lacks."""
        return (self.firsts or [-1])[0], (self.lasts or [-1])[0]

    @property
    def words(self) -> list[int]:
        return self.firsts + self.lasts


class OccurrenceFinder:
    """Finds the listed phrases in tagged sentences, written apart or with a hyphen."""

    def __init__(self, phrases: Iterable[str]) -> None:
        phrases = list(phrases)
        self._hyphenated = {phrase.replace(" ", "-"): phrase for phrase in phrases}
        self._finder = PhraseFinder([*phrases, *self._hyphenated])

    def find(self, sentences: pa.Table | pa.RecordBatch, vocabulary: IdiomVocabulary) -> pa.Table:
        """A row of `OCCURRENCES` for each one found, with nulls in the columns that `sentences` lacks."""
        return _describe(self._spans(sentences), sentences, vocabulary)

    def locate(self, sentences: pa.Table, phrase: str, vocabulary: IdiomVocabulary) -> pa.Table:
        """The first occurrence in each sentence said to hold the phrase, with its row as `sentence_id`.

        Failing the phrase itself, its two words serve if they stand close together, as in "played the ball".
        """
        exact = self._spans(sentences).filter(pc.field("phrase") == phrase).to_pylist()
        spans = {span["row"]: span for span in reversed(exact)}
        for row in set(range(len(sentences))) - set(spans):
            if span := _loose_span(sentences.slice(row, 1).to_pylist()[0], phrase):
                spans[row] = span | {"row": row, "phrase": phrase}
        found = pa.Table.from_pylist(
            [spans[row] for row in sorted(spans)], self._finder.find(sentences[:0]).schema
        )
        numbered = sentences.append_column("sentence_id", pa.array(np.arange(len(sentences))))
        return _describe(found, numbered, vocabulary)

    def _spans(self, sentences: pa.Table | pa.RecordBatch) -> pa.Table:
        spans = self._finder.find(sentences)
        spellings, chosen = ragged.encode(spans["phrase"].combine_chunks())
        listed = pa.array([self._hyphenated.get(each, each) for each in spellings], pa.string())
        return spans.set_column(spans.column_names.index("phrase"), "phrase", listed.take(chosen))


def forms_by_phrase(
    phrases: Iterable[str], tallies: pa.Table, vocabulary: IdiomVocabulary
) -> dict[str, PhraseForms]:
    """Each phrase's forms, given the `sentences` and `occurrences` for each value of `TALLIED_BY`."""
    seen: dict[str, list[dict]] = {phrase: [] for phrase in phrases}
    order = [("occurrences", "descending"), ("first_word", "ascending"), ("last_word", "ascending")]
    for tally in tallies.sort_by(order).to_pylist():
        seen[tally["phrase"]].append(tally)
    as_listed = vocabulary.ids([word for phrase in seen for word in phrase.split()]).reshape(-1, 2).tolist()

    def ids(rows: list[dict], column: str, listed: int) -> list[int]:
        return [word for word in dict.fromkeys([*(row[column] for row in rows), listed]) if word >= 0]

    return {
        phrase: PhraseForms(
            sum(row["sentences"] for row in rows),
            sum(row["occurrences"] for row in rows),
            ids(rows, "first_word", first),
            ids(rows, "last_word", last),
        )
        for (phrase, rows), (first, last) in zip(seen.items(), as_listed, strict=True)
    }


def _loose_span(sentence: dict, phrase: str) -> dict | None:
    def places(word: str) -> list[int]:
        wanted = {word, lemma(word, "NOUN")}
        readings = zip(sentence["tokens"], sentence["lemmas"], strict=True)
        return [
            place
            for place, (token, given) in enumerate(readings)
            if wanted & {given, lemma(token, "NOUN"), lemma(token, "VERB"), *normalise(token).split("-")}
        ]

    firsts, lasts = (set(places(word)) for word in phrase.split())
    steps = range(-_MAX_GAP - 1, _MAX_GAP + 2)
    pairs = [
        (abs(step), step < 0, *sorted((a, a + step))) for a in firsts for step in steps if a + step in lasts
    ]
    if not pairs:
        return None
    *_, first, last = min(pairs)
    starts = sentence["starts"]
    return {"token": first, "start": starts[first], "end": starts[last] + len(sentence["tokens"][last])}


def _describe(spans: pa.Table, sentences: pa.Table | pa.RecordBatch, vocabulary: IdiomVocabulary) -> pa.Table:
    spans = spans.sort_by([("row", "ascending"), ("phrase", "ascending"), ("start", "ascending")])
    hits = sentences.take(spans["row"].combine_chunks())
    (ids, bounds), tokens = vocabulary.encode(hits), ragged.flatten(hits["tokens"])[0]
    owners, rows = ragged.rows_of(bounds), np.arange(len(hits))
    begun = ragged.flatten(hits["starts"])[0].to_numpy() < spans["end"].to_numpy()[owners]
    first = bounds[:-1] + spans["token"].to_numpy()
    last = bounds[:-1] + np.bincount(owners[begun], minlength=len(hits)) - 1

    def is_among(places: np.ndarray, words: tuple[str, ...]) -> np.ndarray:
        inside = (places >= bounds[:-1]) & (places < bounds[1:])
        return inside & ragged.is_among(pc.utf8_lower(tokens.take(np.where(inside, places, first))), *words)

    opened = is_among(first - 1, QUOTES) | is_among(first - 1, _ARTICLES) & is_among(first - 2, QUOTES)
    closed = is_among(last + 1, QUOTES) | is_among(last + 1, (",", ".")) & is_among(last + 2, QUOTES)
    places = zip(hits["text"].to_pylist(), spans["start"].to_pylist(), spans["end"].to_pylist(), strict=True)
    forms = pa.array([" ".join(text[start:end].split()) for text, start, end in places], pa.string())
    phrases = ragged.encode(spans["phrase"].combine_chunks())[1]
    columns = [
        *(hits[f.name] if f.name in hits.schema.names else pa.nulls(len(hits), f.type) for f in _SENTENCE),
        *(spans[name] for name in ("phrase", "start", "end")),
        (np.diff(spans["row"], prepend=-1) != 0) | (np.diff(phrases, prepend=-1) != 0),
        normalise_array(forms),
        opened & closed,
        pc.match_substring_regex(forms, r"[ -]\p{Lu}[^ -]*$"),
        is_among(first - 2, _COMPARING),
        # A hyphenated phrase is one token, which is neither of its words.
        *(np.where(first < last, ids[end], -1) for end in (first, last)),
        *cut(ids, bounds, rows, first, last),
    ]
    return pa.table(columns, schema=OCCURRENCES)
