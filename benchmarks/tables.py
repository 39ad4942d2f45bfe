"""Reading a count table: ours beside pandas and DuckDB, each on one core.

All three give lower-cased words and whole numbers. The peers are told the separator, the header and
the types, and keep no line numbers.
"""

import argparse
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from adnoun.counts.count_tables import read_counts
from benchmarks.common import best_seconds, print_table


def generated(rows: int) -> pa.Table:
    """Skewed words and counts, about ten years for each pair, in the order of an export."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = pa.array(["".join(random.choice(letters, size)) for size in random.integers(3, 12, 40_000)])
    pairs = np.sort((random.random((rows // 10, 2)) ** 3 * [14_000, 40_000]).astype(int) @ [40_000, 1])
    adjectives, nouns = np.divmod(np.repeat(pairs, 10), 40_000)
    years, counts = random.integers(1800, 2000, rows), random.zipf(1.7, rows).clip(max=10**7)
    return pa.table(
        {"adjective": words.take(adjectives), "noun": words.take(nouns), "year": years, "count": counts}
    )


def ours(path: str) -> int:
    return sum(pc.sum(batch["count"]).as_py() for batch in read_counts(path))


def by_pandas(path: str) -> int:
    types = {"adjective": "category", "noun": "category", "year": "int32", "count": "int64"}
    table = pd.read_csv(path, dtype=types, na_filter=False)
    for name in "adjective", "noun":
        table[name] = table[name].map(str.lower)
    return int(table["count"].sum())


def by_duckdb(path: str) -> int:
    columns = "{adjective: 'varchar', noun: 'varchar', year: 'int', count: 'bigint'}"
    query = (
        "select nfc_normalize(lower(adjective)), nfc_normalize(lower(noun)), year, count "
        f"from read_csv(?, header = true, auto_detect = false, columns = {columns})"
    )
    batches = duckdb.connect(config={"threads": 1}).sql(query, params=[path]).to_arrow_reader()
    return sum(pc.sum(batch["count"]).as_py() for batch in batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    sizes = [100_000] if parser.parse_args().quick else [500_000, 5_000_000]
    pa.set_cpu_count(1)
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "counts.csv")
        for size in sizes:
            table = generated(size)
            for style, quoting in ("plain", "none"), ("quoted", "needed"):
                pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style=quoting))
                readers = (ours, by_pandas, by_duckdb)
                assert {read(path) for read in readers} == {pc.sum(table["count"]).as_py()}
                times = [best_seconds(lambda read=read: read(path), 2) for read in readers]
                results.append([f"{size:,}", style, *times, min(times[1:]) / times[0]])
    print_table(
        "Reading a CSV count table, seconds",
        ["rows", "words", "ours", "pandas", "DuckDB", "speed-up"],
        results,
    )


if __name__ == "__main__":
    main()
