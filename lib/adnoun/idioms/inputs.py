"""The user's files: a list of phrases, people's ratings of phrases, and people's labels of sentences."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple, Self

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.words import normalise, tidy_phrase
from adnoun.io import files
from adnoun.io.listing.walking import expand
from adnoun.io.tables import place, read_table, read_words
from adnoun.settings.idioms import IdiomsSettings

WHOLE_FILE = "all"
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
        """The listed phrases, and the two-word ones that people have judged."""
        judged = {row.phrase for row in self.ratings} | {row.phrase for row in self.labels}
        return {*(self.listed or ()), *(phrase for phrase in judged if len(phrase.split()) == 2)}


def read_phrases(uri: str, encoding: str) -> list[str]:
    entries = read_words(uri, encoding)
    entries = entries[1:] if entries[:1] in (["phrase"], ["phrases"]) else entries
    if not entries:
        raise UserError(f"{redact(uri)} lists no phrases. Write one phrase of two words on each line.")
    for entry in entries:
        if len(tidy_phrase(entry).split()) != 2:
            with files.open_text(uri, encoding) as stream:
                lines = (
                    n for n, line in enumerate(stream, 1) if normalise(line).strip(' \t\r\n",;') == entry
                )
                where = place(uri, line) if (line := next(lines, 0)) else redact(uri)
            raise UserError(
                f'{where}: "{entry[:80]}" is not a phrase of two words. Remove it or comment it out.'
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
    if not {".jsonl", ".ndjson"} & set(PurePath(uri.lower()).suffixes):
        for batch in read_table(uri, required, optional, encoding=encoding):
            yield from batch.to_pylist()
        return
    with files.open_text(uri, encoding) as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            try:
                row = {
                    key.lower(): "" if value is None else str(value).strip()
                    for key, value in json.loads(line).items()
                }
            except (ValueError, AttributeError, RecursionError):
                raise UserError(f"{place(uri, number)}: expected one JSON object on each line.") from None
            if missing := [name for name in required if name not in row]:
                raise UserError(
                    f"{place(uri, number)}: there is no field {missing[0]}. It has: {', '.join(row)}."
                )
            yield row | {"line": number}
