import json
import os
import shutil
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from mlflow import MlflowClient

from adnoun.core.errors import UserError
from adnoun.tracking.log import log_run, tracking_uri
from adnoun.workspace import Workspace
from support.servers import free_ports, mlflow_server
from support.small_study import COUNTS_STUDY, command, write_counts


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracked study")
    write_counts(folder / "counts.csv")
    return folder


def test_a_run_is_logged_once_inside_the_workspace(folder, study):
    run = study(folder, COUNTS_STUDY, "tracking.enabled=true")
    client = MlflowClient(tracking_uri(run.store.uri))
    assert client.tracking_uri == f"sqlite:///{folder}/work/mlflow.db"
    mlflow_id = log_run(run)
    [logged] = client.search_runs([client.get_experiment_by_name("adnoun").experiment_id])
    assert (logged.info.run_id, logged.data.params["chaining.threshold"]) == (mlflow_id, "2")

    scores = [
        row
        for row in run.arrow("scores").to_pylist()
        if (row["model"], row["novelty"]) == ("prototype", "strict")
    ]
    history = client.get_metric_history(mlflow_id, "precision/all/strict/prototype")
    assert {point.step: point.value for point in history} == pytest.approx(
        {row["period"]: row["precision"] for row in scores}
    )

    [inputs] = (folder / "work" / "mlflow-artifacts").rglob("inputs.json")
    assert Path(json.loads(inputs.read_text())["ingest"][0]["uri"]).name == "counts.csv"
    assert len(list(inputs.parent.rglob("*.svg"))) >= 2


def test_results_outlast_a_dead_server_and_are_logged_later(folder, study, tmp_path, monkeypatch, capsys):
    [port] = free_ports(1)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://someone:hunter2@127.0.0.1:{port}")
    run = study(folder, COUNTS_STUDY, "tracking.enabled=true", "name=remote")
    printed = capsys.readouterr()
    assert "adnoun log" in printed.err
    assert "hunter2" not in printed.err + printed.out
    assert run.arrow("scores").num_rows > 0

    with mlflow_server(tmp_path, port) as address:
        assert "hunter2" not in "".join(command(capsys, "log", "-w", folder / "work"))
        client = MlflowClient(address)
        [logged] = client.search_runs([client.get_experiment_by_name("adnoun").experiment_id])
        assert logged.data.tags["adnoun.run_id"] == run.id
        log_run(run, folder / "counts.csv")
        names = {artifact.path for artifact in client.list_artifacts(logged.info.run_id)}
        assert {"settings.json", "counts.csv"} <= names


KILLED_WHILE_MAKING_THE_DATABASE = """
import os, sys
from sqlalchemy import Engine, event
from adnoun.tracking.log import prepare_tracking

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "ADD COLUMN" in statement:
        os._exit(9)

prepare_tracking(sys.argv[1])
"""


def test_a_kill_while_the_database_is_made_does_not_stop_later_logging(study, tmp_path):
    write_counts(tmp_path / "counts.csv")
    run = study(tmp_path, COUNTS_STUDY, stage="ingest")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MAKING_THE_DATABASE, run.store.uri])
    assert killed.returncode == 9

    mlflow_id = log_run(run)
    assert MlflowClient(tracking_uri(run.store.uri)).get_run(mlflow_id).data.tags["adnoun.run_id"] == run.id


@pytest.fixture(scope="module")
def original(tmp_path_factory, study):
    """A workspace with one logged run."""
    folder = tmp_path_factory.mktemp("original")
    write_counts(folder / "counts.csv")
    study(folder, COUNTS_STUDY, "tracking.enabled=true", stage="ingest")
    return folder / "work"


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "sent to é")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def only_run(workspace, experiment="adnoun"):
    client = MlflowClient(tracking_uri(str(workspace)))
    [logged] = client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
    return client, logged.info


@pytest.mark.parametrize("is_marked", [True, False], ids=["new", "of 0.1.0"])
def test_a_copy_shows_its_own_files_and_leaves_the_original_alone(original, copy, is_marked):
    if not is_marked:
        with closing(sqlite3.connect(copy / "mlflow.db")) as database:
            database.execute("pragma application_id = 0")
    before = contents(original)
    (page := copy.parent / "report.html").write_text("<p>")
    log_run(Workspace(copy).run(), page)
    client, logged = only_run(copy)
    assert logged.artifact_uri == f"{copy.as_uri()}/mlflow-artifacts/{logged.run_id}/artifacts"
    assert {"report.html", "settings.json"} <= set(
        os.listdir(copy / "mlflow-artifacts" / logged.run_id / "artifacts")
    )

    client.delete_run(logged.run_id)
    moved = copy.rename(copy.with_name("moved"))
    assert log_run(Workspace(moved).run()) == only_run(moved)[1].run_id != logged.run_id
    assert not copy.exists()
    assert contents(original) == before


def test_a_deleted_experiment_stays_deleted_and_logging_goes_on(copy):
    client, logged = only_run(copy)
    client.delete_experiment(logged.experiment_id)
    assert log_run(Workspace(copy).run()) == only_run(copy, "adnoun-2")[1].run_id
    assert client.get_experiment(logged.experiment_id).lifecycle_stage == "deleted"


@pytest.mark.parametrize("kind", ["notes", "MLflow's"])
def test_a_users_own_mlflow_db_is_left_alone(copy, kind):
    own = copy / "mlflow.db"
    with closing(sqlite3.connect(own)) as database:
        database.executescript("pragma application_id = 0; delete from tags")
    if kind == "notes":
        own.write_text("my notes")
    before = own.read_bytes()
    assert log_run(Workspace(copy).run()) == only_run(copy)[1].run_id
    assert own.read_bytes() == before


def test_a_read_only_copy_is_shown_but_not_logged_to(original, copy, site):
    for path in [copy, *copy.rglob("*")]:
        path.chmod(0o555)
    try:
        if os.access(copy, os.W_OK):
            pytest.skip("this user can write anywhere")
        before = contents(original)
        with pytest.raises(UserError, match="readonly"):
            log_run(Workspace(copy).run(), copy / "adnoun.json")
        assert only_run(copy)[1].artifact_uri.startswith(copy.as_uri())
        assert contents(original) == before
    finally:
        for path in [copy, *copy.rglob("*")]:
            path.chmod(0o755)


@pytest.mark.parametrize(
    "password", ["SE/KRET", "12?KRET", "S#KRET", "S@ 'KRET\"[%]", "KRET" * 99], ids=range(5)
)
def test_the_trackers_password_is_not_shown(original, site, monkeypatch, password):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", site.url.replace("//", f"//me:{password}@"))
    with pytest.raises(UserError, match="Could not log") as raised:
        log_run(Workspace(original).run())
    assert "KRET" not in "".join(traceback.format_exception(raised.value))


def test_a_sources_credentials_are_stored_nowhere(site, study, tmp_path, capsys):
    site.files["a@b.csv"] = b"adjective,noun,year,count\nhumid,air,1900,5\n"
    url = site.url.replace("//", "//me:S@ [KRET]:%@") + "/a@b.csv?token=KRET&date=20260104"
    run = study(tmp_path, f"counts.sources = '{url}'", "tracking.enabled=true", stage="ingest")
    assert run.arrow("counts")["count"].to_pylist() == [5]
    assert all(login and "KRET" in query for login, query in site.logins)
    tables = [pq.read_table(path).to_pylist() for path in (tmp_path / "work").rglob("part-*.parquet")]
    assert "/a@b.csv" in str(tables)
    assert "KRET" not in f"{tables} {capsys.readouterr()} {contents(tmp_path / 'work')}"
