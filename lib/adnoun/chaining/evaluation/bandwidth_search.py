"""Choosing a model's bandwidth: the one that did best at predicting the period before."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.transition import QuestionKey, Request, Transition, score_block
from adnoun.chaining.evaluation.workers import BlockWork, RunTasks, map_blocks
from adnoun.chaining.models import Model

# The grid is the model's default times powers of √2: four on either side at first, then six more at a time.
_FIRST_STEPS, _MORE_STEPS, _MOST_STEPS = 4, 6, 16
# What a novel pair that scored 0 adds to the log posterior, so that one such pair does not decide a search.
_LOG_IMPOSSIBLE = math.log(1e-9)


class BandwidthSearch:
    """One model's search on one question. `objectives` has the score of each bandwidth tried."""

    def __init__(self, period: int, name: str, model: Model, key: QuestionKey) -> None:
        assert model.bandwidth is not None
        self.period, self.name, self.key = period, name, key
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
    searches: Sequence[BandwidthSearch],
    transitions: Mapping[int, Transition],
    models: Mapping[str, Model],
    objective: str,
    run: RunTasks,
) -> None:
    """Run all the searches together, so that a block's distances serve every bandwidth of a round."""
    while wanted := [(search, h) for search in searches for h in search.wanted()]:
        rounds: dict[int, list[tuple[BandwidthSearch, float]]] = {}
        for search, h in wanted:
            rounds.setdefault(search.period, []).append((search, h))
        work_items = []
        for period, tried in rounds.items():
            requests = [Request(search.name, search.key, h) for search, h in tried]
            rows = transitions[period].rows_with_novel_pairs([request.key for request in requests])
            work_items.append(
                BlockWork(period, rows, partial(_sums, models=models, requests=requests, objective=objective))
            )
        for (period, tried), blocks in zip(rounds.items(), map_blocks(run, work_items), strict=True):
            for (search, h), (total, nouns) in zip(tried, np.sum(blocks, axis=0), strict=True):
                pairs = transitions[period].questions[search.key].novel.nnz
                # Rounding error must not break what is really a tie.
                search.objectives[h] = round(total / max(nouns if objective == "js" else pairs, 1), 10)


def _sums(
    transition: Transition,
    rows: np.ndarray,
    models: Mapping[str, Model],
    requests: list[Request],
    objective: str,
) -> np.ndarray:
    """For each request, the objective's sum (higher is better) and the number of values summed."""

    def summed(outcome: Outcome) -> tuple[float, int]:
        if objective == "map":
            values = np.where(outcome.log_posteriors > -np.inf, outcome.log_posteriors, _LOG_IMPOSSIBLE)
        else:
            values = outcome.hits if objective == "precision" else -outcome.js_distance
        defined = values[~np.isnan(values)]
        return defined.sum(), len(defined)

    outcomes = score_block(transition, rows, models, requests, depth=0, posterior=objective != "precision")
    return np.array([summed(outcome) for outcome in outcomes])
