"""The rows of the tables `predictions` and `novel_pairs`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.rows import coded
from adnoun.chaining.evaluation.transition import Request, Transition

_NOUNS_AT_ONCE = 4096


def prediction_rows(
    transition: Transition,
    nouns: Sequence[str],
    period: int,
    outcomes: Mapping[Request, Outcome],
    is_forecast: bool,
) -> Iterator[pa.Table]:
    """Yield `predictions` in parts. Each noun's rows come together, so a query for one reads little."""
    places = [
        np.append(transition.questions[request.key].columns, -1).astype(np.int32) for request in outcomes
    ]
    for first in range(0, len(nouns), _NOUNS_AT_ONCE):
        some = slice(first, first + _NOUNS_AT_ONCE)
        fields = (
            (columns[each.guesses[some]], each.probabilities[some], each.observed[some])
            for columns, each in zip(places, outcomes.values(), strict=True)
        )
        adjectives, probabilities, observed = (np.stack(field, axis=1) for field in zip(*fields, strict=True))
        made = adjectives >= 0
        noun, request, rank = (index.astype(np.int32) for index in np.nonzero(made))
        columns = {
            "noun": coded(nouns[some], noun),
            "rank": rank + 1,
            "adjective": coded(transition.past.adjectives, adjectives[made]),
            "probability": probabilities[made],
            "observed": pa.nulls(len(noun), pa.bool_()) if is_forecast else observed[made],
        }
        yield pa.table(_key_columns(list(outcomes), request, period) | columns)


def novel_pair_rows(
    transition: Transition, nouns: Sequence[str], period: int, request: Request, outcome: Outcome
) -> pa.Table:
    """The novel pairs whose adjective had a member, with their surprise in bits."""
    question = transition.questions[request.key]
    scored = question.novel.indices < len(question.columns)
    columns = {
        "adjective": coded(transition.past.adjectives, question.columns[question.novel.indices[scored]]),
        "noun": coded(nouns, np.repeat(np.arange(len(nouns)), question.novel_per_noun)[scored]),
        "count": question.novel.data[scored].astype(np.int64),
        "surprise": -outcome.log_posteriors[scored] / np.log(2),
    }
    return pa.table(_key_columns([request], np.zeros(scored.sum(), np.int32), period) | columns)


def _key_columns(requests: Sequence[Request], codes: NDArray[np.int32], period: int) -> dict[str, pa.Array]:
    return {
        "set": coded([request.key.set for request in requests], codes),
        "novelty": coded([request.key.novelty for request in requests], codes),
        "model": coded([request.model for request in requests], codes),
        "period": pa.array(np.full(len(codes), period, np.int32)),
    }
