"""The table `calibration`: how often the ranker's guesses came true, beside their probabilities."""

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.rows import Row

_EDGES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)


def calibration_sums(outcome: Outcome) -> NDArray[np.float64]:
    """For each band of probability: its guesses, the sum of their probabilities, and those that came."""
    made = outcome.guesses >= 0
    bands = np.digitize(outcome.probabilities[made], _EDGES[1:-1])
    weights = None, outcome.probabilities[made], outcome.observed[made]
    return np.column_stack([np.bincount(bands, each, len(_EDGES) - 1) for each in weights])


def calibration_rows(sums: NDArray[np.float64]) -> list[Row]:
    return [
        {"probability_from": _EDGES[band], "probability_to": _EDGES[band + 1], "guesses": int(guesses)}
        | {"expected": expected / guesses, "observed": observed / guesses}
        for band, (guesses, expected, observed) in enumerate(sums)
        if guesses
    ]
