"""Running a study: building each stale step, and then publishing the run."""

import importlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from adnoun.core.console import log
from adnoun.core.errors import NotEnoughData
from adnoun.core.urls import is_remote
from adnoun.pipeline.plan import REVISIONS, Step, is_brief, plan, wanted
from adnoun.pipeline.reuse import StoredOutputs
from adnoun.settings import Settings
from adnoun.spark.engine import Engine
from adnoun.spark.session import explain_failure
from adnoun.stages.job import Job
from adnoun.workspace import Output, Run, Workspace
from adnoun.workspace.lease import Lease
from adnoun.workspace.records import now
from adnoun.workspace.workspace import OUTPUTS, RUNS

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def run_study(
    settings: Settings,
    stage: str | None = None,
    spark: "SparkSession | None" = None,
    while_spark_starts: Callable[[], object] | None = None,
) -> Run:
    """Bring a study, or a stage and what it needs, up to date. Spark starts only if there is work.

    Returns the new run, or the latest one if a new run would only repeat it.
    """
    steps = plan(settings, stage)
    chosen = wanted(steps, stage)
    workspace = Workspace(settings.workspace, create=True)
    with Lease(workspace.store) as lease:
        for ledger in (RUNS, OUTPUTS):  # a user's own table of that name stops the run before its work
            workspace.store.claim(ledger)
        run = _UnpublishedRun(settings, stage or "run", workspace, lease)
        with Engine(settings, workspace.store, spark, is_brief(steps), while_spark_starts) as engine:
            for step in steps:
                if step.name in chosen:
                    run.bring_up_to_date(step, engine)
        return run.publish(steps)


class _UnpublishedRun:
    """A run in progress: it gathers each step's output, and then publishes them together."""

    def __init__(self, settings: Settings, command: str, workspace: Workspace, lease: Lease) -> None:
        self.settings, self.command, self.workspace, self.lease = settings, command, workspace, lease
        self.started = now()
        self.stored = StoredOutputs(workspace, settings)
        self.outputs: dict[str, Output] = {}

    def bring_up_to_date(self, step: Step, engine: Engine) -> None:
        upstream = {name: self.outputs[name] for name in step.needs}
        if output := self.stored.current(step, upstream):
            log.print(f"{step.name}: {'skipped' if output.skipped else 'current'}", style="dim")
        else:
            log.print(step.name, style="bold")
            key = step.key({name: earlier.key for name, earlier in upstream.items()})
            blank = Output(key, step.name, inputs=step.versions(), revision=REVISIONS[step.name])
            blank.workspace = self.workspace.uri if not is_remote(self.workspace.uri) else None
            job = Job(self.settings, self.workspace, self.lease, engine, upstream, blank)
            try:
                _build(step, job)
                if not job.output.missing:
                    step.require_unchanged_inputs()
                self.lease.check()
                [output] = self.workspace.record([job.output])
            except BaseException as error:
                explained = explain_failure(error)
                self._publish_failure(step, explained or error)
                if explained:
                    raise explained from None
                raise
        self.outputs[step.name] = output

    def publish(self, steps: list[Step]) -> Run:
        """Add the run to the workspace and return it, or return the latest run if that is the same."""
        # A single stage's run also shows the study's other results, where they are current.
        outputs = self.stored.all_current(steps, self.outputs)
        settings = self.settings.public()
        for latest in self.workspace.runs()[-1:]:
            if (latest.outputs, latest.stored_settings, latest.status) == (outputs, settings, "finished"):
                return latest
        self.lease.check()
        return self.workspace.publish(settings, self.command, outputs, self.started)

    def _publish_failure(self, step: Step, error: BaseException) -> None:
        reason = (str(error).strip() or type(error).__name__)[:2000]
        # On a full disk even this may fail, and the cause matters more.
        with suppress(Exception):
            self.lease.check()
            settings = self.settings.public()
            self.workspace.publish(settings, self.command, self.outputs, self.started, reason, step.name)


def _build(step: Step, job: Job) -> None:
    """Fill the job's output, or mark it as skipped if the step is optional and the data cannot feed it."""
    began, output = time.monotonic(), job.output
    lack = next((earlier.skipped for earlier in job.upstream.values() if earlier.skipped), None)
    try:
        if lack:
            raise NotEnoughData(lack)
        importlib.import_module(f"adnoun.stages.{step.name}").build(job)
    except Exception as error:
        failure = explain_failure(error)
        if not (step.optional and isinstance(failure, NotEnoughData)):
            raise
        output.tables, output.skipped = {}, str(failure)
        if not lack:
            job.note(f"Skipped the step {step.name}. {failure}")
    output.seconds, output.created = time.monotonic() - began, now()
    log.print("  skipped" if output.skipped else f"  done in {output.seconds:.1f} s", style="dim")
