"""A phrase through time: its figurative share in each period, its earliest figurative uses, and its turn.

docs/idiom-history.md gives the method and how often its intervals hold the truth.
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from adnoun.core.many_tests import false_discovery_rates
from adnoun.core.periods import Periods
from adnoun.idioms.figurative_share import FROM_CORPUS, WITH_ENCODER, ScoreModel, histograms
from adnoun.idioms.weights import logistic

_TEXT, _YEAR, _COUNT, _NUMBER = pa.string(), pa.int32(), pa.int64(), pa.float64()
PERIODS = pa.schema(
    {"phrase": _TEXT, "period": _YEAR, "uses": _COUNT, "labelled": _COUNT, "documents": _COUNT}
    | {"figurative": _NUMBER, "low": _NUMBER, "high": _NUMBER, "evidence": _TEXT}
)
FIRST_USES = pa.schema(
    {"phrase": _TEXT, "sentence_id": _COUNT, "document": _TEXT, "year": _YEAR, "text": _TEXT}
    | {"start": pa.int32(), "end": pa.int32(), "literal": _NUMBER, "unlabelled_before": _COUNT}
)
CHANGE = pa.schema(
    {"phrase": _TEXT, "evidence": _TEXT, "labelled": _COUNT}
    | dict.fromkeys(("turn", "turn_low", "turn_high"), _YEAR)
    | dict.fromkeys(("before", "after", "change", "p_value"), _NUMBER)
)
CHANGES = pa.schema([*CHANGE, ("q_value", _NUMBER), ("changed", pa.bool_()), ("rank", pa.int32())])

# A use is confidently figurative if its probability of being literal is below this.
CONFIDENT, QUOTATIONS = 0.1, 3
FALSE_DISCOVERIES, LEAST_CHANGE = 0.05, 0.1
# An interval that is wider than this says nothing.
_WIDEST = 0.75
# How alike the uses in one document are taken to be, and how many documents that guess counts for.
_USUAL_LIKENESS, _WEIGHT_OF_USUAL = 0.5, 2
# Twice the loss in log likelihood at the ends of a 95% set for a turning point (Siegmund 1988).
_TURN_MARGIN = 7.35


class ThroughTime(NamedTuple):
    """One phrase's rows of `PERIODS`, of `FIRST_USES` and of `CHANGE`."""

    periods: pa.Table
    first_uses: pa.Table
    change: pa.Table


class _Documents(NamedTuple):
    """For each document in each period: the period's place, the number of uses, and their mean score."""

    period: np.ndarray
    uses: np.ndarray
    figurative: np.ndarray

    def weights(self, likeness: float) -> np.ndarray:
        """How many independent uses each document is worth."""
        return self.uses / (1 + (self.uses - 1) * likeness)


def through_time(
    phrase: str,
    uses: pa.Table,
    periods: Periods,
    least_uses: int = 10,
    from_encoder: bool = True,
    year_counts: Mapping[int, int] | None = None,
) -> ThroughTime:
    """The history of a phrase, from its `uses`. Those without a year are left out.

    A use has a `sentence_id`, `document`, `year`, `text`, `start` and `end`, and `log_odds`: that it is
    literal, were both readings equally common, or null if it was not labelled. Where `uses` is a sample,
    `year_counts` gives the number of all uses in each year.
    """
    uses = uses.filter(uses["year"].is_valid())
    counts = Counter(uses["year"].to_pylist()) if year_counts is None else year_counts
    totals: Counter[int] = Counter()
    for year, count in counts.items():
        totals[periods.of(year)] += count
    order = ("year", "document", "sentence_id", "start")
    labelled = uses.filter(uses["log_odds"].is_valid()).sort_by([(name, "ascending") for name in order])
    empty = {"labelled": 0, "documents": 0, "evidence": "none"}
    rows = {at: {"phrase": phrase, "period": at, "uses": totals[at]} | empty for at in sorted(totals)}
    change = {"phrase": phrase, "evidence": "little", "labelled": len(labelled)}
    if len(labelled):
        model = WITH_ENCODER if from_encoder else FROM_CORPUS
        shares, turn = _shares_and_turn(labelled, periods, least_uses, model)
        for period, share in shares.items():
            rows[period] |= share
        change |= turn
    return ThroughTime(
        pa.Table.from_pylist(list(rows.values()), PERIODS),
        pa.Table.from_pylist(_first_uses(phrase, labelled, periods, totals), FIRST_USES),
        pa.Table.from_pylist([change] if rows else [], CHANGE),
    )


def ranked_changes(changes: pa.Table) -> pa.Table:
    """All phrases' rows of `CHANGE` as `CHANGES`: corrected for their number, the largest real change first.

    `q_value` is Benjamini and Hochberg's. A phrase without enough evidence is not tested, and has none.
    """
    rows = changes.sort_by([("p_value", "ascending"), ("phrase", "ascending")]).to_pylist()
    tested = [row for row in rows if row["p_value"] is not None]
    rates = false_discovery_rates(np.array([row["p_value"] for row in tested]))
    for row, q in zip(tested, rates.tolist(), strict=True):
        row |= {"q_value": q, "changed": q <= FALSE_DISCOVERIES and abs(row["change"]) >= LEAST_CHANGE}
    changed = sorted((row for row in tested if row["changed"]), key=lambda row: -abs(row["change"]))
    for rank, row in enumerate(changed, 1):
        row["rank"] = rank
    return pa.Table.from_pylist(changed + [row for row in rows if "rank" not in row], CHANGES)


def _shares_and_turn(
    labelled: pa.Table, periods: Periods, least_uses: int, model: ScoreModel
) -> tuple[dict[int, dict[str, Any]], dict[str, Any]]:
    log_odds = labelled["log_odds"].to_numpy().astype(float)
    starts, period = np.unique(periods.of(labelled["year"].to_numpy()), return_inverse=True)
    names = labelled["document"].combine_chunks().dictionary_encode(null_encoding="encode").indices.to_numpy()
    keys, document, sizes = np.unique(
        names.astype(np.int64) * len(starts) + period, return_inverse=True, return_counts=True
    )
    # Blind to the dates, so that the test of a turn stays fair.
    pooled = histograms(log_odds, np.ones(len(log_odds)), np.zeros_like(period))
    figurative = model.figurative(log_odds, model.weigh(pooled))
    documents = _Documents(keys % len(starts), sizes, np.bincount(document, figurative) / sizes)
    in_period = np.bincount(period)
    earlier = np.cumsum(in_period)[:-1]
    cuts = np.flatnonzero(np.minimum(earlier, len(labelled) - earlier) >= least_uses) + 1

    likely = cuts[_gains(documents, _USUAL_LIKENESS, cuts)[0].argmax()] if len(cuts) else 0
    likeness = _likeness(documents, documents.period >= likely, figurative, document)
    scores = histograms(log_odds, (documents.weights(likeness) / sizes)[document], period)
    chances = model.weigh(part.sum(axis=0) for part in (scores[:likely], scores[likely:]) if len(part))

    shares = {}
    for start, row, count, sources in zip(
        starts.tolist(), scores, in_period.tolist(), np.bincount(documents.period).tolist(), strict=True
    ):
        share, low, high = model.share(row, chances)
        evidence = "enough" if count >= least_uses and high - low <= _WIDEST else "little"
        shares[start] = {"labelled": count, "documents": sources, "evidence": evidence}
        shares[start] |= {"figurative": share, "low": low, "high": high}
    if not len(cuts):
        return shares, {}
    gains, fractions = _gains(documents, likeness, cuts)
    best, near = cuts[gains.argmax()], cuts[gains >= gains.max() - _TURN_MARGIN]
    before, after = (model.share(part.sum(axis=0), chances)[0] for part in (scores[:best], scores[best:]))
    return shares, {
        "evidence": "enough",
        "turn": int(starts[best]),
        # The turn may have come in a period without uses, or in one too early or too late to be tried.
        "turn_low": int(starts[0 if near[0] == cuts[0] else near[0] - 1]) + periods.length,
        "turn_high": int(starts[-1 if near[-1] == cuts[-1] else near[-1]]),
        "before": before,
        "after": after,
        "change": round(after - before, 3),
        "p_value": _p_of_largest(gains.max(), fractions),
    }


def _gains(documents: _Documents, likeness: float, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cut, the G statistic of two shares against one, and the part of the evidence before it."""
    weights = documents.weights(likeness)
    size, hits = (np.cumsum(np.bincount(documents.period, weights * x)) for x in (1, documents.figurative))

    def fit(hits: np.ndarray, size: np.ndarray) -> np.ndarray:
        share = np.clip(hits / size, 1e-12, 1 - 1e-12)
        return hits * np.log(share) + (size - hits) * np.log1p(-share)

    early = hits[cuts - 1], size[cuts - 1]
    gains = fit(*early) + fit(hits[-1] - early[0], size[-1] - early[1]) - fit(hits[-1], size[-1])
    return np.maximum(2 * gains, 0), early[1] / size[-1]


def _p_of_largest(gain: float, fractions: np.ndarray) -> float:
    """At most the chance that the best of these cuts gains so much without a change (Efron 1997)."""
    odds = fractions / (1 - fractions)
    length = np.arccos(np.sqrt(odds[:-1] / odds[1:])).sum()
    return min(1.0, math.erfc(math.sqrt(gain / 2)) + math.exp(-gain / 2) * length / math.pi)


def _likeness(documents: _Documents, is_late: np.ndarray, scores: np.ndarray, document: np.ndarray) -> float:
    """The correlation of two uses in one document, within the two sides of the likeliest turn."""
    side = np.unique(is_late, return_inverse=True)[1]
    on_side = np.bincount(side)[side]
    means = np.bincount(side, documents.figurative)[side] / on_side
    usable = (documents.uses > 1) & (on_side > 1)
    sizes, on_side = documents.uses[usable], on_side[usable]
    within = np.bincount(document, (scores - documents.figurative[document]) ** 2)[usable] / (sizes - 1)
    spread = (documents.figurative - means)[usable] ** 2 * on_side / (on_side - 1)
    between = max(0.0, float((spread - within / sizes).sum()))
    measured = between / max(between + within.sum(), 1e-12)
    evidence = (1 - 1 / on_side).sum()
    return (evidence * measured + _WEIGHT_OF_USUAL * _USUAL_LIKENESS) / (evidence + _WEIGHT_OF_USUAL)


def _first_uses(
    phrase: str, labelled: pa.Table, periods: Periods, totals: Mapping[int, int]
) -> list[dict[str, Any]]:
    """The earliest confidently figurative uses, each from another document.

    `unlabelled_before` counts the uses that were not labelled, up to the end of that use's period.
    """
    literal, years = logistic(labelled["log_odds"].to_numpy().astype(float)), labelled["year"].to_numpy()
    confident = np.flatnonzero(literal < CONFIDENT)
    firsts: dict[str, int] = {}
    documents = labelled["document"].take(confident).to_pylist()
    for place, document in zip(confident.tolist(), documents, strict=True):
        firsts.setdefault(document, place)
    rows = []
    for place in list(firsts.values())[:QUOTATIONS]:
        [use] = labelled.slice(place, 1).to_pylist()
        until = periods.of(use["year"]) + periods.length
        unlabelled = sum(count for at, count in totals.items() if at < until) - int((years < until).sum())
        rows.append(use | {"phrase": phrase, "literal": literal[place], "unlabelled_before": unlabelled})
    return rows
