"""Counts that tasks have summed by period and stored. The driver learns only their sizes and digests."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array, csr_array

from adnoun.core.fingerprint import digest_of
from adnoun.core.periods import Periods
from adnoun.core.tasks import Storage, Stored, Task
from adnoun.counts.by_period import CountsByPeriod

# Reads some of the rows of adjective, noun, year and count.
CountsShare = Callable[[], Iterable[pa.RecordBatch]]


@dataclass(frozen=True)
class StoredPeriod:
    """One period's counts, a digest of them, and its row of the table `periods`."""

    matrix: Stored
    digest: str
    row: dict[str, int]


@dataclass(frozen=True)
class StoredWords:
    """All the nouns and adjectives, and the places among them of each share's."""

    words: Stored
    places: Stored
    adjectives: int


@dataclass(frozen=True)
class StoredCounts:
    periods: Periods
    threshold: int
    words: StoredWords
    by_period: dict[int, StoredPeriod]

    def load(self) -> CountsByPeriod:
        """The counts, of which a period is read only when it is asked for."""
        nouns, adjectives, firsts = self.words.words.load()
        return CountsByPeriod(
            self.periods, nouns, adjectives, _Matrices(self.by_period), self.threshold, firsts
        )


class _Matrices(Mapping[int, csr_array]):
    def __init__(self, periods: Mapping[int, StoredPeriod]) -> None:
        self._periods = periods

    def __getitem__(self, period: int) -> csr_array:
        return self._periods[period].matrix.load()

    def __iter__(self) -> Iterator[int]:
        return iter(self._periods)

    def __len__(self) -> int:
        return len(self._periods)


@dataclass(frozen=True)
class _SummedShare:
    words: Stored
    matrices: dict[int, Stored]


def seconds_a_period(shares: Sequence[CountsShare]) -> float:
    """A rough time for a pass over one period, so that a large study's periods are handed out one by one."""
    return 0.05 * len(shares)


def summing(shares: Sequence[CountsShare], periods: Periods, threshold: int, storage: Storage) -> Task:
    """The task whose result is the `StoredCounts`. Each row is read once."""
    summed = [Task(_sum_share, (share, periods, storage), 1.0) for share in shares]
    words = Task(_join_words, (summed, storage))
    seconds = seconds_a_period(shares)
    by_period = {
        period: Task(_store_period, (period, summed, words, threshold, storage), seconds)
        for period in periods.starts
    }
    return Task(StoredCounts, (periods, threshold, words, by_period))


def _sum_share(share: CountsShare, periods: Periods, storage: Storage) -> _SummedShare:
    counts = CountsByPeriod.from_batches(share(), periods, 1)
    words = [pa.array(each, pa.string()) for each in (counts.nouns, counts.adjectives)]
    matrices = {period: storage.store(matrix) for period, matrix in counts.matrices.items() if matrix.nnz}
    return _SummedShare(storage.store(list(zip(words, counts.first_periods, strict=True))), matrices)


def _join_words(shares: Sequence[_SummedShare], storage: Storage) -> StoredWords:
    spelt, firsts, places = [], [], []
    for role in zip(*(share.words.load() for share in shares), strict=True):
        words = pc.unique(pa.chunked_array([own for own, _ in role])).sort()
        places.append([pc.index_in(own, words).to_numpy() for own, _ in role])
        spelt.append(words.to_pylist())
        firsts.append(np.full(len(words), np.iinfo(np.int32).max, np.int32))
        for at, (_, own) in zip(places[-1], role, strict=True):
            firsts[-1][at] = np.minimum(firsts[-1][at], own)
    return StoredWords(storage.store((*spelt, tuple(firsts))), storage.store(places), len(spelt[1]))


def _store_period(
    period: int, shares: Sequence[_SummedShare], words: StoredWords, threshold: int, storage: Storage
) -> StoredPeriod:
    nouns, adjectives, _ = words.words.load()
    matrix = _joined(period, shares, words, (len(nouns), len(adjectives)))
    lengths = np.diff(matrix.indptr)
    occurs = lengths > 0, np.bincount(matrix.indices, minlength=len(adjectives)) > 0
    row = {
        "period": period,
        "matches": int(matrix.sum()),
        "pairs": matrix.nnz,
        "member_pairs": int((matrix.data >= threshold).sum()),
    }
    row |= {"nouns": int(occurs[0].sum()), "adjectives": int(occurs[1].sum())}
    # In terms of the period's own words, whose places among all the words change with other periods.
    entries = lengths[occurs[0]].astype(np.int64), np.cumsum(occurs[1])[matrix.indices], matrix.data
    digest = digest_of([list(compress(nouns, occurs[0])), list(compress(adjectives, occurs[1]))], entries)
    return StoredPeriod(storage.store(matrix), digest, row)


def _joined(
    period: int, shares: Sequence[_SummedShare], words: StoredWords, shape: tuple[int, int]
) -> csr_array:
    parts = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int64))]
    for share, rows, columns in zip(shares, *words.places.load(), strict=True):
        if period in share.matrices:
            own = share.matrices[period].load().tocoo()
            parts.append((rows[own.row], columns[own.col], own.data))
    rows, columns, counts = map(np.concatenate, zip(*parts, strict=True))
    return coo_array((counts, (rows, columns)), shape).tocsr()
