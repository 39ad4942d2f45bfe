"""Whether the rows that a ledger names are still there. A user may delete a table, or some of its files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from adnoun.workspace.store import OUTPUT, TableStore


@dataclass(frozen=True)
class _TableState:
    created: float  # in seconds since 1970
    damaged: set[str]  # the keys of outputs that have lost a file


class StoredRows:
    """Looks at each table once, so make a new one after writing."""

    def __init__(self, store: TableStore) -> None:
        self._store = store
        self._states: dict[str, _TableState | None] = {}

    def has(self, table: str, keys: Collection[str], finished: datetime) -> bool:
        """Whether a table has all the rows under these keys, of an output that was finished at that time."""
        if table not in self._states:
            self._states[table] = self._look_at(table)
        state = self._states[table]
        # A table that is newer than the output was deleted, and then made again by another step.
        return state is not None and state.created <= finished.timestamp() and state.damaged.isdisjoint(keys)

    def lost(self, tables: Mapping[str, Collection[str]], finished: datetime) -> list[str]:
        """Those of an output's tables that no longer hold all its rows."""
        return [table for table, keys in tables.items() if not self.has(table, keys, finished)]

    def _look_at(self, table: str) -> _TableState | None:
        if (delta := self._store.open(table)) is None:
            return None
        logged = {_key_and_name(uri) for uri in delta.file_uris()}
        folder = f"{self._store.root}/{table}"
        present = set(map(_key_and_name, self._store.fs.find(folder, maxdepth=2)))
        return _TableState(delta.metadata().created_time / 1000, {key for key, _ in logged - present})


def _key_and_name(path: str) -> tuple[str, str]:
    folder, name = path.split("/")[-2:]
    return folder.removeprefix(f"{OUTPUT}="), name
