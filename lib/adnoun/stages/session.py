"""The one place that builds a Spark session."""

import os
import re
import sys
from importlib.resources import files
from typing import TYPE_CHECKING

from adnoun import jars
from adnoun.errors import NotEnoughData, UserError
from adnoun.files import is_remote
from adnoun.settings import Settings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

DELTA_PROPERTIES = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
# Set for the length of a run, in a user's own session too.
RUN_PROPERTIES = {
    # Our logs are tiny and readers prune by Parquet's own statistics: skip Delta's extra jobs.
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.databricks.delta.stats.collect": "false",
    # Without it Spark sorts every write by the partition column, which costs time and loses our order.
    "spark.sql.maxConcurrentOutputFileWriters": "64",
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "512",
    # Some of our rows are whole blocks of text, and a batch of them is held several times over.
    "spark.sql.execution.arrow.maxBytesPerBatch": "8m",
    "parquet.block.size": str(16 << 20),
}
# On a few cores the JVM's optimising compiler competes with our workers, so only its hottest code gets it.
_COMPILE_LATE = (
    "-XX:Tier4InvocationThreshold=50000 -XX:Tier4MinInvocationThreshold=6000 "
    "-XX:Tier4CompileThreshold=150000 -XX:Tier4BackEdgeThreshold=200000"
)
_COMPILE_QUICKLY = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m"
_RAISED_IN_TASK = re.compile(
    r"^adnoun\.[\w.]*?(UserError|NotEnoughData): (.*?)(?=\n\s*\n|\n\s+at |\Z)", re.MULTILINE | re.DOTALL
)


def start_session(settings: Settings, is_brief: bool = False) -> "SparkSession":
    """A session with Delta: on what spark-submit chose, on `spark.master`, or on this machine's cores."""
    from pyspark.sql import SparkSession

    properties = DELTA_PROPERTIES | _s3_properties()
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        properties |= _launch_properties(settings, is_brief)
    builder = SparkSession.builder.appName(f"adnoun {settings.name}")
    return builder.config(map={**properties, **settings.spark.properties}).getOrCreate()


def jvm_options(is_brief: bool) -> str:
    """For the driver. A brief study is over before optimising its code, or profiling for that, pays."""
    return f"-XX:+UseParallelGC -XX:MetaspaceSize=256m {_COMPILE_QUICKLY if is_brief else _COMPILE_LATE}"


def _launch_properties(settings: Settings, is_brief: bool) -> dict[str, str]:
    """What spark-submit would have settled."""
    os.environ["JAVA_HOME"] = str(jars.java_home())
    master = settings.spark.master or "local[*]"
    extra_jars = jars.delta_jars(object_store=is_remote(settings.workspace))
    logging = files("adnoun.stages") / "log4j2.properties"
    properties = {
        "spark.master": master,
        "spark.driver.memory": settings.spark.memory,
        "spark.driver.maxResultSize": "0",
        "spark.driver.extraClassPath": os.pathsep.join(map(str, extra_jars)),
        "spark.driver.extraJavaOptions": f'{jvm_options(is_brief)} "-Dlog4j2.configurationFile={logging}"',
        "spark.ui.showConsoleProgress": "false",
    }
    if master.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        # Another Spark's jars would not match our Delta, and a laptop's ports should not face the network.
        os.environ["SPARK_HOME"] = str(jars.spark_home())
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        properties["spark.ui.enabled"] = "false"
    if not is_single_machine(master):
        properties["spark.jars"] = ",".join(jar.as_uri() for jar in extra_jars)
    return properties


def _s3_properties() -> dict[str, str]:
    """Point the JVM at the S3 server that Python's libraries take from the environment."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL")
    if not endpoint:
        return {}
    return {
        "spark.hadoop.fs.s3a.endpoint": endpoint,
        "spark.hadoop.fs.s3a.endpoint.region": os.environ.get("AWS_REGION", "us-east-1"),
        "spark.hadoop.fs.s3a.path.style.access": "true",
    }


def is_single_machine(master: str | None) -> bool:
    """Whether tasks run inside the driver's JVM."""
    return (master or "").partition("[")[0] == "local"


def hadoop_uri(uri: str) -> str:
    """A location as the JVM spells it."""
    return re.sub("^s3://", "s3a://", uri) if is_remote(uri) else f"file://{uri}"


def explain_failure(error: BaseException) -> UserError | KeyboardInterrupt | None:
    """The user's mistake, Ctrl-C or the machine's fault behind an error, which Spark buries in a trace."""
    if isinstance(error, UserError | KeyboardInterrupt):
        return error
    if error.__context__ and isinstance(earlier := explain_failure(error.__context__), KeyboardInterrupt):
        return earlier
    text = str(error)
    if raised := _RAISED_IN_TASK.search(text):
        return (UserError if raised[1] == "UserError" else NotEnoughData)(raised[2].strip())
    if "No space left on device" in text:
        return UserError("The disk is full. Earlier results are whole: free some space and run again.")
    if "java.lang.OutOfMemoryError" in text:
        return UserError('Spark ran out of memory. Raise spark.memory, such as to "8g", and run again.')
    if "DATA_SOURCE_NOT_FOUND" in text or "DELTA_CONFIGURE_SPARK_SESSION" in text:
        properties = " ".join(f"--conf {key}={value}" for key, value in DELTA_PROPERTIES.items())
        return UserError(
            f"This Spark session lacks Delta. Start it with --packages {jars.DELTA} {properties}"
        )
    return None
