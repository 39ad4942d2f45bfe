"""The whole chaining study: read the inputs, predict the periods that are not stored yet, and sum up."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pyarrow as pa

from adnoun.chaining.adjective_sets import EVERY_ADJECTIVE, ChosenSet, choose_set, with_words
from adnoun.chaining.costs import require_room
from adnoun.chaining.evaluation import noun_scores, pair_ranks, ranked_pairs
from adnoun.chaining.evaluation.established_scores import EstablishedScoring
from adnoun.chaining.evaluation.pair_uses import PairUses, counting_uses
from adnoun.chaining.evaluation.period_tasks import ESTABLISHED_SETTINGS, PeriodTasks
from adnoun.chaining.evaluation.period_work import FinishedPeriod
from adnoun.chaining.evaluation.predicted_periods import periods_to_predict
from adnoun.chaining.evaluation.prediction_tables import NOVEL_PAIRS
from adnoun.chaining.evaluation.rows import Reader, Row
from adnoun.chaining.evaluation.score_tables import side_by_side, summarise
from adnoun.chaining.evaluation.transition import QuestionKey
from adnoun.chaining.inputs import PeriodVectors, StoredVectors, store_vectors
from adnoun.chaining.summary import StudySummary
from adnoun.core.errors import NotEnoughData
from adnoun.core.fingerprint import fingerprint
from adnoun.core.periods import Periods
from adnoun.core.tasks import Task, Workers, run_tasks
from adnoun.counts.memory import Memory
from adnoun.counts.stored import CountsShare, StoredCounts, seconds_a_period, summing
from adnoun.settings.chaining import ESTABLISHED, AdjectiveSet, ChainingSettings
from adnoun.settings.vectors import MAIN
from adnoun.vectors.space import Vectors

# A commit has a fixed cost, so periods that took less than this, by estimate, wait for the next.
SECONDS_A_COMMIT = 5.0
# The large tables that a study can do without.
OPTIONAL_TABLES = ("noun_scores", "novel_pairs", pair_ranks.TABLE)

# Gets the share of the work that has just been done, the periods that are finished, and their number in all.
Progress = Callable[[float, int, int], None]


class Parts(Protocol):
    """Where finished periods are kept."""

    def key(self, contents: str) -> str:
        """The key of the period that has this fingerprint."""

    def finished(self, keys: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The facts of those periods that an earlier run has committed."""

    def commit(self, periods: Sequence[FinishedPeriod]) -> None: ...

    def readers(self, table: str, schema: pa.Schema, keys: Sequence[str]) -> list[Reader]:
        """For each committed period, how a task reads its rows of this table."""


@dataclass
class ChainingResults:
    """The tables by name, a summary of the study, and notes for the user. See docs/chaining.md.

    `parts` has the keys of the periods, which hold the rows of the large tables.
    """

    tables: dict[str, pa.Table] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list, repr=False)


class ChainingStudy:
    """A study ready to run. Making one checks the settings against the periods, and reads no counts.

    `authors` are the same counts with each row's document and author, where those are known.
    """

    def __init__(
        self,
        shares: Sequence[CountsShare],
        sources: Mapping[str, PeriodVectors],
        periods: Periods,
        settings: ChainingSettings,
        authors: Sequence[CountsShare] | None = None,
    ) -> None:
        self.authors = authors if ESTABLISHED in settings.novelty else None
        self.shares, self.sources, self.periods, self.settings = shares, sources, periods, settings
        self.planned = periods_to_predict(settings, periods, sources[MAIN].periods)
        self._wanted_sets = {name: with_words(wanted) for name, wanted in settings.sets.items()}

    def run(
        self,
        workers: Workers,
        parts: Parts,
        progress: Progress = lambda *_: None,
        tables: Sequence[str] = OPTIONAL_TABLES,
    ) -> ChainingResults:
        """Commit each period that `parts` lacks, and return the small tables."""
        counts, vectors, sets, uses = self._read(workers)
        main = PeriodTasks(counts, vectors, None, self.settings, sets, tables, workers.storage)
        if not any(map(main.can_predict, self.planned.predicted)):
            raise NotEnoughData(
                f"No noun with a vector occurs {self.settings.threshold} times with an adjective. "
                "Check that the vectors are of this corpus's words, lower chaining.threshold, or lengthen "
                "chaining.period_length."
            )
        require_room([each.size for each in main.vectors.values()], self.settings)
        lean = self.settings.model_copy(update={"depth": 0, "control": False})
        variants = [
            main,
            *(PeriodTasks(counts, vectors, name, lean, sets, [], workers.storage) for name in self.sources),
        ]
        keys = {
            each.source: {
                period: parts.key(each.key(period))
                for period in (self.planned.predicted if each is main else self.planned.scored)
                if each.can_predict(period)
            }
            for each in variants
        }
        wanted = {key: (each, period) for each in variants for period, key in keys[each.source].items()}
        facts = self._predict(wanted, workers, parts, progress)
        established = self._score_established(wanted, facts, uses, workers, parts)
        every_key = [*wanted, *(own for own, _ in established.values())]
        readers = dict(
            zip(every_key, parts.readers(noun_scores.TABLE, noun_scores.SCHEMA, every_key), strict=True)
        )

        def scored(source: str | None, rule: str) -> dict[int, Reader]:
            own = ((period, key) for period, key in keys[source].items() if period in self.planned.scored)
            return {
                period: readers[established[key][0] if rule == ESTABLISHED else key] for period, key in own
            }

        tasks = []
        for question in (QuestionKey(name, rule) for name in sets for rule in self.settings.novelty):
            if own := scored(None, question.novelty):
                tasks.append(Task(summarise, (question, own, self.settings), 1.0))
            if (compared := {name: scored(name, question.novelty) for name in self.sources})[MAIN]:
                tasks.append(Task(side_by_side, (question, compared, lean), 1.0))
        rows = _joined(map(dict(run_tasks(tasks, workers)).__getitem__, tasks))
        for key, (_, more) in established.items():
            facts[key] = facts[key] | {"coverage": facts[key]["coverage"] + more["coverage"]}
        by_period = {period: facts[key] for period, key in keys[None].items()}
        summary = StudySummary(self.settings, counts, self.sources, sets, self.planned, by_period, rows, uses)
        return ChainingResults(summary.tables(), summary.facts(), list(summary.notes()), every_key)

    def _read(
        self, workers: Workers
    ) -> tuple[
        StoredCounts, dict[int, dict[str | None, StoredVectors]], dict[str, ChosenSet], PairUses | None
    ]:
        counts = summing(self.shares, self.periods, self.settings.threshold, workers.storage)
        memories = [Memory.of(self.settings, rule) for rule in self.settings.guessing_rules]
        vectors = {
            period: Task(
                store_vectors,
                (period, counts, self.sources, self.settings.truth, workers.storage, memories),
                seconds_a_period(self.shares),
            )
            for period in self.periods.starts
            if period < self.planned.predicted[-1]
        }
        choosing = {
            name: Task(_choose_set, (name, wanted, counts, self.sources[MAIN], self.planned.predicted[0]))
            for name, wanted in self._wanted_sets.items()
            if wanted.kind != "all"
        }
        uses = [counting_uses(self.authors, self.periods, counts, workers.storage)] if self.authors else []
        done = dict(run_tasks([counts, *uses, *choosing.values(), *vectors.values()], workers))
        sets = {
            name: done[choosing[name]] if name in choosing else EVERY_ADJECTIVE for name in self._wanted_sets
        }
        stored = {period: done[task] for period, task in vectors.items()}
        return done[counts], stored, sets, done[uses[0]] if uses else None

    def _score_established(
        self,
        predicted: Mapping[str, tuple[PeriodTasks, int]],
        facts: Mapping[str, Mapping[str, Any]],
        uses: PairUses | None,
        workers: Workers,
        parts: Parts,
    ) -> dict[str, tuple[str, dict[str, Any]]]:
        """By the key of each scored period: the key and the facts of its part for the rule `established`."""
        scored = [key for key, (_, period) in predicted.items() if period in self.planned.scored]
        if ESTABLISHED not in self.settings.novelty or not scored:
            return {}
        counts = predicted[scored[0]][0].counts
        evidence = fingerprint(
            [(start, each.digest) for start, each in counts.by_period.items()],
            uses and uses.digest,
            self.settings.model_dump(include=ESTABLISHED_SETTINGS),
        )
        keys = {key: parts.key(fingerprint(key, evidence)) for key in scored}
        found, tasks = parts.finished(list(keys.values())), []
        ranked = parts.readers(ranked_pairs.TABLE, ranked_pairs.SCHEMA, scored)
        for key, *readers in zip(
            scored, ranked, parts.readers("novel_pairs", NOVEL_PAIRS, scored), strict=True
        ):
            if keys[key] not in found:
                each, period = predicted[key]
                scoring = EstablishedScoring(
                    counts, uses, each.settings, each.sets, each.tables, workers.storage
                )
                arguments = keys[key], period, facts[key]["coverage"], *readers
                tasks.append(
                    Task(scoring.score, arguments, 0.02 + 1e-6 * counts.by_period[period].row["pairs"])
                )
        if finished := [result for _, result in run_tasks(tasks, workers)]:
            parts.commit(finished)
        found |= {each.key: each.facts for each in finished}
        return {key: (own, found[own]) for key, own in keys.items()}

    def _predict(
        self,
        wanted: Mapping[str, tuple[PeriodTasks, int]],
        workers: Workers,
        parts: Parts,
        progress: Progress,
    ) -> dict[str, dict[str, Any]]:
        """The facts of the wanted periods by their keys, once all are committed."""
        facts, waiting, seconds = parts.finished(list(wanted)), [], 0.0
        tasks = [each.predicting(period, key) for key, (each, period) in wanted.items() if key not in facts]

        def advance(share: float) -> None:
            progress(share, len(facts), len(wanted))

        advance(0)
        try:
            for _, finished in run_tasks(tasks, workers, advance):
                each, period = wanted[finished.key]
                waiting.append(finished)
                if (seconds := seconds + each.seconds(period)) >= SECONDS_A_COMMIT:
                    ready, waiting, seconds = waiting, [], 0.0
                    parts.commit(ready)
                    facts |= {done.key: done.facts for done in ready}
                    advance(0)
        finally:
            if waiting:
                parts.commit(waiting)
        facts |= {done.key: done.facts for done in waiting}
        advance(0)
        return facts


def _choose_set(
    name: str, wanted: AdjectiveSet, counts: StoredCounts, source: PeriodVectors, first_scored: int
) -> ChosenSet:
    def vectors(period: int) -> Vectors | None:
        return source.load(period, "adjective") if period in source.periods else None

    return choose_set(name, wanted, counts.load(), vectors, first_scored)


def _joined(parts: Iterable[Mapping[str, list[Row]]]) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for part in parts:
        for table, own in part.items():
            rows[table] += own
    return rows
