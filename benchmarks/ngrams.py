"""Reading Google's shards: the scan against inflation and DuckDB, the whole job against DuckDB and Spark.

python -m benchmarks.ngrams [--quick] [--data DIR] [scan] [job] [spark] [cores]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.dataset as ds

from adnoun.core.pair_batches import PartFacts
from adnoun.io.web.retries import RetryPolicy
from adnoun.ngrams.reading import read_shard, unpacked
from adnoun.ngrams.scanner import BUFFER_BYTES
from adnoun.settings import parse_settings
from adnoun.spark.engine import Engine
from adnoun.spark.session import start_session
from adnoun.stages import ingest
from adnoun.stages.job import Job
from adnoun.workspace import Output, Workspace
from adnoun.workspace.lease import Lease
from benchmarks import ngram_peers as peers
from benchmarks.common import best_seconds, pinned, print_table
from benchmarks.ngram_data import write_shards

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

PARTS = ("scan", "job", "spark", "cores")
EDITIONS = (2012, 2020)
Shards = dict[int, list[Path]]


def inflate(paths: Sequence[Path]) -> None:
    buffer = bytearray(BUFFER_BYTES)
    for path in paths:
        with unpacked(str(path), RetryPolicy()) as stream:
            while stream.readinto(buffer):
                pass


def scan(paths: Sequence[Path]) -> int:
    facts = [PartFacts() for _ in paths]
    for path, found in zip(paths, facts, strict=True):
        for _ in read_shard(str(path), found, None, RetryPolicy()):
            pass
    return sum(found.matches or 0 for found in facts)


def compare_scans(shards: Shards, small: Shards) -> None:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    rows = []
    for edition, paths in shards.items():
        assert scan(small[edition]) == peers.duckdb_scan(small[edition], edition)
        bare, ours = best_seconds(partial(inflate, paths)), best_seconds(partial(scan, paths))
        peer = best_seconds(partial(peers.duckdb_scan, paths, edition))
        packed = sum(path.stat().st_size for path in paths) / 1e9
        rows.append([edition, packed, bare, ours, peer, ours / bare, peer / ours])
    os.sched_setaffinity(0, allowed)
    header = ["edition", "GB packed", "inflation s", "adnoun s", "DuckDB s", "of inflation", "times DuckDB"]
    print_table("The scan, on one core", header, rows)


def run_ingest(spark: "SparkSession", paths: Sequence[Path], folder: Path) -> tuple[float, int]:
    """The seconds and matches of the step `ingest`, from listing the shards to its last commit.

    `run_study` would go on to the step `counts`, which no peer does.
    """
    # The generated shards differ only in their first line.
    counts = {"sources": list(map(str, paths)), "overlap": "add"}
    settings = parse_settings({"workspace": str(folder), "counts": counts})
    began = time.perf_counter()
    workspace = Workspace(folder, create=True)
    with Lease(workspace.store) as lease, Engine(settings, workspace.store, spark) as engine:
        job = Job(settings, workspace, lease, engine, {}, Output("0", "ingest"))
        ingest.build(job)
    workspace.record([job.output])
    return time.perf_counter() - began, job.facts["matches"]


def time_jobs(shards: Shards, small: Shards, folder: Path, parts: Sequence[str]) -> dict[str, float]:
    """Seconds on the cores that this process may use. Start-up is the JVM's and a first, tiny job's."""
    began = time.perf_counter()
    spark = start_session(parse_settings({"counts": {"sources": "."}}))
    run_ingest(spark, small[2012], folder / "first")
    seconds = {"start-up": time.perf_counter() - began}
    for edition, paths in shards.items():
        if edition == 2020 and set(parts) == {"spark"}:
            continue
        # Ours is short enough for noise to matter, so it gets the median of three.
        runs = [run_ingest(spark, paths, folder / f"adnoun-{edition}-{attempt}") for attempt in range(3)]
        seconds[f"adnoun {edition}"], matches = sorted(runs)[1]
        jobs = {}
        if "job" in parts:
            jobs["DuckDB"] = partial(peers.duckdb_job, paths, edition, len(os.sched_getaffinity(0)))
        if "spark" in parts and edition == 2012:
            peers.spark_job(spark, small[edition], folder / "first-csv")
            jobs["Spark CSV"] = partial(peers.spark_job, spark, paths)
        for peer, job in jobs.items():
            target = folder / f"{peer}-{edition}"
            seconds[f"{peer} {edition}"] = best_seconds(partial(job, target))
            assert ds.dataset(target).to_table(["count"])["count"].to_numpy().sum() == matches
    spark.stop()
    return seconds


def compare_jobs(parts: Sequence[str], arguments: list[str]) -> None:
    def on(cores: int, *peers: str) -> dict[str, float]:
        command = [*pinned(cores), sys.executable, "-m", "benchmarks.ngrams", "--child", *arguments, *peers]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    seconds = on(2, *parts)
    if "cores" in parts:
        alone = on(1, "cores")
        seconds |= {f"adnoun on one core {edition}": alone[f"adnoun {edition}"] for edition in EDITIONS}
    rows = [
        [edition, name.removesuffix(f" {edition}"), value, value / seconds[f"adnoun {edition}"]]
        for edition in EDITIONS
        for name, value in seconds.items()
        if name.endswith(str(edition))
    ]
    title = f"The whole job, on two cores, after {seconds['start-up']:.1f} s of start-up"
    print_table(title, ["edition", "reader", "seconds", "times adnoun's time"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}")
    parser.add_argument("--quick", action="store_true", help="0.2 GB unpacked an edition, not 8.2 GB")
    parser.add_argument("--data", type=Path, help="keep the generated shards here")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data or Path(scratch)
        number, megabytes = (4, 50) if options.quick else (16, 512)
        shards = {edition: write_shards(data, edition, number, megabytes) for edition in EDITIONS}
        small = {edition: write_shards(data, edition, 2, 10) for edition in EDITIONS}
        if options.child:
            print(json.dumps(time_jobs(shards, small, Path(scratch), options.parts)))
            return
        print(f"{number} generated shards an edition, {number * megabytes / 1000:.1f} GB unpacked.")
        if "scan" in options.parts:
            compare_scans(shards, small)
        if jobs := [part for part in options.parts if part != "scan"]:
            compare_jobs(jobs, ["--data", str(data), *["--quick"] * options.quick])


if __name__ == "__main__":
    main()
