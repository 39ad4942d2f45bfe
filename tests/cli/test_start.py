"""The direction of imports, which keeps the maths free of Spark and the reading commands quick."""

import sys

from support.small_study import run_process

IMPORT_ALL = """
import importlib, pkgutil, sys
for name in sys.argv[1:]:
    package = importlib.import_module(f"adnoun.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_only_stages_import_spark_and_only_tracking_imports_mlflow():
    packages = ["ngrams", "corpus", "vectors", "chaining", "idioms", "workspace", "queries", "report"]
    imported = set(run_process(sys.executable, "-c", IMPORT_ALL, *packages).stdout.split())
    assert "adnoun.chaining.study" in imported
    assert not imported & {"pyspark", "mlflow", "adnoun.stages"}


def test_the_command_line_starts_without_the_heavy_libraries():
    imported = run_process(sys.executable, "-c", "import sys, adnoun.cli; print(*sys.modules)").stdout.split()
    assert not set(imported) & {"numpy", "pyarrow", "pydantic", "fsspec"}
