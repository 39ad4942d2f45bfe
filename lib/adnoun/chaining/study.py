"""The whole chaining study, from counts by period and vectors to tables, facts and notes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.chaining.adjective_sets import choose_set
from adnoun.chaining.evaluation import score_tables
from adnoun.chaining.evaluation.period_loop import Evaluation, Store
from adnoun.chaining.evaluation.predicted_periods import PredictedPeriods, periods_to_predict
from adnoun.chaining.evaluation.ranker_training import FEWEST_NOVEL_PAIRS
from adnoun.chaining.evaluation.rows import Row, as_table
from adnoun.chaining.evaluation.workers import Workers
from adnoun.core.errors import NotEnoughData
from adnoun.core.wording import counted, some
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.settings.vectors import MAIN
from adnoun.vectors.space import Vectors

_SCORE_COLUMNS = "set novelty model period novel_pairs precision js_distance bandwidth looks_back"


@dataclass(frozen=True)
class PeriodVectors:
    """One source of vectors. `load(period, role)` gives its "noun" or "adjective" vectors."""

    periods: Collection[int]
    load: Callable[[int, str], Vectors]
    looks_back: bool = False


@dataclass
class ChainingResults:
    """The tables by name, a summary of the study, and notes for the user. See docs/chaining.md."""

    tables: dict[str, pa.Table] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class ChainingStudy:
    """A study ready to run. Making one checks the settings against the data, and needs no worker."""

    def __init__(
        self, counts: CountsByPeriod, sources: Mapping[str, PeriodVectors], settings: ChainingSettings
    ) -> None:
        self.counts, self.sources, self.settings = counts, sources, settings
        main = sources[MAIN]
        self.planned = periods_to_predict(settings, counts.periods, main.periods)

        def adjective_vectors(period: int) -> Vectors | None:
            return main.load(period, "adjective") if period in main.periods else None

        self.sets = {
            name: choose_set(name, wanted, counts, adjective_vectors, self.planned.predicted[0])
            for name, wanted in settings.sets.items()
        }
        self._shared = set.intersection(*(set(source.periods) for source in sources.values()))
        length = counts.periods.length
        comparable = (period for period in self.planned.scored if period - length in self._shared)
        self._compared = PredictedPeriods(tuple(comparable) if len(sources) > 1 else (), None, ())

    @property
    def steps(self) -> int:
        """How often `run` will call `advance`, at most."""
        return len(self.planned.predicted) + len(self.sources) * len(self._compared.scored)

    def run(
        self,
        workers: Workers,
        store: Store,
        advance: Callable[[], None] = lambda: None,
        novel_pairs: bool = True,
    ) -> ChainingResults:
        """Return the small tables. `predictions` and `novel_pairs` go to `store`, a period at a time."""
        main = self.sources[MAIN]
        evaluation = Evaluation(self.counts, self.settings, self.sets, self.planned)
        evaluation.run(main.periods, lambda p: main.load(p, "noun"), workers, store, advance, novel_pairs)
        if not evaluation.predicted:
            raise NotEnoughData(
                f"No noun with a vector occurs {self.settings.threshold} times with an adjective. "
                "Check that the vectors are of this corpus's words, lower chaining.threshold, or lengthen "
                "chaining.period_length."
            )
        looks_back = {name: chosen.looks_back or main.looks_back for name, chosen in self.sets.items()}
        rows = score_tables.summarise(evaluation, looks_back)
        rows["bandwidths"] = score_tables.bandwidth_rows(evaluation)
        rows["calibration"] = evaluation.calibration.rows()
        rows["periods"] = score_tables.period_sizes(self.counts)
        rows["adjective_sets"] = score_tables.set_rows(self.counts, self.sets)
        if self._compared.scored:
            lean = self.settings.model_copy(update={"depth": 0, "control": False})
            compared = {
                name: Evaluation(self.counts, lean, self.sets, self._compared) for name in self.sources
            }
            for name, each in compared.items():
                each.run(self._shared, partial(self._on_shared_nouns, name), workers, store, advance)
            rows["comparison"] = score_tables.side_by_side(compared)
        tables = {"scores": as_table([], _SCORE_COLUMNS.split())}
        tables |= {name: as_table(each) for name, each in rows.items() if each}
        if evaluation.noun_scores:
            tables["noun_scores"] = score_tables.noun_score_rows(evaluation)
        notes = list(self._notes(evaluation, rows))
        return ChainingResults(tables, self._facts(evaluation, rows, looks_back), notes)

    def _on_shared_nouns(self, name: str, period: int) -> Vectors:
        spaces = {other: source.load(period, "noun") for other, source in self.sources.items()}
        shared = set.intersection(*(set(space.words) for space in spaces.values()))
        return spaces[name].take(spaces[name].rows(sorted(shared)))

    def _facts(
        self, evaluation: Evaluation, rows: Mapping[str, list[Row]], looks_back: Mapping[str, bool]
    ) -> dict[str, Any]:
        periods, everything = self.counts.periods, len(self.counts.adjectives)
        return {
            "models": self.settings.model_names,
            "novelty": self.settings.novelty,
            "periods": [period for period in self.planned.scored if period in evaluation.predicted],
            "forecast": self.planned.forecast if self.planned.forecast in evaluation.predicted else None,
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
        if self.planned.skipped:
            yield f"Not predicted, since the period before has no vectors: {some(self.planned.skipped)}."
        if empty := sorted(set(self.planned.predicted).difference(evaluation.predicted)):
            yield f"Not predicted, since no noun with a vector was a member: {some(empty)}."
        if partial_periods := self.counts.periods.partial:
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
        if evaluation.noun_scores:
            (name, rule), periods = next(iter(score_tables.by_question(evaluation.noun_scores).items()))
            kept, lost = np.sum([(each.novel_per_noun.sum(), each.left_out[1]) for each in periods], axis=0)
            if lost:
                yield (
                    f"{lost:,} of {kept + lost:,} novel pairs (set {name}, rule {rule}) "
                    "were left out because the noun had no vector."
                )
        if len(self.sources) > 1 and not rows["comparison"]:
            yield "The sources of vectors are not compared: they share no nouns in a period that is scored."
