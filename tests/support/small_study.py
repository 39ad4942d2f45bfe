"""A study small enough to run many times, and ways to look at it from outside."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from adnoun.cli import main

COUNTS_STUDY = """
[counts]
sources = ["counts.csv"]
[chaining]
models = ["baseline", "prototype"]
"""
ADNOUN = [sys.executable, "-m", "adnoun"]


def write_counts(path, seed=0):
    """Three decades in which 60 nouns draw on 40 adjectives, mostly those of their own group."""
    random = np.random.default_rng(seed)
    lines = ["adjective,noun,year,count"]
    for year in (1800, 1810, 1820):
        for noun in range(60):
            for adjective in range(40):
                if random.random() < (0.5 if adjective % 4 == noun % 4 else 0.08):
                    lines.append(f"adj{adjective},noun{noun},{year},{random.integers(1, 9)}")
    Path(path).write_text("\n".join(lines))


def command(capsys, *arguments, status=0):
    """Run a command in this process, and return what it printed."""
    capsys.readouterr()
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    printed = capsys.readouterr()
    assert exit.value.code == status, printed.err
    return printed


def states(capsys, *arguments):
    return {
        row["step"]: row["state"] for row in json.loads(command(capsys, "status", *arguments, "--json").out)
    }


def run_process(*arguments, status=0, environment=None, **options):
    done = subprocess.run(
        list(map(str, arguments)),
        capture_output=True,
        text=True,
        env=os.environ | (environment or {}),
        **options,
    )
    assert done.returncode == status, done.stderr[-4000:]
    return done


def contents(run, tables=None):
    """A run's rows, in an order and to a precision that do not depend on how they were computed."""

    def rounded(value):
        if isinstance(value, float):
            return round(value, 5)
        return [rounded(item) for item in value] if isinstance(value, list) else value

    def rows(table):
        listed = run.arrow(table).to_pylist()
        return sorted(
            json.dumps({name: rounded(row[name]) for name in sorted(row)}, default=str) for row in listed
        )

    return {table: rows(table) for table in tables or run.keys}
