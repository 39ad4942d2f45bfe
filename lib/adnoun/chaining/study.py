"""The whole chaining study, from a history and its vectors to tables, facts and notes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.chaining import results
from adnoun.chaining.evaluation import Evaluation, Store
from adnoun.chaining.history import History
from adnoun.chaining.plan import Plan, plan
from adnoun.chaining.ranker.teacher import FEWEST_NOVEL_PAIRS
from adnoun.chaining.sets import ChosenSet, choose
from adnoun.chaining.tabulate import Row, as_table
from adnoun.chaining.workers import Workers
from adnoun.errors import NotEnoughData
from adnoun.settings.chaining import ChainingSettings
from adnoun.settings.vectors import MAIN
from adnoun.vectors.space import Vectors
from adnoun.wording import counted, some

_SCORES = (
    "set",
    "novelty",
    "model",
    "period",
    "novel_pairs",
    "precision",
    "js_distance",
    "bandwidth",
    "looks_back",
)


@dataclass(frozen=True)
class Source:
    """`load(period, role)` gives the "noun" or "adjective" vectors of one of `periods`."""

    periods: Collection[int]
    load: Callable[[int, str], Vectors]
    looks_back: bool = False


@dataclass
class Findings:
    """Each table by name, and what the study has to say about them. docs/chaining.md describes both."""

    tables: dict[str, pa.Table] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Study:
    """Making one checks the settings against the data, before any worker is needed."""

    def __init__(self, history: History, sources: Mapping[str, Source], settings: ChainingSettings) -> None:
        self.history, self.sources, self.settings = history, sources, settings
        main = sources[MAIN]
        self.plan = plan(settings, history.periods, main.periods)

        def adjective_vectors(period: int) -> Vectors | None:
            return main.load(period, "adjective") if period in main.periods else None

        self.sets = {
            name: choose(name, wanted, history, adjective_vectors, self.plan.predicted[0])
            for name, wanted in settings.sets.items()
        }
        self._shared = set.intersection(*(set(source.periods) for source in sources.values()))
        comparable = (
            period for period in self.plan.scored if period - history.periods.length in self._shared
        )
        self._compared = Plan(tuple(comparable) if len(sources) > 1 else (), None, ())

    @property
    def steps(self) -> int:
        """How often `run` will call `advance`, at most."""
        return len(self.plan.predicted) + len(self.sources) * len(self._compared.scored)

    def run(
        self,
        workers: Workers,
        store: Store,
        advance: Callable[[], None] = lambda: None,
        novel_pairs: bool = True,
    ) -> Findings:
        """`predictions` and `novel_pairs`, which may not fit in memory, go to `store` a period at a time."""
        main = self.sources[MAIN]
        evaluation = Evaluation(self.history, self.settings, self.sets, self.plan)
        evaluation.run(
            main.periods, lambda period: main.load(period, "noun"), workers, store, advance, novel_pairs
        )
        if not evaluation.predicted:
            raise NotEnoughData(
                f"No noun with a vector occurs {self.settings.threshold} times with an adjective. "
                "Check that the vectors are of this corpus's words, lower chaining.threshold, or lengthen "
                "chaining.period_length."
            )
        looks_back = {name: chosen.looks_back or main.looks_back for name, chosen in self.sets.items()}
        rows = results.summarise(evaluation, looks_back)
        rows["bandwidths"] = results.bandwidth_rows(evaluation)
        rows["calibration"] = evaluation.calibration.rows()
        rows["periods"] = results.period_sizes(self.history)
        rows["adjective_sets"] = [
            row for name, chosen in self.sets.items() for row in self._members(name, chosen)
        ]
        if self._compared.scored:
            lean = self.settings.model_copy(update={"depth": 0, "control": False})
            compared = {
                name: Evaluation(self.history, lean, self.sets, self._compared) for name in self.sources
            }
            for name, each in compared.items():
                each.run(self._shared, partial(self._on_shared_nouns, name), workers, store, advance)
            rows["comparison"] = results.side_by_side(compared)
        tables = {"scores": as_table([], _SCORES)} | {
            name: as_table(each) for name, each in rows.items() if each
        }
        if evaluation.marks:
            tables["noun_scores"] = results.noun_scores(
                self.history, evaluation.marks, self.settings.model_names
            )
        return Findings(
            tables, self._facts(evaluation, rows, looks_back), list(self._notes(evaluation, rows))
        )

    def _on_shared_nouns(self, name: str, period: int) -> Vectors:
        spaces = {other: source.load(period, "noun") for other, source in self.sources.items()}
        shared = set.intersection(*(set(space.words) for space in spaces.values()))
        return spaces[name].take(spaces[name].rows(sorted(shared)))

    def _members(self, name: str, chosen: ChosenSet) -> list[Row]:
        known = [] if chosen.columns is None else [self.history.adjectives[i] for i in chosen.columns]
        return [
            {"set": name, "kind": chosen.kind, "adjective": word, "known": word not in chosen.unknown}
            for word in (*known, *chosen.unknown)
        ]

    def _facts(
        self, evaluation: Evaluation, rows: Mapping[str, list[Row]], looks_back: Mapping[str, bool]
    ) -> dict[str, Any]:
        periods, everything = self.history.periods, len(self.history.adjectives)
        return {
            "models": self.settings.model_names,
            "novelty": self.settings.novelty,
            "periods": [period for period in self.plan.scored if period in evaluation.predicted],
            "forecast": self.plan.forecast if self.plan.forecast in evaluation.predicted else None,
            "period_length": periods.length,
            "years": [periods.first_year, periods.last_year],
            "threshold": self.settings.threshold,
            "truth": self.settings.truth,
            "sets": {
                name: {
                    "kind": chosen.kind,
                    "adjectives": everything if chosen.columns is None else len(chosen.columns),
                    "unknown": len(chosen.unknown),
                    "looks_back": looks_back[name],
                }
                for name, chosen in self.sets.items()
            },
            "ranker_untrained": evaluation.untrained,
            "mechanisms": rows["mechanisms"],
        }

    def _notes(self, evaluation: Evaluation, rows: Mapping[str, list[Row]]) -> Iterable[str]:
        for name, chosen in self.sets.items():
            if chosen.unknown:
                yield (
                    f"The set {name} lists {counted(len(chosen.unknown), 'unknown adjective')}, not in the "
                    f"counts and so never guessed: {some(chosen.unknown)}."
                )
        if names := [name for name, chosen in self.sets.items() if chosen.looks_back]:
            yield f"These sets look back, being chosen with knowledge of later times: {some(names)}."
        if self.plan.skipped:
            yield f"Not predicted, since the period before has no vectors: {some(self.plan.skipped)}."
        if empty := sorted(set(self.plan.predicted).difference(evaluation.predicted)):
            yield f"Not predicted, since no noun with a vector was a member: {some(empty)}."
        if partial_periods := self.history.periods.partial:
            yield f"The corpus covers these periods only in part: {some(partial_periods)}."
        if defaults := [(key, h) for key, (h, origin) in evaluation.chosen.items() if origin == "default"]:
            used = some(dict.fromkeys(f"{key[1]} {h:g}" for key, h in defaults))
            yield (
                f"Predicting {some(sorted({key[0] for key, _ in defaults}))} has no earlier transition "
                f"to learn from, and uses default bandwidths: {used}."
            )
        if evaluation.untrained:
            yield (
                f"For {some(evaluation.untrained)} the ranker falls back to the prototype model: it has no "
                f"earlier transition with vectors and {FEWEST_NOVEL_PAIRS} novel pairs to learn from."
            )
        if rows["coverage"]:
            first = rows["coverage"][0]
            alike = [
                row
                for row in rows["coverage"]
                if (row["set"], row["novelty"]) == (first["set"], first["novelty"])
            ]
            kept, lost = np.sum([(row["novel_pairs"], row["novel_pairs_left_out"]) for row in alike], axis=0)
            if lost:
                yield (
                    f"{lost:,} of {kept + lost:,} novel pairs (set {first['set']}, rule "
                    f"{first['novelty']}) were left out because the noun had no vector."
                )
        if len(self.sources) > 1 and not rows["comparison"]:
            yield "The sources of vectors are not compared: they share no nouns in a period that is scored."
