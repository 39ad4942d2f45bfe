"""Scoring, and all of the step `chain`, on two cores against one: start-up apart, the paper's six models."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from adnoun.pipeline.run import run_study
from adnoun.settings import load_settings
from adnoun.spark.session import start_session
from benchmarks.chaining_memory import prepare
from benchmarks.common import pinned, print_table

MODELS = "chaining.models=[baseline,exemplar,prototype,progenitor,1-nn,10-nn]"
WARM_UP = (1000, 300, 20_000)


def timed(folder: Path, seed: int) -> dict[str, float]:
    """Time the larger study, after a small one has started the workers. A new seed makes both stale."""
    overrides = [MODELS, f"chaining.seed={seed}"]
    studies = [load_settings(folder / name / "study.toml", overrides) for name in ("small", "large")]
    spark = start_session(studies[0])
    output = [run_study(study, "chain", spark) for study in studies][-1].outputs["chain"]
    return {"scoring: the Spark jobs": output.facts["seconds"]["scoring"], "the whole step": output.seconds}


def main() -> None:
    size = (4000, 1000, 100_000) if "--quick" in sys.argv else (30_000, 7000, 1_300_000)
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder, "small"), WARM_UP)
        prepare(Path(folder, "large"), size)

        def on(cores: int) -> dict[str, float]:
            command = [*pinned(cores), sys.executable, "-m", __spec__.name, "--time", folder, str(cores)]
            return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

        one, two = on(1), on(2)
    title = "{:,} nouns × {:,} adjectives, {:,} member pairs".format(*size)
    rows = [[name, one[name], two[name], one[name] / two[name]] for name in one]
    print_table(title, ["", "one core, s", "two cores, s", "speed-up"], rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--time"]:
        print(json.dumps(timed(Path(sys.argv[2]), int(sys.argv[3]))))
    else:
        main()
