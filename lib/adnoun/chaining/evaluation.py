"""Taking the models through the periods: learn from each transition, then predict the next."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adnoun.chaining import bandwidths
from adnoun.chaining.bandwidths import Search
from adnoun.chaining.catalogue import models_of
from adnoun.chaining.history import History
from adnoun.chaining.marks import SHUFFLED, Marks
from adnoun.chaining.models import Baseline
from adnoun.chaining.plan import Plan
from adnoun.chaining.predictions import novel_pair_rows, prediction_rows
from adnoun.chaining.ranker.calibration import Calibration
from adnoun.chaining.ranker.model import Ranker, Trained
from adnoun.chaining.ranker.teacher import Teacher
from adnoun.chaining.ranking import Outcome
from adnoun.chaining.sets import EVERY_ADJECTIVE, ChosenSet
from adnoun.chaining.transition import Topic, Transition, Trial, try_block
from adnoun.chaining.waves import Wave, waves
from adnoun.chaining.workers import Run, Sweep, Workers, sweep
from adnoun.settings.chaining import ChainingSettings
from adnoun.vectors.space import Vectors

# The baseline ignores the vectors and the ranker has much else, so neither stands for a mechanism.
NOT_CHAINING = (Baseline.name, Ranker.name)

Store = Callable[[str, pa.Table], None]


class Evaluation:
    """One study with one source of vectors. `run` fills the attributes that have a comment."""

    def __init__(
        self, history: History, settings: ChainingSettings, sets: Mapping[str, ChosenSet], plan: Plan
    ) -> None:
        self.history, self.settings, self.plan = history, settings, plan
        #: One for each set, rule and period scored.
        self.marks: list[Marks] = []
        #: By the period that they serve to predict, the model, the set and the rule.
        self.searches: dict[tuple[int, str, str, str], Search] = {}
        #: By the same keys: each bandwidth used, and whether it was "fixed", "learned" or the "default".
        self.chosen: dict[tuple[int, str, str, str], tuple[float, str]] = {}
        #: The periods predicted, and those of them for which the ranker had nothing to learn from.
        self.predicted: list[int] = []
        self.untrained: list[int] = []
        #: How often the ranker's guesses came true.
        self.calibration = Calibration()

        self._length, self._models = history.periods.length, models_of(settings)
        self._topics = [Topic(name, rule, settings.truth) for name in sets for rule in settings.novelty]
        everything = next((name for name, chosen in sets.items() if chosen.kind == "all"), "")
        self._sets = {everything: EVERY_ADJECTIVE, **sets}
        # The ranker always learns on every adjective, so that sets do not affect each other.
        self._teacher = Teacher(
            [Topic(everything, rule) for rule in settings.novelty],
            plan.predicted,
            self._length,
            settings.seed,
        )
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
        """Each period's `predictions`, and its `novel_pairs` if wanted, go to `store`; then `advance()`."""

        def topics(period: int) -> set[Topic]:
            return self._topics_after(period) if period in with_vectors else set()

        teaches = Ranker.name in self._models and any(map(self._teacher.learns_from, with_vectors))
        for wave in waves(self.history, self.settings, self._models, self._sets, topics, vectors, teaches):
            shared: dict[Hashable, Transition] = {}
            for period in wave.transitions:
                shared[period] = wave.transitions[period]
                if self._controlled and period + self._length in self.plan.scored:
                    shared[SHUFFLED, period] = shared[period].shuffled(self._controlled, self.settings.seed)
            with workers(shared) as run:
                self._search(wave.transitions, run)
                if teaches:
                    self._teacher.teach(wave.transitions, run)
                answers = self._answer(wave, shared, run)
            # What the models fitted is large, and the rows of results need the room.
            while shared:
                shared.popitem()[1].fitted.clear()
            for start in filter(self._predicts, wave.transitions):
                self._keep(wave, start, answers, store, novel_pairs)
                advance()

    def _predicts(self, period: int, steps: int = 1) -> bool:
        return period + steps * self._length in self.plan.predicted

    def _topics_after(self, period: int) -> set[Topic]:
        topics = set(self._topics if self._predicts(period) else ())
        if self._learners and self._predicts(period, 2):
            topics.update(topic._replace(truth="next") for topic in self._topics)
        if Ranker.name in self._models and self._teacher.learns_from(period):
            topics.update(self._teacher.topics)
        return topics

    def _search(self, transitions: Mapping[int, Transition], run: Run) -> None:
        searches = {
            (period + 2 * self._length, name, topic.set, topic.novelty): Search(period, name, model, topic)
            for period, transition in transitions.items()
            if self._learners and self._predicts(period, 2)
            for topic in (each._replace(truth="next") for each in self._topics)
            if transition.questions[topic].novel.nnz
            for name, model in self._learners.items()
        }
        bandwidths.finish(list(searches.values()), transitions, self._models, self.settings.objective, run)
        self.searches |= searches

    def _setting(self, transition: Transition, name: str, topic: Topic) -> Any:
        """What a model has learned, or was told, for predicting the period after this transition's first."""
        start, default = transition.past.period, self._models[name].bandwidth
        if name == Ranker.name and (network := self._teacher.networks.get((topic.novelty, start))):
            return Trained(network, topic.novelty, transition.questions[topic].columns)
        if default is None:
            return None
        key = start + self._length, name, topic.set, topic.novelty
        if name not in self._learners:
            self.chosen[key] = self.settings.bandwidth[name.lower()], "fixed"
        elif key in self.searches:
            self.chosen[key] = self.searches[key].best, "learned"
        else:
            self.chosen[key] = default, "default"
        return self.chosen[key][0]

    def _answer(
        self, wave: Wave, shared: Mapping[Hashable, Transition], run: Run
    ) -> dict[Hashable, tuple[NDArray[np.int64], dict[Trial, Outcome]]]:
        """For each transition that predicts, and its shuffled twin: the rows scored, and the outcomes."""
        jobs: dict[Hashable, tuple[NDArray[np.int64], list[Trial], int]] = {}
        for start in filter(self._predicts, wave.transitions):
            transition, depth = wave.transitions[start], self.settings.depth
            trials = [
                Trial(name, topic, self._setting(transition, name, topic))
                for topic in self._topics
                for name in self._models
            ]
            # At least one row, so that a period without novel pairs has outcomes too.
            judged = np.union1d(transition.rows_with_arrivals(self._topics), [0])
            jobs[start] = np.arange(len(transition)) if depth else judged, trials, depth
            if (SHUFFLED, start) in shared:
                jobs[SHUFFLED, start] = judged, [each for each in trials if each.model in self._controlled], 0
        sweeps = [
            Sweep(
                key, rows, partial(try_block, models=self._models, trials=trials, depth=depth, posterior=True)
            )
            for key, (rows, trials, depth) in jobs.items()
        ]
        return {
            key: (rows, dict(zip(trials, map(Outcome.joined, zip(*blocks, strict=True)), strict=True)))
            for (key, (rows, trials, _)), blocks in zip(jobs.items(), sweep(run, sweeps), strict=True)
        }

    def _keep(
        self, wave: Wave, start: int, answers: dict[Hashable, Any], store: Store, novel_pairs: bool
    ) -> None:
        transition, nouns, period = wave.transitions[start], wave.nouns[start], start + self._length
        rows, outcomes = answers.pop(start)
        control_rows, controls = answers.pop((SHUFFLED, start), (rows, {}))
        words = [self.history.nouns[row] for row in nouns.tolist()]
        self.predicted.append(period)
        if any(trial.model == Ranker.name and trial.setting is None for trial in outcomes):
            self.untrained.append(period)
        if self.settings.depth:
            listed = {
                trial: each for trial, each in outcomes.items() if trial.model in self.settings.model_names
            }
            for part in prediction_rows(transition, words, period, listed, period == self.plan.forecast):
                store("predictions", part)
        if period not in self.plan.scored:
            return
        for topic in self._topics:
            labelled = {
                trial.model: (rows, each) for trial, each in outcomes.items() if trial.topic == topic
            } | {
                (SHUFFLED, trial.model): (control_rows, each)
                for trial, each in controls.items()
                if trial.topic == topic
            }
            self.marks.append(
                Marks.of((topic.set, topic.novelty, period), nouns, transition.questions[topic], labelled)
            )
        for trial, outcome in outcomes.items():
            if isinstance(trial.setting, Trained) and trial.topic.truth == "next":
                self.calibration.add(trial.topic, outcome)
            if novel_pairs and (trial.topic.novelty == "strict" or "strict" not in self.settings.novelty):
                store("novel_pairs", novel_pair_rows(transition, words, period, trial, outcome))
