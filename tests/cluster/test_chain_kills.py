"""The driver, or an executor, is killed in each predicted period."""

import signal

import pytest

from adnoun.workspace import Workspace
from adnoun.workspace.records import PART
from support.small_study import ADNOUN, COUNTS_STUDY, contents, run_process, write_counts
from support.two_executors import submit

pytestmark = pytest.mark.slow

PERIODS = [1810, 1820, 1830]
SETTINGS = COUNTS_STUDY.replace('"prototype"', '"prototype", "ranker", "killing:Killing"')
MODEL = """
import time
from pathlib import Path

import psutil

import adnoun.chaining.study, adnoun.core.tasks
from adnoun.chaining.models.paper import Baseline

# Each period is then handed out and committed by itself, as a large one is.
adnoun.chaining.study.SECONDS_A_COMMIT = adnoun.core.tasks._SECONDS_A_BATCH = 0
FOLDER = Path(__file__).parent


class Killing(Baseline):
    name = "killing"

    def score(self, fitted, block, bandwidth):
        period = block.past.period + 10
        (FOLDER / f"scored-{period}").touch()
        if (order := FOLDER / f"kill-{period}").exists():
            time.sleep(3)  # for the periods before it to end
            executor = next(each for each in psutil.Process().parents() if each.name() == "java")
            victim = executor.parent() if order.read_text() == "driver" else executor
            order.unlink()
            victim.kill()
            time.sleep(60)
        return super().score(fitted, block, bandwidth)
"""


@pytest.fixture
def expected(tmp_path):
    write_counts(tmp_path / "counts.csv")
    (tmp_path / "killing.py").write_text(MODEL)
    (tmp_path / "study.toml").write_text(SETTINGS + "[tracking]\nenabled = false\n[spark]\npartitions = 2")
    run_process(*ADNOUN, "chain", "study.toml", "--set", "workspace=undisturbed", cwd=tmp_path)
    return contents(Workspace(tmp_path / "undisturbed").run())


def test_a_killed_driver_repeats_no_finished_period(tmp_path, expected):
    finished = set()
    for period in [*PERIODS, None]:
        for mark in tmp_path.glob("scored-*"):
            mark.unlink()
        (tmp_path / f"kill-{period}").write_text("driver")
        run_process(*ADNOUN, "chain", "study.toml", cwd=tmp_path, status=-signal.SIGKILL if period else 0)
        assert not any((tmp_path / f"scored-{each}").exists() for each in finished)
        outputs = Workspace(tmp_path / "work").outputs().values()
        finished = {output.facts.get("period") for output in outputs if output.step == PART} - {None}
        assert finished >= {each for each in PERIODS if each < (period or 9999)}
    assert contents(Workspace(tmp_path / "work").run()) == expected


def test_killed_executors_change_no_table(tmp_path, expected):
    for period in PERIODS:
        (tmp_path / f"kill-{period}").write_text("executor")
    submit("chain", "study.toml", cwd=tmp_path)
    assert not list(tmp_path.glob("kill-*"))
    assert contents(Workspace(tmp_path / "work").run()) == expected
