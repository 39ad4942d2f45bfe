"""A study's counts and vectors, which tasks put in order by period. The driver learns only their sizes.

Each period also gets digests of its contents, on which the keys of the predicted periods rest.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from adnoun.chaining.costs import PeriodSize
from adnoun.chaining.tasks import Storage, Stored, Task
from adnoun.core.periods import Periods
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.settings.vectors import MAIN
from adnoun.vectors.space import Vectors

# Reads some of the rows of adjective, noun, year and count.
CountsShare = Callable[[], Iterable[pa.RecordBatch]]


@dataclass(frozen=True)
class PeriodVectors:
    """One source of vectors. `load(period, role)` gives its "noun" or "adjective" vectors."""

    periods: Collection[int]
    load: Callable[[int, str], Vectors]
    looks_back: bool = False


@dataclass(frozen=True)
class StoredVectors:
    """The vectors of the nouns that are scored after a period."""

    vectors: Stored
    digest: str
    size: PeriodSize


@dataclass(frozen=True)
class StoredPeriod:
    """One period's counts, its row of the table `periods`, and its vectors.

    The key None has the main vectors, and each source's name has its vectors of the nouns that all have.
    """

    matrix: Stored
    digest: str
    row: dict[str, int]
    vectors: dict[str | None, StoredVectors]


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


def reading(
    shares: Sequence[CountsShare],
    sources: Mapping[str, PeriodVectors],
    periods: Periods,
    settings: ChainingSettings,
    storage: Storage,
) -> Task:
    """The task whose result is the `StoredCounts`. Each row and each vector is read once."""
    summed = [Task(_sum_share, (share, periods, storage), 1.0) for share in shares]
    words = Task(_join_words, (summed, storage))
    by_period = {
        period: Task(_store_period, (period, periods, summed, words, sources, settings, storage))
        for period in periods.starts
    }
    return Task(StoredCounts, (periods, settings.threshold, words, by_period))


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
    period: int,
    periods: Periods,
    shares: Sequence[_SummedShare],
    words: StoredWords,
    sources: Mapping[str, PeriodVectors],
    settings: ChainingSettings,
    storage: Storage,
) -> StoredPeriod:
    nouns, adjectives, firsts = words.words.load()
    matrix = _joined(period, shares, words, (len(nouns), len(adjectives)))
    counts = CountsByPeriod(periods, nouns, adjectives, {period: matrix}, settings.threshold, firsts)
    members = counts.members(period)
    # A word that is first a noun after the truth is not scored, so that a later period changes nothing here.
    horizon = period + periods.length if settings.truth == "next" else periods.starts[-1]
    scored, vectors = counts.attested_words(horizon, "noun"), {}
    for name, space in _spaces(sources, period, scored):
        rows = np.flatnonzero(space.rows(nouns) >= 0)
        own = members[rows]
        size = PeriodSize(
            nouns=len(rows),
            known_nouns=int(counts.attested_nouns(period)[rows].sum()),
            adjectives=int(np.count_nonzero(np.bincount(own.indices))),
            member_pairs=own.nnz,
            pairs=matrix.nnz,
            dimensions=space.matrix.shape[1],
        )
        vectors[name] = StoredVectors(storage.store(space), _digest([space.words], [space.matrix]), size)

    lengths = np.diff(matrix.indptr)
    occurs = lengths > 0, np.bincount(matrix.indices, minlength=len(adjectives)) > 0
    row = {"period": period, "matches": int(matrix.sum()), "pairs": matrix.nnz, "member_pairs": members.nnz}
    row |= {"nouns": int(occurs[0].sum()), "adjectives": int(occurs[1].sum())}
    # In terms of the period's own words, whose places among all the words change with other periods.
    entries = lengths[occurs[0]].astype(np.int64), np.cumsum(occurs[1])[matrix.indices], matrix.data
    digest = _digest([list(compress(nouns, occurs[0])), list(compress(adjectives, occurs[1]))], entries)
    return StoredPeriod(storage.store(matrix), digest, row, vectors)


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


def _spaces(
    sources: Mapping[str, PeriodVectors], period: int, nouns: list[str]
) -> Iterator[tuple[str | None, Vectors]]:
    """The main vectors of these nouns, and then each source's of those that all the sources have."""

    def cut(space: Vectors, words: list[str]) -> Vectors:
        rows = space.rows(words)
        return space.take(rows[rows >= 0])

    if period not in sources[MAIN].periods:
        return
    main = cut(sources[MAIN].load(period, "noun"), nouns)
    yield None, main
    if len(sources) > 1 and all(period in source.periods for source in sources.values()):
        spaces = {name: main if name == MAIN else each.load(period, "noun") for name, each in sources.items()}
        shared = [word for word in main.words if all(word in space for space in spaces.values())]
        yield from ((name, cut(space, shared)) for name, space in spaces.items())


def _digest(words: Iterable[list[str]], arrays: Iterable[NDArray]) -> str:
    digest = hashlib.sha256(repr(list(words)).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).ravel().data)
    return digest.hexdigest()[:20]
