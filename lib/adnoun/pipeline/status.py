"""What a workspace holds: the state of a study's steps, and how two runs differ."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

from adnoun.core.errors import UserError
from adnoun.pipeline.plan import REVISIONS, Step, outline, plan
from adnoun.pipeline.reuse import StoredOutputs
from adnoun.settings import Settings
from adnoun.workspace import Output, Run, Workspace


def step_states(settings: Settings, workspace: Workspace | None) -> list[dict[str, Any]]:
    """Each step as done, skipped, incomplete, failed, stale, unchecked or not run, with the reason."""
    if workspace is None:
        return [{"step": step.name, "state": "not run", "detail": ""} for step in plan(settings)]
    steps = [replace(step, optional=True) for step in outline(settings)]
    stored = StoredOutputs(workspace, settings)
    runs = [run for run in workspace.runs() if run.name == settings.name]
    current: dict[str, Output] = {}
    states = []
    for step in steps:
        state, detail = _state(step, stored, runs, current)
        states.append({"step": step.name, "state": state, "detail": detail})
    return states


def _state(step: Step, stored: StoredOutputs, runs: list[Run], current: dict[str, Output]) -> tuple[str, str]:
    """A step's state, and its tables or the reason. Adds its output to `current` if it can stand."""
    last = next((run.outputs[step.name] for run in reversed(runs) if step.name in run.outputs), None)
    waiting = [name for name in step.needs if name not in current]
    try:
        versions = [(file.size, file.version) for file in step.inputs]
    except UserError as error:
        if last is None:
            raise
        # A workspace that was sent without its sources still holds its results.
        if not waiting and not stored.lost_tables(last):
            current[step.name] = last
        return "unchecked", f"its inputs cannot be compared: {error}"
    if not waiting and (output := stored.current(step, current)):
        current[step.name] = output
        return ("skipped", output.skipped) if output.skipped else ("done", ", ".join(output.tables))
    if runs and runs[-1].failed_step == step.name:
        return "failed", runs[-1].error
    if last is None:
        return "not run", ""
    if waiting:
        return "stale", f"waits for {', '.join(waiting)}"
    if last.missing:
        return "incomplete", f"{len(last.missing)} inputs are missing"
    if lost := stored.lost_tables(last):
        return "stale", f"deleted from the workspace: {', '.join(lost)}"
    if (last.revision or 1) != REVISIONS[step.name]:
        return "stale", "this release of adnoun computes it differently (see CHANGELOG.md)"
    if last.revision is None:
        return "stale", "its settings, its input files or an earlier step changed"
    if versions != [(file["size"], file["version"]) for file in last.inputs]:
        return "stale", "its input files changed"
    return "stale", f"its settings or {'its tagger' if step.name == 'corpus' else 'an earlier step'} changed"


def run_summary(run: Run) -> dict[str, Any]:
    return {
        "run": run.id,
        "study": run.name,
        "command": run.command,
        "status": run.status,
        "ended": run.ended.astimezone().isoformat(" ", "seconds"),
        "seconds": round((run.ended - run.started).total_seconds()),
        "steps": ", ".join(step for step, output in run.outputs.items() if not output.skipped),
    }


def differences(first: Run, second: Run) -> list[dict[str, Any]]:
    """The settings, input files and figures in which two runs differ."""
    rows = []
    for kind, values in (("setting", attrgetter("flat_settings")), ("input", _inputs), ("figure", _figures)):
        left, right = values(first), values(second)
        rows += [
            {"kind": kind, "name": name, "first": left.get(name), "second": right.get(name)}
            for name in left | right
            if left.get(name) != right.get(name)
        ]
    return rows


def _inputs(run: Run) -> dict[str, Any]:
    return {uri: f"{file['size']} bytes, {file['version']}" for uri, file in run.inputs().items()}


def _figures(run: Run) -> dict[str, Any]:
    """Whole-study figures. Those by period are in MLflow, which plots runs side by side."""
    metrics = (metric for output in run.outputs.values() for metric in output.metrics)
    return {name: round(value, 4) for name, value, step in metrics if step == 0}
