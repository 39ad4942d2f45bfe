"""The whole control for time, as tasks, and the rows that it gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from adnoun.chaining.evaluation.rows import Row
from adnoun.chaining.time_control.comparison import (
    LEAST_LIKENESS,
    Nearness,
    chance_of_nearness,
    chances_of_change,
    chances_of_rising_together,
    has_turnover,
)
from adnoun.chaining.time_control.draws import Measurer, Totals, Turnover
from adnoun.chaining.time_control.kernels import Floats
from adnoun.chaining.time_control.repeating import repeated_study
from adnoun.chaining.time_control.sightings import Sightings, sampled_rows
from adnoun.chaining.time_control.similarity import pasts
from adnoun.chaining.verdict import SIGNIFICANCE, WIDE_USE
from adnoun.core.many_tests import allowing_for_all
from adnoun.core.periods import Periods
from adnoun.core.tasks import Task, Workers, run_tasks
from adnoun.counts.stored import CountsShare
from adnoun.settings.chaining import ChainingSettings
from adnoun.vectors.space import Vectors

# The real dates are draw 0. The first few draws also get vectors, which cost far more than the rest.
DRAWS, DRAWS_WITH_VECTORS = 100, 5
_DRAWS_A_TASK = 25
_TESTS = "p_change", "p_nearness", "p_together"

SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("set", "novelty")),
        ("historical", pa.bool_()),
        *((name, pa.string()) for name in ("outcome", "verdict", "moved")),
        *((name, pa.int64()) for name in ("units", "common_pairs")),
        *((name, pa.float64()) for name in ("p_value", *_TESTS)),
        *(
            (whose + name, pa.int64() if name.endswith("pairs") and not whose else pa.float64())
            for name in ("lasting_pairs", "evidence", "nearness", "novel_pairs", "precision", "ratio")
            for whose in ("", "control_")
        ),
        ("lost_pairs", pa.int64()),
        ("vectors", pa.string()),
        ("share_of_nouns", pa.float64()),
    ]
)


class Measured(NamedTuple):
    """One draw's figures that take vectors. `study` has the repeated study's, by set and rule."""

    vectors: str
    study: dict[tuple[str, str], Row]
    nearness: list[Nearness]
    turnover: list[Turnover]


@dataclass(frozen=True)
class TimeControl:
    """The control for a study that scored these periods. `sets` has each set's words, or None for all.

    `undated` loads vectors that do not depend on the dates, if the study has such. Without `repeats`, the
    columns of the repeated study stay empty; the tests do not need them.
    """

    periods: Periods
    scored: list[int]
    sets: Mapping[str, Sequence[str] | None]
    settings: ChainingSettings
    undated: Callable[[], Vectors | None] = lambda: None
    share_of_nouns: float = 1.0
    repeats: bool = True

    def run(
        self,
        shares: Sequence[CountsShare],
        workers: Workers,
        advance: Callable[[float], None] = lambda _: None,
    ) -> list[Row]:
        """The figures of each set under each rule. They lack only the verdict's words."""
        sample = self.periods, self.share_of_nouns, self.settings.seed
        rows = [Task(sampled_rows, (share, *sample), 0.5, is_large=True) for share in shares]
        sightings = Task(Sightings.of, (rows, self.periods), 0.5, is_large=True)
        vectors = Task(self.undated, (), is_large=True)
        measured = [Task(self.measure, (sightings, vectors, draw), 2.0) for draw in range(DRAWS_WITH_VECTORS)]
        groups = (range(first, first + _DRAWS_A_TASK) for first in range(0, DRAWS, _DRAWS_A_TASK))
        weighed = [Task(self.weigh, (sightings, draws), 1.0) for draws in groups]
        [(_, found)] = run_tasks([Task(self.compare, (sightings, weighed, measured))], workers, advance)
        return found

    def weigh(self, sightings: Sightings, draws: range) -> list[list[Totals]]:
        """The totals of each of these draws, if there is anything to move."""
        measurer, seed = self._measurer(sightings), self.settings.seed
        return [measurer.totals(sightings.drawn_dates(draw, seed)) for draw in draws if sightings.moved]

    def measure(self, real: Sightings, undated: Vectors | None, draw: int) -> Measured:
        """All that takes vectors, for one draw."""
        sightings, measurer = real.drawn(draw, self.settings.seed), self._measurer(real)
        known, least_likeness = list(pasts(sightings, undated)), LEAST_LIKENESS if undated is None else 0
        return Measured(
            "counts" if undated is None else "files",
            repeated_study(sightings, known, self.scored, self.sets, self.settings) if self.repeats else {},
            measurer.nearness(sightings.dates, known) if real.moved else [],
            measurer.turnover(known, least_likeness) if real.moved and not draw else [],
        )

    def compare(
        self, sightings: Sightings, weighed: list[list[list[Totals]]], measured: list[Measured]
    ) -> list[Row]:
        rows = []
        for name, rule in product(self.sets, self.settings.novelty):
            row = dict.fromkeys(SCHEMA.names) | {"set": name, "novelty": rule, "historical": False}
            for figure in ("novel_pairs", "precision", "ratio"):
                row |= _side_by_side(
                    figure, [each.study.get((name, rule), {}).get(figure) for each in measured]
                )
            rows.append(row | {"vectors": measured[0].vectors, "share_of_nouns": self.share_of_nouns})
        if not sightings.moved:
            return rows
        numbers, weights, opportunities = np.concatenate(weighed).transpose(2, 0, 1)
        # Whole documents cannot keep the periods' sizes exactly, so each draw is scaled to the real dates'.
        numbers, weights = (each * (opportunities[0] / opportunities) for each in (numbers, weights))
        common = [
            int((sightings.writers[own] >= WIDE_USE).sum()) for own in self._measurer(sightings).of_sets
        ]
        for place, row in enumerate(rows):
            row |= {"moved": sightings.moved, "units": int(sightings.authors.max()) + 1}
            row |= {"common_pairs": common[place // len(self.settings.novelty)]}
            row |= _side_by_side("lasting_pairs", [int(numbers[0, place]), *numbers[1:, place]])
            row |= _side_by_side("evidence", weights[:, place].tolist())
            row |= _side_by_side("nearness", [each.nearness[place].mean for each in measured])
            row["lost_pairs"] = measured[0].turnover[place].lost.number
        if self._can_be_tested(sightings):
            for row, chances in zip(
                rows, _chances(weights, opportunities[0], measured, self.settings.novelty), strict=True
            ):
                largest = max(each for each in chances if each is not None)
                row |= dict(zip(_TESTS, chances, strict=True))
                row |= {"p_value": largest, "historical": largest <= SIGNIFICANCE}
        return rows

    def _measurer(self, sightings: Sightings) -> Measurer:
        return Measurer(sightings, self.scored, self.sets, self.settings)

    def _can_be_tested(self, sightings: Sightings) -> bool:
        """Whether the dates can be dealt in so many ways that the real one could stand out."""
        ways = set()
        for draw in range(DRAWS if sightings.moved else 0):
            ways.add(sightings.drawn_dates(draw, self.settings.seed).tobytes())
            if len(ways) >= 1 / SIGNIFICANCE:
                return True
        return False


def _side_by_side(figure: str, draws: Sequence[Any]) -> Row:
    """A figure under the real dates, and its mean in the draws that have it."""
    defined = [each for each in draws[1:] if each is not None]
    return {figure: draws[0], f"control_{figure}": float(np.mean(defined)) if defined else None}


def _chances(
    weights: Floats, opportunities: Floats, measured: list[Measured], rules: Sequence[str]
) -> Iterator[list[float | None]]:
    """Each row's p-values of the three tests, allowing for the number of rows. The third may not be asked."""
    of_nearness, has_losses = [], []
    for place, (lost, _) in enumerate(measured[0].turnover):
        real, *controls = (each.nearness[place] for each in measured)
        of_nearness.append(chance_of_nearness(real, controls, weights[1:, place]))
        has_losses.append(
            has_turnover(weights[:, place], lost.weight, lost.opportunity / opportunities[place])
        )
    # A set's losses are judged once, under the plainest of its rules.
    is_asked = np.repeat(
        has_losses[rules.index("strict") if "strict" in rules else 0 :: len(rules)], len(rules)
    )
    # The rules share most of their pairs, and nearness has two margins, so it allows only for the sets.
    adjusted = np.apply_along_axis(allowing_for_all, 0, np.reshape(of_nearness, (-1, len(rules)))).ravel()
    of_rising = chances_of_rising_together(np.array([each.likeness for each in measured[0].turnover]))
    tests = np.column_stack([chances_of_change(weights), adjusted, of_rising])
    for chances, asked in zip(tests, is_asked, strict=True):
        yield chances.tolist() if asked else [*chances[:2].tolist(), None]
