"""The rows of the tables `predictions`, `novel_pairs` and `noun_scores`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.rows import coded
from adnoun.chaining.evaluation.transition import Request, Transition


def prediction_rows(
    transition: Transition,
    rows: NDArray[np.int64],
    period: int,
    outcomes: Mapping[Request, Outcome],
    is_forecast: bool,
) -> pa.Table:
    """The guesses for the nouns at `rows`. Each noun's come together, so a query for one reads little."""
    places = (np.append(transition.questions[each.key].columns, -1).astype(np.int32) for each in outcomes)
    fields = (
        (columns[each.guesses], each.probabilities, each.observed)
        for columns, each in zip(places, outcomes.values(), strict=True)
    )
    adjectives, probabilities, observed = (np.stack(field, axis=1) for field in zip(*fields, strict=True))
    made = adjectives >= 0
    noun, request, rank = (index.astype(np.int32) for index in np.nonzero(made))
    columns = {
        "noun": coded(transition.words(rows), noun),
        "rank": rank + 1,
        "adjective": coded(transition.past.adjectives, adjectives[made]),
        "probability": probabilities[made],
        "observed": pa.nulls(len(noun), pa.bool_()) if is_forecast else observed[made],
    }
    return pa.table(_key_columns(list(outcomes), request, period) | columns)


def novel_pair_rows(
    transition: Transition, rows: NDArray[np.int64], period: int, outcomes: Mapping[Request, Outcome]
) -> pa.Table:
    """The novel pairs of the nouns at `rows` whose adjective had a member, with their surprise in bits."""
    novel = {key: transition.questions[key].novel[rows].tocoo() for key in {each.key for each in outcomes}}
    parts = []
    for request, outcome in outcomes.items():
        pairs, places = novel[request.key], transition.questions[request.key].columns
        scored = pairs.col < len(places)
        logs = outcome.log_posteriors[scored]
        parts.append((places[pairs.col[scored]], pairs.row[scored], pairs.data[scored], logs))
    adjectives, nouns, counts, logs = map(np.concatenate, zip(*parts, strict=True))
    columns = {
        "adjective": coded(transition.past.adjectives, adjectives),
        "noun": coded(transition.words(rows), nouns),
        "count": counts.astype(np.int64),
        "surprise": -logs / np.log(2),
    }
    requests = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part[0]) for part in parts])
    return pa.table(_key_columns(list(outcomes), requests, period) | columns)


def noun_score_rows(
    transition: Transition, rows: NDArray[np.int64], period: int, outcomes: Mapping[Request, Outcome]
) -> pa.Table:
    """The hits and distance of each noun at `rows` that had novel pairs, for users' own tests."""
    sizes = np.stack([transition.questions[each.key].novel_per_noun[rows] for each in outcomes])
    judged = sizes > 0
    request, noun = (index.astype(np.int32) for index in np.nonzero(judged))
    distances = np.stack([each.js_distance for each in outcomes.values()])[judged]
    columns = {
        "noun": coded(transition.words(rows), noun),
        "novel_pairs": sizes[judged].astype(np.int64),
        "hits": np.stack([each.hits for each in outcomes.values()])[judged],
        "js_distance": pa.array(distances, from_pandas=True),
    }
    return pa.table(_key_columns(list(outcomes), request, period) | columns)


def _key_columns(requests: Sequence[Request], codes: NDArray[np.int32], period: int) -> dict[str, pa.Array]:
    return {
        "set": coded([request.key.set for request in requests], codes),
        "novelty": coded([request.key.novelty for request in requests], codes),
        "model": coded([request.model for request in requests], codes),
        "period": pa.array(np.full(len(codes), period, np.int32)),
    }
