"""Java, and the jars that Spark needs beyond its own."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.io.cache import cache_folder

DELTA = "io.delta:delta-spark_4.2_2.13:4.4.1"
# Must be the Hadoop release that pyspark bundles.
S3_CONNECTOR = "org.apache.hadoop:hadoop-aws:3.5.0"
JAVA_VERSIONS = ("17", "21", "25")
OWN_JDK = Path(sys.prefix, "jdk")


def java_home() -> Path:
    """A Java that Spark supports: JAVA_HOME, the one on PATH, or the one that set-up installed."""
    homes = [os.environ.get("JAVA_HOME"), shutil.which("java"), OWN_JDK]
    for candidate in filter(None, homes):
        program = Path(candidate, "bin", "java") if Path(candidate).is_dir() else Path(candidate)
        if (home := _supported_home(program)) is not None:
            return home
    raise UserError(
        "Spark needs Java 17, 21 or 25: install one, such as Temurin 21, and set JAVA_HOME to it."
    )


def _supported_home(program: Path) -> Path | None:
    try:
        answer = subprocess.run([program, "-XshowSettings:properties", "-version"], capture_output=True)
    except OSError:
        return None
    properties = dict(re.findall(r"^\s*([\w.]+) = (.*?)\s*$", os.fsdecode(answer.stderr), re.MULTILINE))
    supported = properties.get("java.specification.version") in JAVA_VERSIONS
    return Path(properties["java.home"]) if supported else None


def spark_home() -> Path:
    """The folder of the installed pyspark."""
    spec = importlib.util.find_spec("pyspark")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


def delta_jars(object_store: bool = False) -> list[Path]:
    """Delta's jars, and the S3 connector's if asked, without those that Spark bundles."""
    bundled = {_artifact(jar) for jar in (spark_home() / "jars").glob("*.jar")}
    jars = resolve(DELTA) + (resolve(S3_CONNECTOR) if object_store else [])
    return [jar for jar in jars if _artifact(jar) not in bundled]


def _artifact(jar: Path) -> str:
    return re.split(r"-\d", jar.name)[0]


def resolve(coordinates: str) -> list[Path]:
    """The jars of `group:artifact:version[:classifier]`, from Maven Central on first use."""
    folder = cache_folder() / "jars" / coordinates.replace(":", "_")
    if not folder.exists():
        print(f"Downloading {coordinates} (once)...", file=sys.stderr)
        folder.parent.mkdir(exist_ok=True)
        # The folder appears whole or not at all.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _download(coordinates, Path(scratch))
            try:
                Path(scratch, "jars").rename(folder)
            except OSError:
                if not folder.exists():  # otherwise another process was faster
                    raise
    return sorted(folder.glob("*.jar"))


def _download(coordinates: str, scratch: Path) -> None:
    ivy = next((spark_home() / "jars").glob("ivy-*.jar"))
    command = [str(java_home() / "bin" / "java"), "-jar", str(ivy), "-error", "-cache", "ivy"]
    (scratch / "ivy.xml").write_text(_ivy_module(*coordinates.split(":")))
    command += ["-ivy", "ivy.xml", "-types", "jar", "bundle"]
    command += ["-retrieve", "jars/[artifact]-[revision](-[classifier]).[ext]"]
    if mirror := os.environ.get("ADNOUN_IVY_SETTINGS"):
        command += ["-settings", os.path.abspath(mirror)]
    answer = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if answer.returncode:
        detail = "\n".join((answer.stdout + answer.stderr).strip().splitlines()[-6:])
        raise UserError(
            f"Could not download {coordinates} from Maven Central. Run `adnoun fetch` on a machine that "
            f"reaches it, and copy {cache_folder()} here.\n{redact(detail)}"
        )


def _ivy_module(group: str, artifact: str, version: str, classifier: str = "") -> str:
    """An artifact with its dependencies, or the one jar of it that has a classifier."""
    only = f'<artifact name="{artifact}" type="jar" m:classifier="{classifier}"/>' if classifier else ""
    return f"""<ivy-module version="2.0" xmlns:m="http://ant.apache.org/ivy/maven">
      <info organisation="adnoun" module="jars"/>
      <dependencies>
        <dependency org="{group}" name="{artifact}" rev="{version}"
          conf="default->{"master" if classifier else "default"}">{only}</dependency>
      </dependencies>
    </ivy-module>"""
