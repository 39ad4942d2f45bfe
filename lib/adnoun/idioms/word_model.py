"""One word's task: fit its senses once, and give each phrase a copy without its own sentences."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from adnoun.core import ragged
from adnoun.idioms.contexts import Contexts, among, nested
from adnoun.idioms.directions import DIRECTION, NO_DIRECTION, Direction
from adnoun.idioms.occurrences import PhraseForms
from adnoun.idioms.senses import Priors, SenseCounts, fit_senses
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.summaries import SENSES, SENTENCE_SENSES, summarise

# Arrays travel as bytes, which the JVM copies whole.
PHRASE_WORDS = pa.schema(
    {
        "phrase": pa.string(),
        "part": pa.int32(),
        "sentences": pa.int64(),
        "collocates": DIRECTION,
        "words": pa.binary(),
        "counts": pa.binary(),
        "alpha": pa.binary(),
    }
)
WORD_FITS = pa.schema(
    {
        "word": pa.string(),
        "senses": pa.list_(pa.struct(SENSES)),
        "sentences": pa.list_(pa.struct(SENTENCE_SENSES)),
        "parts": pa.list_(pa.struct(PHRASE_WORDS)),
    }
)
_SPELLINGS_TRIED, _ROOM_FOR_GAPS = 5, 2


class PhraseWord(NamedTuple):
    """One of a phrase's content words, as it is used in the `sentences` that do not hold the phrase."""

    sentences: int
    collocates: Direction
    senses: SenseCounts

    @classmethod
    def from_row(cls, row: dict) -> Self:
        alpha = np.frombuffer(row["alpha"], np.float32)
        counts = np.frombuffer(row["counts"], np.int32).reshape(-1, len(alpha))
        senses = SenseCounts(np.frombuffer(row["words"], np.int32), counts, alpha)
        return cls(row["sentences"], Direction.from_row(row["collocates"]), senses)

    @classmethod
    def unseen(cls, priors: Priors) -> Self:
        """A word that the vocabulary lacks: each of its senses is the prior."""
        alpha = np.full(priors.senses, priors.alpha)
        return cls(0, NO_DIRECTION, SenseCounts(np.empty(0, np.int32), np.empty((0, len(alpha))), alpha))

    def to_row(self) -> dict:
        return {
            "sentences": self.sentences,
            "collocates": vars(self.collocates),
            "words": self.senses.words.astype(np.int32).tobytes(),
            "counts": self.senses.counts.astype(np.int32).tobytes(),
            "alpha": self.senses.alpha.tobytes(),
        }


def fit_word(rows: pa.Table, setup: StudySetup) -> pa.Table:
    """One row of `WORD_FITS`, from all the `WORD_ROWS` of one word."""
    rows, vocabulary = rows.sort_by("sentence_id"), setup.vocabulary
    word = rows["word"][0].as_py()
    name, contexts = vocabulary.words[word].as_py(), Contexts.of(rows, [word])
    fit = fit_senses(
        contexts.content(vocabulary), setup.priors, setup.settings.word_sweeps, setup.seed_of(name)
    )
    senses, sentences = summarise(name, fit, rows, vocabulary, keep_unassigned=True)

    tokens, owners, closeness = contexts.words.tokens, contexts.words.owners, contexts.closeness
    parts = []
    for phrase in setup.words[word]:
        written = setup.phrases[phrase]
        excluded = _holds(rows, written)
        kept = ~excluded[owners] & ~among(tokens, written.words)
        collocates = Direction.of_collocates(tokens[kept], closeness[kept], vocabulary)
        part = PhraseWord(int((~excluded).sum()), collocates, fit.by_word(without=excluded))
        parts.append({"phrase": phrase, "part": word} | part.to_row())
    return pa.table([[name], [senses], nested(sentences), [parts]], schema=WORD_FITS)


def _holds(rows: pa.Table, written: PhraseForms) -> np.ndarray:
    """Which rows hold the phrase: its two words with at most one between, or all its words close by."""
    around, bounds = ragged.flatten(rows["around"])
    tokens, owners = around.to_numpy(), ragged.rows_of(bounds)
    holds = np.zeros(len(rows), bool)
    if written.spellings and all(len(words) == 2 for words in written.spellings):
        first_words, last_words = (
            [word for word in at if word >= 0] for at in zip(*written.spellings, strict=True)
        )
        firsts = np.flatnonzero(among(tokens, first_words))
        for step in (1, 2):
            inside = firsts[firsts + step < bounds[owners[firsts] + 1]]
            holds[owners[inside[among(tokens[inside + step], last_words)]]] = True
        return holds
    distances = np.abs(np.arange(len(tokens)) - (bounds[:-1] + rows["first"].to_numpy())[owners])
    for words in written.spellings[:_SPELLINGS_TRIED]:
        near = distances <= len(words) + _ROOM_FOR_GAPS
        known = set(words) - {-1}
        holds |= np.all(
            [np.bincount(owners[near & (tokens == word)], minlength=len(rows)) for word in known], 0
        )
    return holds
