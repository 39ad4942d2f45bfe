"""Labelling any phrase in any sentence, with a run's evidence where there is some."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.core.words import tidy_phrase
from adnoun.queries.given_sentence import looks_english
from adnoun.queries.run_contents import has
from adnoun.queries.run_labeller import own_labeller
from adnoun.queries.spelling import MAX_CHARACTERS, in_any_form, vocabulary
from adnoun.settings.language import ENGLISH
from adnoun.workspace import Run
from adnoun.workspace.languages import texts_language

if TYPE_CHECKING:
    from adnoun.idioms.labelling import Labeller

# What a sentence's label rests on.
BOTH, ENCODER, CORPUS = "encoder and corpus", "encoder", "corpus"
# Why a sentence has none.
NO_PHRASE, ABSENT, FOREIGN, UNSTUDIED = "no phrase", "absent", "foreign", "unstudied"


class Detector:
    """Several threads may call `label`, and `workers` of them can encode at once.

    `encoder` is where the default encoder is, if it is not to be downloaded. With `any_language`, a sentence
    is labelled even if it does not look like English.
    """

    def __init__(
        self, run: Run | None, encoder: str | None = None, any_language: bool = False, workers: int = 1
    ) -> None:
        self._run = run if run and has(run, "idioms") else None
        self._own = own_labeller(self._run) if self._run else None
        self._studied = vocabulary(self._run, "phrase", "phrases") if self._run else set()
        self._is_english = run is None or texts_language(run.outputs) == ENGLISH
        self._encoder, self._any_language, self._workers = encoder, any_language, workers
        self._default: Labeller | None = None
        self._lock = Lock()

    def label(self, phrases: Sequence[str], sentences: Sequence[str]) -> list[dict[str, Any]]:
        """For each sentence, the `phrase` as we spell it, and either `why` it has no label or its scores.

        The scores are the columns of `Labeller.label`, with the `method` and the name of the `encoder`.
        """
        with self._lock:
            names = {phrase: self._name(phrase) for phrase in set(phrases)}
        rows: list[dict[str, Any]] = []
        by_run, by_default = [], []
        for phrase, sentence in zip(phrases, sentences, strict=True):
            row: dict[str, Any] = {"phrase": names[phrase], "sentence": sentence, "why": None}
            rows.append(row)
            if " " not in row["phrase"].replace("-", " "):
                row["why"] = NO_PHRASE
            elif self._own and not self._is_english and (self._own.reader or row["phrase"] in self._studied):
                by_run.append(row)
            elif why := self._not_english(row):
                row["why"] = why
            elif self._own and (self._own.reader or row["phrase"] in self._studied):
                by_run.append(row)
            else:
                by_default.append(row)
        if self._own and by_run:
            _fill(by_run, self._shared(self._own))
        if self._is_english:
            by_default += [row for row in by_run if row["why"] == UNSTUDIED]
        if by_default:
            _fill(by_default, self._shared(self._default_labeller()))
        return rows

    def _name(self, phrase: str) -> str:
        name = tidy_phrase(phrase) if len(phrase) <= MAX_CHARACTERS else ""
        return (name and self._run and in_any_form(self._run, name, self._studied)) or name

    def _not_english(self, row: dict[str, Any]) -> str | None:
        """Beside a run in another language, a sentence must plainly be English."""
        if self._any_language:
            return None
        is_english = looks_english(row["phrase"], row["sentence"])
        if not self._is_english:
            return None if is_english else UNSTUDIED
        return FOREIGN if is_english is False else None

    def _default_labeller(self) -> "Labeller":
        from adnoun.idioms.labelling import Labeller

        with self._lock:
            try:
                self._default = self._default or Labeller.without_corpus(self._encoder)
            except UserError as error:
                raise UserError(
                    f"{error}\nWith detect, --encoder takes the place of idioms.encoder. Without an encoder, "
                    "it knows only the phrases that a run has studied."
                ) from None
            return self._default

    def _shared(self, labeller: "Labeller") -> "Labeller":
        """The labeller, with one copy of its encoder open for all the threads."""
        with self._lock:
            if labeller.reader and labeller.reader.callers != self._workers:
                labeller.reader = replace(labeller.reader, callers=self._workers)
                labeller.reader.encoder  # noqa: B018
        return labeller


def _fill(rows: list[dict[str, Any]], labeller: "Labeller") -> None:
    scored: pa.Table = labeller.label([row["phrase"] for row in rows], [row["sentence"] for row in rows])
    for row, scores in zip(rows, scored.to_pylist(), strict=True):
        why = ABSENT if scores["start"] is None else UNSTUDIED if scores["literal"] is None else None
        is_read = scores["encoder_literal"] is not None
        method = CORPUS if not is_read else ENCODER if scores["corpus_literal"] is None else BOTH
        encoder = labeller.reader.record.name if labeller.reader and is_read else None
        row.update(scores, why=why, method=method, encoder=encoder)
