"""A study's counts, summed by period, as sparse nouns × adjectives matrices."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from adnoun.core import ragged
from adnoun.core.periods import Periods

ROWS_BEFORE_SUMMING = 2_000_000


@dataclass(frozen=True)
class CountsByPeriod:
    """`matrices[period]` has a row for each of `nouns` and a column for each of `adjectives`, all sorted."""

    periods: Periods
    nouns: list[str]
    adjectives: list[str]
    matrices: dict[int, csr_array]
    threshold: int

    @classmethod
    def from_batches(
        cls, batches: Iterable[pa.RecordBatch], periods: Periods, threshold: int
    ) -> "CountsByPeriod":
        """Sum rows of adjective, noun, year and count, in any order, without holding them all."""
        nouns: dict[str, int] = {}
        adjectives: dict[str, int] = {}
        sums = {start: _Sum() for start in periods.starts}
        for batch in batches:
            years, counts = (batch[name].to_numpy(zero_copy_only=False) for name in ("year", "count"))
            inside = (years >= periods.first_year) & (years <= periods.last_year) & (counts > 0)
            kept = batch if inside.all() else batch.filter(pa.array(inside))
            rows = ragged.numbered(*ragged.encode(kept["noun"]), nouns)
            columns = ragged.numbered(*ragged.encode(kept["adjective"]), adjectives)
            starts, counts = periods.of(years[inside]), counts[inside].astype(np.int64)
            for start in np.unique(starts).tolist():
                here = starts == start
                sums[start].add(rows[here], columns[here], counts[here])
        noun_order, adjective_order = _alphabetical(nouns), _alphabetical(adjectives)
        matrices = {start: sums.pop(start).matrix(noun_order, adjective_order) for start in periods.starts}
        return cls(periods, sorted(nouns), sorted(adjectives), matrices, threshold)

    @classmethod
    def from_dataset(cls, dataset: Any, periods: Periods, threshold: int) -> "CountsByPeriod":
        """Sum the table `counts`, given as an Arrow dataset, a few batches at a time."""
        inside = (pc.field("year") >= periods.first_year) & (pc.field("year") <= periods.last_year)
        reading = {"batch_size": 1 << 20, "batch_readahead": 2, "fragment_readahead": 1}
        batches = dataset.to_batches(["adjective", "noun", "year", "count"], inside, **reading)
        return cls.from_batches(batches, periods, threshold)

    def members(self, period: int) -> csr_array:
        """The period's counts that reach the threshold."""
        return keep_entries(self.matrices[period], self.matrices[period].data >= self.threshold)

    def ineligible(self, period: int, novelty: str) -> csr_array:
        """The pairs that can no longer be novel after this period."""
        ages = self._first_seen if novelty == "strict" else self._first_reached
        return keep_entries(ages, ages.data >= self._age(period)).astype(bool)

    def novel(self, period: int, novelty: str, truth: list[int]) -> csr_array:
        """The counts of the pairs that are eligible after `period` and reach the threshold in `truth`."""
        ineligible = self.ineligible(period, novelty)
        reached = sum(map(self.members, truth), csr_array(ineligible.shape, dtype=np.int64))
        return reached - reached * ineligible

    def attested_nouns(self, period: int) -> NDArray[np.bool_]:
        return self._word_ages[0] >= self._age(period)

    def attested_adjectives(self, period: int) -> NDArray[np.bool_]:
        return self._word_ages[1] >= self._age(period)

    def attested_words(self, period: int, role: str) -> list[str]:
        """The nouns or the adjectives, by `role`, that have occurred by the end of this period."""
        attested = self.attested_nouns if role == "noun" else self.attested_adjectives
        return list(compress(self.nouns if role == "noun" else self.adjectives, attested(period)))

    @cached_property
    def adjective_index(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.adjectives)}

    def _age(self, period: int) -> int:
        """1 for the last period, and more for earlier ones, so that a sparse zero means "never"."""
        return len(self.periods.starts) - self.periods.starts.index(period)

    def _ages(self, matrices: Iterable[csr_array]) -> csr_array:
        dated = (
            matrix.astype(bool) * np.int16(self._age(start))
            for start, matrix in zip(self.periods.starts, matrices, strict=True)
        )
        return reduce(csr_array.maximum, dated)

    @cached_property
    def _first_seen(self) -> csr_array:
        return self._ages(self.matrices.values())

    @cached_property
    def _first_reached(self) -> csr_array:
        return self._ages(map(self.members, self.periods.starts))

    @cached_property
    def _word_ages(self) -> list[NDArray[np.int16]]:
        return [self._first_seen.max(axis=axis).toarray() for axis in (1, 0)]


def keep_entries(matrix: csr_array, wanted: NDArray[np.bool_]) -> csr_array:
    """A copy of `matrix` with only those stored entries for which `wanted` is true."""
    kept = csr_array((matrix.data * wanted, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)
    kept.eliminate_zeros()
    return kept


class _Sum:
    """One period's rows. Repeats are added up whenever they have doubled, which bounds memory."""

    def __init__(self) -> None:
        self.parts = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int64))]
        self.waiting = 0

    def add(self, rows: NDArray[np.int32], columns: NDArray[np.int32], counts: NDArray[np.int64]) -> None:
        self.parts.append((rows, columns, counts))
        self.waiting += len(rows)
        if self.waiting > max(ROWS_BEFORE_SUMMING, len(self.parts[0][0])):
            rows, columns, counts = map(np.concatenate, zip(*self.parts, strict=True))
            summed = coo_array((counts, (rows, columns))).tocsr().tocoo()
            self.parts, self.waiting = [(summed.row, summed.col, summed.data)], 0

    def matrix(self, row_order: NDArray[np.int32], column_order: NDArray[np.int32]) -> csr_array:
        rows, columns, counts = map(np.concatenate, zip(*self.parts, strict=True))
        shape = len(row_order), len(column_order)
        return coo_array((counts, (row_order[rows], column_order[columns])), shape).tocsr()


def _alphabetical(numbers: dict[str, int]) -> NDArray[np.int32]:
    """For each word's number, its place in the alphabet."""
    return np.argsort([numbers[word] for word in sorted(numbers)]).astype(np.int32)
