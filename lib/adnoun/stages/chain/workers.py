"""The chaining study's tasks on Spark: each batch is a job of its own, and many jobs run at once."""

import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from adnoun.chaining.tasks import Call, LargeResult, Workers
from adnoun.settings.chaining import OwnModel
from adnoun.settings.own_models import own_modules
from adnoun.spark.scratch import ScratchFile, scratch_folder, store_value
from adnoun.stages.job import Job

# Spark's event log has, under this property, each job's tasks and those that they waited for.
TASKS_PROPERTY = "adnoun.tasks"
_MOST_JOBS = 1024
# What a worker's last task loaded. It is kept for the next task, if one comes within so many seconds.
_last_loaded: list[dict[LargeResult, Any]] = []
_KEEP_SECONDS = 5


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
def on_spark(job: Job, write: Callable[[str, str, pa.Table], Any]) -> Iterator[Workers]:
    """Workers on the executors, which give their rows to `write(table, key, rows)`."""
    from pyspark import cloudpickle

    models = [model.instance for model in job.settings.chaining.models if isinstance(model, OwnModel)]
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
