"""Delta tables whose rows are grouped by the output that they belong to."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from deltalake import DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import TableNotFoundError
from deltalake.transaction import AddAction

from adnoun.errors import UserError
from adnoun.files import filesystem, is_remote, redact

if TYPE_CHECKING:
    import pyarrow.dataset as ds

# The partition column of every table but the two ledgers.
OUTPUT = "output"
# Small enough for Parquet's statistics to skip most of a sorted table.
_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 1 << 17, 4 << 20


@dataclass(frozen=True)
class DataFile:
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
        # deltalake refuses an http endpoint unless told; the user who names one means it.
        self._options = {"allow_http": "true"} if is_remote(uri) else None

    def location(self, table: str) -> str:
        return f"{self.uri}/{table}"

    def names(self) -> list[str]:
        """The tables that exist."""
        folders = self.fs.ls(self.root, detail=False)
        return sorted(path.rsplit("/", 1)[1] for path in folders if self.fs.exists(f"{path}/_delta_log"))

    def open(self, table: str) -> DeltaTable | None:
        if not self.fs.exists(f"{self.root}/{table}/_delta_log"):
            return None
        try:
            return DeltaTable(self.location(table), storage_options=self._options)
        except TableNotFoundError:  # its first commit never finished
            return None

    def snapshot(self, table: str, keys: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
        """The data files of these outputs, and the schema of their columns in Spark's JSON form."""
        delta = self._existing(table)
        schema = json.loads(delta.schema().to_json())
        schema["fields"] = [field for field in schema["fields"] if field["name"] != OUTPUT]
        return self._files(delta, keys), schema

    def dataset(self, table: str, keys: Sequence[str]) -> "ds.Dataset":
        """The rows of these outputs, unread."""
        import pyarrow.dataset as ds

        delta = self._existing(table)
        schema = pa.schema(field for field in pa.schema(delta.schema().to_arrow()) if field.name != OUTPUT)
        paths = [self.fs._strip_protocol(uri) for uri in self._files(delta, keys)]
        return ds.dataset(paths, schema, format="parquet", filesystem=self.fs if self._options else None)

    def rows(self, ledger: str) -> list[dict[str, Any]]:
        """All of a small, unpartitioned table."""
        from deltalake import QueryBuilder

        delta = self.open(ledger)
        if delta is None:
            return []
        return pa.table(QueryBuilder().register("ledger", delta).execute("select * from ledger")).to_pylist()

    def append(self, table: str, rows: pa.Table) -> None:
        """Commit rows that the driver holds. They carry their output's key, unless the table is a ledger."""
        group = min(_ROW_GROUP_ROWS, 1 + _ROW_GROUP_BYTES * len(rows) // max(rows.nbytes, 1))
        write_deltalake(
            self.location(table),
            rows,
            mode="append",
            schema_mode="merge",
            partition_by=[OUTPUT] if OUTPUT in rows.column_names else None,
            storage_options=self._options,
            writer_properties=WriterProperties(compression="SNAPPY", max_row_group_size=group),
        )

    def create(self, table: str, schema: pa.Schema) -> None:
        """Make sure that there is a table of outputs with these columns."""
        if self.open(table) is None:
            self.append(table, schema.append(pa.field(OUTPUT, pa.string())).empty_table())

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
        return set() if delta is None else {partition[OUTPUT] for partition in delta.partitions()}

    def delete(self, table: str, keys: Iterable[str], column: str = OUTPUT) -> None:
        # Keys are our own hexadecimal fingerprints, never users' text.
        if listed := ", ".join(f"'{key}'" for key in keys):
            self._existing(table).delete(f"{column} in ({listed})")

    def _existing(self, table: str) -> DeltaTable:
        return DeltaTable(self.location(table), storage_options=self._options)

    @staticmethod
    def _files(delta: DeltaTable, keys: Sequence[str]) -> list[str]:
        return sorted(delta.file_uris(file_pruning_predicate=[(OUTPUT, "in", list(keys))])) if keys else []
