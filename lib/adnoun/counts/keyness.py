"""Keyness: how far each item's rate differs between two parts of a corpus, and how sure that is.

Log-likelihood takes every match for independent evidence, so one document's burst can give it any size.
The test and the interval here take the *units*, usually documents, as the evidence. See docs/contrast.md.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adnoun.core.many_tests import false_discovery_rates

Floats = NDArray[np.float64]
_Z = 1.959964  # for 95% intervals


@dataclass(frozen=True)
class PartCounts:
    """Each item's `counts` in a part of this `size`.

    Where the part has units, `unit_sizes` has theirs. `by_unit` then has an entry for each item in each
    unit that holds it: the items, their counts there, and those units' sizes.
    """

    counts: Floats
    size: float
    unit_sizes: Floats | None = None
    by_unit: tuple[NDArray[np.int64], Floats, Floats] | None = None

    @classmethod
    def of_matches(
        cls, items: NDArray[np.integer], units: NDArray[np.integer], unit_sizes: Floats, distinct: int
    ) -> "PartCounts":
        """From the item and the unit of each match. A unit outside the part has the size 0."""
        cells, counts = np.unique(items.astype(np.int64) * len(unit_sizes) + units, return_counts=True)
        own, places = np.divmod(cells, len(unit_sizes))
        by_unit = own, counts.astype(float), unit_sizes[places]
        return cls(
            np.bincount(own, counts, distinct).astype(float),
            unit_sizes.sum(),
            unit_sizes[unit_sizes > 0],
            by_unit,
        )

    def units(self) -> NDArray[np.int64] | None:
        """The number of units that hold each item."""
        return None if self.by_unit is None else np.bincount(self.by_unit[0], minlength=len(self.counts))

    def dispersion(self) -> Floats | None:
        """Gries's DP: 0 for an item that is spread as the text is, near 1 for one in a small unit alone."""
        if self.by_unit is None:
            return None
        items, counts, sizes = self.by_unit
        excess = np.maximum(counts / self.counts[items] - sizes / self.size, 0)
        return np.where(self.counts > 0, np.bincount(items, excess, len(self.counts)), np.nan)

    def scatter(self, rates: Floats) -> Floats:
        """The sum over the units of the squared distance of an item's count from what its rate gives."""
        if self.by_unit is None or self.unit_sizes is None:
            return np.zeros(len(rates))
        items, counts, sizes = self.by_unit
        held = np.bincount(items, counts * (counts - 2 * rates[items] * sizes), len(rates))
        return held + rates**2 * (self.unit_sizes**2).sum()


def keyness(
    a: PartCounts, b: PartCounts, tested: NDArray[np.bool_], times: NDArray[np.integer] | None = None
) -> dict[str, NDArray[np.number] | None]:
    """The figures of the `tested` items, as columns. An infinite end of an interval is NaN.

    Each tested item may stand for so many `times` the same counts.
    """
    share, rates = a.size / (a.size + b.size), (a.counts + b.counts) / (a.size + b.size)
    in_a, in_b = a.counts[tested], b.counts[tested]
    scatter_a, scatter_b = a.scatter(rates)[tested], b.scatter(rates)[tested]
    total = in_a + in_b
    by_chance = share * (1 - share) * total
    # The variance of A's excess, with the parts' scatter pooled and with each part's own. Either alone is
    # too small where the parts differ in size. Nor is it less than that of independent matches.
    variances = [
        by_chance,
        (1 - share) ** 2 * in_a + share**2 * in_b,
        share * (1 - share) * (scatter_a + scatter_b),
        (1 - share) ** 2 * scatter_a + share**2 * scatter_b,
    ]
    variance = np.max(variances, axis=0)
    z = (in_a - share * total) / np.sqrt(variance)
    p = np.fromiter(map(math.erfc, (np.abs(z) / math.sqrt(2)).tolist()), float, len(z))
    sizes = math.log2(b.size / a.size)
    low, high = _log_odds_interval(in_a / total, total * by_chance / variance)
    columns: dict[str, NDArray[np.number] | None] = {
        "count_a": in_a.astype(np.int64),
        "count_b": in_b.astype(np.int64),
        "per_million_a": in_a * 1e6 / a.size,
        "per_million_b": in_b * 1e6 / b.size,
        "log_ratio": np.log2(np.maximum(in_a, 0.5) / np.maximum(in_b, 0.5)) + sizes,
        "log_ratio_low": low + sizes,
        "log_ratio_high": high + sizes,
        "log_likelihood": 2 * (_surplus(in_a, share * total) + _surplus(in_b, (1 - share) * total)),
    }
    for name, measure in (("documents", PartCounts.units), ("dispersion", PartCounts.dispersion)):
        for side, values in (("a", measure(a)), ("b", measure(b))):
            columns[f"{name}_{side}"] = None if values is None else values[tested]
    return columns | {"z": z, "p": p, "q": false_discovery_rates(p, times)}


def _surplus(observed: Floats, expected: Floats) -> Floats:
    return observed * np.log(np.maximum(observed, 1) / expected)


def _log_odds_interval(share: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval for a share of so many trials, as binary logarithms of the odds."""
    reach = _Z * np.sqrt(trials * share * (1 - share) + _Z**2 / 4)
    ours, theirs = trials * share + _Z**2 / 2, trials * (1 - share) + _Z**2 / 2
    low = np.where(share > 0, ours - reach, np.nan) / (theirs + reach)
    high = (ours + reach) / np.where(share < 1, theirs - reach, np.nan)
    return np.log2(low), np.log2(high)
