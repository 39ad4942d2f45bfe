"""The rows of the tables `predictions` and `novel_pairs`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adnoun.chaining.ranking import Outcome
from adnoun.chaining.tabulate import coded
from adnoun.chaining.transition import Transition, Trial

_NOUNS_AT_ONCE = 4096


def prediction_rows(
    transition: Transition,
    nouns: Sequence[str],
    period: int,
    outcomes: Mapping[Trial, Outcome],
    is_forecast: bool,
) -> Iterator[pa.Table]:
    """Some nouns at a time. Each noun's rows come together, so that a query for one noun reads little."""
    places = [np.append(transition.questions[trial.topic].columns, -1).astype(np.int32) for trial in outcomes]
    for first in range(0, len(nouns), _NOUNS_AT_ONCE):
        some = slice(first, first + _NOUNS_AT_ONCE)
        fields = (
            (columns[each.guesses[some]], each.probabilities[some], each.observed[some])
            for columns, each in zip(places, outcomes.values(), strict=True)
        )
        adjectives, probabilities, observed = (np.stack(field, axis=1) for field in zip(*fields, strict=True))
        made = adjectives >= 0
        noun, trial, rank = (index.astype(np.int32) for index in np.nonzero(made))
        columns = {
            "noun": coded(nouns[some], noun),
            "rank": rank + 1,
            "adjective": coded(transition.past.adjectives, adjectives[made]),
            "probability": probabilities[made],
            "observed": pa.nulls(len(noun), pa.bool_()) if is_forecast else observed[made],
        }
        yield pa.table(_keys(list(outcomes), trial, period) | columns)


def novel_pair_rows(
    transition: Transition, nouns: Sequence[str], period: int, trial: Trial, outcome: Outcome
) -> pa.Table:
    """The novel pairs whose adjective had a member, with their surprise in bits."""
    question = transition.questions[trial.topic]
    scored = question.novel.indices < len(question.columns)
    columns = {
        "adjective": coded(transition.past.adjectives, question.columns[question.novel.indices[scored]]),
        "noun": coded(nouns, np.repeat(np.arange(len(nouns)), question.arrivals)[scored]),
        "count": question.novel.data[scored].astype(np.int64),
        "surprise": -outcome.log_posteriors[scored] / np.log(2),
    }
    return pa.table(_keys([trial], np.zeros(scored.sum(), np.int32), period) | columns)


def _keys(trials: Sequence[Trial], codes: NDArray[np.int32], period: int) -> dict[str, pa.Array]:
    return {
        "set": coded([trial.topic.set for trial in trials], codes),
        "novelty": coded([trial.topic.novelty for trial in trials], codes),
        "model": coded([trial.model for trial in trials], codes),
        "period": pa.array(np.full(len(codes), period, np.int32)),
    }
