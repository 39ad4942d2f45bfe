import json
import subprocess
import sys
from pathlib import Path

import pytest
from mlflow import MlflowClient

from adnoun.tracking import log_run, tracking_uri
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
        assert "settings.json" in [artifact.path for artifact in client.list_artifacts(logged.info.run_id)]


KILLED_WHILE_MAKING_THE_DATABASE = """
import os, sys
from sqlalchemy import Engine, event
from adnoun.tracking import prepare_tracking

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
