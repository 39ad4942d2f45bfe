"""The rows of the two ledgers, `outputs` and `runs`."""

import glob
import json
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from adnoun.core.dotted_names import flattened
from adnoun.core.errors import UserError
from adnoun.core.urls import is_remote, redact, redact_values
from adnoun.workspace.store import TableStore
from adnoun.workspace.stored_rows import StoredRows
from adnoun.workspace.tables import Tables

if TYPE_CHECKING:
    from adnoun.settings import Settings

# The step of an output that is a part.
PART = "part"


def now() -> datetime:
    return datetime.now(UTC)


@dataclass
class Output:
    """What one step made, or one reusable part of a step, such as a shard's pairs."""

    key: str
    step: str
    # For each table, the values of its column `output` that hold this output's rows.
    tables: dict[str, list[str]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    metrics: list[tuple[str, float, int]] = field(default_factory=list)
    inputs: list[dict[str, Any]] = field(default_factory=list)
    # The keys of the parts that it was made of, where `tables` does not name them.
    parts: list[str] = field(default_factory=list)
    skipped: str | None = None
    # Inputs that the user allowed the step to go without.
    missing: list[str] = field(default_factory=list)
    # The step's number in `plan.REVISIONS`. Workspaces of format 1 do not record it.
    revision: int | None = None
    # The folder that the workspace was in, which tells where `inputs` lie after a move.
    workspace: str | None = None
    seconds: float = 0.0
    created: datetime = field(default_factory=now)

    def named_keys(self) -> set[str]:
        """The keys of all that must stay for this output: its own, its parts' and its rows'."""
        return {self.key, *self.parts}.union(*self.tables.values())

    def to_row(self) -> dict[str, Any]:
        details = dict(vars(self))
        row = {name: details.pop(name) for name in ("key", "step", "created")}
        # Facts often hold NumPy values.
        return row | {"details": json.dumps(details, default=lambda value: value.tolist())}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return cls(row["key"], row["step"], created=row["created"], **json.loads(row["details"]))


class Run(Tables):
    """One execution of a study or a stage, and the outputs that it used."""

    def __init__(self, store: TableStore, row: dict[str, Any], ledger: dict[str, Output]) -> None:
        self.id: str = row["run_id"]
        self.name: str = row["name"]
        self.command: str = row["command"]
        self.status: Literal["finished", "failed"] = row["status"]
        self.failed_step: str = row["failed_step"]
        # Release 0.1.0 could store a password that held a slash.
        self.error: str = redact(row["error"])
        self.started: datetime = row["started"]
        self.ended: datetime = row["ended"]
        self.stored_settings: dict[str, Any] = redact_values(json.loads(row["settings"]))
        named = json.loads(row["outputs"])
        self.outputs = {step: ledger[key] for step, key in named.items() if key in ledger}
        super().__init__(store, (output.tables for output in self.outputs.values()))
        self._stored = StoredRows(store)

    def keys_of(self, table: str) -> list[str]:
        keys = super().keys_of(table)
        for output in self.outputs.values():
            if table in output.tables and not self._stored.has(table, output.tables[table], output.created):
                raise UserError(
                    f"The table {table} of run {self.id} has been deleted from {self.store.uri}, wholly or "
                    "in part. Run the study again to rebuild it."
                )
        return keys

    @cached_property
    def settings(self) -> "Settings":
        """The run's settings, with their paths as they lie now if the study's folder has been moved."""
        from adnoun.settings import Settings

        stored = self.relocated(self.stored_settings) | {"workspace": self.store.uri}
        # Before there was a choice of memory, texts had the paper's too.
        return Settings.model_validate(stored | {"chaining": {"memory": "last"} | stored["chaining"]})

    def inputs(self) -> dict[str, dict[str, Any]]:
        """The size and version of each file that the run read, by the place where it lies now."""
        return {
            self.relocated(file["uri"], output.workspace): file
            for output in self.outputs.values()
            for file in output.inputs
        }

    def relocated(self, value: Any, then: str | None = None) -> Any:
        """A stored value, in which each path that has moved along with the workspace is the new one."""
        then, now = then or self.stored_settings["workspace"], self.store.uri
        if then == now or is_remote(then) or is_remote(now):
            return value
        if isinstance(value, dict):
            return {name: self.relocated(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self.relocated, value))
        if isinstance(value, str) and os.path.isabs(value):
            moved = os.path.normpath(os.path.join(now, os.path.relpath(value, then)))
            if os.path.exists(moved) or next(glob.iglob(moved, recursive=True), None):
                return moved
        return value

    @property
    def flat_settings(self) -> dict[str, str]:
        """The stored settings as text, under dotted names."""
        return {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in flattened(self.stored_settings).items()
            if value is not None
        }

    @property
    def notes(self) -> list[str]:
        return [note for output in self.outputs.values() for note in output.notes]

    def __repr__(self) -> str:
        return f"<Run {self.id} of {self.name}: {', '.join(self.keys)}>"
