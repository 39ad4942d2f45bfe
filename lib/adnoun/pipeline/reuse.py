"""Which stored outputs a study can use again."""

import os
from collections.abc import Iterable, Mapping

from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import is_remote
from adnoun.corpus.tagger_identity import with_installed_models
from adnoun.pipeline.plan import REVISIONS, Step
from adnoun.settings import Settings
from adnoun.workspace import Output, Workspace
from adnoun.workspace.stored_rows import StoredRows


class StoredOutputs:
    """Finds outputs to use again, among those that the workspace held when this object was made."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._settings = settings
        self._ledger, self._rows = workspace.outputs(), StoredRows(workspace.store)

    def current(self, step: Step, earlier: Mapping[str, Output]) -> Output | None:
        """The output that this step would give after these earlier ones, if it is stored and whole."""
        upstream = {name: earlier[name].key for name in step.needs}
        key = step.key(upstream)
        output = self._ledger.get(key) or self._ingested_by_format_1(step)
        if output is None and step.name == "corpus":
            output = self._ledger.get(with_installed_models(key))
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

    def _ingested_by_format_1(self, step: Step) -> Output | None:
        """Release 0.1.0 made a local source's key of its path and its time, so we make that key again.

        Only a single source can stand, since that release did not check several for overlap. The other
        steps have changed since, and Google's shards have kept their keys.
        """
        if (step.name, REVISIONS[step.name], len(step.inputs)) != ("ingest", 1, 1):
            return None
        [file], counts = step.inputs, self._settings.counts
        for output in self._ledger.values() if not is_remote(file.uri) else ():
            if (output.step, output.revision, len(output.inputs)) == ("ingest", None, 1):
                [then], modified = output.inputs, str(os.path.getmtime(file.uri))
                if then["version"] == fingerprint(
                    then["uri"], file.size, modified, counts.years, counts.encoding
                ):
                    return output
        return None
