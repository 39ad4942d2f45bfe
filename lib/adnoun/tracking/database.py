"""The SQLite database in which MLflow keeps a workspace's runs.

MLflow records the absolute path of each run's files (its artifacts), and has no call to change one. So after
a workspace has moved, the paths are corrected in SQL.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from adnoun.core.errors import UserError
from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import is_remote
from adnoun.io.cache import cache_folder

RUN_TAG = "adnoun.run_id"
ARTIFACTS = "mlflow-artifacts"
# The second is for a workspace in which the user has a file of the first name.
_NAMES = ("mlflow.db", f"{ARTIFACTS}/adnoun.db")
# In SQLite's header, it marks a database as made by adnoun.
_APPLICATION_ID = int.from_bytes(b"adnn")
_OUR_RUNS = f"select run_uuid from tags where key = '{RUN_TAG}'"


def local_folder(workspace: str) -> Path:
    """The workspace's folder, or one in the cache for it: SQLite cannot live on an object store."""
    return cache_folder() / "mlflow" / fingerprint(workspace) if is_remote(workspace) else Path(workspace)


def database_path(workspace: str) -> Path:
    """Where the workspace's own database is, or will be."""
    paths = [local_folder(workspace) / name for name in _NAMES]
    ours = [path for path in paths if _is_ours(path)]
    if not (usable := ours or [path for path in paths if not os.path.lexists(path)]):
        raise UserError(f"{paths[-1]} is not a database that adnoun can use. Move it away.")
    return usable[0]


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        # Opened as immutable, even a database with a write-ahead log gets no new file beside it.
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
            is_marked = database.execute("pragma application_id").fetchone() == (_APPLICATION_ID,)
            # Release 0.1.0 did not mark its databases.
            return is_marked or database.execute(_OUR_RUNS).fetchone() is not None
    except sqlite3.Error:
        return False


def create_database(workspace: str) -> Path:
    """The workspace's own database, made if there is none."""
    from mlflow import MlflowClient

    if (path := database_path(workspace)).exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    # MLflow refuses a database whose making was interrupted, so ours appears whole or not at all.
    with tempfile.TemporaryDirectory(prefix=".mlflow-", dir=path.parent) as scratch:
        made = Path(scratch, "mlflow.db")
        MlflowClient(f"sqlite:///{made}").search_experiments()
        with closing(sqlite3.connect(made)) as database, database:
            database.execute(f"pragma application_id = {_APPLICATION_ID}")
            # MLflow would keep the files of its experiment "Default" in the working folder.
            artifacts = (local_folder(workspace) / ARTIFACTS).as_uri()
            database.execute("update experiments set artifact_location = ?", [artifacts])
        if not path.exists():
            made.rename(path)
    return path


def relocate_artifacts(path: Path, workspace: str) -> None:
    """Point a database at the workspace's present place. Writes only if something has moved."""
    if not path.is_file():
        return
    artifacts = local_folder(workspace) / ARTIFACTS
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        # A database that several workspaces share is told only of the runs whose files are in this one.
        is_shared = not path.resolve().is_relative_to(artifacts.parent.resolve()) or not _is_ours(path)
        runs = "select run_uuid, artifact_uri from runs where artifact_uri like ?"
        for run, old in database.execute(runs, [f"file:%/{ARTIFACTS}/%/artifacts"]).fetchall():
            new = (artifacts / run / "artifacts").as_uri()
            if new != old and (not is_shared or (artifacts / run).is_dir()):
                database.execute("update runs set artifact_uri = ? where run_uuid = ?", [new, run])
        # This is where new runs' files go.
        experiments = (
            "select experiment_id, artifact_location from experiments where artifact_location like ?"
        )
        for experiment, old in database.execute(experiments, [f"file:%/{ARTIFACTS}"]).fetchall():
            has_our_runs = f"select 1 from runs where experiment_id = ? and run_uuid in ({_OUR_RUNS})"
            if old != artifacts.as_uri() and (
                not is_shared or database.execute(has_our_runs, [experiment]).fetchone()
            ):
                database.execute(
                    "update experiments set artifact_location = ? where experiment_id = ?",
                    [artifacts.as_uri(), experiment],
                )


def viewable_database(workspace: str) -> Path:
    """A database that shows the workspace's files: its own or, if that is stale and read-only, a copy."""
    path = database_path(workspace)
    try:
        relocate_artifacts(path, workspace)
    except sqlite3.Error:
        copy = cache_folder() / "mlflow" / fingerprint(workspace) / "copy.db"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        relocate_artifacts(copy, workspace)
        return copy
    return path
