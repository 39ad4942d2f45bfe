"""Comparing every source with every other in two passes over each, however many there are.

The first pass samples each source. The second looks all the sampled pairs and years up in each source, so a
small extract is found even in a shard of which it is a millionth.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from adnoun.counts.overlap.evidence import chance_if_unrelated, evidence
from adnoun.counts.overlap.samples import PairSample, counts_of, take_sample

# The rows sampled from all sources together, and the fewest and most from one.
_SAMPLED_ROWS, _FEWEST_ROWS, _MOST_ROWS = 200_000, 64, 4096
# How many comparisons are made in full. Beyond that, each source has only its likeliest few.
_FULL_COMPARISONS, _FEWEST_COMPARISONS = 2000, 4

# Calls a function on groups of the items, perhaps on other machines, and gives its results.
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class ComparedSource:
    """A source to compare, and how to read its rows. Two that are not sampled are never compared."""

    name: str
    read: Callable[[], Iterable[pa.RecordBatch]]
    is_sampled: bool = True


@dataclass(frozen=True)
class Overlap:
    """A finding that one source copies, shares rows with or sums others, each given by its index."""

    kind: Literal["copy", "rows", "sums"]
    source: int
    others: tuple[int, ...]
    example: dict[str, Any] | None = None


def in_one_process(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
    return [function(items)]


def find_overlaps(
    sources: Sequence[ComparedSource], spread: Spread = in_one_process, whole: bool = True
) -> list[Overlap]:
    """The copies, each with the first source like it, and then the overlaps among the other sources.

    If these are not `whole` sources but their first rows, only strong evidence counts, and none is a copy.
    """
    sampled = [(at, source) for at, source in enumerate(sources) if source.is_sampled]
    if len(sources) < 2 or not sampled:
        return []
    size = min(_MOST_ROWS, max(_FEWEST_ROWS, _SAMPLED_ROWS // len(sampled)))
    taken = {at: sample for group in spread(partial(_sample, size), sampled) for at, sample in group}
    firsts: dict[int, int] = {}
    copies: dict[int, Overlap] = {}
    for at in sorted(at for at, sample in taken.items() if len(sample.rows)):
        if (first := firsts.setdefault(taken[at].checksum if whole else at, at)) != at:
            copies[at] = Overlap("copy", at, (first,))
    distinct = [(at, source) for at, source in enumerate(sources) if at not in copies]
    if len(distinct) < 2 or not firsts:
        return list(copies.values())
    rows = pa.concat_tables(taken[at].rows for at in firsts.values()).combine_chunks()
    sizes = [len(taken[at].rows) for at in firsts.values()]
    most = max(_FEWEST_COMPARISONS, _FULL_COMPARISONS // len(distinct))
    probes = _Probes(rows, list(firsts.values()), sizes, most, lenient=whole)
    findings = _Findings(len(rows))
    for more in spread(probes.look_up, distinct):
        findings.add(more)
    return [*copies.values(), *_overlaps(probes, findings, rows)]


def _sample(size: int, sources: Iterable[tuple[int, ComparedSource]]) -> list[tuple[int, PairSample]]:
    return [(at, take_sample(source.read(), size)) for at, source in sources]


class _Findings:
    """What some sources have for the sampled rows."""

    def __init__(self, rows: int) -> None:
        # The evidence, the sampled source, the other one, and a row on which they agree.
        self.suspects: list[tuple[float, int, int, int]] = []
        self.comparisons = 0
        # Over the sources that could be terms of the sampled one: their sum, and the largest with its source.
        self.sums, self.largest, self.largest_source = np.zeros((3, rows), np.int64)

    def add_terms(self, rows: np.ndarray, sums: np.ndarray, largest: np.ndarray, sources: np.ndarray) -> None:
        self.sums[rows] += sums
        larger = largest > self.largest[rows]
        self.largest[rows[larger]], self.largest_source[rows[larger]] = largest[larger], sources[larger]

    def add(self, other: "_Findings") -> None:
        self.suspects += other.suspects
        self.comparisons += other.comparisons
        self.add_terms(np.arange(len(self.sums)), other.sums, other.largest, other.largest_source)


class _Probes:
    """The samples of all sources, joined and without their words, which a task looks up in its sources."""

    def __init__(
        self, rows: pa.Table, sources: list[int], sizes: list[int], comparisons: int, lenient: bool
    ) -> None:
        self.sources, self.starts = np.array(sources), np.cumsum([0, *sizes])
        self.counts, self.years = rows["count"].to_numpy(), rows["year"].fill_null(-1).to_numpy()
        self._keys, self._places = np.unique(rows["row_key"].to_numpy(), return_inverse=True)
        self._samples = np.repeat(np.arange(len(sizes)), sizes)
        self._worth = 0.1 - np.log(chance_if_unrelated(self.counts))
        self._comparisons, self._lenient = comparisons, lenient

    def look_up(self, sources: Iterable[tuple[int, ComparedSource]]) -> _Findings:
        findings = _Findings(len(self.counts))
        for at, source in sources:
            self._compare(at, counts_of(source.read(), self._keys)[self._places], findings)
        return findings

    def weigh(self, sample: int, theirs: np.ndarray) -> tuple[float, np.ndarray]:
        """The evidence for one sample, and the rows on which the counts agree, largest first."""
        span = slice(self.starts[sample], self.starts[sample + 1])
        agreeing = span.start + np.flatnonzero(self.counts[span] == theirs[span])
        score = evidence(self.counts[span], theirs[span], self.years[span], self._lenient)
        return score, agreeing[np.argsort(-self.counts[agreeing], kind="stable")]

    def _compare(self, at: int, theirs: np.ndarray, findings: _Findings) -> None:
        rows = np.flatnonzero(theirs > 0)
        rows = rows[self.sources[self._samples[rows]] != at]
        samples, excess = self._samples[rows], theirs[rows] - self.counts[rows]
        per_sample = partial(np.bincount, minlength=len(self.sources))
        findings.comparisons += int(np.count_nonzero(per_sample(samples)))
        terms = rows[(per_sample(samples[excess > 0]) == 0)[samples]]
        findings.add_terms(terms, theirs[terms], theirs[terms], np.full(len(terms), at))

        promise = per_sample(samples, np.where(excess == 0, self._worth[rows], -0.5))
        agreeing = np.flatnonzero(per_sample(samples[excess == 0]))
        for sample in agreeing[np.argsort(-promise[agreeing])[: self._comparisons]]:
            score, equal = self.weigh(sample, theirs)
            if score > 0:
                findings.suspects.append((score, int(self.sources[sample]), at, int(equal[0])))


def _overlaps(probes: _Probes, findings: _Findings, rows: pa.Table) -> list[Overlap]:
    # The more sources meet, the likelier it is that some two agree by chance.
    needed = math.log(max(1, findings.comparisons / 2))
    found: dict[frozenset[int], Overlap] = {}
    explained = set()
    for sample, source in enumerate(probes.sources.tolist()):
        score, equal = probes.weigh(sample, findings.sums)
        if score > needed:
            terms = tuple(at for at, _ in Counter(findings.largest_source[equal].tolist()).most_common())
            summed = equal[findings.largest[equal] < findings.sums[equal]]
            if len(summed):
                example = rows.slice(summed[0], 1).to_pylist()[0]
                found[frozenset([source])] = Overlap("sums", source, terms, example)
                explained |= {frozenset([source, term]) for term in terms}
    for score, source, other, row in sorted(findings.suspects, reverse=True):
        if score > needed and (pair := frozenset([source, other])) not in explained:
            found.setdefault(pair, Overlap("rows", source, (other,), rows.slice(row, 1).to_pylist()[0]))
    return list(found.values())
