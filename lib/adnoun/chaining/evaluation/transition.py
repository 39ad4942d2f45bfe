"""A transition, which is the data for predicting one period from the one before, and its scoring."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.measures import Outcome, measure
from adnoun.chaining.evaluation.questions import Question
from adnoun.chaining.models import Model
from adnoun.chaining.models.block import Block
from adnoun.chaining.models.past import Past
from adnoun.core.errors import UserError


class QuestionKey(NamedTuple):
    """The set, rule and truth that name a question. Learning may see only the next period's truth."""

    set: str
    novelty: str
    truth: str = "next"


class Request(NamedTuple):
    """Asks one model for its scores on one question. `setting` is its bandwidth or its trained network."""

    model: str
    key: QuestionKey
    setting: Any


@dataclass(frozen=True)
class Transition:
    """What a worker needs for one period. `later` has the vectors of the nouns not yet attested."""

    past: Past
    later: NDArray[np.float32]
    questions: dict[QuestionKey, Question]
    fitted: dict[str, Any]

    def __len__(self) -> int:
        return len(self.past.nouns) + len(self.later)

    @property
    def nbytes(self) -> int:
        """A rough size in memory, with room for what the models fit."""
        pairs = 8 * self.past.members.nnz + sum(
            question.ineligible.nnz for question in self.questions.values()
        )
        return 3 * self.past.vectors.nbytes + 5 * pairs

    def block(self, rows: NDArray[np.int64]) -> Block:
        """The block of the nouns at `rows`, which must ascend."""
        known = len(self.past.nouns)
        vectors = [self.past.vectors[rows[rows < known]], self.later[rows[rows >= known] - known]]
        return Block(self.past, rows, np.concatenate(vectors))

    def rows_with_novel_pairs(self, keys: Sequence[QuestionKey]) -> NDArray[np.int64]:
        return np.flatnonzero(sum(self.questions[key].novel_per_noun for key in set(keys)))

    def shuffled(self, models: Mapping[str, Model], seed: int) -> "Transition":
        past = self.past.shuffled(seed)
        return replace(self, past=past, fitted={name: model.fit(past) for name, model in models.items()})


def score_block(
    transition: Transition,
    rows: NDArray[np.int64],
    models: Mapping[str, Model],
    requests: Sequence[Request],
    depth: int,
    posterior: bool,
) -> list[Outcome]:
    """Each request's outcome for these nouns. Requests with one model and setting share their scores."""
    block = transition.block(rows)
    alike = defaultdict(list)
    for number, request in enumerate(requests):
        alike[request.model, request.setting].append(number)
    outcomes = {}
    for (name, setting), numbers in alike.items():
        scores = _checked(name, models[name].score(transition.fitted[name], block, setting), block)
        calibrated = models[name].calibrated and setting is not None
        for number in numbers:
            question = transition.questions[requests[number].key]
            outcomes[number] = measure(scores, rows, question, depth, posterior, calibrated)
    return [outcomes[number] for number in range(len(requests))]


def _checked(name: str, given: Any, block: Block) -> NDArray[np.floating]:
    scores, shape = np.asarray(given), (len(block), len(block.past.adjectives))
    if scores.shape != shape:
        raise UserError(
            f"The model {name} gave scores of shape {scores.shape}, not nouns × adjectives, {shape}."
        )
    if not scores.max() < np.inf:
        raise UserError(f"The model {name} gave a score of NaN or +inf. Scores are logarithms, -inf for 0.")
    return np.ascontiguousarray(scores, np.float32 if scores.dtype == np.float32 else np.float64)
