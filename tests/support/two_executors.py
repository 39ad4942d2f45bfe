"""spark-submit to two executors in processes of their own."""

import sys
from pathlib import Path

from adnoun.io.jars import delta_jars, spark_home
from support.servers import spark_environment
from support.small_study import run_process

ROOT = Path(__file__).resolve().parents[2]


def submit(job, *arguments, **options):
    command = [spark_home() / "bin" / "spark-submit", "--master", "local-cluster[2,1,1024]"]
    command += ["--properties-file", ROOT / "conf" / "cluster.properties"]
    command += ["--conf", "spark.executor.cores=1", "--conf", "spark.executor.memory=1g"]
    command += ["--conf", "spark.ui.enabled=false", "--jars", ",".join(jar.as_uri() for jar in delta_jars())]
    environment = spark_environment() | {"PYSPARK_PYTHON": sys.executable}
    arguments += ("--set", "tracking.enabled=false")
    return run_process(*command, ROOT / "jobs" / f"{job}.py", *arguments, environment=environment, **options)
