"""The user's files: a list of phrases, people's ratings of phrases, and people's labels of sentences."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.words import normalise, tidy_phrase
from adnoun.io import files
from adnoun.io.listing.walking import expand
from adnoun.io.tables import is_json_lines, json_records, place, read_table, read_words
from adnoun.settings.idioms import IdiomsSettings

WHOLE_FILE = "all"
# Far above any idiom. A longer line is most likely a sentence, from a file that was named by mistake.
MOST_WORDS = 20
# Not 0 and 1, which mean literal in some data sets and idiomatic in others.
_LABELS = {
    **dict.fromkeys(("literal", "l"), True),
    **dict.fromkeys(("idiomatic", "figurative", "i", "f"), False),
    **dict.fromkeys(("other", "unsure", "?", ""), None),
}


class Rating(NamedTuple):
    dataset: str
    phrase: str
    compositionality: float
    pos_pattern: str


class Label(NamedTuple):
    """`literal` is None for a sentence that people called neither."""

    dataset: str
    phrase: str
    sentence: str
    literal: bool | None


@dataclass(frozen=True)
class Inputs:
    listed: list[str] | None
    ratings: list[Rating]
    labels: list[Label]

    @classmethod
    def read(cls, settings: IdiomsSettings) -> Self:
        def uris(location: str | None) -> list[str]:
            return [found.uri for found in expand([location])] if location else []

        encoding = settings.encoding
        listed = [phrase for uri in uris(settings.phrases) for phrase in read_phrases(uri, encoding)]
        return cls(
            listed if settings.phrases else None,
            [rating for uri in uris(settings.ratings) for rating in read_ratings(uri, encoding)],
            [label for uri in uris(settings.labels) for label in read_labels(uri, encoding)],
        )

    @property
    def phrases(self) -> set[str]:
        """The listed phrases, and those that people have judged."""
        judged = {row.phrase for row in self.ratings} | {row.phrase for row in self.labels}
        return {*(self.listed or ()), *filter(is_phrase, judged)}


def is_phrase(phrase: str) -> bool:
    """Whether a tidy phrase has a number of words that the study accepts."""
    return 2 <= len(phrase.split()) <= MOST_WORDS


def read_phrases(uri: str, encoding: str) -> list[str]:
    entries = read_words(uri, encoding)
    entries = entries[1:] if entries[:1] in (["phrase"], ["phrases"]) else entries
    if not entries:
        raise UserError(f"{redact(uri)} lists no phrases. Write one phrase on each line.")
    for entry in entries:
        if not is_phrase(tidy_phrase(entry)):
            with files.open_text(uri, encoding) as stream:
                lines = (
                    n for n, line in enumerate(stream, 1) if normalise(line).strip(' \t\r\n",;') == entry
                )
                where = place(uri, line) if (line := next(lines, 0)) else redact(uri)
            raise UserError(
                f'{where}: "{entry[:80]}" is not a phrase of two to {MOST_WORDS} words. '
                "Remove it or comment it out. A single word belongs in idioms.words."
            )
    return [tidy_phrase(entry) for entry in entries]


def read_ratings(uri: str, encoding: str) -> Iterator[Rating]:
    for row in _rows(uri, ["phrase", "compositionality"], ["dataset", "pos_pattern"], encoding):
        try:
            value = float(row["compositionality"].replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise UserError(
                f'{place(uri, row["line"])}: the rating "{row["compositionality"]}" is not a number.'
            )
        dataset, pattern = row.get("dataset") or WHOLE_FILE, row.get("pos_pattern", "").upper()
        yield Rating(dataset, tidy_phrase(row["phrase"]), value, pattern)


def read_labels(uri: str, encoding: str) -> Iterator[Label]:
    for row in _rows(uri, ["phrase", "sentence", "label"], ["dataset"], encoding):
        if row["label"].lower() not in _LABELS:
            raise UserError(
                f'{place(uri, row["line"])}: the label "{row["label"]}" is not known. '
                'Write "literal", "idiomatic" or "figurative", or "other" to leave the sentence out.'
            )
        dataset, literal = row.get("dataset") or WHOLE_FILE, _LABELS[row["label"].lower()]
        yield Label(dataset, tidy_phrase(row["phrase"]), row["sentence"], literal)


def _rows(uri: str, required: list[str], optional: list[str], encoding: str) -> Iterator[dict]:
    if not is_json_lines(uri):
        for batch in read_table(uri, required, optional, encoding=encoding):
            yield from batch.to_pylist()
        return
    for number, record in json_records(uri, encoding):
        row = {key.lower(): "" if value is None else str(value).strip() for key, value in record.items()}
        if missing := [name for name in required if name not in row]:
            raise UserError(
                f"{place(uri, number)}: there is no field {missing[0]}. It has: {', '.join(row)}."
            )
        yield row | {"line": number}
