"""Logging a stored run to MLflow. Everything comes from the workspace, so a run can be logged at any time."""

import json
import logging
import os
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from adnoun.console import log
from adnoun.errors import UserError
from adnoun.files import cache_folder, is_remote, redact
from adnoun.fingerprint import fingerprint
from adnoun.workspace import Run

if TYPE_CHECKING:
    from mlflow import MlflowClient

RUN_TAG = "adnoun.run_id"
_DATABASE = "mlflow.db"
# MLflow's limit.
_PARAMETER_CHARACTERS = 6000


def tracking_uri(workspace: str) -> str:
    """MLFLOW_TRACKING_URI, or else SQLite in the workspace."""
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{_local_folder(workspace) / _DATABASE}"


def _local_folder(workspace: str) -> Path:
    if not is_remote(workspace):
        return Path(workspace)
    # SQLite cannot live on an object store.
    folder = cache_folder() / "mlflow" / fingerprint(workspace)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def log_or_warn(run: Run, *artifacts: Path) -> None:
    """Log a run. If MLflow is down, the results stand all the same."""
    try:
        log_run(run, *artifacts)
    except UserError as error:
        log.print(str(error), style="yellow")


def log_run(run: Run, *artifacts: Path) -> str:
    """Log a run unless it is there already, add these files to it, and return MLflow's id for it."""
    uri = tracking_uri(run.store.uri)
    try:
        prepare_tracking(run.store.uri)
        from mlflow import MlflowClient

        client = MlflowClient(uri)
        experiment = _experiment(client, run)
        logged = client.search_runs([experiment], f"tags.`{RUN_TAG}` = '{run.id}' and status = 'FINISHED'")
        mlflow_id = logged[0].info.run_id if logged else _log(client, experiment, run)
        for artifact in artifacts:
            client.log_artifact(mlflow_id, str(artifact))
    except Exception as error:  # HTTP, SQL and storage clients each raise their own kinds
        cause = str(error).strip().partition("\n")[0][:200]
        raise UserError(
            redact(
                f"Could not log to MLflow at {uri} ({cause}). The results are stored: log them later with "
                f"`adnoun log --workspace {run.store.uri} --run {run.id}`."
            )
        ) from error
    return mlflow_id


def prepare_tracking(workspace: str) -> None:
    """Import MLflow and make the workspace's own database. Both take a while, and neither needs a network."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    # By default MLflow retries a dead server for minutes, and prints addresses with their passwords.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    from mlflow import MlflowClient

    logging.getLogger("alembic").setLevel(logging.ERROR)
    if os.environ.get("MLFLOW_TRACKING_URI") or (database := _local_folder(workspace) / _DATABASE).exists():
        return
    # MLflow refuses a database whose making was interrupted, so ours appears whole or not at all.
    with tempfile.TemporaryDirectory(prefix=".mlflow-", dir=database.parent) as scratch:
        MlflowClient(f"sqlite:///{scratch}/{_DATABASE}").search_experiments()
        if not database.exists():
            Path(scratch, _DATABASE).rename(database)


def _experiment(client: "MlflowClient", run: Run) -> str:
    name = run.stored_settings["tracking"]["experiment"]
    if existing := client.get_experiment_by_name(name):
        return existing.experiment_id
    # A database alone would put artifacts in the working folder; a server has a place of its own.
    is_database = client.tracking_uri.startswith("sqlite:")
    artifacts = (_local_folder(run.store.uri) / "mlflow-artifacts").as_uri() if is_database else None
    return client.create_experiment(name, artifacts)


def _log(client: "MlflowClient", experiment: str, run: Run) -> str:
    from mlflow.entities import Metric, Param

    started, ended = (int(moment.timestamp() * 1000) for moment in (run.started, run.ended))
    tags = {RUN_TAG: run.id, "adnoun.workspace": redact(run.store.uri), "adnoun.command": run.command}
    tags |= {f"adnoun.output.{step}": output.key for step, output in run.outputs.items()}
    mlflow_id = client.create_run(experiment, started, tags, run.name).info.run_id
    parameters = {_safe(name): value for name, value in run.flat_settings.items()}
    metrics = [
        Metric(_safe(name), value, ended, step)
        for output in run.outputs.values()
        for name, value, step in [*output.metrics, (f"seconds/{output.step}", output.seconds, 0)]
    ]
    listed = [Param(name, value[:_PARAMETER_CHARACTERS]) for name, value in parameters.items()]
    client.log_batch(mlflow_id, metrics, listed)
    with tempfile.TemporaryDirectory() as folder:
        _write_artifacts(run, Path(folder))
        client.log_artifacts(mlflow_id, folder)
    client.set_terminated(mlflow_id, end_time=ended)
    return mlflow_id


def _write_artifacts(run: Run, folder: Path) -> None:
    inputs = {step: output.inputs for step, output in run.outputs.items() if output.inputs}
    for name, content in {"settings": run.stored_settings, "inputs": inputs, "notes": run.notes}.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=2))
    if "pooled" in run.keys:
        from adnoun.report.catalogue import save_score_charts

        save_score_charts(run, folder / "charts")


def _safe(name: str) -> str:
    """A name that MLflow accepts, though it may hold a user's name for a set or a model."""
    return re.sub(r"[^\w\-. /]|\.{2,}|/{2,}", "_", name)[:250]
