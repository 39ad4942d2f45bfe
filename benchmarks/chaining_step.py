"""Time and peak memory of the step `chain` through Spark, with default models and learned bandwidths.

    python -m benchmarks.chaining_step [--quick | --demo] [--periods N] [--beside CHECKOUT] [--set KEY=VALUE]

It predicts all but the first two of N generated periods, at the size of the paper's vocabulary. `--demo`
runs conf/demo.toml instead. `--beside` runs the same study with another checkout of adnoun too.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from adnoun.workspace import Workspace
from benchmarks.chaining_data import generate
from benchmarks.common import peak_memory, pinned, print_table
from benchmarks.event_log import EventLog

CHECKOUT = Path(__file__).resolve().parents[1]
QUICK, FULL = (1500, 400, 30_000), (67_176, 14_003, 5_000_000)
SETTINGS = """
[counts]
sources = ["counts.parquet"]
[vectors]
path = "vectors"
[chaining]
periods = {periods}
"""
SPARK = """
[spark]
partitions = {cores}
[spark.properties]
"spark.eventLog.enabled" = "true"
"spark.eventLog.dir" = "{logs}"
"spark.eventLog.compress" = "false"
"spark.eventLog.rolling.enabled" = "false"
"""


def write_study(folder, size, periods):
    """Write generated counts and vectors, and return the settings that read them."""
    counts, vectors = generate(*size, periods=periods, dimensions=300)
    starts = range(1800, 1800 + 10 * periods, 10)
    (folder / "vectors").mkdir(parents=True)
    pq.write_table(counts, folder / "counts.parquet")
    for period in starts[:-1]:
        np.save(folder / "vectors" / f"{period}-w.npy", vectors.matrix)
        (folder / "vectors" / f"{period}-vocab.txt").write_text("\n".join(vectors.words))
    return SETTINGS.format(periods=list(starts[2:]))


def run_step(folder, settings, checkout=CHECKOUT, cores=2, overrides=(), is_demo=False):
    """Run the step in a new workspace. Returns its seconds, peak memory and, but for the demo, its log."""
    place = Path(tempfile.mkdtemp(dir=folder))
    conf, logs = folder / f"{place.name}.toml", place / "logs"
    logs.mkdir()

    def start(stage):
        changes = [f"workspace={place / 'work'}", "tracking.enabled=false", *overrides]
        command = [*pinned(cores), sys.executable, "-m", "adnoun", stage, conf]
        command += [word for change in changes for word in ("--set", change)]
        environment = os.environ | {"PYTHONPATH": str(Path(checkout, "lib").resolve())}
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)

    conf.write_text(settings)
    # The demo's step follows the others in one process, as in `adnoun run`, and so finds Spark started.
    if not is_demo:
        if start("embed").wait():
            sys.exit("The step embed failed.")
        conf.write_text(settings + SPARK.format(cores=cores, logs=logs.as_uri()))
    with start("chain") as process, peak_memory(process.pid) as peak:
        if process.wait():
            sys.exit("The step chain failed.")
    log = None if is_demo else EventLog.read(next(logs.glob("[!.]*")))
    return Workspace(place / "work").run().outputs["chain"].seconds, peak, log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--demo", action="store_true")
    parser.add_argument("--periods", type=int, default=3)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    size, rows = QUICK if options.quick else FULL, []
    with tempfile.TemporaryDirectory() as scratch:
        if options.demo:
            title, settings = "The demo", (CHECKOUT / "conf" / "demo.toml").read_text()
        else:
            title = "{} periods of {:,} nouns × {:,} adjectives, {:,} member pairs".format(
                options.periods, *size
            )
            settings = write_study(Path(scratch), size, options.periods)
        for checkout in filter(None, (CHECKOUT, options.beside)):
            seconds, peak, log = run_step(Path(scratch), settings, checkout, 2, options.set, options.demo)
            busy = f"{log.busy_share:.1%}" if log else ""
            rows.append((checkout.name, seconds, busy, peak.worker, peak.driver, peak.jvm))
    header = ["checkout", "seconds", "a task runs", "worker, GB", "driver's Python, GB", "JVM, GB"]
    print_table(title, header, rows)


if __name__ == "__main__":
    main()
