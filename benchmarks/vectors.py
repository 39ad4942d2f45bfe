"""PPMI vectors beside scikit-learn and SciPy, and word2vec's cost against the number of periods. One core."""

import argparse
import time
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from adnoun.core.periods import Periods
from adnoun.settings.vectors import VectorSource
from adnoun.vectors.ppmi import ppmi, suitable_dimensions
from adnoun.vectors.svd import scaled_left_vectors
from adnoun.vectors.text_sample import sample_text
from adnoun.vectors.word2vec import train_by_period
from benchmarks.common import best_seconds, print_table, shared_data

SOLVERS: dict[str, Callable[[csr_array, int], np.ndarray]] = {
    "ours": lambda matrix, rank: scaled_left_vectors(matrix, rank)[1],
    "scikit-learn": lambda matrix, rank: randomized_svd(matrix, rank, random_state=0)[1],
    "scikit-learn, 4 steps": lambda matrix, rank: randomized_svd(matrix, rank, n_iter=4, random_state=0)[1],
    "SciPy PROPACK": lambda matrix, rank: svds(matrix, rank, solver="propack", tol=0.1, rng=0)[1],
}


def generated_counts(nouns: int, adjectives: int, draws: int) -> csr_array:
    """Skewed counts in which half of the pairs follow one of 500 topics."""
    random = np.random.default_rng(0)
    rows, columns = ((random.random(draws) ** 3 * size).astype(np.int32) for size in (nouns, adjectives))
    columns = np.where(random.random(draws) < 0.5, columns, (columns // 500 * 500 + rows % 500) % adjectives)
    return coo_array((np.ones(draws, np.int64), (rows, columns))).tocsr()


def real_counts() -> csr_array:
    rows = pq.read_table(
        shared_data() / "chaining" / "counts-1800-1820.parquet", filters=pc.field("year") <= 1810
    )
    words = [rows[name].combine_chunks().dictionary_encode().indices for name in ("noun", "adjective")]
    return coo_array((rows["count"].to_numpy(), tuple(map(np.asarray, words)))).tocsr()


def compare_solvers(name: str, counts: csr_array) -> None:
    counts, rank = counts[np.diff(counts.indptr) >= 5], suitable_dimensions(counts.nnz)
    times, energies = {}, {}
    for solver, solve in SOLVERS.items():
        began = time.perf_counter()
        energies[solver] = float((solve(ppmi(counts), rank).astype(float) ** 2).sum())
        times[solver] = time.perf_counter() - began
    print_table(
        f"PPMI and SVD, {name}: {counts.shape[0]:,} × {counts.shape[1]:,}, {counts.nnz:,} pairs, rank {rank}",
        ["solver", "seconds", "times ours", "variance kept, of the best"],
        [
            [s, times[s], times[s] / times["ours"], f"{energies[s] / max(energies.values()):.2%}"]
            for s in SOLVERS
        ],
    )


def generated_text(periods: Periods, tokens: int) -> Iterator[tuple[np.ndarray, pa.ListArray]]:
    words = pa.array([f"w{number}" for number in range(5000)])
    for start in periods.starts:
        drawn = np.exp(np.random.default_rng(start).random(tokens) * np.log(len(words))).astype(int)
        sentences = pa.ListArray.from_arrays(np.arange(0, tokens + 1, 20), words.take(drawn))
        yield np.full(len(sentences), start), sentences


def word2vec_seconds(count: int, tokens: int) -> float:
    periods = Periods(tuple(range(1600, 1600 + 10 * count, 10)), 10, 1600, 1599 + 10 * count)
    text, training = list(generated_text(periods, tokens)), VectorSource()
    return best_seconds(lambda: list(train_by_period(sample_text(text, periods, 5_000_000, 0), training)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    threadpool_limits(1)
    small = generated_counts(2000, 2500, 100_000)
    for solve in SOLVERS.values():  # compile and import before timing
        solve(ppmi(small), 32)
    compare_solvers("generated", small)
    if not quick:
        compare_solvers("generated", generated_counts(67_176, 14_003, 6_000_000))

    tokens = 10_000 if quick else 50_000
    times = {count: word2vec_seconds(count, tokens) for count in (4, 8, 16, 32)}
    rows = [[count, seconds, seconds / count] for count, seconds in times.items()]
    print_table(f"word2vec, {tokens:,} tokens a period", ["periods", "seconds", "seconds a period"], rows)
    compare_solvers("Google Books to the 1810s", real_counts())


if __name__ == "__main__":
    main()
