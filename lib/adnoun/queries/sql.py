"""The answers of `Tables.sql`, read into memory as a table or as rows."""

from functools import lru_cache
from typing import Any

import pyarrow as pa

from adnoun.workspace.store import OUTPUT
from adnoun.workspace.tables import Tables

Row = dict[str, Any]


def select(run: Tables, table: str, query: str, **values: Any) -> pa.Table:
    return run.sql(table, query, **values).read_all()


def rows(run: Tables, table: str, query: str, **values: Any) -> list[Row]:
    return select(run, table, query, **values).to_pylist()


@lru_cache(maxsize=32)
def whole(run: Tables, table: str) -> list[Row]:
    """All of a small table, not to be changed; nothing if the run has no such table."""
    if table not in run.keys:
        return []
    return rows(run, table, f'select * except ({OUTPUT}) from "{table}"')
