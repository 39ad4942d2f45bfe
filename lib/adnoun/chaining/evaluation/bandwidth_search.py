"""Choosing a model's bandwidth: the one that did best at predicting the period before."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.transition import QuestionKey, Request, Transition, score_rows
from adnoun.chaining.models import Model
from adnoun.chaining.models.paper import Prototype

# The grid is the model's default times powers of √2: four on either side at first, then six more at a time.
_FIRST_STEPS, _MORE_STEPS, _MOST_STEPS = 4, 6, 16
# The prototypes need no distances between nouns, so they can afford a sample so many times as large.
_PROTOTYPE_SAMPLE = 4
# What a novel pair that scored 0 adds to the log posterior, so that one such pair does not decide a search.
_LOG_IMPOSSIBLE = math.log(1e-9)


class BandwidthSearch:
    """One model's search on one question. `objectives` has the score of each bandwidth tried."""

    def __init__(self, name: str, model: Model, key: QuestionKey) -> None:
        assert model.bandwidth is not None
        self.name, self.key = name, key
        self._default, self._whole = model.bandwidth, model.whole
        self._steps = (-_FIRST_STEPS, _FIRST_STEPS)
        self.objectives: dict[float, float] = {}

    @property
    def best(self) -> float:
        """The best bandwidth so far. A tie goes to the nearest to the default, and so widens no grid."""
        return max(self.objectives, key=lambda h: (self.objectives[h], -abs(math.log(h / self._default))))

    def wanted(self) -> list[float]:
        """The bandwidths to try next: none once the best lies inside the grid or at its limit."""
        low, high = self._steps
        if self.objectives and self.best == min(self.objectives):
            low = max(low - _MORE_STEPS, -_MOST_STEPS)
        elif self.objectives and self.best == max(self.objectives):
            high = min(high + _MORE_STEPS, _MOST_STEPS)
        self._steps = low, high
        grid = (self._default * 2 ** (step / 2) for step in range(low, high + 1))
        rounded = {float(max(1, round(h))) if self._whole else float(f"{h:.3g}") for h in grid}
        return sorted(rounded.difference(self.objectives))


def run_searches(
    transition: Transition,
    models: Mapping[str, Model],
    keys: Sequence[QuestionKey],
    objective: str,
    seed: int,
) -> list[BandwidthSearch]:
    """Each model's search on each question with novel pairs. A block's distances serve all of a round."""
    keys = [key for key in keys if transition.questions[key].novel.nnz]
    searches = [BandwidthSearch(name, model, key) for key in keys for name, model in models.items()]
    cheap = [search for search in searches if isinstance(models[search.name], Prototype)]
    costly = [search for search in searches if search not in cheap]
    for some, times in ((cheap, _PROTOTYPE_SAMPLE), (costly, 1)):
        _run(some, transition, models, transition.sample(keys, seed, times), objective)
    return searches


def _run(
    searches: Sequence[BandwidthSearch],
    transition: Transition,
    models: Mapping[str, Model],
    weights: Mapping[QuestionKey, NDArray[np.float64]],
    objective: str,
) -> None:
    while wanted := [(search, h) for search in searches for h in search.wanted()]:
        requests = [Request(search.name, search.key, h) for search, h in wanted]
        rows = np.flatnonzero(sum(weights[key] for key in {request.key for request in requests}))
        outcomes = score_rows(transition, rows, models, requests, posterior=objective != "precision")
        for (search, h), outcome in zip(wanted, outcomes.values(), strict=True):
            sizes = transition.questions[search.key].novel_per_noun[rows]
            # Rounding error must not break what is really a tie.
            search.objectives[h] = round(_objective(objective, outcome, sizes, weights[search.key][rows]), 10)


def _objective(name: str, outcome: Outcome, sizes: NDArray[np.int32], weights: NDArray[np.float64]) -> float:
    """The objective, for which higher is better, from some nouns with these numbers of novel pairs."""
    if name == "js":
        defined = ~np.isnan(outcome.js_distance)
        return float(-weights[defined] @ outcome.js_distance[defined] / max(weights[defined].sum(), 1))
    if name == "map":
        logs = np.where(outcome.log_posteriors > -np.inf, outcome.log_posteriors, _LOG_IMPOSSIBLE)
        return float(np.repeat(weights, sizes) @ logs / (weights @ sizes))
    return float(weights @ outcome.hits / (weights @ sizes))
