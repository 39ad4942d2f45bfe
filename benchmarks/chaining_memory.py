"""Time and peak memory of the step `chain` through Spark, at the size of the paper's vocabulary.

    python -m benchmarks.chaining_memory [--quick] [--data DIR] [--prepare] [--set KEY=VALUE ...]

It predicts the third of three generated periods with every default model, and the first transition trains
the ranker. Bandwidths are fixed: a search takes time, but holds one block's scores like any other pass.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from adnoun.pipeline.run import run_study
from adnoun.settings import load_settings
from benchmarks.chaining_data import generate
from benchmarks.common import peak_memory, print_table

SETTINGS = """
[counts]
sources = ["counts.parquet"]
[vectors]
path = "vectors"
[chaining]
periods = [1920]
bandwidth = { exemplar = 0.1, prototype = 0.02, progenitor = 0.02 }
[tracking]
enabled = false
"""


def prepare(folder, size):
    counts, vectors = generate(*size, periods=3, dimensions=300)
    (folder / "vectors").mkdir(parents=True)
    pq.write_table(counts, folder / "counts.parquet")
    for period in (1900, 1910):
        np.save(folder / "vectors" / f"{period}-w.npy", vectors.matrix)
        (folder / "vectors" / f"{period}-vocab.txt").write_text("\n".join(vectors.words))
    (folder / "study.toml").write_text(SETTINGS)
    run_study(load_settings(folder / "study.toml"), "embed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--prepare", action="store_true", help="only make the counts and vectors")
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    size = (4000, 1000, 100_000) if options.quick else (67_176, 14_003, 5_000_000)
    if options.prepare:
        return prepare(options.data, size)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.data or Path(scratch)
        if not (folder / "study.toml").exists():
            # In another process, so that its memory is not counted as the driver's.
            command = [sys.executable, "-m", __spec__.name, "--prepare", "--data", str(folder)]
            subprocess.run(command + ["--quick"] * options.quick, check=True)
        with peak_memory() as peak:
            run = run_study(load_settings(folder / "study.toml", options.set), "chain")
        members = max(run.arrow("periods")["member_pairs"].to_pylist())
        print_table(
            f"{size[0]:,} nouns × {size[1]:,} adjectives, {members:,} member pairs, 300 dimensions",
            ["seconds", "worker, GB", "driver's Python, GB", "JVM, GB"],
            [(run.outputs["chain"].seconds, peak.worker, peak.driver, peak.jvm)],
        )


if __name__ == "__main__":
    main()
