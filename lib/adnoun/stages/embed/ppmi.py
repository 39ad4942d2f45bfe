"""PPMI vectors for the step `embed`: one task for each period and role."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from adnoun.core.grouping import in_groups
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.vectors import VectorSource
from adnoun.spark.driver_limits import fits_driver
from adnoun.stages.job import Job
from adnoun.vectors.ppmi import ppmi_vectors, suitable_dimensions
from adnoun.vectors.space import Vectors
from adnoun.workspace.facts import VectorFacts

# The counts that one Spark job carries out to the executors; it bounds the driver's memory.
PAIRS_A_JOB = 50_000_000
FACTS = VectorFacts(
    method="ppmi",
    kind="counts",
    description="PPMI and SVD of the adjective-noun counts up to each period. They come from the table "
    "whose future is predicted, so they are weaker evidence of semantic chaining than vectors from text.",
)


@dataclass(frozen=True)
class _PpmiTask:
    period: int
    role: str
    counts: csr_array  # nouns × adjectives, summed up to the period
    dimensions: int | None
    min_contexts: int

    def run(self) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
        table = self.counts if self.role == "noun" else self.counts.T.tocsr()
        with threadpool_limits(1):  # another number of threads would round differently
            return ppmi_vectors(table, self.dimensions or suitable_dimensions(table.nnz), self.min_contexts)


def from_counts(job: Job, counts: CountsByPeriod, source: VectorSource) -> Iterator[tuple[int, str, Vectors]]:
    pairs = sum(accumulate(matrix.nnz for matrix in counts.matrices.values()))
    on_driver = fits_driver(job.settings, ppmi_pairs=pairs)
    so_far = zip(counts.matrices, accumulate(counts.matrices.values()), strict=True)
    for periods in in_groups(so_far, lambda period: 2 * period[1].nnz, PAIRS_A_JOB):
        tasks = [
            _PpmiTask(period, role, summed, source.dimensions, source.min_contexts)
            for period, summed in periods
            for role in ("noun", "adjective")
        ]
        results = map(_PpmiTask.run, tasks) if on_driver else job.in_tasks(_PpmiTask.run, tasks)
        for task, (rows, matrix) in zip(tasks, results, strict=True):
            words = counts.nouns if task.role == "noun" else counts.adjectives
            yield task.period, task.role, Vectors([words[row] for row in rows.tolist()], matrix)
