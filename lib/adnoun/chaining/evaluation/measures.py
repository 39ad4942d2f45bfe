"""The hits, Jensen-Shannon distance and best guesses that follow from a block's scores.

Nothing is sorted but a noun's few best guesses. Counting the scores above a value runs in vector registers,
and a few such counts find which novel pairs are hits. The Jensen-Shannon distance needs the posterior at the
novel pairs only, since every other adjective adds half its probability times log 2.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.questions import Question
from adnoun.chaining.models.similarity import exp32
from adnoun.core.compiled import kernel

# The best guesses are sought in this many interleaved groups, most of which their maximum rules out.
_GROUPS = 256
# So many terms can be added in float32 without a loss that matters.
_SUMMED_AT_ONCE = 512


class Outcome(NamedTuple):
    """How one model did on one question. `hits` and `js_distance` have a row for each noun.

    `guesses`, `probabilities` and `observed` are nouns × depth. A guess is a place in the question's columns.
    Each novel pair has its log posterior, and how many eligible adjectives score `above` it and are `tied`
    with it, itself among them. Those above are counted only up to the noun's cut.
    """

    hits: NDArray[np.float64]
    js_distance: NDArray[np.float64]
    log_posteriors: NDArray[np.float64]
    guesses: NDArray[np.int32]
    probabilities: NDArray[np.float32]
    observed: NDArray[np.bool_]
    above: NDArray[np.int32]
    tied: NDArray[np.int32]

    @classmethod
    def joined(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def measure(
    scores: NDArray[np.floating],
    rows: NDArray[np.int64],
    question: Question,
    depth: int = 0,
    posterior: bool = True,
    calibrated: bool = False,
    ranks: bool = False,
) -> Outcome:
    """The outcome of the log `scores` of the nouns `rows`. Without `posterior`, it has only the hits.

    Guesses that score 0 are left as -1. `calibrated` scores are log probabilities, reported as they are.
    `above` and `tied` are empty unless `ranks` are asked for.
    """
    size, ineligible, novel = len(rows), question.ineligible, question.novel
    novel_pairs = (novel.indptr[rows + 1] - novel.indptr[rows]).sum()
    outcome = Outcome(
        np.zeros(size),
        np.full(size, np.nan),
        np.full(novel_pairs, -np.inf),
        np.full((size, depth), -1, np.int32),
        np.zeros((size, depth), np.float32),
        np.zeros((size, depth), bool),
        np.zeros(novel_pairs * ranks, np.int32),
        np.zeros(novel_pairs * ranks, np.int32),
    )
    pairs = (ineligible.indptr, ineligible.indices), (novel.indptr, novel.indices, novel.data)
    _measure(scores, rows, (question.columns, question.size, *pairs), posterior, calibrated, outcome)
    return outcome


@kernel
def _measure(scores: Any, rows: Any, question: Any, posterior: bool, calibrated: bool, outcome: Any) -> None:
    columns, set_size, (ineligible_starts, ineligible), (novel_starts, novel, novel_counts) = question
    hits, js_distance, log_posteriors, guesses, probabilities, observed, above, tied = outcome
    width, depth = len(columns), guesses.shape[1]
    padded = np.full(set_size, -np.inf, scores.dtype)
    row, maxima = padded[:width], np.empty(_GROUPS, scores.dtype)
    best, places = np.empty(max(depth, 1), scores.dtype), np.empty(max(depth, 1), np.int32)
    for i, noun in enumerate(rows):
        novel_places = novel[novel_starts[noun] : novel_starts[noun + 1]]
        if len(novel_places) + depth == 0:
            continue
        given = scores[i]
        if width == len(given):
            for place in range(width):
                row[place] = given[place]
        else:
            for place in range(width):
                row[place] = given[columns[place]]
        taken = ineligible[ineligible_starts[noun] : ineligible_starts[noun + 1]]
        for place in taken:
            padded[place] = -np.inf
        m, eligible = len(novel_places), set_size - len(taken)
        if m:
            hits[i], lowest_hit = _expected_hits(padded, row, novel_places, eligible)
            if len(above):
                for j, place in enumerate(novel_places):
                    is_hit = padded[place] >= lowest_hit
                    above[j], tied[j] = _above_and_tied(row, padded[place], eligible) if is_hit else (m, 1)
                above, tied = above[m:], tied[m:]
        own, log_posteriors = log_posteriors[:m], log_posteriors[m:]
        if not posterior:
            continue
        _find_best(row, maxima, best, places)
        if best[0] == -np.inf:
            continue
        log_total = np.float64(best[0]) + math.log(_sum_exp(row, best[0]))
        if m:
            counts = novel_counts[novel_starts[noun] : novel_starts[noun + 1]]
            for j, place in enumerate(novel_places):
                own[j] = padded[place] - log_total
            js_distance[i] = _js_distance(own, counts)
        for rank in range(depth):
            if best[rank] > -np.inf:
                guesses[i, rank] = places[rank]
                probabilities[i, rank] = math.exp(best[rank] - (0.0 if calibrated else log_total))
                for place in novel_places:
                    observed[i, rank] |= place == places[rank]


@kernel
def _count_above(row: Any, score: Any) -> int:
    above = np.int32(0)
    for place in range(len(row)):
        above = np.int32(above + (row[place] > score))
    return int(above)


@kernel
def _above_and_tied(row: Any, score: Any, eligible: int) -> tuple[int, int]:
    """How many eligible adjectives score more, and how many the same. All that score 0 are tied."""
    above, tied = np.int32(0), np.int32(0)
    for place in range(len(row)):
        above, tied = np.int32(above + (row[place] > score)), np.int32(tied + (row[place] == score))
    return int(above), int(tied) if score > -np.inf else eligible - int(above)


@kernel
def _expected_hits(scores: Any, row: Any, novel_places: Any, eligible: int) -> tuple[float, float]:
    """Hits among the m best, a tie across the cut at its expected value; and the lowest score of a hit.

    Each novel pair that is ranked settles all those above it, or all those below it.
    """
    m, lowest_hit, highest_miss = len(novel_places), row.dtype.type(np.inf), np.nan
    for place in novel_places:
        if scores[place] < lowest_hit and not scores[place] <= highest_miss:
            if _count_above(row, scores[place]) < m:
                lowest_hit = scores[place]
            else:
                highest_miss = scores[place]
    if lowest_hit == np.inf:
        return 0.0, lowest_hit
    above, tied = _above_and_tied(row, lowest_hit, eligible)
    sure, lowest = 0, 0
    for place in novel_places:
        sure += scores[place] > lowest_hit
        lowest += scores[place] == lowest_hit
    return sure + lowest * min(1.0, (m - above) / tied), lowest_hit


@kernel(fastmath={"nnan", "nsz"})
def _find_best(row: Any, maxima: Any, best: Any, places: Any) -> None:
    """Fill `best` with the largest scores and then -inf, and `places` with where they are, ties in order."""
    for group in range(_GROUPS):
        maxima[group] = -np.inf
    for first in range(0, len(row), _GROUPS):
        some = row[first : first + _GROUPS]
        for group in range(len(some)):
            maxima[group] = max(maxima[group], some[group])
    _clear(best, places)
    for group in range(_GROUPS):
        if maxima[group] > best[len(best) - 1]:
            _offer(best, places, maxima[group], group)
    least = best[-1]
    _clear(best, places)
    for group in range(_GROUPS):
        if maxima[group] >= least and maxima[group] > -np.inf:
            for place in range(group, len(row), _GROUPS):
                if row[place] >= least:
                    _offer(best, places, row[place], place)


@kernel(inline="always")
def _clear(best: Any, places: Any) -> None:
    for rank in range(len(best)):
        best[rank], places[rank] = -np.inf, -1


@kernel(inline="always")
def _offer(best: Any, places: Any, score: Any, place: int) -> None:
    rank = len(best)
    while rank and (score > best[rank - 1] or (score == best[rank - 1] and place < places[rank - 1])):
        rank -= 1
        if rank + 1 < len(best):
            best[rank + 1], places[rank + 1] = best[rank], places[rank]
    if rank < len(best):
        best[rank], places[rank] = score, place


@kernel(fastmath={"contract", "reassoc", "nnan", "nsz"})
def _sum_exp(values: Any, top: Any) -> float:
    """Σ exp(value - top). Each term has float32's precision, and none is less than e^-60."""
    total = 0.0
    for first in range(0, len(values), _SUMMED_AT_ONCE):
        some, subtotal = values[first : first + _SUMMED_AT_ONCE], np.float32(0)
        for place in range(len(some)):
            subtotal += exp32(max(np.float32(some[place] - top), np.float32(-60)))
        total += float(subtotal)
    return total


@kernel
def js_distances(log_posteriors: Any, counts: Any, bounds: Any) -> Any:
    """The distances as nouns × models, from models × pairs. `bounds` divide the pairs among the nouns."""
    distances = np.full((len(bounds) - 1, len(log_posteriors)), np.nan)
    for model in range(len(log_posteriors)):
        for noun in range(len(distances)):
            first, end = bounds[noun], bounds[noun + 1]
            if not math.isnan(log_posteriors[model, first]):
                distances[noun, model] = _js_distance(log_posteriors[model][first:end], counts[first:end])
    return distances


@kernel
def _js_distance(log_posteriors: Any, counts: Any) -> float:
    """The distance between a noun's posterior and its novel pairs' counts, both given at those pairs."""
    matches = 0.0
    for count in counts:
        matches += count
    divergence, elsewhere = 0.0, 1.0
    for i, log_p in enumerate(log_posteriors):
        p, q = math.exp(log_p), counts[i] / matches
        log_middle = math.log((p + q) / 2)
        divergence += q * (math.log(q) - log_middle) + (p * (log_p - log_middle) if p > 0 else 0.0)
        elsewhere -= p
    return math.sqrt(max(divergence + elsewhere * math.log(2), 0.0) / 2)
