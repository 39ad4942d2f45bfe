"""How the step `chain` gains from more cores: a simulation, from the event log of a real run on two.

    python -m benchmarks.chaining_cores [--quick] [--periods N] [--scale FRACTION]

The replay keeps each job's duration, what it waited for and the driver's own time. It knows nothing of a
cluster's network or storage. As a check, a smaller study's log on one core predicts its time on two.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.chaining_step import FULL, QUICK, run_step, write_study
from benchmarks.common import print_table

CHECK = (15_000, 3500, 600_000)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--periods", type=int, default=20)
    parser.add_argument("--scale", type=float, default=1, help="of the paper's nouns, adjectives and pairs")
    options = parser.parse_args()
    size, periods = [round(options.scale * each) for each in FULL], options.periods
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        settings = write_study(small, QUICK if options.quick else CHECK, 5)
        # On two cores first, since the first run may have to compile the kernels.
        _, peak, log = run_step(small, settings)
        one = run_step(small, settings, cores=1)[2]
        rows = [(1, one.seconds, one.replay(1)), (2, log.seconds, one.replay(2))]
        print_table("The check: a log of one core, replayed", ["cores", "real, s", "simulated, s"], rows)
        if options.quick:
            size, periods = QUICK, 5
        else:
            _, peak, log = run_step(large, write_study(large, size, periods))
    print_table(
        "{} periods of {:,} nouns × {:,} adjectives, {:,} member pairs, on two real cores".format(
            periods, *size
        ),
        ["seconds", "a task runs", "worker, GB", "driver's Python, GB"],
        [(log.seconds, f"{log.busy_share:.1%}", peak.worker, peak.driver)],
    )
    rows = [(cores, log.replay(cores), log.replay(2) / log.replay(cores)) for cores in (2, 8, 64, 512)]
    print_table("A simulation of the same jobs", ["cores", "seconds", "times as fast as two"], rows)


if __name__ == "__main__":
    main()
