"""The table `calibration`: how often the ranker's guesses came true, beside their probabilities."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.rows import Row
from adnoun.chaining.evaluation.transition import QuestionKey

_EDGES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)


class Calibration:
    """The stored guesses in bands of probability, and how many of each came true."""

    def __init__(self) -> None:
        self._sums: dict[QuestionKey, NDArray[np.float64]] = defaultdict(
            lambda: np.zeros((3, len(_EDGES) - 1))
        )

    def add(self, key: QuestionKey, outcome: Outcome) -> None:
        made = outcome.guesses >= 0
        bands = np.digitize(outcome.probabilities[made], _EDGES[1:-1])
        weights = None, outcome.probabilities[made], outcome.observed[made]
        self._sums[key] += [np.bincount(bands, each, len(_EDGES) - 1) for each in weights]

    def rows(self) -> list[Row]:
        return [
            {"set": key.set, "novelty": key.novelty}
            | {"probability_from": _EDGES[band], "probability_to": _EDGES[band + 1], "guesses": int(guesses)}
            | {"expected": expected / guesses, "observed": observed / guesses}
            for key, sums in self._sums.items()
            for band, (guesses, expected, observed) in enumerate(sums.T)
            if guesses
        ]
