"""The command line must start at once."""

import sys

from support.small_study import run_process


def test_the_command_line_starts_without_the_heavy_libraries():
    imported = run_process(sys.executable, "-c", "import sys, adnoun.cli; print(*sys.modules)").stdout.split()
    assert not set(imported) & {"numpy", "pyarrow", "pydantic", "fsspec"}
