"""The default score: the log odds that a phrase is literal, and what one sentence adds to them.

Every cue is computed from the corpus alone, and divided by a spread that was measured without labels. Labels
chose only `Constants`; benchmarks/idioms.py chooses them again by cross-validation over phrases.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from adnoun.idioms.contexts import Contexts
from adnoun.idioms.directions import DIRECTION, Direction
from adnoun.idioms.occurrences import PhraseForms
from adnoun.idioms.vocabulary import IdiomVocabulary


class Constants(NamedTuple):
    first_share: float = 0.75  # the first word's share of a phrase's affinity
    quoting: float = 0.67  # the weight of quotation marks, where affinity has 1
    plainness: float = 0.5  # the weight of how common and abstract the two words are
    side_cues: float = 0.33  # the weight of each of a sentence's other cues, where affinity has 1
    # These three turn scores into probabilities, and change no ranking of phrases or of a phrase's sentences.
    intercept: float = 0.35
    phrase_slope: float = 1.4
    sentence_slope: float = 0.5

    def phrase_weights(self) -> np.ndarray:
        """For `PHRASE_CUES`, in their order."""
        half = self.plainness / 2
        return np.array([self.first_share, 1 - self.first_share, -self.quoting, -half, half])

    def sentence_weights(self) -> np.ndarray:
        """For `SENTENCE_CUES`, in their order."""
        return np.array([1, self.side_cues, -self.side_cues, self.side_cues, -self.side_cues])


CHOSEN = Constants()
# Each cue's mean and standard deviation over some 750 phrases of present-day English.
PHRASE_CUES = {
    "first_affinity": (-0.72, 0.62),
    "last_affinity": (-0.72, 0.62),
    "quoting": (0.11, 0.085),
    "word_concreteness": (0.49, 1.0),
    "word_frequency": (0.5, 1.1),
}
# Each cue's standard deviation among the sentences of a phrase.
SENTENCE_CUES = {
    "affinity": 0.47,
    "concreteness": 0.36,
    "typicality": 4.4,
    "odd_form": 0.54,
    "comparison": 0.2,
}
FIGURATIVE_BELOW, LITERAL_ABOVE = 0.4, 0.6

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


class Estimate(NamedTuple):
    """A phrase's probability of being literal, with a 95% interval and the standardised `PHRASE_CUES`."""

    compositionality: float
    low: float
    high: float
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
        return cls(row["words"], first, last, usual, forms, np.array(row["centre"]), row["log_odds"])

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
            occurrences["compared"].to_numpy(),
        ]
        standardised = np.stack(cues, axis=1) / list(SENTENCE_CUES.values()) - self.centre
        return standardised * (contexts.words.lengths > 0)[:, None]

    def literal(self, cues: np.ndarray) -> np.ndarray:
        return _logistic(self.log_odds + CHOSEN.sentence_slope * (cues * CHOSEN.sentence_weights()).sum(1))


def fit_scorer(
    sample: pa.Table,
    written: PhraseForms,
    first: Direction,
    last: Direction,
    vocabulary: IdiomVocabulary,
    seed: int,
) -> tuple[Scorer, Estimate]:
    """A phrase's scorer and estimate, from one occurrence a sampled sentence and its words' collocates."""
    contexts = Contexts.of(sample, written.words)
    tokens = contexts.words.tokens
    usual = Direction.of_bag(np.bincount(tokens, vocabulary.weights[tokens], len(vocabulary)), vocabulary)
    forms = {row["values"]: row["counts"] for row in sample["form"].value_counts().to_pylist()}
    estimate = _estimate(sample, contexts, written, (first, last), vocabulary, np.random.default_rng(seed))
    log_odds = float(_log_odds(estimate.cues))
    scorer = Scorer(written.words, first, last, usual, forms, np.zeros(len(SENTENCE_CUES)), log_odds)
    informed = max((contexts.words.lengths > 0).sum(), 1)
    return replace(scorer, centre=scorer.cues(sample, vocabulary).sum(0) / informed), estimate


def labels(literal: np.ndarray) -> np.ndarray:
    return np.select(
        [literal > LITERAL_ABOVE, literal < FIGURATIVE_BELOW], ["literal", "figurative"], "unsure"
    )


def _estimate(
    sample: pa.Table,
    contexts: Contexts,
    written: PhraseForms,
    collocates: tuple[Direction, Direction],
    vocabulary: IdiomVocabulary,
    rng: np.random.Generator,
) -> Estimate:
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
    # A word that the vocabulary lacks has the id -1, and so the frequency of its rarest word.
    logs = np.log(vocabulary.frequencies)
    frequency = logs[list(written.parts)].mean() - vocabulary.background @ logs
    parts, concreteness = [part for part in written.parts if part >= 0], means[3]
    if parts and vocabulary.concreteness is not None:
        concreteness = vocabulary.concreteness[parts].mean()

    def standardised(affinity: np.ndarray, quote_rate: np.ndarray | float) -> np.ndarray:
        cues = np.broadcast_arrays(
            *np.log(affinity.T + _AFFINITY_FLOOR), np.sqrt(quote_rate), concreteness, frequency
        )
        return ((np.stack(cues, axis=-1) - means) / spreads).clip(-_CUE_LIMIT, _CUE_LIMIT)

    cues = standardised(affinities.mean(0), quoting[0] / sum(quoting))
    # The Bayesian bootstrap over sentences, and the quote rate's own posterior.
    draws = standardised(
        rng.dirichlet(np.ones(len(affinities)), _DRAWS) @ affinities, rng.beta(*quoting, _DRAWS)
    )
    low, high = np.quantile(_logistic(_log_odds(draws)), [0.025, 0.975])
    point = float(_logistic(_log_odds(cues)))
    return Estimate(point, min(float(low), point), max(float(high), point), cues)


def _log_odds(cues: np.ndarray) -> np.ndarray:
    return CHOSEN.intercept + CHOSEN.phrase_slope * (cues @ CHOSEN.phrase_weights())


def _sums(contexts: Contexts, values: np.ndarray) -> np.ndarray:
    return np.bincount(contexts.words.owners, values, len(contexts.words))


def _means(contexts: Contexts, weights: np.ndarray, values: np.ndarray | float) -> np.ndarray:
    """The weighted mean of the tokens' values in each context, drawn towards 0 in a short one."""
    return _sums(contexts, weights * values) / (_sums(contexts, weights) + _PRIOR_WEIGHT)


def _logistic(log_odds: np.ndarray | float) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
