"""Which stored outputs a study can use again."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any

from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import is_remote
from adnoun.io.content_ids import content_ids
from adnoun.io.listing.walking import InputFile
from adnoun.pipeline.plan import REVISIONS, Step, outline
from adnoun.settings import Settings
from adnoun.workspace import Output, Run, Workspace
from adnoun.workspace.stored_rows import StoredRows

_WORK = attrgetter("name", "needs", "settings")


class StoredOutputs:
    """Finds outputs to use again, among those that the workspace held when this object was made."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._settings = workspace, settings
        self._ledger, self._rows = workspace.outputs(), StoredRows(workspace.store)

    def current(self, step: Step, earlier: Mapping[str, Output]) -> Output | None:
        """The output that this step would give after these earlier ones, if it is stored and whole."""
        upstream = {name: earlier[name].key for name in step.needs}
        output = self._ledger.get(step.key(upstream)) or self._of_format_1(step, upstream)
        if output is None or (output.skipped and not step.optional) or self.lost_tables(output):
            return None
        return output

    def all_current(self, steps: Iterable[Step], known: Mapping[str, Output]) -> dict[str, Output]:
        """By step, the outputs that are `known` already or that `current` finds in the workspace."""
        found: dict[str, Output] = {}
        for step in steps:
            is_ready = all(name in found for name in step.needs)
            if output := known.get(step.name) or (is_ready and self.current(step, found)):
                found[step.name] = output
        return found

    def lost_tables(self, output: Output) -> list[str]:
        return self._rows.lost(output.tables, output.created)

    def _of_format_1(self, step: Step, upstream: Mapping[str, str]) -> Output | None:
        """An output stored by release 0.1.0. Its key held paths, so we compare settings and inputs."""
        for run in self._runs_of_format_1 if REVISIONS[step.name] == 1 else ():
            output = run.outputs.get(step.name)
            if (
                output is not None
                and output.revision is None
                and not output.missing
                and all(name in run.outputs and run.outputs[name].key == upstream[name] for name in upstream)
                and _WORK(step) in map(_WORK, outline(run.settings))
                and self._has_same_inputs(step, output)
            ):
                return output
        return None

    @cached_property
    def _runs_of_format_1(self) -> list[Run]:
        is_old = any(output.revision is None and output.inputs for output in self._ledger.values())
        return self._workspace.runs() if is_old else []

    def _has_same_inputs(self, step: Step, output: Output) -> bool:
        if len(step.inputs) != len(output.inputs):
            return False
        pairs = list(zip(step.inputs, output.inputs, strict=True))
        if step.name != "ingest":
            return all(_is_same_file(file, then) for file, then in pairs)
        # Google's own files have kept their keys. Several others may overlap, which format 1 never checked.
        if all(file.version == then["version"] for file, then in pairs):
            return True
        (file, then), counts = pairs[0], self._settings.counts
        key_then = fingerprint(then["uri"], file.size, _modified(file), counts.years, counts.encoding)
        return len(pairs) == 1 and key_then == then["version"]


def _is_same_file(file: InputFile, then: Mapping[str, Any]) -> bool:
    if is_remote(file.uri):
        return [file.version] == content_ids([InputFile(**then, name=file.name)])
    now = (os.path.basename(file.uri), file.size, _modified(file))
    return now == (os.path.basename(then["uri"]), then["size"], then["version"])


def _modified(file: InputFile) -> str:
    return "" if is_remote(file.uri) else str(os.path.getmtime(file.uri))
