"""The corpus's own score: the log odds that a phrase is literal, and what one sentence adds to them.

Every cue is computed from the corpus alone, and divided by a spread that was measured without labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from adnoun.idioms.contexts import Contexts
from adnoun.idioms.directions import DIRECTION, Direction
from adnoun.idioms.occurrences import PhraseForms
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.idioms.weights import WEIGHTS

# Each cue's mean and standard deviation over some 750 phrases of present-day English.
PHRASE_CUES = {
    "first_affinity": (-0.72, 0.62),
    "last_affinity": (-0.72, 0.62),
    "quoting": (0.11, 0.085),
}
# Each cue's standard deviation among the sentences of a phrase.
SENTENCE_CUES = {
    "affinity": 0.47,
    "concreteness": 0.36,
    "typicality": 4.4,
    "odd_form": 0.54,
}

SCORER = pa.struct(
    {
        "words": pa.list_(pa.int32()),
        "first": DIRECTION,
        "last": DIRECTION,
        "usual": DIRECTION,
        "forms": pa.list_(pa.string()),
        "form_counts": pa.list_(pa.int64()),
        "centre": pa.list_(pa.float64()),
        "log_odds": pa.float64(),
    }
)

# Priors, as imaginary data: a context has half an ordinary word, and a phrase 20 ordinary sentences' quotes.
_PRIOR_WEIGHT = 0.5
_PRIOR_QUOTED, _PRIOR_UNQUOTED = 0.3, 19.7
# Two imaginary sentences, to either side of the ordinary, keep a few real ones from looking certain.
_PRIOR_AFFINITIES = np.array([[0.0, 0.0], [1.0, 1.0]])
_AFFINITY_FLOOR = 0.1
_USUAL_QUOTES_PER_WORD = 0.01
# In standard deviations: no one cue may decide.
_CUE_LIMIT = 3
_DRAWS = 1000


class PhraseCues(NamedTuple):
    """A phrase's standardised `PHRASE_CUES`, and the standard error of the log odds that they give."""

    error: float
    cues: np.ndarray


@dataclass(frozen=True)
class Scorer:
    """All that is needed to score a new sentence of one phrase."""

    words: list[int]
    first: Direction  # each word's collocates outside the phrase
    last: Direction
    usual: Direction  # the words around the phrase
    forms: dict[str, int]
    centre: np.ndarray  # the mean of each sentence cue
    log_odds: float

    @classmethod
    def from_row(cls, row: dict) -> Self:
        first, last, usual = (Direction.from_row(row[name]) for name in ("first", "last", "usual"))
        forms = dict(zip(row["forms"], row["form_counts"], strict=True))
        centre = np.array(row["centre"][: len(SENTENCE_CUES)])  # release 0.1.0 stored one cue more
        return cls(row["words"], first, last, usual, forms, centre, row["log_odds"])

    def to_row(self) -> dict:
        directions = {name: vars(getattr(self, name)) for name in ("first", "last", "usual")}
        return vars(self) | directions | {"forms": list(self.forms), "form_counts": list(self.forms.values())}

    def cues(self, occurrences: pa.Table, vocabulary: IdiomVocabulary) -> np.ndarray:
        """The standardised `SENTENCE_CUES`, a row an occurrence. Without a known word they are all 0."""
        contexts = Contexts.of(occurrences, self.words)
        tokens, weights = contexts.words.tokens, vocabulary.weights[contexts.words.tokens]
        near = weights * contexts.closeness
        first, last, usual = (
            part.closeness(tokens, vocabulary) for part in (self.first, self.last, self.usual)
        )
        concreteness = 0 if vocabulary.concreteness is None else vocabulary.concreteness[tokens]
        seen = np.array([self.forms.get(form, 0) for form in occurrences["form"].to_pylist()])
        cues = [
            # A soft maximum: one word that belongs with "ice" says more than ten that do not.
            np.log1p(_means(contexts, near, np.expm1((first + last) / 4))),
            _means(contexts, near, concreteness),
            # Nearly the cosine of the sentence's vector, since whitened word vectors are nearly orthogonal.
            _sums(contexts, weights * usual) / np.sqrt(_sums(contexts, weights**2) + _PRIOR_WEIGHT),
            -np.log((seen + 1) / (sum(self.forms.values()) + 1)),
        ]
        standardised = np.stack(cues, axis=1) / list(SENTENCE_CUES.values()) - self.centre
        return standardised * (contexts.words.lengths > 0)[:, None]

    @staticmethod
    def shift(cues: np.ndarray) -> np.ndarray:
        """What each sentence's cues add to the phrase's log odds."""
        return (cues * [WEIGHTS.sentence_cues[name] for name in SENTENCE_CUES]).sum(axis=1)


def fit_scorer(
    sample: pa.Table,
    written: PhraseForms,
    collocates: Sequence[Direction],
    vocabulary: IdiomVocabulary,
    seed: int,
) -> tuple[Scorer, PhraseCues]:
    """A phrase's scorer and estimate, from one occurrence a sampled sentence and its parts' collocates."""
    # Of more than two content words, the two rarest say most.
    rarest = sorted(np.argsort(written.parts, kind="stable")[-2:])
    first, last = collocates[rarest[0]], collocates[rarest[-1]]
    contexts = Contexts.of(sample, written.words)
    tokens = contexts.words.tokens
    usual = Direction.of_bag(np.bincount(tokens, vocabulary.weights[tokens], len(vocabulary)), vocabulary)
    forms = {row["values"]: row["counts"] for row in sample["form"].value_counts().to_pylist()}
    estimate = _estimate(sample, contexts, (first, last), vocabulary, np.random.default_rng(seed))
    log_odds = float(_log_odds(estimate.cues))
    scorer = Scorer(written.words, first, last, usual, forms, np.zeros(len(SENTENCE_CUES)), log_odds)
    informed = max((contexts.words.lengths > 0).sum(), 1)
    return replace(scorer, centre=scorer.cues(sample, vocabulary).sum(0) / informed), estimate


def _estimate(
    sample: pa.Table,
    contexts: Contexts,
    collocates: tuple[Direction, Direction],
    vocabulary: IdiomVocabulary,
    rng: np.random.Generator,
) -> PhraseCues:
    tokens = contexts.words.tokens
    means, spreads = np.array(list(PHRASE_CUES.values()), float).T
    # A token counts by how far it stands out, beyond one standard deviation, as a collocate of the word.
    standing_out = ((part.closeness(tokens, vocabulary) - 1).clip(0) for part in collocates)
    by_word = np.stack(
        [_means(contexts, vocabulary.weights[tokens], values) for values in standing_out], axis=1
    )
    affinities = np.concatenate([by_word[contexts.words.lengths > 0], _PRIOR_AFFINITIES])
    # Where little is quoted at all, a phrase's lack of quotation marks says nothing.
    habit = np.clip(vocabulary.quotes_per_word / _USUAL_QUOTES_PER_WORD, 0.01, 1)
    means[2] *= np.sqrt(habit)
    quoted = np.count_nonzero(sample["quoted"])
    quoting = quoted + _PRIOR_QUOTED * habit, len(sample) - quoted + _PRIOR_UNQUOTED

    def standardised(affinity: np.ndarray, quote_rate: np.ndarray | float) -> np.ndarray:
        cues = [*np.log(affinity.T + _AFFINITY_FLOOR), np.sqrt(quote_rate)]
        return ((np.stack(cues, axis=-1) - means) / spreads).clip(-_CUE_LIMIT, _CUE_LIMIT)

    cues = standardised(affinities.mean(0), quoting[0] / sum(quoting))
    # The Bayesian bootstrap over sentences, and the quote rate's own posterior.
    draws = standardised(
        rng.dirichlet(np.ones(len(affinities)), _DRAWS) @ affinities, rng.beta(*quoting, _DRAWS)
    )
    return PhraseCues(float(_log_odds(draws).std()), cues)


def _log_odds(cues: np.ndarray) -> np.ndarray:
    return WEIGHTS.intercept + cues @ [WEIGHTS.phrase_cues[name] for name in PHRASE_CUES]


def _sums(contexts: Contexts, values: np.ndarray) -> np.ndarray:
    return np.bincount(contexts.words.owners, values, len(contexts.words))


def _means(contexts: Contexts, weights: np.ndarray, values: np.ndarray | float) -> np.ndarray:
    """The weighted mean of the tokens' values in each context, drawn towards 0 in a short one."""
    return _sums(contexts, weights * values) / (_sums(contexts, weights) + _PRIOR_WEIGHT)
