"""Delta tables whose rows are grouped by the output that they belong to."""

import json
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from posixpath import basename
from typing import Any, NamedTuple

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, Schema, WriterProperties, write_deltalake
from deltalake.exceptions import DeltaError, TableNotFoundError
from deltalake.transaction import AddAction

from adnoun.core.accidents import explaining_os_errors
from adnoun.core.errors import UserError
from adnoun.core.urls import is_remote, redact
from adnoun.io.files import filesystem
from adnoun.io.ownership import (
    DELTA_LOG,
    LEDGER_COLUMNS,
    TABLE_MARKER,
    UNMARKED_TABLES,
    first_bytes,
    is_key_folder,
)
from adnoun.io.stores import delta_options

# The partition column of every table but the two ledgers.
OUTPUT = "output"
# Small enough for Parquet's statistics to skip most of a sorted table.
_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 1 << 17, 4 << 20
_MOVE_IT = "Move it away, or set workspace to another folder."
_WRITING = threading.RLock()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Studies that run side by side share a lease, and Delta fails one of two commits that conflict."""
    with _WRITING:
        yield


class DataFile(NamedTuple):
    """A Parquet file of one output's rows. Its path is relative to its table's folder."""

    key: str
    path: str
    size: int
    rows: int


class TableStore:
    """The tables under one folder or URI."""

    def __init__(self, uri: str) -> None:
        self.fs, self.root = filesystem(uri)
        self.uri = uri.rstrip("/") if is_remote(uri) else self.root
        # deltalake crashes on some of these, and Spark takes the others for a glob.
        if awkward := set(self.root) & set("[]{}|*?"):
            raise UserError(
                f"Delta cannot use a path that holds {min(awkward)}, as {redact(self.uri)} does. "
                "Set workspace to another folder."
            )
        self._options = delta_options(uri)
        self.is_local = not is_remote(uri)
        self._claimed: set[str] = set()

    def location(self, table: str) -> str:
        return f"{self.uri}/{table}"

    def entries(self, folder: str, kind: str) -> list[dict[str, Any]]:
        """A folder's files or subfolders, without links: adnoun makes none, so it follows or removes none."""
        with suppress(FileNotFoundError):  # an object store may still list a folder that has been emptied
            listed = self.fs.ls(f"{self.root}/{folder}".rstrip("/"), detail=True)
            return [entry for entry in listed if entry["type"] == kind and not entry.get("islink")]
        return []

    def own_tables(self) -> list[str]:
        """The tables of outputs that adnoun made here. A user's table, a copy or a link is none of them."""
        names = {basename(entry["name"]) for entry in self.entries("", "directory")} - set(LEDGER_COLUMNS)
        named_by_us = (name for name in names if name in UNMARKED_TABLES or self._marked_as(name) == name)
        return sorted(name for name in named_by_us if not self._is_foreign(name))

    @_one_at_a_time()
    def claim(self, table: str) -> None:
        """Mark a folder as one of our tables before writing to it. Stops if it holds somebody else's."""
        if table in self._claimed:
            return
        if self._is_foreign(table):
            raise self._not_ours(table)
        with explaining_os_errors(f"Cannot write {self.location(table)}"):
            try:
                self.fs.makedirs(f"{self.root}/{table}", exist_ok=True)
            except FileExistsError:
                raise self._not_ours(table) from None
            if not self._marked_as(table):
                self.fs.pipe_file(f"{self.root}/{table}/{TABLE_MARKER}", table.encode())
        self._claimed.add(table)

    def release(self, folder: str) -> None:
        """Undo `claim` of a folder that holds nothing but its marker."""
        self._claimed.discard(folder)
        self.fs.rm_file(f"{self.root}/{folder}/{TABLE_MARKER}")
        if self.is_local:
            self.fs.rmdir(f"{self.root}/{folder}")

    def open(self, table: str) -> DeltaTable | None:
        if not self.fs.exists(f"{self.root}/{table}/{DELTA_LOG}"):
            return None
        try:
            return self._existing(table)
        except TableNotFoundError:  # its first commit never finished
            return None
        except DeltaError as error:
            cause = str(error).strip().partition("\n")[0]
            raise UserError(
                redact(f"Cannot read {self.location(table)} as a Delta table ({cause}). {_MOVE_IT}")
            ) from None

    def files(self, table: str, keys: Sequence[str]) -> tuple[list[str], Schema]:
        """The URIs of these outputs' Parquet files, and the columns that they hold."""
        delta = self._existing(table)
        uris = delta.file_uris(file_pruning_predicate=[(OUTPUT, "in", list(keys))]) if keys else []
        return sorted(uris), Schema([field for field in delta.schema().fields if field.name != OUTPUT])

    def ledger_rows(self, ledger: str) -> list[dict[str, Any]]:
        """Every row of `runs` or of `outputs`. All other tables are read through `Tables`."""
        delta = self.open(ledger)
        if delta is None:
            return []
        if not _has_our_form(ledger, delta):
            raise self._not_ours(ledger)
        return run_sql(delta, "select * from stored").read_all().to_pylist()

    @_one_at_a_time()
    def append(self, table: str, rows: pa.Table) -> None:
        """Commit rows that the driver holds. They carry their output's key, unless the table is a ledger."""
        self.claim(table)
        write_deltalake(
            self.location(table),
            rows,
            mode="append",
            schema_mode="merge",
            partition_by=[OUTPUT] if OUTPUT in rows.column_names else None,
            storage_options=self._options,
            writer_properties=WriterProperties(compression="SNAPPY", max_row_group_size=rows_a_group(rows)),
        )

    @_one_at_a_time()
    def create(self, table: str, schema: pa.Schema) -> None:
        """Make sure that there is a table of outputs with these columns."""
        self.claim(table)
        delta = self.open(table)
        if delta is None or set(schema.names) - {field.name for field in delta.schema().fields}:
            self.append(table, schema.append(pa.field(OUTPUT, pa.string())).empty_table())

    @_one_at_a_time()
    def add_files(self, table: str, files: Sequence[DataFile]) -> None:
        """Commit Parquet files that tasks have put into a table's folder."""
        if not files:
            return
        delta, now = self._existing(table), int(time.time() * 1000)
        actions: list[Any] = [
            AddAction(
                file.path,
                file.size,
                {OUTPUT: file.key},
                now,
                True,
                json.dumps({"numRecords": file.rows}),
            )
            for file in files
        ]
        delta.create_write_transaction(actions, "append", delta.schema(), [OUTPUT])

    def keys(self, table: str) -> set[str]:
        """The outputs that have rows in a table."""
        delta = self.open(table)
        return set() if delta is None else _keys(delta)

    @_one_at_a_time()
    def delete(self, table: str, keys: Iterable[str], column: str = OUTPUT) -> None:
        # Keys are our own hexadecimal fingerprints, never users' text.
        if listed := ", ".join(f"'{key}'" for key in keys):
            self._existing(table).delete(f"{column} in ({listed})")

    def _marked_as(self, table: str) -> str:
        return (first_bytes(self.fs, f"{self.root}/{table}/{TABLE_MARKER}") or b"").decode(errors="replace")

    def _is_foreign(self, table: str) -> bool:
        """Whether a folder holds a Delta table of the user's, or her copy of another of ours."""
        marked_as = self._marked_as(table)
        if marked_as not in ("", table):
            return True
        try:
            delta = self.open(table)
        except UserError:
            return True
        if delta is None:
            return False
        if not _has_our_form(table, delta):
            return True
        keys = set() if marked_as else _keys(delta)
        return bool(keys) and not any(is_key_folder(f"{OUTPUT}={key}", table) for key in keys)

    def _not_ours(self, table: str) -> UserError:
        place = redact(self.location(table))
        return UserError(
            f"adnoun needs {place} for its table {table}, but did not write what is there. {_MOVE_IT}"
        )

    def _existing(self, table: str) -> DeltaTable:
        return DeltaTable(self.location(table), storage_options=self._options)


def run_sql(delta: DeltaTable, query: str) -> pa.RecordBatchReader:
    """The answer of deltalake's own engine to a query that calls the table `stored`."""
    return pa.RecordBatchReader.from_stream(QueryBuilder().register("stored", delta).execute(query))


def key_of(path: str) -> str:
    """The key of the output whose folder holds this file."""
    return path.split("/")[-2].removeprefix(f"{OUTPUT}=")


def rows_a_group(rows: pa.Table) -> int:
    """How many of these rows make a row group of a Parquet file."""
    return min(_ROW_GROUP_ROWS, 1 + _ROW_GROUP_BYTES * len(rows) // max(rows.nbytes, 1))


def _keys(delta: DeltaTable) -> set[str]:
    return {partition[OUTPUT] for partition in delta.partitions() if partition.get(OUTPUT)}


def _has_our_form(table: str, delta: DeltaTable) -> bool:
    if table in LEDGER_COLUMNS:
        return LEDGER_COLUMNS[table] <= {field.name for field in delta.schema().fields}
    return delta.metadata().partition_columns == [OUTPUT]
