"""The table `adjective_scores`: how well each model foresaw one adjective's new nouns, and what fits them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.special import ndtr, stdtr, stdtrit

from adnoun.chaining.evaluation.listed_models import NOT_CHAINING
from adnoun.chaining.evaluation.rows import coded
from adnoun.chaining.extensions.confirmation import FALSE_SHARE
from adnoun.core.many_tests import false_discovery_rates
from adnoun.settings.chaining import ESTABLISHED

TABLE, CONFIRMED = "adjective_scores", "confirmed"
SCHEMA = pa.schema(
    {
        "set": pa.string(),
        "novelty": pa.string(),
        "adjective": pa.string(),
        "model": pa.string(),
        "novel_pairs": pa.int64(),
        "gain": pa.float64(),
        "gain_low": pa.float64(),
        "gain_high": pa.float64(),
        "foreseen": pa.bool_(),
        "chains": pa.bool_(),
        "best": pa.string(),
        "mechanism": pa.string(),
    }
)
FEWEST_PAIRS = 5
# A little above the variance of a rank that is drawn at random, which is a twelfth.
_CHANCE_VARIANCE = 0.1
# A few pairs may agree by luck. So each variance is taken as if two more pairs had had a usual one.
_PRIOR_PAIRS, _USUAL_VARIANCE_OF_A_LEAD = 2, 0.1
# Good models all rank the new nouns near the top. To tell them apart, each percentile has a *merit*,
# which rises as the logarithm of the share of nouns that were ranked higher falls.
_MERITS = -np.log(1.03 - np.arange(101) / 100)


@dataclass(frozen=True)
class RankSums:
    """Sums by adjective and model: of gains, their squares, merits, and products of two models' merits."""

    pairs: NDArray[np.int64]
    gains: NDArray[np.float64]
    squares: NDArray[np.float64]
    merits: NDArray[np.float64]
    products: NDArray[np.float64]

    @classmethod
    def of(cls, adjectives: NDArray[np.integer], percentiles: NDArray[np.int8], size: int) -> "RankSums":
        """`percentiles` is pairs × models, and `adjectives` numbers each pair's among `size`."""
        by_model, adjectives = np.ascontiguousarray(percentiles.T), adjectives.astype(np.intp)
        gains, merits, models = (by_model - 50) / 100, _MERITS[by_model], len(by_model)
        products = np.empty((size, models, models))
        for one, other in combinations_with_replacement(range(models), 2):
            products[:, one, other] = products[:, other, one] = np.bincount(
                adjectives, merits[one] * merits[other], size
            )
        sums = (
            np.array([np.bincount(adjectives, row, size) for row in each], float).T
            for each in (gains, gains**2, merits)
        )
        return cls(np.bincount(adjectives, minlength=size), next(sums), next(sums), next(sums), products)

    def __add__(self, other: "RankSums") -> "RankSums":
        return RankSums(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


class _Figures:
    """The means and tests of those adjectives that have a pair. Arrays are adjectives × models."""

    def __init__(self, sums: RankSums) -> None:
        self.adjectives = kept = np.flatnonzero(sums.pairs)
        self.pairs = sums.pairs[kept, None]
        self.gain, self.merit = sums.gains[kept] / self.pairs, sums.merits[kept] / self.pairs
        self._squares = np.maximum(sums.squares[kept] - self.pairs * self.gain**2, 0)
        self._products = sums.products[kept]

    def margin(self) -> NDArray[np.float64]:
        """Half of each gain's 95% interval."""
        return stdtrit(self.pairs - 1 + _PRIOR_PAIRS, 0.975) * _error(
            self._squares, self.pairs, _CHANCE_VARIANCE
        )

    def chance(self) -> NDArray[np.float64]:
        """The chance of so large a gain for a model that knows nothing."""
        variance = np.maximum(self._squares / np.maximum(self.pairs - 1, 1), _CHANCE_VARIANCE)
        return ndtr(-self.gain / np.sqrt(variance / self.pairs))

    def chance_of_lead(
        self, adjectives: NDArray[np.int64], best: NDArray[np.int64], rivals: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """The chance of each adjective's `best` model leading its closest rival by so much."""
        rows, squares = np.searchsorted(self.adjectives, adjectives), np.einsum("aii->ai", self._products)
        leads, pairs = self.merit[rows, best, None] - self.merit[rows], self.pairs[rows]
        spread = squares[rows, best, None] - 2 * self._products[rows, best] + squares[rows] - pairs * leads**2
        error = _error(np.maximum(spread, 0), pairs, _USUAL_VARIANCE_OF_A_LEAD)
        chances = 2 * stdtr(pairs - 1 + _PRIOR_PAIRS, -leads / error)
        chances[np.arange(len(rows)), best] = 0
        return np.minimum(chances[:, rivals].max(axis=1), 1)


def _error(squares: NDArray[np.float64], pairs: NDArray[np.int64], usual: float) -> NDArray[np.float64]:
    """The standard error of a mean, from the squared deviations of its pairs."""
    return np.sqrt((squares + _PRIOR_PAIRS * usual) / (pairs - 1 + _PRIOR_PAIRS) / pairs)


def discoveries(chances: NDArray[np.float64], tested: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which of those `tested` pass Benjamini and Hochberg's rule, so that few of them are false."""
    passing = np.zeros(tested.shape, bool)
    passing[tested] = false_discovery_rates(chances[tested]) <= FALSE_SHARE
    return passing


def score_rows(
    set_name: str,
    by_rule: Mapping[str, RankSums],
    words: Sequence[str],
    models: Sequence[str],
    may_name: bool,
) -> pa.Table:
    """One set's rows. Mechanisms rest on the confirmed pairs, and none is named unless `may_name`."""
    figures = {rule: _Figures(sums) for rule, sums in by_rule.items()}
    best, mechanisms = np.full((2, len(words)), len(models))
    if may_name and CONFIRMED in figures:
        chaining, fitting, is_clear = _mechanisms(figures[CONFIRMED], figures[ESTABLISHED], models)
        best[chaining], mechanisms[chaining[is_clear]] = fitting, fitting[is_clear]
    parts, is_baseline = [SCHEMA.empty_table()], np.array(models) == "baseline"
    for rule, own in figures.items():
        adjectives, margin = np.repeat(own.adjectives, len(models)), own.margin() * ~is_baseline
        tested = (own.pairs >= FEWEST_PAIRS) & ~is_baseline
        columns = [
            *(pa.repeat(value, len(adjectives)) for value in (set_name, rule)),
            coded(words, adjectives),
            coded(models, np.tile(np.arange(len(models)), len(own.adjectives))),
            np.repeat(own.pairs, len(models)),
            *(np.clip(own.gain + side * margin, -0.5, 0.5).round(6).ravel() for side in (0, -1, 1)),
            discoveries(own.chance(), tested).ravel(),
            best[adjectives] < len(models),
            *(pa.array([*models, None], pa.string()).take(each[adjectives]) for each in (best, mechanisms)),
        ]
        parts.append(pa.table(columns, SCHEMA.names).cast(SCHEMA))
    return pa.concat_tables(parts)


def _mechanisms(
    confirmed: _Figures, established: _Figures, models: Sequence[str]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """The adjectives for which a chaining model beats chance, the best for each, and whether it is clear.

    Telling models apart takes many pairs. So the best on the confirmed ones must lead on all the established.
    """
    rivals = np.flatnonzero([model not in NOT_CHAINING for model in models])
    chance = len(rivals) * confirmed.chance()[:, rivals].min(axis=1, initial=1)
    chains = discoveries(chance, (confirmed.pairs[:, 0] >= FEWEST_PAIRS) & bool(len(rivals)))
    adjectives = confirmed.adjectives[chains]
    if not len(adjectives):
        return adjectives, adjectives, np.zeros(0, bool)
    best = rivals[confirmed.merit[chains][:, rivals].argmax(axis=1)]
    leading = established.chance_of_lead(adjectives, best, rivals)
    return adjectives, best, discoveries(leading, np.ones(len(best), bool))
