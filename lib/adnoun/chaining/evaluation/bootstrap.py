"""Intervals by resampling nouns.

A resample draws each noun a Poisson number of times, and that number follows from the noun's spelling. So
every model and period has the same resamples, whichever task sums them. Differences between models are
therefore paired, and a noun that occurs in many periods is drawn with all of them.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.noun_scores import NounScores
from adnoun.chaining.evaluation.rows import Row, interval
from adnoun.core.fingerprint import scrambled, word_hashes

_NOUNS_AT_ONCE = 1024
# The Poisson distribution with mean 1, as the value at each of 2**16 quantiles.
_POISSON = np.searchsorted(
    np.cumsum([math.exp(-1) / math.factorial(k) for k in range(12)]), (np.arange(1 << 16) + 0.5) / (1 << 16)
).astype(np.uint8)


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
    """Remembers each noun's draws, at a byte a resample, since most nouns come again in the next period."""

    def __init__(self, resamples: int, seed: int) -> None:
        self._resamples, self._seed = resamples, seed
        self._drawn: dict[str, NDArray[np.uint8]] = {}

    def times_drawn(self, nouns: Sequence[str]) -> NDArray[np.uint8]:
        """How often each noun is in each resample."""
        if new := [noun for noun in nouns if noun not in self._drawn]:
            steps = scrambled(np.arange(1, self._resamples // 4 + 2, dtype=np.uint64))
            quantiles = scrambled(word_hashes(new, self._seed)[:, None] + steps).view("<u2")
            self._drawn.update(zip(new, _POISSON[quantiles[:, : self._resamples]], strict=True))
        return np.array([self._drawn[noun] for noun in nouns])

    def totals(self, scores: NounScores, only: NDArray[np.bool_] | slice = slice(None)) -> Totals:
        """The weighted sums in each resample, over all the nouns of `scores` or `only` some of them."""
        defined = ~np.isnan(scores.js_distance)
        measures = np.stack([scores.hits, np.where(defined, scores.js_distance, 0), defined], axis=2)
        columns = np.column_stack([scores.novel_pairs, measures.reshape(-1, 3 * len(scores.labels))])
        values, nouns = (columns * scores.weights[:, None])[only], scores.nouns[only]
        resampled = np.zeros((self._resamples, values.shape[1]))
        for start in range(0, len(nouns), _NOUNS_AT_ONCE):
            part = slice(start, start + _NOUNS_AT_ONCE)
            resampled += self.times_drawn(nouns[part].tolist()).astype(np.float64).T @ values[part]
        return Totals(scores.labels, np.vstack([values.sum(axis=0), resampled]))


def _ratio(top: NDArray[np.float64], bottom: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
