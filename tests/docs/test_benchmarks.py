"""The benchmarks take too long for the tests, but they must at least follow the code's renames."""

import ast
import pkgutil

import pytest

from support.manual import ROOT


@pytest.mark.parametrize("path", sorted((ROOT / "benchmarks").glob("*.py")), ids=lambda path: path.stem)
def test_all_that_a_benchmark_imports_from_adnoun_exists(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("adnoun"):
            for imported in node.names:
                pkgutil.resolve_name(f"{node.module}.{imported.name}")
