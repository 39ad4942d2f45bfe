"""Intervals by resampling nouns.

One set of resamples serves every model and period. Differences between models are therefore paired, and a
noun that occurs in many periods is drawn with all of them.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.noun_scores import NounScores
from adnoun.chaining.evaluation.rows import Row, interval

_NOUNS_AT_ONCE = 4096


@dataclass(frozen=True)
class Totals:
    """Sums over nouns, from which the scores follow. Row 0 is of the data, and each other of a resample.

    The columns are the novel pairs, and then for each label its hits, its distances and their number.
    """

    labels: tuple[Hashable, ...]
    sums: NDArray[np.float64]

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.labels, self.sums + other.sums)

    @property
    def novel_pairs(self) -> int:
        return round(self.sums[0, 0])

    def precision(self, label: Hashable) -> NDArray[np.float64]:
        return _ratio(self.sums[:, 1 + 3 * self.labels.index(label)], self.sums[:, 0])

    def js_distance(self, label: Hashable) -> NDArray[np.float64]:
        first = 2 + 3 * self.labels.index(label)
        return _ratio(self.sums[:, first], self.sums[:, first + 1])

    def figures(self, label: Hashable) -> Row:
        """A model's scores, and how they differ from the baseline's, each with its interval."""
        precision, distance = self.precision(label), self.js_distance(label)
        return (
            {"novel_pairs": self.novel_pairs}
            | interval("precision", precision)
            | interval("gain", precision - self.precision("baseline"))
            | interval("ratio", _ratio(precision, self.precision("baseline")))
            | interval("js_distance", distance)
            | interval("js_change", distance - self.js_distance("baseline"))
        )


class Resampler:
    def __init__(self, noun_scores: Sequence[NounScores], resamples: int, seed: int) -> None:
        self._nouns = np.unique(
            np.concatenate([np.empty(0, np.int64), *(each.nouns for each in noun_scores)])
        )
        size, random = len(self._nouns), np.random.default_rng(seed)
        draws = [
            np.bincount(random.integers(size or 1, size=size), minlength=size).astype(np.uint8)
            for _ in range(resamples)
        ]
        self._times_drawn = np.ascontiguousarray(np.array(draws).T)

    def totals(self, noun_scores: NounScores, only: NDArray[np.bool_] | slice = slice(None)) -> Totals:
        """The sums in each resample, over all the nouns of `noun_scores` or `only` some of them."""
        columns: list[NDArray] = [noun_scores.novel_per_noun]
        for label, hits in noun_scores.hits.items():
            defined = ~np.isnan(noun_scores.js_distance[label])
            columns += [hits, np.where(defined, noun_scores.js_distance[label], 0), defined]
        values = np.column_stack(columns).astype(np.float64)[only]
        rows = np.searchsorted(self._nouns, noun_scores.nouns[only])
        resampled = np.zeros((self._times_drawn.shape[1], len(columns)))
        for start in range(0, len(rows), _NOUNS_AT_ONCE):
            part = slice(start, start + _NOUNS_AT_ONCE)
            resampled += self._times_drawn[rows[part]].astype(np.float64).T @ values[part]
        return Totals(tuple(noun_scores.hits), np.vstack([values.sum(axis=0), resampled]))


def _ratio(top: NDArray[np.float64], bottom: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
