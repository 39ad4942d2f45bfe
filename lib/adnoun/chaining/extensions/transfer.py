"""The tables `transfer` and `transfer_pairs`: extensions from domain to domain, beside those expected.

Each pair that could have come has a rate, which rises with its words' sizes and, for chaining, with the
noun's similarity to the adjective's earlier nouns. How steeply is learned within flows, so that no flow can
explain itself away. The rates are then scaled to each period's extensions. Size cannot know that adjectives
mostly stay in their domain, so its rates are scaled separately for the pairs that stay and those that cross.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import stdtr, stdtrit

from adnoun.chaining.evaluation.rows import Row
from adnoun.chaining.extensions.adjective_scores import CONFIRMED
from adnoun.chaining.extensions.confirmation import FALSE_SHARE
from adnoun.chaining.extensions.domains import williams_predicts
from adnoun.chaining.extensions.flow_pairs import WordDomains
from adnoun.chaining.extensions.timelines import Sizes
from adnoun.core.many_tests import allowing_for_all

TABLE, PAIRS_TABLE = "transfer", "transfer_pairs"
AGAINST = ("size", "chaining")
_FLOW = {"novelty": pa.string(), "period": pa.int32(), "source": pa.string(), "target": pa.string()}
SCHEMA = pa.schema(
    _FLOW
    | {"extensions": pa.int64(), "adjectives": pa.int64(), "top_adjectives": pa.list_(pa.string())}
    | {"top_share": pa.float64()}
    | {
        f"{name}_{figure}": pa.float64()
        for name in AGAINST
        for figure in ("expected", "ratio", "ratio_low", "ratio_high")
    }
    | {"beyond_size": pa.bool_(), "beyond_chaining": pa.bool_(), "williams": pa.bool_()}
)
PAIRS_SCHEMA = pa.schema(_FLOW | {"adjective": pa.string(), "noun": pa.string(), "count": pa.int64()})
TOP_ADJECTIVES = 4
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class FlowPairs:
    """The rows of `flow_pairs` as arrays. A `flow` is the source times the domains, plus the target."""

    domains: list[str]
    periods: Integers
    adjectives: Integers
    nouns: Integers
    flows: Integers
    weights: Floats
    matches: Integers
    # Features × pairs: five of size, and then three of similarity.
    features: NDArray[np.float32]

    @classmethod
    def of(cls, rows: pa.Table, domains: WordDomains, sizes: Sizes) -> "FlowPairs":
        periods, adjectives, nouns, matches = (
            rows[name].to_numpy().astype(np.int64) for name in ("period", "adjective", "noun", "matches")
        )
        features = [np.log(rows["earlier_nouns"].to_numpy())]
        for words, by_period in ((adjectives, sizes.adjectives), (nouns, sizes.nouns)):
            # A word's size in the period leaves out the new pairs, which are what is to be explained.
            now = by_period.copy()
            np.subtract.at(now, (words, periods), matches.astype(np.float64))
            features += [np.log1p(now)[words, periods], np.log(by_period.cumsum(axis=1)[words, periods - 1])]
        similarities = np.stack([rows[name].to_numpy() for name in ("prototype", "exemplar")])
        unknown = np.isnan(similarities[0])
        similarities[:, unknown] = (
            0 if unknown.all() else similarities[:, ~unknown].mean(axis=1, keepdims=True)
        )
        standard = np.array([*features, *similarities, unknown], np.float32)
        for feature in standard if len(rows) else ():
            feature[:] = (feature - feature.mean(dtype=np.float64)) / max(feature.std(dtype=np.float64), 1e-3)
        flows = domains.adjectives[adjectives] * len(domains.names) + domains.nouns[nouns]
        weights = rows["weight"].to_numpy().astype(np.float64)
        return cls(domains.names, periods, adjectives, nouns, flows, weights, matches, standard)

    def expected(self, came: NDArray[np.bool_], against: str) -> Floats:
        """How many extensions each row would give, by size alone or by size and chaining."""
        features = self.features[:5] if against == "size" else self.features
        groups = self.periods * len(self.domains) ** 2 + self.flows
        scores = _slopes(features, self.weights, came, groups) @ features
        rates = self.weights * np.exp(scores - scores.max(initial=0))
        stays = self.flows % (len(self.domains) + 1) == 0
        kinds = 2 * self.periods + (stays & (against == "size"))
        return rates * (np.bincount(kinds, came) / np.maximum(np.bincount(kinds, rates), 1e-300))[kinds]


def _slopes(
    features: NDArray[np.float32], weights: Floats, came: NDArray[np.bool_], groups: Integers
) -> Floats:
    """The slopes of a Poisson regression with a free rate for each group, and a standard normal prior."""
    if not came.any():
        return np.zeros(len(features))
    totals = np.bincount(groups, came)
    kept = totals[groups] > 0
    observed = features[:, came].sum(axis=1, dtype=np.float64)
    values, weights, groups = features[:, kept].astype(np.float64), weights[kept], groups[kept]

    def loss(slopes: Floats) -> tuple[float, Floats]:
        scores = slopes @ values
        rates = weights * np.exp(scores - scores.max())
        sums = np.maximum(np.bincount(groups, rates, len(totals)), 1e-300)
        value = totals @ (np.log(sums) + scores.max()) - slopes @ observed + slopes @ slopes / 2
        gradient = values @ (rates * (totals / sums)[groups]) - observed + slopes
        return value / totals.sum(), gradient / totals.sum()

    return minimize(loss, np.zeros(len(values)), jac=True, method="L-BFGS-B", options={"gtol": 1e-4}).x


def transfer_rows(
    pairs: FlowPairs,
    by_rule: Mapping[str, NDArray[np.bool_]],
    words: tuple[Sequence[str], Sequence[str]],
    starts: Sequence[int],
) -> tuple[pa.Table, pa.Table]:
    """The two tables. `by_rule` marks the pairs that came, and `words` are adjectives and nouns."""
    size, flows, extensions = len(pairs.domains), [], []
    for rule, came in by_rule.items():
        expected = {name: pairs.expected(came, name) for name in AGAINST}
        order = np.argsort(pairs.flows, kind="stable")
        bounds = np.searchsorted(pairs.flows[order], np.arange(size**2 + 1))
        rows = []
        for flow, (source, target) in enumerate(product(pairs.domains, repeat=2)):
            own = order[bounds[flow] : bounds[flow + 1]]
            named = {"novelty": rule, "source": source, "target": target}
            named_too = named | {"williams": williams_predicts(source, target)}
            for period in (None, *np.unique(pairs.periods[own]).tolist()) if len(own) else ():
                places = own if period is None else own[pairs.periods[own] == period]
                figures = _figures(pairs, places, came, expected, words[0])
                rows.append(named_too | {"period": None if period is None else starts[period]} | figures)
            new = own[came[own]]
            spelt = (
                [each[word] for word in numbers[new].tolist()]
                for each, numbers in zip(words, (pairs.adjectives, pairs.nouns), strict=True)
            )
            columns = {name: pa.repeat(value, len(new)) for name, value in named.items()}
            columns |= dict(zip(("adjective", "noun"), spelt, strict=True))
            columns |= {"period": np.array(starts, np.int32)[pairs.periods[new]], "count": pairs.matches[new]}
            extensions.append(pa.table(columns, PAIRS_SCHEMA))
        if rule == CONFIRMED:
            _mark_directions(
                [row for row in rows if row["period"] is None and row["source"] != row["target"]]
            )
        flows += rows
    order_of_pairs = [
        (name, "ascending") for name in ("novelty", "source", "target", "period", "adjective", "noun")
    ]
    return pa.Table.from_pylist(flows, SCHEMA), pa.concat_tables(extensions).sort_by(order_of_pairs)


def _figures(
    pairs: FlowPairs,
    places: Integers,
    came: NDArray[np.bool_],
    expected: Mapping[str, Floats],
    adjectives: Sequence[str],
) -> Row:
    """The figures of one flow, whose pairs are at these places."""
    observed, clusters = came[places].astype(np.float64), (pairs.adjectives[places], pairs.nouns[places])
    supplied, total = np.bincount(clusters[0], observed), int(observed.sum())
    top = np.argsort(-supplied, kind="stable")[: min(TOP_ADJECTIVES, np.count_nonzero(supplied))]
    row: Row = {"extensions": total, "adjectives": np.count_nonzero(supplied)}
    row |= {"top_adjectives": [adjectives[each] for each in top.tolist()]}
    row |= {"top_share": supplied[top].sum() / total if total else None}
    # A flow that most adjectives share is surer once the top ones are cut down to the next, which lessens it.
    most = np.sort(np.r_[np.zeros(TOP_ADJECTIVES), supplied])[-1 - TOP_ADJECTIVES]
    levelled = observed * np.minimum(1, most / np.maximum(supplied, 1))[clusters[0]]
    for name, rates in expected.items():
        figures = ratio(observed, rates[places], clusters)
        figures["chance"] = min(figures["chance"], ratio(levelled, rates[places], clusters)["chance"])
        row |= {f"{name}_{figure}": value for figure, value in figures.items()}
    return row


def ratio(observed: Floats, expected: Floats, clusters: Sequence[Integers]) -> Row:
    """The `ratio` of the sums, its 95% interval, and the `chance` of so large a one if it is really 1.

    The error allows for the pairs that share an adjective or a noun, whose numbers are the `clusters`. If a
    few words supply much of the sum, they count as few observations. The lower limit is on the plain scale,
    where no size of those few can lift it far above what the others give.
    """
    total, by_chance = observed.sum(), expected.sum()
    if not total or not by_chance:
        limits = (
            {"ratio": 0.0, "ratio_low": 0.0, "ratio_high": -np.log(0.025) / by_chance} if by_chance else {}
        )
        return {"expected": by_chance, "chance": 1.0} | limits
    found = total / by_chance
    residuals = (observed - found * expected) / total
    spreads = [np.square(np.bincount(words, residuals)).sum() for words in clusters]
    suppliers = min(1 / np.square(np.bincount(words, observed) / total).sum() for words in clusters)
    if suppliers < 2:
        return {"expected": by_chance, "ratio": found, "ratio_low": 0.0, "chance": 1.0}
    variance = max(sum(spreads) - np.square(residuals).sum(), *spreads) * suppliers / (suppliers - 1)
    error, freedom = np.sqrt(max(variance, 1 / total)), suppliers - 1
    margin = stdtrit(freedom, 0.975) * error
    limits = {"ratio_low": found * max(1 - margin, 0.0), "ratio_high": found * np.exp(margin)}
    return {"expected": by_chance, "ratio": found, "chance": stdtr(freedom, (1 / found - 1) / error)} | limits


def _mark_directions(rows: list[Row]) -> None:
    """Mark the flows that pass Holm's rule, at half the level since each flow was tested in two ways."""
    for name in AGAINST:
        passing = allowing_for_all(np.array([row[f"{name}_chance"] for row in rows])) <= FALSE_SHARE / 2
        for row, passes in zip(rows, passing.tolist(), strict=True):
            row[f"beyond_{name}"] = passes and (name == "size" or row["beyond_size"])
