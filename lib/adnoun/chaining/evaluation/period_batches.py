"""Preparing the transitions, in batches of as many periods as fit in a worker's memory.

A small study is then a few large jobs, and a large one holds a period at a time.
"""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from adnoun.chaining.adjective_sets import ChosenSet
from adnoun.chaining.evaluation.questions import Question, make_questions
from adnoun.chaining.evaluation.transition import QuestionKey, Transition
from adnoun.chaining.models import Model
from adnoun.chaining.models.past import PeriodIndex
from adnoun.chaining.ranker.model import Ranker, RankerCounts
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.vectors.space import Vectors

BATCH_BYTES = 250_000_000
# From this size on, fitting for both rules at once would take too much of the driver's memory.
_PAIRS_FOR_ONE_THREAD = 2_500_000


@dataclass
class PeriodBatch:
    """Some transitions by their first period, and the rows of their nouns in the counts."""

    transitions: dict[int, Transition] = field(default_factory=dict)
    nouns: dict[int, NDArray[np.int64]] = field(default_factory=dict)


def period_batches(
    counts: CountsByPeriod,
    settings: ChainingSettings,
    models: Mapping[str, Model],
    sets: Mapping[Any, ChosenSet],
    keys: Callable[[int], set[QuestionKey]],
    vectors: Callable[[int], Vectors],
    ranker_learns: bool = False,
) -> Iterator[PeriodBatch]:
    """Yield the data for predicting each period that has questions and a member with a vector.

    A batch is emptied once the next is asked for.
    """
    starts, batch = counts.periods.starts, PeriodBatch()
    founding = starts[0] if settings.progenitor_period is None else settings.progenitor_period
    seen_by_rule = {rule: RankerCounts(counts, rule) for rule in settings.novelty if ranker_learns}

    def transition(index: PeriodIndex, asked: set[QuestionKey]) -> Transition:
        later = [start for start in starts if start > index.period]
        questions: dict[QuestionKey, Question] = {}
        for novelty, truth in {(key.novelty, key.truth) for key in asked}:
            wanted = {
                each.set: sets[each.set] for each in asked if (each.novelty, each.truth) == (novelty, truth)
            }
            made = make_questions(counts, index, wanted, novelty, later[:1] if truth == "next" else later)
            questions |= {QuestionKey(name, novelty, truth): question for name, question in made.items()}
        past = index.past(counts, founding)
        fitted = {name: model.fit(past) for name, model in models.items()}
        if seen_by_rule:
            threads = len(seen_by_rule) if past.members.nnz < _PAIRS_FOR_ONE_THREAD else 1
            # A thread for each rule does better than BLAS's own, and rounds alike on any number of cores.
            with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
                features = pool.map(lambda seen: seen.features(index), seen_by_rule.values())
                fitted[Ranker.name].update(zip(seen_by_rule, features, strict=True))
        return Transition(past, index.vectors[index.known :].copy(), questions, fitted)

    for period in starts:
        for seen in seen_by_rule.values():
            seen.add(period)
        asked = keys(period)
        if not asked or not len((index := PeriodIndex.of(counts, period, vectors(period))).adjectives):
            continue
        batch.transitions[period] = transition(index, asked)
        batch.nouns[period] = index.nouns
        if sum(each.nbytes for each in batch.transitions.values()) > BATCH_BYTES:
            yield batch
            batch.transitions.clear()
            batch.nouns.clear()
    if batch.transitions:
        yield batch
