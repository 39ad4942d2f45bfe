"""Chaining on the real counts, beside scikit-learn and SciPy, both on one core.

python -m benchmarks.chaining [--quick] [kernel] [study] [periods]
"""

import sys
from functools import partial

import numpy as np
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from adnoun.chaining.adjective_sets import EVERY_ADJECTIVE
from adnoun.chaining.evaluation.period_batches import period_batches
from adnoun.chaining.evaluation.transition import QuestionKey, Request, score_block
from adnoun.chaining.evaluation.workers import BlockWork, in_this_process, map_blocks
from adnoun.chaining.models.paper import Exemplar
from adnoun.chaining.study import ChainingStudy, PeriodVectors
from adnoun.core.periods import study_periods
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.vectors.ppmi import ppmi_vectors
from adnoun.vectors.space import Vectors
from benchmarks import chaining_peer
from benchmarks.chaining_data import generated_counts
from benchmarks.common import best_seconds, print_table, shared_data

PAPER = ["baseline", "exemplar", "prototype", "progenitor", "1-nn", "10-nn"]
KEYS = {QuestionKey("all", rule) for rule in ("paper", "strict")}


def real(quick):
    """The history, and PPMI vectors for its first two periods. A quick run keeps every eighth noun."""
    counts = pq.read_table(shared_data() / "chaining" / "counts-1800-1820.parquet")
    counts = CountsByPeriod.from_batches(counts.to_batches(), study_periods([1800, 1810, 1820], None, 10), 2)
    vectors = {}
    for period in (1800, 1810):
        rows, matrix = ppmi_vectors(
            sum(counts.matrices[start] for start in range(1800, period + 1, 10)), 300, 5
        )
        vectors[period] = Vectors([counts.nouns[row] for row in rows], matrix).take(
            np.flatnonzero(rows % (8 if quick else 1) == 0)
        )
    return counts, vectors


def transitions(counts, vectors):
    made = period_batches(
        counts,
        ChainingSettings(),
        {},
        {"all": EVERY_ADJECTIVE},
        lambda period: KEYS if period in vectors else set(),
        vectors.get,
    )
    return [transition for batch in made for transition in batch.transitions.values()]


def run_study(counts, vectors, **settings):
    sources = {"main": PeriodVectors(list(vectors), lambda period, _: vectors[period])}
    return ChainingStudy(counts, sources, ChainingSettings(**settings)).run(
        in_this_process, lambda *_: None, novel_pairs=False
    )


def timed(work):
    results = []
    return best_seconds(lambda: results.append(work())), results[0]


def kernel(counts, vectors):
    transition, key = transitions(counts, vectors)[1], QuestionKey("all", "paper")
    transition.fitted["exemplar"] = None
    question = transition.questions[key]

    def ours(bandwidths):
        requests = [Request("exemplar", key, h) for h in bandwidths]
        work = partial(
            score_block, models={"exemplar": Exemplar()}, requests=requests, depth=10, posterior=True
        )
        with in_this_process({0: transition}) as run:
            (blocks,) = map_blocks(run, [BlockWork(0, np.arange(len(transition)), work)])
        return np.sum([[outcome.hits.sum() for outcome in block] for block in blocks], axis=0)

    rows = []
    for bandwidths in ([0.1], [0.1 * 2 ** (step / 2) for step in range(-4, 4)]):
        (own, found), (peer, expected) = (
            timed(partial(ours, bandwidths)),
            timed(partial(chaining_peer.exemplar_hits, transition.past, question, bandwidths)),
        )
        rows.append(
            (len(bandwidths), own, peer, peer / own, np.abs(found - expected).max() / question.novel.nnz)
        )
    title = f"Exemplar, {len(transition):,} nouns × {len(transition.past.adjectives):,} adjectives"
    print_table(title, ["bandwidths", "adnoun, s", "peer, s", "times faster", "precision differs by"], rows)


def study(counts, vectors):
    """The peer is spared our preparing of the matrices, our intervals, and any widening of the grid."""
    settings = {"periods": [1820], "control": False}
    own, results = timed(lambda: run_study(counts, vectors, models=PAPER, **settings))
    with_ranker = best_seconds(lambda: run_study(counts, vectors, models=[*PAPER, "ranker"], **settings))
    defaults = {"exemplar": 0.1, "prototype": 0.02, "progenitor": 0.02}
    grids = {name: [h * 2 ** (step / 2) for step in range(-4, 5)] for name, h in defaults.items()}
    peer, expected = timed(partial(chaining_peer.study, *transitions(counts, vectors), grids))
    scores = [row for row in results.tables["scores"].to_pylist() if row["model"] in grids]
    apart = max(abs(row["precision"] - expected[row["model"], row["novelty"]]) for row in scores)
    header = ["adnoun, s", "peer, s", "times faster", "precision differs by", "ranker adds, s"]
    print_table(
        "The 1820s: all adjectives, six models, two rules, three searches",
        header,
        [(own, peer, peer / own, apart, with_ranker - own)],
    )


def periods(quick):
    rows = []
    for count in (5, 10) if quick else (5, 10, 20):
        counts, vectors = generated_counts(2000, 500, 30_000, count, 100)
        seconds = best_seconds(partial(run_study, counts, dict.fromkeys(counts.periods.starts, vectors)))
        rows.append((count, seconds, seconds / count))
    print_table(
        "Default settings on generated periods of equal size", ["periods", "seconds", "a period"], rows
    )


def main():
    quick = "--quick" in sys.argv
    parts = [word for word in sys.argv[1:] if not word.startswith("-")] or ["periods", "kernel", "study"]
    with threadpool_limits(1):
        counts, vectors = generated_counts(300, 50, 3000, 3, 10)
        run_study(counts, dict.fromkeys(counts.periods.starts, vectors))  # loads the compiled loops
        if "periods" in parts:
            periods(quick)
        if wanted := [part for part in (kernel, study) if part.__name__ in parts]:
            data = real(quick)
            for part in wanted:
                part(*data)


if __name__ == "__main__":
    main()
