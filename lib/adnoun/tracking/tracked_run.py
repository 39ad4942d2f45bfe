"""Running a study, and logging it once it is published."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from adnoun.core.errors import UserError
from adnoun.pipeline.run import run_study
from adnoun.settings import Settings
from adnoun.tracking.log import log_or_warn, prepare_tracking, tracking_uri
from adnoun.workspace import Run
from adnoun.workspace.records import now
from adnoun.workspace.store import TableStore

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def run_and_log(settings: Settings, stage: str | None = None, spark: "SparkSession | None" = None) -> Run:
    """Bring a study up to date with `run_study`, and log a new run to MLflow if tracking is enabled."""
    if not settings.tracking.enabled:
        return run_study(settings, stage, spark)
    began, workspace = now(), TableStore(settings.workspace).uri
    run = run_study(settings, stage, spark, partial(prepare_tracking, workspace))
    if run.started >= began:
        log_or_warn(run)
    else:
        with suppress(UserError):
            tracking_uri(workspace)  # tells a moved workspace's database where it now is
    return run
