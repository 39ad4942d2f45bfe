"""The real dates against the shuffled ones. The data are historical only if they pass three tests.

1. Change: there are more lasting new pairs, by weight, than shuffled dates give.
2. Nearness: the extra pairs lie nearer to their adjectives' earlier nouns than chance would put them.
3. Rising together, asked only if many pairs are also lost: like nouns rise together. Where pairs merely come
   and go, the new ones lie near the old as well.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from adnoun.chaining.time_control.kernels import Floats
from adnoun.chaining.time_control.shuffling import Numbers

# Two margins, since in a large corpus the least flaw in the method would be significant. The extra pairs must
# clearly pass this nearness, though chance gives 0.5. And the control's pairs count so many times over, since
# a shuffle also removes the words' own trends, which are fitted only roughly.
LEAST_NEARNESS, CONTROL_MARGIN = 0.55, 1.2
# Losses of more than this share of the gains call for the third test.
MOST_LOST = 0.1
# Vectors made from the counts put the nouns that an adjective had seldom taken near each other, and those
# have the most room to rise. Where rates merely wander, that gives new pairs a likeness of .03 to .06.
LEAST_LIKENESS = 0.08
_SIGN_DRAWS = 2000


class Nearness(NamedTuple):
    """Sums over one row's lasting new pairs, each of which adds weight × (nearness − LEAST_NEARNESS).

    `variance` is that of the `total`, and `weight` is of the pairs that could be measured.
    """

    total: float = 0.0
    variance: float = 0.0
    weight: float = 0.0

    @classmethod
    def of(cls, weights: Floats, nearness: Floats, adjectives: Numbers) -> "Nearness":
        known = np.isfinite(nearness)
        if not known.any():
            return cls()
        weights, beyond = weights[known], nearness[known] - LEAST_NEARNESS
        # An adjective's new pairs may be alike, and a few pairs may all lie near by luck.
        by_adjective = np.bincount(
            adjectives[known], weights * (beyond - np.average(beyond, weights=weights))
        )
        variance = max(by_adjective @ by_adjective, weights @ weights / 12)
        return cls(*map(float, (weights @ beyond, variance, weights.sum())))

    @property
    def mean(self) -> float | None:
        return LEAST_NEARNESS + self.total / self.weight if self.weight else None


def chances_of_change(weights: Floats) -> Floats:
    """From the weight in each draw and row, the real dates first: each row's p-value, allowing for all rows.

    A row's standard score is set against each draw's highest (Westfall and Young's max-T).
    """
    spread = weights.std(axis=0)
    scores = (weights - weights.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return np.where(spread > 0, _share_with_a_higher_score(scores), 1)


def chance_of_nearness(real: Nearness, controls: Sequence[Nearness], shuffled: Floats) -> float:
    """One row's p-value, from the nearness in a few controls and the weights of all.

    Pairs that are new only by chance lie near too, so what they would add is taken off.
    """
    if not real.weight:
        return 1.0
    measured = sum(each.weight for each in controls)
    rate = max(sum(each.total for each in controls) / measured, 0) if measured else 1 - LEAST_NEARNESS
    error = sum(each.variance for each in controls) * (shuffled.mean() / measured) ** 2 if measured else 0
    variance = real.variance + rate**2 * shuffled.var(ddof=1) + error
    return float(ndtr((CONTROL_MARGIN * rate * shuffled.mean() - real.total) / variance**0.5))


def has_turnover(weights: Floats, lost: float, ease: float) -> bool:
    """Whether the weight of a row's `lost` pairs is beyond chance, and not trifling beside its new ones'.

    `weights` are those of all draws, and `ease` is the opportunity for a loss over that for a gain.
    """
    by_chance, spread = weights[1:].mean(), weights[1:].std()
    beyond_chance = lost - by_chance * ease
    is_clear = beyond_chance > 2.5 * spread * ease**0.5
    return bool(is_clear and beyond_chance / min(ease, 1) > MOST_LOST * (weights[0] - by_chance))


def chances_of_rising_together(likeness: Floats) -> Floats:
    """From each row's sums by adjective: its p-value, allowing for all rows, by max-T again.

    If pairs rose independently, each adjective's sums would as soon have the other sign.
    """
    sums, sizes = likeness[:, likeness.any(axis=0)], np.linalg.norm(likeness, axis=1)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (_SIGN_DRAWS, sums.shape[1]))
    signs[0] = 1
    scores = signs @ sums.T / np.where(sizes > 0, sizes, 1)
    return np.where(sizes > 0, _share_with_a_higher_score(scores), 1)


def _share_with_a_higher_score(scores: Floats) -> Floats:
    """From draws × rows, the real one first: for each row, the share of the draws whose best reaches it."""
    return (scores.max(axis=1)[:, None] >= scores[0] - 1e-9).mean(axis=0)
