"""What a step is given to do its work."""

import math
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from adnoun.core.console import log, printable
from adnoun.core.fingerprint import fingerprint
from adnoun.core.periods import Periods, study_periods
from adnoun.core.urls import redact
from adnoun.settings import Settings
from adnoun.spark.engine import Engine, map_batches, read_frame
from adnoun.spark.progress import Advance, progress
from adnoun.spark.table_files import read_share
from adnoun.workspace import Output, Workspace
from adnoun.workspace.lease import Lease
from adnoun.workspace.records import PART, Tables
from adnoun.workspace.store import OUTPUT, DataFile
from adnoun.workspace.stored_rows import StoredRows

if TYPE_CHECKING:
    import pyarrow.dataset as ds
    from pyspark.sql import DataFrame, SparkSession


class Job:
    """One step of one run. It reads the outputs that the step needs, and fills `output`."""

    def __init__(
        self,
        settings: Settings,
        workspace: Workspace,
        lease: Lease,
        engine: Engine,
        upstream: Mapping[str, Output],
        output: Output,
    ) -> None:
        self.settings, self.upstream, self.output = settings, upstream, output
        self.facts = output.facts
        self._workspace, self._store, self._engine = workspace, workspace.store, engine
        self._lease, self._attempt = lease, secrets.token_hex(3)

    @property
    def spark(self) -> "SparkSession":
        return self._engine.spark

    @property
    def cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    @property
    def partitions(self) -> int:
        """How many pieces to cut work into, unless its size calls for more."""
        return self.settings.spark.partitions or self.cores

    @property
    def rows_key(self) -> str:
        """The key of this attempt's rows. No attempt touches another's, which a run may have published."""
        return f"{self.output.key}-{self._attempt}"

    @cached_property
    def periods(self) -> Periods:
        years = (year for year, _ in self.upstream["counts"].facts["years"])
        return study_periods(years, self.settings.window, self.settings.chaining.period_length)

    def require_visible(self, uris: Iterable[str]) -> None:
        """Stop at once if the executors cannot see a local path."""
        self._engine.require_visible(uris)

    def tables(self, step: str | None = None) -> Tables:
        """The tables of one earlier step, or of all that this step needs and its own."""
        return Tables(self._store, [self.upstream[step]] if step else [*self.upstream.values(), self.output])

    def frame(self, table: str) -> "DataFrame":
        return read_frame(self.spark, self._store, table, self.tables().keys_of(table))

    def scan(
        self,
        table: str,
        columns: list[str],
        function: Callable[[pa.RecordBatch], Any],
        schema: pa.Schema,
        step: str | None = None,
    ) -> "DataFrame":
        """As `map_batches` on some columns of a table, but each task reads its own rows, past the JVM."""
        uris, _ = self._store.snapshot(table, self.tables(step).keys_of(table))
        shares = math.ceil(self.partitions / max(len(uris), 1))

        def batches(tasks: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
            for file, share in (divmod(task, shares) for task in tasks["id"].to_pylist()):
                yield from read_share(uris[file], columns, share, shares)

        count = len(uris) * shares
        return map_batches(self.spark.range(count, numPartitions=max(count, 1)), function, schema, batches)

    def arrow(
        self, table: str, columns: list[str] | None = None, filter: "ds.Expression | None" = None
    ) -> pa.Table:
        return self.tables().arrow(table, columns, filter)

    def write(self, table: str, rows: "DataFrame | pa.Table") -> None:
        """Add rows to this step's output. No reader sees them before the run is published."""
        key = self.rows_key
        if isinstance(rows, pa.Table):
            self._append(table, rows.append_column(OUTPUT, pa.repeat(key, rows.num_rows)))
        else:
            from pyspark.sql import functions

            self._append(table, rows.withColumn(OUTPUT, functions.lit(key)))
        self.output.tables[table] = [key]

    def finished_parts(self, keys: Iterable[str]) -> dict[str, dict[str, Any]]:
        """The facts of those parts that this run or an earlier one has finished, and that are still whole."""
        ledger, stored = self._workspace.outputs(), StoredRows(self._store)
        parts = (ledger[key] for key in keys if key in ledger)
        return {part.key: part.facts for part in parts if not stored.lost(part.tables, part.created)}

    def begin_parts(self, table: str, schema: pa.Schema, keys: Sequence[str]) -> str:
        """Make a table ready for these parts, and return the URI under which tasks put their files."""
        self._lease.check()
        # An interrupted attempt may have committed a part's file without marking the part as finished.
        self._store.delete(table, self._store.keys(table) & set(keys))
        self._store.create(table, schema)
        return self._store.location(table)

    def finish_parts(
        self, table: str, facts: Mapping[str, dict[str, Any]], files: Sequence[DataFile] = ()
    ) -> None:
        """Commit the parts' files, then mark the parts as finished. Only then do their rows count."""
        self._lease.check()
        self._store.add_files(table, files)
        filled = {file.key for file in files}
        self._workspace.record(
            Output(key, PART, {table: [key]} if key in filled else {}, facts[key]) for key in facts
        )

    def use_parts(self, table: str, keys: Sequence[str]) -> None:
        """Make these finished parts this step's rows of a table."""
        self.output.tables[table] = list(keys)

    def mark_incomplete(self, missing: Iterable[str]) -> None:
        """Store the output under another key, so that the next run tries the missing inputs again.

        Call it before `write`.
        """
        self.output.missing = sorted(map(redact, missing))
        self.output.key = fingerprint(self.output.key, self.output.missing)

    def note(self, text: str) -> None:
        """Tell the user something that the report should say too."""
        self.output.notes.append(redact(text))
        log.print(f"  {printable(redact(text))}", style="dim")

    def metric(self, name: str, value: float | None, step: int = 0) -> None:
        """A figure for MLflow. An undefined one has no point to plot."""
        if value is not None and math.isfinite(value):
            self.output.metrics.append((name, float(value), int(step)))

    def progress(self, description: str, total: float | None = None) -> AbstractContextManager[Advance]:
        return progress(self._engine, description, total)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Add a block's wall time to the fact `seconds`, under this name."""
        began, seconds = time.perf_counter(), self.facts.setdefault("seconds", {})
        yield
        seconds[name] = round(seconds.get(name, 0) + time.perf_counter() - began, 3)

    @contextmanager
    def phase(self, name: str, description: str) -> Iterator[None]:
        """A block that is timed, with a bar that follows Spark's tasks."""
        with self.timed(name), self.progress(description):
            yield

    def _append(self, table: str, rows: "DataFrame | pa.Table") -> None:
        self._store.claim(table)
        (self._store if isinstance(rows, pa.Table) else self._engine).append(table, rows)
