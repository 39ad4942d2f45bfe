"""Whether the rows that a ledger names are still there. A user may delete a table, or some of its files."""

import math
from collections.abc import Collection, Mapping
from datetime import datetime
from posixpath import basename

from adnoun.workspace.store import TableStore, key_of


class StoredRows:
    """Checks that outputs' rows are still stored. It looks at a table once: make a new one after writing."""

    def __init__(self, store: TableStore) -> None:
        self._store = store
        self._states: dict[str, tuple[float, set[str]]] = {}

    def has(self, table: str, keys: Collection[str], finished: datetime) -> bool:
        """Whether a table has all the rows under these keys, of an output that was finished at that time."""
        if table not in self._states:
            self._states[table] = self._look_at(table)
        created, damaged = self._states[table]
        # A table that is newer than the output was deleted, and then made again by another step.
        return created <= finished.timestamp() and damaged.isdisjoint(keys)

    def lost(self, tables: Mapping[str, Collection[str]], finished: datetime) -> list[str]:
        """Those of an output's tables that no longer hold all its rows."""
        return [table for table, keys in tables.items() if not self.has(table, keys, finished)]

    def _look_at(self, table: str) -> tuple[float, set[str]]:
        """When a table was made, in seconds since 1970, and the keys of the outputs that have lost a file."""
        if (delta := self._store.open(table)) is None:
            return math.inf, set()
        found = self._store.fs.find(f"{self._store.root}/{table}", maxdepth=2)
        logged, present = ({(key_of(p), basename(p)) for p in paths} for paths in (delta.file_uris(), found))
        return delta.metadata().created_time / 1000, {key for key, _ in logged - present}
