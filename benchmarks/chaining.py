"""Chaining on the real counts, beside scikit-learn and SciPy, both on one core.

python -m benchmarks.chaining [--quick] [kernel] [study] [periods]
"""

import os
import sys
from functools import partial

import numpy as np
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from adnoun.chaining.adjective_sets import EVERY_ADJECTIVE
from adnoun.chaining.evaluation.questions import make_questions
from adnoun.chaining.evaluation.transition import QuestionKey, Request, Transition, score_rows
from adnoun.chaining.in_memory import evaluate
from adnoun.chaining.models.paper import Exemplar
from adnoun.chaining.models.past import PeriodIndex
from adnoun.core.periods import study_periods
from adnoun.counts.by_period import CountsByPeriod
from adnoun.vectors.ppmi import ppmi_vectors
from adnoun.vectors.space import Vectors
from benchmarks import chaining_peer
from benchmarks.chaining_data import generate
from benchmarks.common import best_seconds, print_table, shared_data

PAPER = ["baseline", "exemplar", "prototype", "progenitor", "1-nn", "10-nn"]
KEYS = [QuestionKey("all", rule) for rule in ("paper", "strict")]


def real(quick):
    """The history, and PPMI vectors for its first two periods. A quick run keeps every eighth noun."""
    table = pq.read_table(shared_data() / "chaining" / "counts-1800-1820.parquet")
    counts = CountsByPeriod.from_batches(table.to_batches(), study_periods([1800, 1810, 1820], None, 10), 2)
    vectors = {}
    for period in (1800, 1810):
        rows, matrix = ppmi_vectors(
            sum(counts.matrices[start] for start in range(1800, period + 1, 10)), 300, 5
        )
        vectors[period] = Vectors([counts.nouns[row] for row in rows], matrix).take(
            np.flatnonzero(rows % (8 if quick else 1) == 0)
        )
    return table, counts, vectors


def transition_from(period, counts, vectors):
    index, sets = PeriodIndex.of(counts, period, vectors[period]), {"all": EVERY_ADJECTIVE}
    questions = {key: make_questions(counts, index, sets, key.novelty, [period + 10])["all"] for key in KEYS}
    past, nouns = index.past(counts, 1800), [counts.nouns[row] for row in index.nouns]
    return Transition(past, nouns, index.vectors[index.known :], None, questions, {"exemplar": None})


def timed(work):
    results = []
    return best_seconds(lambda: results.append(work())), results[0]


def kernel(table, counts, vectors):
    transition, key = transition_from(1810, counts, vectors), KEYS[0]
    question = transition.questions[key]

    def ours(bandwidths):
        requests = [Request("exemplar", key, h) for h in bandwidths]
        outcomes = score_rows(transition, np.arange(len(transition)), {"exemplar": Exemplar()}, requests, 10)
        return np.array([outcome.hits.sum() for outcome in outcomes.values()])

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


def study(table, counts, vectors):
    """The peer is spared preparing the matrices, tables and intervals, and any widening of the grid.

    It searches for bandwidths on every noun, where we take a sample.
    """
    settings = {"periods": [1820], "control": False}
    own, results = timed(lambda: evaluate(table, vectors, models=PAPER, **settings))
    with_ranker = best_seconds(lambda: evaluate(table, vectors, models=[*PAPER, "ranker"], **settings))
    defaults = {"exemplar": 0.1, "prototype": 0.02, "progenitor": 0.02}
    grids = {name: [h * 2 ** (step / 2) for step in range(-4, 5)] for name, h in defaults.items()}
    transitions = [transition_from(period, counts, vectors) for period in vectors]
    peer, expected = timed(partial(chaining_peer.study, *transitions, grids))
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
        counts, vectors = generate(2000, 500, 30_000, count, 100)
        seconds = best_seconds(partial(evaluate, counts, vectors))
        rows.append((count, seconds, seconds / count))
    print_table(
        "Default settings on generated periods of equal size", ["periods", "seconds", "a period"], rows
    )


def main():
    quick = "--quick" in sys.argv
    parts = [word for word in sys.argv[1:] if not word.startswith("-")] or ["periods", "kernel", "study"]
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with threadpool_limits(1):
        counts, vectors = generate(300, 50, 3000, 3, 10)
        evaluate(counts, vectors)  # loads the compiled loops
        if "periods" in parts:
            periods(quick)
        if wanted := [part for part in (kernel, study) if part.__name__ in parts]:
            data = real(quick)
            for part in wanted:
                part(*data)


if __name__ == "__main__":
    main()
