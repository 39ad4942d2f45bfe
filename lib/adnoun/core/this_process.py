"""Running tasks in this process, with their large values in memory."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from adnoun.core.tasks import Call, Storage, Workers

# Each thread may hold a period of its own, and Python's lock lets few of them work at once.
_MOST_THREADS = 4


@dataclass(eq=False)
class _InMemory:
    value: Any

    def load(self) -> Any:
        return self.value

    def delete(self) -> None:
        self.value = None


@dataclass(frozen=True)
class _MemoryStorage:
    write: Callable[[str, str, pa.Table], Any]

    def store(self, value: Any) -> _InMemory:
        return _InMemory(value)


@dataclass(frozen=True)
class _Threads:
    storage: Any
    slots: int
    pool: ThreadPoolExecutor

    def submit(self, calls: list[Call]) -> Future[list[Any]]:
        storage: Storage = self.storage
        return self.pool.submit(lambda: [call.run(storage, {}) for call in calls])


@contextmanager
def in_this_process(
    write: Callable[[str, str, pa.Table], Any], one_thread: bool = False
) -> Iterator[Workers]:
    """Workers that are threads, and that give their rows to `write(table, key, rows)`.

    Ask for `one_thread` where tasks call a user's code, which need not be safe to call from two.
    """
    threads = 1 if one_thread else min(os.cpu_count() or 1, _MOST_THREADS)
    # BLAS would round differently with another number of threads.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        yield _Threads(_MemoryStorage(write), threads, pool)
