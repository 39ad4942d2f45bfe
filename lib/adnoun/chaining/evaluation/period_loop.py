"""Taking the models through the periods: learn from each transition, then predict the next."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adnoun.chaining.adjective_sets import EVERY_ADJECTIVE, ChosenSet
from adnoun.chaining.evaluation.bandwidth_search import BandwidthSearch, run_searches
from adnoun.chaining.evaluation.calibration import Calibration
from adnoun.chaining.evaluation.listed_models import models_of
from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.noun_scores import SHUFFLED, NounScores
from adnoun.chaining.evaluation.period_batches import PeriodBatch, period_batches
from adnoun.chaining.evaluation.predicted_periods import PredictedPeriods
from adnoun.chaining.evaluation.prediction_tables import novel_pair_rows, prediction_rows
from adnoun.chaining.evaluation.ranker_training import RankerTraining
from adnoun.chaining.evaluation.transition import QuestionKey, Request, Transition, score_block
from adnoun.chaining.evaluation.workers import BlockWork, RunTasks, Workers, map_blocks
from adnoun.chaining.models.paper import Baseline
from adnoun.chaining.ranker.model import Ranker, TrainedRanker
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.vectors.space import Vectors

# The baseline ignores the vectors and the ranker has much else, so neither stands for a mechanism.
NOT_CHAINING = (Baseline.name, Ranker.name)

Store = Callable[[str, pa.Table], None]


class Evaluation:
    """The models' predictions with one source of vectors. `run` fills the attributes that have a comment."""

    def __init__(
        self,
        counts: CountsByPeriod,
        settings: ChainingSettings,
        sets: Mapping[str, ChosenSet],
        planned: PredictedPeriods,
    ) -> None:
        self.counts, self.settings, self.planned = counts, settings, planned
        #: One for each set, rule and period scored.
        self.noun_scores: list[NounScores] = []
        #: By the period that they serve to predict, the model, the set and the rule.
        self.searches: dict[tuple[int, str, str, str], BandwidthSearch] = {}
        #: By the same keys: each bandwidth used, and whether it was "fixed", "learned" or the "default".
        self.chosen: dict[tuple[int, str, str, str], tuple[float, str]] = {}
        #: The periods predicted, and those of them for which the ranker had nothing to learn from.
        self.predicted: list[int] = []
        self.untrained: list[int] = []
        #: How often the ranker's guesses came true.
        self.calibration = Calibration()

        self._length, self._models = counts.periods.length, models_of(settings)
        self._keys = [QuestionKey(name, rule, settings.truth) for name in sets for rule in settings.novelty]
        everything = next((name for name, chosen in sets.items() if chosen.kind == "all"), "")
        self._sets = {everything: EVERY_ADJECTIVE, **sets}
        # The ranker always learns on every adjective, so that sets do not affect each other.
        learned_on = [QuestionKey(everything, rule) for rule in settings.novelty]
        self._training = RankerTraining(learned_on, planned.predicted, self._length, settings.seed)
        self._controlled = {
            name: model
            for name, model in self._models.items()
            if settings.control and name not in NOT_CHAINING
        }
        self._learners = {
            name: model
            for name, model in self._models.items()
            if model.bandwidth is not None and name.lower() not in settings.bandwidth
        }

    def run(
        self,
        with_vectors: Collection[int],
        vectors: Callable[[int], Vectors],
        workers: Workers,
        store: Store,
        advance: Callable[[], None],
        novel_pairs: bool = False,
    ) -> None:
        """Predict each period, give its rows to `store`, and then call `advance`."""

        def keys(period: int) -> set[QuestionKey]:
            return self._keys_after(period) if period in with_vectors else set()

        trains = Ranker.name in self._models and any(map(self._training.learns_from, with_vectors))
        batches = period_batches(self.counts, self.settings, self._models, self._sets, keys, vectors, trains)
        for batch in batches:
            shared: dict[Hashable, Transition] = {}
            for period in batch.transitions:
                shared[period] = batch.transitions[period]
                if self._controlled and period + self._length in self.planned.scored:
                    shared[SHUFFLED, period] = shared[period].shuffled(self._controlled, self.settings.seed)
            with workers(shared) as run:
                self._search(batch.transitions, run)
                if trains:
                    self._training.learn(batch.transitions, run)
                answers = self._answer(batch, shared, run)
            # What the models fitted is large, and the rows of results need the room.
            while shared:
                shared.popitem()[1].fitted.clear()
            for start in filter(self._predicts, batch.transitions):
                self._keep(batch, start, answers, store, novel_pairs)
                advance()

    def _predicts(self, period: int, steps: int = 1) -> bool:
        return period + steps * self._length in self.planned.predicted

    def _keys_after(self, period: int) -> set[QuestionKey]:
        keys = set(self._keys if self._predicts(period) else ())
        if self._learners and self._predicts(period, 2):
            keys.update(key._replace(truth="next") for key in self._keys)
        if Ranker.name in self._models and self._training.learns_from(period):
            keys.update(self._training.keys)
        return keys

    def _search(self, transitions: Mapping[int, Transition], run: RunTasks) -> None:
        searches = {
            (period + 2 * self._length, name, key.set, key.novelty): BandwidthSearch(period, name, model, key)
            for period, transition in transitions.items()
            if self._learners and self._predicts(period, 2)
            for key in (each._replace(truth="next") for each in self._keys)
            if transition.questions[key].novel.nnz
            for name, model in self._learners.items()
        }
        run_searches(list(searches.values()), transitions, self._models, self.settings.objective, run)
        self.searches |= searches

    def _setting(self, transition: Transition, name: str, key: QuestionKey) -> Any:
        """What a model has learned, or was told, for predicting the period after this transition's first."""
        start, default = transition.past.period, self._models[name].bandwidth
        if name == Ranker.name and (network := self._training.networks.get((key.novelty, start))):
            return TrainedRanker(network, key.novelty, transition.questions[key].columns)
        if default is None:
            return None
        slot = start + self._length, name, key.set, key.novelty
        if name not in self._learners:
            self.chosen[slot] = self.settings.bandwidth[name.lower()], "fixed"
        elif slot in self.searches:
            self.chosen[slot] = self.searches[slot].best, "learned"
        else:
            self.chosen[slot] = default, "default"
        return self.chosen[slot][0]

    def _answer(
        self, batch: PeriodBatch, shared: Mapping[Hashable, Transition], run: RunTasks
    ) -> dict[Hashable, tuple[NDArray[np.int64], dict[Request, Outcome]]]:
        """The rows scored and their outcomes, for each transition that predicts and its shuffled copy."""
        jobs: dict[Hashable, tuple[NDArray[np.int64], list[Request], int]] = {}
        for start in filter(self._predicts, batch.transitions):
            transition, depth = batch.transitions[start], self.settings.depth
            requests = [
                Request(name, key, self._setting(transition, name, key))
                for key in self._keys
                for name in self._models
            ]
            # At least one row, so that a period without novel pairs has outcomes too.
            judged = np.union1d(transition.rows_with_novel_pairs(self._keys), [0])
            jobs[start] = np.arange(len(transition)) if depth else judged, requests, depth
            if (SHUFFLED, start) in shared:
                controls = [each for each in requests if each.model in self._controlled]
                jobs[SHUFFLED, start] = judged, controls, 0
        score = partial(score_block, models=self._models, posterior=True)
        work_items = [
            BlockWork(slot, rows, partial(score, requests=requests, depth=depth))
            for slot, (rows, requests, depth) in jobs.items()
        ]
        results = map_blocks(run, work_items)
        return {
            slot: (rows, dict(zip(requests, map(Outcome.joined, zip(*blocks, strict=True)), strict=True)))
            for (slot, (rows, requests, _)), blocks in zip(jobs.items(), results, strict=True)
        }

    def _keep(
        self, batch: PeriodBatch, start: int, answers: dict[Hashable, Any], store: Store, novel_pairs: bool
    ) -> None:
        transition, nouns, period = batch.transitions[start], batch.nouns[start], start + self._length
        rows, outcomes = answers.pop(start)
        control_rows, controls = answers.pop((SHUFFLED, start), (rows, {}))
        words = [self.counts.nouns[row] for row in nouns.tolist()]
        self.predicted.append(period)
        if any(request.model == Ranker.name and request.setting is None for request in outcomes):
            self.untrained.append(period)
        if self.settings.depth:
            names = self.settings.model_names
            listed = {request: each for request, each in outcomes.items() if request.model in names}
            for part in prediction_rows(transition, words, period, listed, period == self.planned.forecast):
                store("predictions", part)
        if period not in self.planned.scored:
            return
        for key in self._keys:
            labelled: dict[Hashable, Any] = {r.model: (rows, o) for r, o in outcomes.items() if r.key == key}
            labelled |= {(SHUFFLED, r.model): (control_rows, o) for r, o in controls.items() if r.key == key}
            question = transition.questions[key]
            self.noun_scores.append(NounScores.of((key.set, key.novelty, period), nouns, question, labelled))
        for request, outcome in outcomes.items():
            if isinstance(request.setting, TrainedRanker) and request.key.truth == "next":
                self.calibration.add(request.key, outcome)
            if novel_pairs and (request.key.novelty == "strict" or "strict" not in self.settings.novelty):
                store("novel_pairs", novel_pair_rows(transition, words, period, request, outcome))
