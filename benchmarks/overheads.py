"""Fixed costs: the demo against bare Spark and Delta, a rerun with nothing to do, and each interface."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from adnoun.io.jars import delta_jars, java_home, spark_home
from adnoun.spark.session import DELTA_PROPERTIES, jvm_options
from adnoun.workspace import Workspace
from benchmarks.common import best_seconds, print_table

ROOT = Path(__file__).resolve().parents[1]
DEMO = str(ROOT / "conf" / "demo.toml")
ADNOUN = [sys.executable, "-m", "adnoun"]
ROUNDS = 3
BARE, WHOLE = "Start Spark, write one Delta row", "The demo, as make installs it"
# With its jars already on the class path and Delta's jobs cut down to one task, so that it has no handicap.
BARE_SPARK = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[*]").config(map={properties!r}).getOrCreate()
spark.range(1).write.format("delta").save(sys.argv[1] + "/" + spark.sparkContext.applicationId)
spark.stop()
"""
PYTHON_CALL = "import sys, adnoun; adnoun.run(sys.argv[1], workspace=sys.argv[2])"


def seconds(*command: object, repeats: int = 1, **environment: str) -> float:
    spark = {"JAVA_HOME": str(java_home()), "SPARK_HOME": str(spark_home()), "SPARK_LOCAL_IP": "127.0.0.1"}
    variables = os.environ | spark | {"PYSPARK_PYTHON": sys.executable} | environment
    words = list(map(str, command))
    return best_seconds(
        lambda: subprocess.run(words, env=variables, capture_output=True, check=True), repeats
    )


def bare_spark(folder: str, jvm: str = "") -> float:
    """The better of two, so that a slow start does not flatter the demo."""
    properties = DELTA_PROPERTIES | {
        "spark.driver.extraClassPath": os.pathsep.join(map(str, delta_jars())),
        "spark.driver.extraJavaOptions": jvm,
        "spark.ui.enabled": "false",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    return seconds(sys.executable, "-c", BARE_SPARK.format(properties=properties), folder, repeats=2)


def demo(workspace: str, kernels: str) -> dict[str, float]:
    """What `make demo` runs, with the compiled kernels kept in the folder `kernels`."""
    study = seconds(*ADNOUN, "run", DEMO, "--set", f"workspace={workspace}", NUMBA_CACHE_DIR=kernels)
    report = seconds(*ADNOUN, "report", "--workspace", workspace)
    steps = {f"    {step}": output.seconds for step, output in Workspace(workspace).run().outputs.items()}
    return {WHOLE: study + report, "  adnoun run": study, **steps, "  adnoun report": report}


def one_round(folder: str) -> dict[str, float]:
    kernels = f"{folder}/kernels"
    seconds(sys.executable, ROOT / "tools" / "prepare.py", NUMBA_CACHE_DIR=kernels)
    times = {BARE: bare_spark(folder)} | demo(f"{folder}/demo", kernels)
    times["Bare Spark with the demo's JVM options"] = bare_spark(folder, jvm_options(is_brief=True))
    uncompiled = demo(f"{folder}/uncompiled", f"{folder}/no kernels")[WHOLE]
    times["The first demo after pip alone, which compiles the kernels"] = uncompiled
    # Without a PATH or JAVA_HOME, a rerun that wanted a JVM would fail.
    rerun = [*ADNOUN, "run", DEMO, "--set", f"workspace={folder}/demo"]
    times["A rerun with nothing to do"] = seconds(*rerun, PATH="", JAVA_HOME="")
    return times


def other_interfaces(folder: str) -> dict[str, float]:
    submit = [spark_home() / "bin" / "spark-submit", "--driver-memory", "3g"]
    submit += ["--driver-class-path", os.pathsep.join(map(str, delta_jars()))]
    submit += ["--driver-java-options", jvm_options(is_brief=True), ROOT / "jobs" / "run.py"]
    commands = {
        "The demo's run, from Python": [sys.executable, "-c", PYTHON_CALL, DEMO, f"{folder}/call"],
        "The demo's run, by spark-submit": [*submit, DEMO, "--set", f"workspace={folder}/submit"],
    }
    return {name: seconds(*words, NUMBA_CACHE_DIR=f"{folder}/kernels") for name, words in commands.items()}


def main() -> None:
    quick, rounds = "--quick" in sys.argv, []
    # A shared machine's speed drifts, so each round has its own yardstick.
    for _ in range(1 if quick else ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(one_round(folder) | ({} if quick else other_interfaces(folder)))
    rows = []
    for name in rounds[0]:
        ratios = [times[name] / times[BARE] for times in rounds]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        rows.append([name, median(times[name] for times in rounds), median(ratios), spread])
    print_table(f"Fixed costs: medians of {len(rounds)}", ["", "seconds", "× bare Spark", "range"], rows)


if __name__ == "__main__":
    main()
