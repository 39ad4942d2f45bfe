"""Ctrl-C, a killed driver and a full disk, in a real process."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from adnoun.workspace import Workspace
from support.servers import wait_until
from support.small_study import ADNOUN, contents, run_process
from support.whole_study import SETTINGS, STEPS, write_whole_study

FAULTS = {"ctrl-c": 130, "kill": -signal.SIGKILL, "full disk": 2}


@pytest.fixture(scope="module")
def reference(tmp_path_factory, study):
    folder = tmp_path_factory.mktemp("reference")
    write_whole_study(folder)
    return folder, contents(study(folder, SETTINGS))


@pytest.fixture
def disk(tmp_path, request):
    """A folder for the workspace: a small file system of its own, where the test must fill it."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if request.node.callspec.params["fault"] != "full disk":
        yield folder
        return
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def survivors(session):
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def has_python_workers(driver):
    for child in psutil.Process(driver).children(recursive=True):
        with suppress(psutil.Error):  # Spark's launcher leaves a zombie
            if "pyspark.daemon" in child.cmdline():
                return True
    return False


def interrupt(command, step, fault, disk):
    """Run until the step is under way on Spark, then cause the fault. Returns what was printed after it."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as driver:
        assert f"{step}\n" in driver.stderr
        if fault == "full disk":
            with suppress(OSError), open(disk / "ballast", "wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(4096))
        else:
            wait_until(lambda: has_python_workers(driver.pid), "Spark's workers")
            time.sleep(0.2)
            if fault == "ctrl-c":
                os.killpg(driver.pid, signal.SIGINT)
            else:
                driver.kill()
        printed = driver.stderr.read()
    assert driver.returncode == FAULTS[fault], printed
    wait_until(lambda: not survivors(driver.pid), "the JVM and its workers to end", seconds=30)
    (disk / "ballast").unlink(missing_ok=True)
    return printed


def test_ctrl_c_ends_a_run_quietly_and_the_next_run_finishes(study, tmp_path):
    conf = write_whole_study(tmp_path)
    command = [*ADNOUN, "corpus", conf, "--set", "tracking.enabled=false"]
    assert "Traceback" not in interrupt(command, "corpus", "ctrl-c", tmp_path)
    assert "finished" not in [run.status for run in Workspace(tmp_path / "work").runs()]
    undisturbed = study(tmp_path, SETTINGS, "workspace=undisturbed", stage="corpus")
    assert contents(study(tmp_path, SETTINGS, stage="corpus")) == contents(undisturbed)


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_leaves_earlier_results_whole_and_the_next_run_finishes(
    reference, disk, study, tmp_path, fault
):
    folder, expected = reference
    workspace = f"workspace={disk}/work"
    (tmp_path / "counts.csv").write_text("adjective,noun,year,count\ncold,war,1950,3\n")
    earlier = study(tmp_path, '[counts]\nsources = ["counts.csv"]', workspace, "name=earlier")
    before = contents(earlier)
    command = [*ADNOUN, "run", folder / "study.toml", "--set", workspace, "--set", "tracking.enabled=false"]
    for step in STEPS:
        printed = interrupt(command, step, fault, disk)
        assert fault == "kill" or "Traceback" not in printed, printed
        assert fault != "full disk" or "disk is full" in printed
        latest = Workspace(disk / "work").run()
        assert (latest.id, contents(latest)) == (earlier.id, before)
    assert contents(study(folder, SETTINGS, workspace)) == expected


@pytest.mark.slow
def test_two_runs_at_once_finish_right_or_are_refused(reference, tmp_path):
    folder, expected = reference
    command = [*ADNOUN, "run", folder / "study.toml", "--set", f"workspace={tmp_path}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        assert "corpus\n" in first.stderr
        assert "is being written by process" in run_process(*command, status=2).stderr
        first.stderr.read()
    assert first.returncode == 0
    assert contents(Workspace(tmp_path).run()) == expected
