"""Whether two sources' counts are equal more often than chance allows.

Two newspapers share many pairs and years, and small counts are often equal. A count is roughly Poisson, so
that chance has a bound, whatever the pair's rate: two counts that sum to 2n are equal at most
C(2n, n) / (4^n - 2) of the time. That is always for n = 1, 43% for 2, 25% for 5 and 6% for 100.
"""

import math

import numpy as np

# The chance of a false alarm that a study may run. A table of a few rows cannot meet the strict level, so
# the lenient one serves where no count at all disagrees.
STRICT = 1e-6
LENIENT = 0.06
# The shares of copied rows that are tried.
_SHARES = np.array([0.15, 0.4, 0.7, 0.95])[:, None]
# In many tables most counts are 1 or 2. This is the chance that another table has such a row too.
_SMALL_COUNT_CHANCE = 0.7


def evidence(ours: np.ndarray, theirs: np.ndarray, years: np.ndarray, lenient: bool = True) -> float:
    """The logarithm of how far the agreement is beyond the level of an alarm, for a single comparison.

    `ours` are a sample's counts, in the order of their words, and `theirs` another source's for the same
    pairs and years, or 0.
    """
    level = math.log(LENIENT if lenient else STRICT)
    if np.array_equal(ours, theirs):
        # Stirling's form of the largest Poisson probability that a count can have.
        chances = np.where(ours > 2, 1 / np.sqrt(2 * np.pi * ours), _SMALL_COUNT_CHANCE)
        return level - float(np.log(chances).sum())
    shared = theirs > 0
    all_agree = np.array_equal(ours[shared], theirs[shared])
    telling = shared & (ours + theirs > 3)
    ours, theirs, years = ours[telling], theirs[telling], years[telling]
    equal = ours == theirs
    if np.count_nonzero(equal) < 2:
        return -math.inf
    chances = np.maximum(chance_if_unrelated((ours + theirs) / 2), _share_of_the_other_rows(ours, theirs))
    by_year = np.argsort(years, kind="stable")
    block = max(_longest_block(equal, chances), _longest_block(equal[by_year], chances[by_year]))
    scores = [math.log(STRICT) + block]
    # Unrelated counts differ by one about twice as often as they are equal, however they are distributed.
    if np.count_nonzero(equal) > 1.25 * np.count_nonzero(abs(ours - theirs) == 1):
        ratios = np.log(1 - _SHARES + _SHARES * equal / chances).sum(axis=1)
        scores.append(math.log(STRICT / len(_SHARES)) + float(ratios.max()))
    if all_agree and np.count_nonzero(ours > 2) > 1:
        scores.append(level - float(np.log(chances[ours > 2]).sum()))
    return max(scores)


def chance_if_unrelated(count: np.ndarray) -> np.ndarray:
    """A bound on the chance that two unrelated counts with this mean, and neither of them 0, are equal."""
    return np.minimum(1, 1 / np.sqrt(np.pi * (count + 0.25)) / (1 - 2 * np.exp2(-2.0 * count.clip(1, 30))))


def _share_of_the_other_rows(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """How common each of our counts is among theirs. Rounded or cut-off counts are not Poisson."""
    ordered = np.sort(theirs)
    times = np.searchsorted(ordered, ours, "right") - np.searchsorted(ordered, ours) - (ours == theirs)
    return np.minimum(times / len(ours), np.where(ours > 2, 0.5, 1))


def _longest_block(equal: np.ndarray, chances: np.ndarray) -> float:
    """The evidence of the best unbroken run of equal counts, each worth one toss of a coin at most."""
    worth = -np.log(np.maximum(chances, 0.5)) * equal
    return float(np.bincount(np.cumsum(~equal), worth).max()) - math.log(np.count_nonzero(~equal) + 1)
