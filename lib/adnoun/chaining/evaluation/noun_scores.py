"""What is kept of a scored period: each noun's hits and distance under each model."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.questions import Question

SHUFFLED = "shuffled"


@dataclass(frozen=True)
class NounScores:
    """How the models did on one set, rule and period, for each noun that had novel pairs.

    `nouns` are rows of the counts. `hits` and `js_distance` are keyed by model, or by (SHUFFLED, model).
    """

    set: str
    novelty: str
    period: int
    nouns: NDArray[np.int64]
    novel_per_noun: NDArray[np.int32]
    nouns_with_vectors: int
    left_out: tuple[int, int]
    hits: dict[Hashable, NDArray[np.float64]]
    js_distance: dict[Hashable, NDArray[np.float64]]

    @classmethod
    def of(
        cls,
        key: tuple[str, str, int],
        nouns: NDArray[np.int64],
        question: Question,
        outcomes: Mapping[Hashable, tuple[NDArray[np.int64], Outcome]],
    ) -> "NounScores":
        """Keep the outcomes of the nouns with novel pairs. Each outcome comes with the rows it covers."""
        judged = np.flatnonzero(question.novel_per_noun)
        hits, js_distance = {}, {}
        for label, (rows, outcome) in outcomes.items():
            places = np.searchsorted(rows, judged)
            hits[label], js_distance[label] = outcome.hits[places], outcome.js_distance[places]
        sizes = question.novel_per_noun[judged], len(nouns), question.left_out
        return cls(*key, nouns[judged], *sizes, hits, js_distance)
