import signal
import subprocess
import sys

import pytest
from deltalake import DeltaTable

from support import doomed_run
from support.servers import wait_until
from support.shards import as_counts, google_study, name_2012, publish

KEYS = [f"h{letter}" for letter in "abcdefghijkl"]
MID_STREAM = "while a shard is half read"


def kill_and_resume(moments, site, study, folder):
    expected = publish(site, KEYS)
    for number, key in enumerate(KEYS):
        site.faults[name_2012(key)] = [["cut", 503, "stall"][number % 3], "slow", "cut", *["slow"] * 9]
    settings = google_study(site, KEYS) + "commit_seconds = 0"
    (folder / "study.toml").write_text(settings)
    for moment in moments:
        before = len(site.requests)
        driver = subprocess.Popen([sys.executable, doomed_run.__file__, moment, folder / "study.toml"])
        if moment == MID_STREAM:
            wait_until(
                lambda n=before: any(m == "GET" and "2gram" in name for m, name, _ in site.requests[n:]),
                moment,
            )
            driver.kill()
        assert driver.wait(300) == -signal.SIGKILL, moment

    run = study(folder, settings, stage="ingest")
    assert as_counts(run.arrow("pairs")) == as_counts(run.arrow("counts")) == expected
    assert run.arrow("totals").num_rows == 2
    # Nor does the table itself, as another Delta reader sees it, hold a row twice.
    assert DeltaTable(folder / "work" / "pairs").to_pyarrow_dataset().count_rows() == len(expected)


def test_a_killed_run_resumes(site, study, tmp_path):
    kill_and_resume(["with files committed but not marked"], site, study, tmp_path)


@pytest.mark.slow
def test_a_run_killed_at_ten_moments_resumes(site, study, tmp_path):
    moments = list(doomed_run.MOMENTS)
    moments.insert(2, MID_STREAM)
    kill_and_resume(moments, site, study, tmp_path)
