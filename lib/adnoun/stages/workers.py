"""Where a step's tasks run. On Spark each batch of them is a job of its own, and many jobs run at once."""

import json
import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from adnoun.core.pair_batches import SCHEMA
from adnoun.core.tasks import Call, LargeResult, Workers
from adnoun.core.this_process import in_this_process
from adnoun.counts.stored import CountsShare
from adnoun.settings.own_models import own_modules
from adnoun.spark.scratch import ScratchFile, scratch_folder, store_value
from adnoun.spark.table_files import read_share, write_file
from adnoun.stages.job import Job
from adnoun.workspace.store import DataFile, rows_a_group

# Spark's event log has, under this property, each job's tasks and those that they waited for.
TASKS_PROPERTY = "adnoun.tasks"
_MOST_JOBS = 1024
_ROWS_A_SHARE = 4_000_000
# What a worker's last task loaded. It is kept for the next task, if one comes within so many seconds.
_last_loaded: list[dict[LargeResult, Any]] = []
_KEEP_SECONDS = 5


def task_workers(job: Job, tables: Sequence[str], on_driver: bool) -> AbstractContextManager[Workers]:
    """Workers whose `storage.write` puts a file into one of these tables, and returns it and its columns."""
    store = job.tables().store
    for table in tables:
        store.claim(table)
    write = partial(_write, {table: store.location(table) for table in tables}, job.attempt)
    if on_driver:
        return in_this_process(write, one_thread=bool(job.settings.chaining.own_models))
    return _on_spark(job, write)


def counts_shares(job: Job) -> list[CountsShare]:
    """The table `counts`, in shares that one task each can sum."""
    uris, _ = job.tables().files("counts")
    shares = math.ceil(job.tables().dataset("counts").count_rows() / len(uris) / _ROWS_A_SHARE)
    return [partial(read_share, uri, SCHEMA.names, share, shares) for uri in uris for share in range(shares)]


def _write(
    locations: Mapping[str, str], attempt: str, table: str, key: str, rows: pa.Table
) -> tuple[DataFile | None, pa.Schema]:
    size = rows_a_group(rows)
    groups = (rows.slice(first, size) for first in range(0, len(rows), size))
    return write_file(locations[table], f"{key}-{attempt}", groups), rows.schema


@dataclass(frozen=True)
class _WorkspaceStorage:
    folder: str
    write: Callable[[str, str, pa.Table], Any]

    def store(self, value: Any) -> ScratchFile:
        return store_value(self.folder, value)


class _SparkWorkers:
    def __init__(self, job: Job, storage: Any, threads: ThreadPoolExecutor) -> None:
        self.storage, self._job, self._threads = storage, job, threads
        self._context, self._tag = job.spark.sparkContext, f"adnoun-{job.rows_key}"
        self._running: set[Future[list[Any]]] = set()

    @property
    def slots(self) -> int:
        """Asked anew each time, as executors come and go. Jobs that wait keep every core busy."""
        return min(2 * self._job.partitions, _MOST_JOBS)

    def submit(self, calls: list[Call]) -> Future[list[Any]]:
        from pyspark import cloudpickle, inheritable_thread_target

        # Spark pickles its data by reference, which would leave a user's own classes behind.
        batch = cloudpickle.dumps((self.storage, calls))

        def run() -> list[Any]:
            self._context.addJobTag(self._tag)
            self._context.setLocalProperty(TASKS_PROPERTY, json.dumps({c.name: c.after for c in calls}))
            self._context.setJobDescription(", ".join(dict.fromkeys(c.function.__name__ for c in calls)))
            return self._job.in_tasks(_run_batch, [batch])[0]

        future = self._threads.submit(inheritable_thread_target(self._job.spark)(run))
        self._running = {future, *(each for each in self._running if not each.done())}
        return future

    def cancel(self) -> None:
        """End the jobs that are left after a failure. One may still be on its way to Spark."""
        while wait(self._running, timeout=0.1).not_done:
            self._context.cancelJobsWithTag(self._tag)


def _run_batch(batch: bytes) -> list[Any]:
    from pyspark import cloudpickle

    storage, calls = cloudpickle.loads(batch)
    try:
        loaded = _last_loaded.pop()
    except IndexError:
        loaded = {}
    with threadpool_limits(1):  # BLAS would round differently with another number of threads
        results = [call.run(storage, loaded) for call in calls]
    pa.default_memory_pool().release_unused()
    _last_loaded.append(loaded)
    forgetting = threading.Timer(_KEEP_SECONDS, _last_loaded.clear)
    forgetting.daemon = True
    forgetting.start()
    return results


@contextmanager
def _on_spark(job: Job, write: Callable[[str, str, pa.Table], Any]) -> Iterator[Workers]:
    from pyspark import cloudpickle

    models = [model.instance for model in job.settings.chaining.own_models]
    with ExitStack() as stack:
        # The code of users' models goes with the tasks, since the executors may not have their modules.
        for module in {module for model in models for module in own_modules(model)}:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        folder = stack.enter_context(scratch_folder(job.tables().store, job.rows_key))
        threads = stack.enter_context(ThreadPoolExecutor(_MOST_JOBS))
        workers = _SparkWorkers(job, _WorkspaceStorage(folder, write), threads)
        stack.callback(workers.cancel)
        yield workers
