"""The step `chain`: the chaining study, with each period's blocks of nouns spread over Spark."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.chaining.evaluation.workers import RunTasks, Task
from adnoun.chaining.study import ChainingResults, ChainingStudy, PeriodVectors
from adnoun.counts.by_period import CountsByPeriod
from adnoun.counts.languages import refuse_english_sets
from adnoun.settings.chaining import OwnModel
from adnoun.settings.own_models import own_modules
from adnoun.stages.job import Job
from adnoun.vectors.space import Vectors
from adnoun.workspace.facts import CountsFacts, EmbedFacts

# Rows wait until there are this many, since each commit has a fixed cost.
_ROWS_A_COMMIT = 2_000_000


def build(job: Job) -> None:
    refuse_english_sets(job.settings, CountsFacts.load(job.upstream).language)
    settings = job.settings.chaining
    counts = CountsByPeriod.from_dataset(job.tables().dataset("counts"), job.periods, settings.threshold)
    study = ChainingStudy(counts, read_sources(job), settings)
    pa.default_memory_pool().release_unused()
    waiting: dict[str, list[pa.Table]] = defaultdict(list)

    def store(table: str, rows: pa.Table) -> None:
        waiting[table].append(rows)
        if sum(map(len, waiting[table])) >= _ROWS_A_COMMIT:
            job.write(table, pa.concat_tables(waiting.pop(table)))

    with _own_models_by_value(job), job.progress("Predicting periods", study.steps) as advance:
        # Only pairs from texts can be set beside the idiom study's phrases.
        results = study.run(partial(on_spark, job), store, advance, novel_pairs=job.settings.counts_texts)
    for table, parts in waiting.items():
        job.write(table, pa.concat_tables(parts))
    _record(job, results)


def read_sources(job: Job) -> dict[str, PeriodVectors]:
    dataset = job.tables("embed").dataset("vectors")

    def load(source: str, period: int, role: str) -> Vectors:
        wanted = (pc.field("source") == source) & (pc.field("period") == period)
        wanted &= pc.field("role").isin([role, "word"])
        vectors = Vectors.from_arrow(dataset.to_table(["role", "word", "vector"], wanted), role)
        pa.default_memory_pool().release_unused()
        return vectors

    return {
        name: PeriodVectors(source.periods, partial(load, name), source.looks_back)
        for name, source in EmbedFacts.load(job.upstream).sources.items()
    }


@contextmanager
def on_spark(job: Job, shared: Any) -> Iterator[RunTasks]:
    """The study's `Workers`: `shared` is broadcast, and the partitions take the tasks in turn."""
    context = job.spark.sparkContext
    broadcast = context.broadcast(shared)

    def run(tasks: Sequence[Task]) -> list[Any]:
        from pyspark import cloudpickle

        count = min(job.partitions, len(tasks))
        # Spark pickles its data by reference, which would leave a user's own classes behind.
        batches = [cloudpickle.dumps(tasks[first::count]) for first in range(count)]
        partitions = context.parallelize(batches, count)
        results = partitions.map(lambda batch: [task(broadcast.value) for task in cloudpickle.loads(batch)])
        with job.timed("scoring"):
            done = results.collect()
        return [done[number % count][number // count] for number in range(len(tasks))]

    try:
        yield run
    finally:
        broadcast.destroy()


@contextmanager
def _own_models_by_value(job: Job) -> Iterator[None]:
    """Send the code of users' models with the tasks, since the executors may not have their modules."""
    from pyspark import cloudpickle

    models = [model.instance for model in job.settings.chaining.models if isinstance(model, OwnModel)]
    modules = {module for model in models for module in own_modules(model)}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _record(job: Job, results: ChainingResults) -> None:
    for name, table in results.tables.items():
        job.write(name, table)
    job.facts.update(results.facts)
    for note in results.notes:
        job.note(note)
    for name, prefix in (("scores", ""), ("pooled", "pooled/")):
        for row in results.tables[name].to_pylist() if name in results.tables else ():
            for measure in ("precision", "js_distance", "bandwidth"):
                metric = f"{prefix}{measure}/{row['set']}/{row['novelty']}/{row['model']}"
                job.metric(metric, row.get(measure), row.get("period", 0))
