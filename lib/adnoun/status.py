"""What a workspace holds: the state of a study's steps, and how two runs differ."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

from adnoun.plan import current_outputs, plan
from adnoun.settings import Settings
from adnoun.workspace import Run, Workspace


def step_states(settings: Settings, workspace: Workspace | None) -> list[dict[str, Any]]:
    """Each step as done, skipped, incomplete, failed, stale or not run, with the reason or its tables."""
    steps = [replace(step, optional=True) for step in plan(settings)]
    current = current_outputs(steps, workspace.outputs() if workspace else {})
    runs = [run for run in (workspace.runs() if workspace else []) if run.name == settings.name]
    failed = runs[-1] if runs and runs[-1].status == "failed" else None
    states = []
    for step in steps:
        if output := current.get(step.name):
            state, detail = (
                ("skipped", output.skipped) if output.skipped else ("done", ", ".join(output.tables))
            )
        elif failed and failed.failed_step == step.name:
            state, detail = "failed", failed.error
        elif earlier := [run.outputs[step.name] for run in runs if step.name in run.outputs]:
            state = "stale"
            if waiting := [name for name in step.needs if name not in current]:
                detail = f"waits for {', '.join(waiting)}"
            elif earlier[-1].missing:
                state, detail = "incomplete", f"{len(earlier[-1].missing)} inputs are missing"
            elif earlier[-1].inputs != step.versions():
                detail = "its input files changed"
            else:
                detail = "its settings or an earlier step changed"
        else:
            state, detail = "not run", ""
        states.append({"step": step.name, "state": state, "detail": detail})
    return states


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
    files = (file for output in run.outputs.values() for file in output.inputs)
    return {file["uri"]: f"{file['size']} bytes, {file['version']}" for file in files}


def _figures(run: Run) -> dict[str, Any]:
    """Whole-study figures. Those by period are in MLflow, which plots runs side by side."""
    metrics = (metric for output in run.outputs.values() for metric in output.metrics)
    return {name: round(value, 4) for name, value, step in metrics if step == 0}
