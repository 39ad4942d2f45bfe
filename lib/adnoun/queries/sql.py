"""The answers of `Tables.sql`, read into memory as a table or as rows."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from adnoun.core.errors import NotEnoughData
from adnoun.workspace.store import OUTPUT
from adnoun.workspace.tables import Tables

if TYPE_CHECKING:
    import pyarrow.parquet as pq

Row = dict[str, Any]
_ROWS_A_BATCH = 1 << 17


def select(run: Tables, table: str, query: str, **values: Any) -> pa.Table:
    return run.sql(table, query, **values).read_all()


def rows(run: Tables, table: str, query: str, **values: Any) -> list[Row]:
    return select(run, table, query, **values).to_pylist()


class RowGroup(NamedTuple):
    """One group of rows in a Parquet file, which a thread can read by itself."""

    uri: str
    footer: "pq.FileMetaData"
    number: int

    def batches(
        self, run: Tables, columns: Sequence[str], words: Collection[str] = (), size: int = _ROWS_A_BATCH
    ) -> Iterator[pa.RecordBatch]:
        """Those of the `columns` that the file has. `words` stay numbered as it has them, which is quick."""
        import pyarrow.parquet as pq

        leaves = (self.footer.schema.column(place).path for place in range(self.footer.num_columns))
        encoded = [leaf for leaf in leaves if leaf.partition(".")[0] in words]
        with run.store.fs.open(self.uri, "rb") as stream:
            file = pq.ParquetFile(stream, metadata=self.footer, read_dictionary=encoded)
            wanted = [name for name in columns if name in file.schema_arrow.names]
            yield from file.iter_batches(size, [self.number], wanted)

    def read(self, run: Tables, columns: Sequence[str], words: Collection[str] = ()) -> pa.RecordBatch:
        size = self.footer.row_group(self.number).num_rows
        return pa.Table.from_batches(self.batches(run, columns, words, size)).combine_chunks().to_batches()[0]


def row_groups(run: Tables, table: str) -> Iterator[RowGroup]:
    import pyarrow.parquet as pq

    for uri in run.files(table)[0]:
        with run.store.fs.open(uri, "rb") as stream:
            footer = pq.read_metadata(stream)
        filled = (number for number in range(footer.num_row_groups) if footer.row_group(number).num_rows)
        yield from (RowGroup(uri, footer, number) for number in filled)


def encoded_batches(
    run: Tables, table: str, columns: list[str], words: Collection[str]
) -> Iterator[pa.RecordBatch]:
    for group in row_groups(run, table):
        yield from group.batches(run, columns, words)


def has_pairs(run: Tables) -> bool:
    return bool(run.keys.get("counts") or run.keys.get("pairs"))


def pair_table(run: Tables) -> str:
    """The table of the run's adjective-noun pairs. Texts without dates have no `counts`."""
    if not has_pairs(run):
        raise NotEnoughData("This run found no adjective with a noun. `adnoun check` shows what it reads.")
    return "counts" if run.keys.get("counts") else "pairs"


@lru_cache(maxsize=32)
def whole(run: Tables, table: str) -> list[Row]:
    """All of a small table, not to be changed; nothing if the run has no such table."""
    if table not in run.keys:
        return []
    return rows(run, table, f'select * except ({OUTPUT}) from "{table}"')
