"""Reading a run's tables by SQL.

The engine inside deltalake filters and groups a large table five times faster than `pyarrow.dataset`.
"""

from functools import lru_cache
from typing import Any

import pyarrow as pa
from deltalake import QueryBuilder

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.workspace.records import Tables
from adnoun.workspace.store import OUTPUT

Row = dict[str, Any]


def stream(run: Tables, table: str, query: str, **values: Any) -> pa.RecordBatchReader:
    """Run `query` on the run's rows of `table`. Each `{name}` in it stands for a value, never for SQL."""
    own = f"select * from stored where {OUTPUT} in {_literal(run.keys_of(table))}"
    filled = query.format(**{name: _literal(value) for name, value in values.items()})
    if (delta := run.store.open(table)) is None:
        raise UserError(f"The table {table} is gone from the workspace {redact(run.store.uri)}.")
    engine = QueryBuilder().register("stored", delta)
    found = pa.RecordBatchReader.from_stream(engine.execute(f'with "{table}" as ({own}) {filled}'))
    schema = pa.schema(field.with_type(_without_views(field.type)) for field in found.schema)
    return pa.RecordBatchReader.from_batches(schema, (batch.cast(schema) for batch in found))


def select(run: Tables, table: str, query: str, **values: Any) -> pa.Table:
    return stream(run, table, query, **values).read_all()


def rows(run: Tables, table: str, query: str, **values: Any) -> list[Row]:
    return select(run, table, query, **values).to_pylist()


@lru_cache(maxsize=32)
def whole(run: Tables, table: str) -> list[Row]:
    """All of a small table, not to be changed; nothing if the run has no such table."""
    if table not in run.keys:
        return []
    return rows(run, table, f'select * except ({OUTPUT}) from "{table}"')


def _literal(value: Any) -> str:
    if isinstance(value, str):
        # In hexadecimal, no word can end the literal or depend on the dialect's escapes.
        return f"cast(X'{value.encode(errors='replace').hex()}' as varchar)" if value else "''"
    if isinstance(value, list | tuple | set):
        return f"({', '.join(map(_literal, value)) or 'null'})"
    return str(int(value))


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Few of Arrow's functions take the engine's string views."""
    if pa.types.is_list(kind):
        return pa.list_(_without_views(kind.value_type))
    return pa.string() if pa.types.is_string_view(kind) or pa.types.is_dictionary(kind) else kind
