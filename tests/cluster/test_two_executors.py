"""spark-submit to two executors in processes of their own. test_standalone.py goes further."""

import sys

import pytest

from adnoun.io.jars import spark_home
from adnoun.workspace import Workspace
from support.servers import spark_environment
from support.small_study import COUNTS_STUDY, contents, run_process, write_counts
from support.two_executors import submit
from support.whole_study import SETTINGS, write_whole_study


def test_the_chaining_job_gives_the_same_results_as_the_driver_alone(tmp_path, study):
    write_counts(tmp_path / "counts.csv")
    local = contents(study(tmp_path, COUNTS_STUDY, stage="chain"))
    submit("chain", "study.toml", "--set", "workspace=cluster", "--set", "spark.partitions=2", cwd=tmp_path)
    assert local["scores"]
    assert contents(Workspace(tmp_path / "cluster").run()) == local


@pytest.mark.slow
def test_both_studies_give_the_same_results_as_in_local_mode(tmp_path, study):
    settings = write_whole_study(tmp_path)
    # test_standalone.py takes the encoder and every model to the executors.
    brief = ["idioms.encoder=none", "idioms.discover=4", 'chaining.models=["baseline", "exemplar"]']
    options = (word for each in [*brief, "workspace=cluster"] for word in ("--set", each))
    submit("run", settings, *options, cwd=tmp_path)
    local = contents(study(tmp_path, SETTINGS, *brief, "spark.partitions=1"))
    assert local["usages"]
    assert contents(Workspace(tmp_path / "cluster").run()) == local


CORES = """
from pyspark import SparkContext
from adnoun.spark.executors import expected_cores
context = SparkContext()
print("cores", context.defaultParallelism, expected_cores(context))
context.stop()
"""


@pytest.mark.slow
def test_the_cores_of_executors_that_are_still_starting_count(tmp_path):
    (job := tmp_path / "job.py").write_text(CORES)
    command = [spark_home() / "bin" / "spark-submit", "--master", "local-cluster[2,3,1024]"]
    environment = spark_environment() | {"PYSPARK_PYTHON": sys.executable}
    assert "cores 2 6" in run_process(*command, job, environment=environment).stdout


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_driver_reads_vectors_that_only_it_sees(tmp_path):
    write_counts(tmp_path / "counts.csv")
    (tmp_path / "mine.txt").write_text("noun1 3 4\nnoun2 1 0\n")
    (tmp_path / "study.toml").write_text(f'{COUNTS_STUDY}[vectors]\npath = "/proc/self/cwd/mine.txt"')
    submit("embed", "study.toml", "--set", "spark.partitions=2", cwd=tmp_path)
    assert Workspace(tmp_path / "work").run().arrow("vectors").num_rows == 2 * 3


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_path_that_only_the_driver_sees_stops_the_run(tmp_path):
    settings = write_whole_study(tmp_path)
    # Each process finds its own working folder there.
    done = submit(
        "corpus", settings, "--set", "corpus.sources=/proc/self/cwd/texts/0.jsonl", cwd=tmp_path, status=2
    )
    assert "The executors cannot see /proc/self/cwd/texts/0.jsonl" in done.stdout + done.stderr
