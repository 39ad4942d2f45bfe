"""The few operations on rows from which the study is built. Spark has them, and so has `in_memory`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol, TypeVar

import pyarrow as pa

# Rows that may be too many for one process: a DataFrame on Spark, and a table in memory.
Rows = Any
Shared = TypeVar("Shared")


class Passes(Protocol):
    """Each function is given Arrow rows and returns rows of `schema`. It may run in another process."""

    def phase(self, name: str, description: str) -> AbstractContextManager[None]:
        """Time a block of the work, and show its progress."""

    def share(self, value: Shared) -> Callable[[], Shared]:
        """A way for functions to get a large value, which is sent to each worker once."""

    def share_folder(self, folder: Path) -> Callable[[], Path]:
        """A way for functions to get a copy of a folder's files."""

    def count_words(self) -> pa.Table:
        """The `COUNTS` of the quotation marks and of at least the commonest words."""

    def scan(self, columns: list[str], function: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> Rows:
        """Apply a function to some columns of the corpus's sentences, a batch at a time."""

    def spread(self, table: pa.Table) -> Rows:
        """A table's rows, divided among the workers."""

    def map(self, rows: Rows, function: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> Rows:
        """Apply a function to each batch."""

    def group(
        self, sides: Sequence[Rows], key: str, function: Callable[..., pa.Table], schema: pa.Schema, size: int
    ) -> Rows:
        """For each of about `size` values of `key`, apply a function to its rows on one side, or on two."""

    def unnest(self, rows: Rows, column: str) -> Rows:
        """The rows that a column of lists of structs holds."""

    def join_up(self, first: Rows, second: Rows) -> Rows:
        """The rows of both, which have the same columns."""

    def keep(self, rows: Rows) -> Rows:
        """The same rows, computed only once however often they are used."""

    def totals(self, rows: Rows, keys: list[str], counts: list[str]) -> pa.Table:
        """The sums of the columns `counts` for each value of the `keys`."""

    def collect(self, rows: Rows, schema: pa.Schema) -> pa.Table:
        """Some columns, in this process. Their size must not grow with the corpus."""
