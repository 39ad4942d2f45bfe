"""Reading sources on the executors, biggest first, and committing them as they finish.

All tasks belong to one Spark job, so no core waits for a commit. Each reports through an accumulator, which
the driver watches while the job runs.
"""

import time
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

from rich.filesize import decimal

from adnoun.core.errors import UserError
from adnoun.core.wording import indented
from adnoun.counts.count_tables import read_count_table
from adnoun.io.cache import fetched_path
from adnoun.io.decompression import Damaged
from adnoun.io.web.transfer import Unreachable
from adnoun.ngrams.reading import read_shard
from adnoun.ngrams.sources import Source, has_changed
from adnoun.stages.ingest.one_source import PAIRS, SCHEMA, Outcome, Reader, write_source

if TYPE_CHECKING:
    from adnoun.stages.job import Job

# Count tables of up to so many bytes in all are read faster than a JVM starts.
DRIVER_BYTES = 64 << 20
# Starting a task costs as much as scanning a few megabytes, so small files share one.
_TASK_BYTES = 16 << 20
_POLL_SECONDS = 0.2
_CONNECTIONS = 16


def store_count_tables(job: "Job", tables: list[Source]) -> None:
    """A fault in a table is the user's to mend, so it stops the run."""
    if not tables:
        return
    read = partial(read_count_table, years=job.settings.counts.years, encoding=job.settings.counts.encoding)
    small = sum(table.size or DRIVER_BYTES for table in tables) < DRIVER_BYTES
    if small and not job.settings.spark.partitions:
        table_uri = job.begin_parts(PAIRS, SCHEMA, [table.key for table in tables])
        outcomes = [write_source(table, table.location, read, table_uri) for table in tables]
        commit(job, outcomes)
        errors = [outcome.error for outcome in outcomes if outcome.error]
    else:
        errors = list(_store(job, tables, read, "Count tables").values())
    if errors:
        raise errors[0]


def store_shards(job: "Job", shards: list[Source]) -> dict[Source, str]:
    """Returns why each shard that could not be read could not."""
    if not shards:
        return {}
    counts = job.settings.counts
    read = partial(read_shard, years=counts.years, retry_policy=counts.retry_policy)
    errors = _store(job, shards, read, "Shards")
    garbled = [shard for shard, error in errors.items() if isinstance(error, Damaged) and shard.is_streamed]
    if garbled and counts.retries:
        errors = {shard: error for shard, error in errors.items() if shard not in garbled}
        errors |= _store(job, garbled, read, "Damaged shards, again")
    return {shard: _explain(shard, error) for shard, error in errors.items()}


def _explain(shard: Source, error: UserError) -> str:
    if not isinstance(error, Damaged) or shard.location == shard.uri:
        return str(error)
    # `fetch` would take its copy for current, and never mend it.
    fetched_path(shard.uri).unlink()
    return f"{error} This copy of {shard.name} has been removed: run `adnoun fetch` again."


def _store(job: "Job", sources: list[Source], read: Reader, kind: str) -> dict[Source, UserError]:
    job.require_visible(source.location for source in sources)
    table_uri = job.begin_parts(PAIRS, SCHEMA, [source.key for source in sources])
    total = sum(source.size or 0 for source in sources)
    outcomes: list[Outcome] = []
    began = committed_at = time.monotonic()
    committed = 0
    with (
        job.progress(f"{kind}: {len(sources):,} to read, {decimal(total)}", total or 1) as advance,
        closing(_run_tasks(job, sources, read, table_uri)) as arrivals,
    ):
        for arrived in arrivals:
            outcomes += arrived
            if arrived:
                advance(_size(arrived), f"{kind}: {_status(outcomes, len(sources), total, began)}")
            if time.monotonic() - committed_at >= job.settings.counts.commit_seconds:
                commit(job, outcomes[committed:])
                committed, committed_at = len(outcomes), time.monotonic()
            if arrived and _network_is_down(outcomes, job.cores):
                break
        commit(job, outcomes[committed:])
    tried = {outcome.source for outcome in outcomes}
    return {outcome.source: outcome.error for outcome in outcomes if outcome.error} | {
        source: UserError(f"Not tried, since the network seems to be down: {source.name}")
        for source in sources
        if source not in tried
    }


def commit(job: "Job", outcomes: Sequence[Outcome]) -> None:
    """A source that changed meanwhile may have given rows of neither version, so it stops the run."""
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        changes = list(pool.map(lambda one: _is_changed(job, one), outcomes))
    sound = [one for one, changed in zip(outcomes, changes, strict=True) if not (changed or one.error)]
    facts = {outcome.source.key: outcome.facts for outcome in sound}
    job.finish_parts(PAIRS, facts, [outcome.file for outcome in sound if outcome.file])
    if any(changes):
        names = sorted(outcome.source.name for outcome in compress(outcomes, changes))
        raise UserError(
            f"These sources changed or vanished while they were read, and are not stored:{indented(names)}\n"
            "Run again once nothing is writing to them."
        )


def _is_changed(job: "Job", outcome: Outcome) -> bool:
    # A remote source that failed has its own message, and asking again could take minutes.
    failed = outcome.error is not None and outcome.source.is_streamed
    return not failed and has_changed(outcome.source, job.settings.counts)


def _size(outcomes: Sequence[Outcome]) -> int:
    return sum(outcome.source.size or 0 for outcome in outcomes)


def _status(outcomes: Sequence[Outcome], sources: int, total: int, began: float) -> str:
    """A bar's own estimate looks back for seconds, and minutes can pass between two big shards."""
    done = _size(outcomes)
    minutes = round((time.monotonic() - began) * (total - done) / done / 60) if done else 0
    left = f", about {minutes // 60} h {minutes % 60} min left" if minutes else ""
    return f"{len(outcomes):,} of {sources:,}, {decimal(done)} of {decimal(total)}{left}"


def _network_is_down(outcomes: Sequence[Outcome], cores: int) -> bool:
    latest = outcomes[-2 * cores :]
    return sum(isinstance(outcome.error, Unreachable) for outcome in latest) == 2 * cores


def pack(sources: Sequence[Source], cores: int) -> Iterator[list[Source]]:
    """The sources of each task, in order."""
    enough = min(_TASK_BYTES, sum(source.size or 0 for source in sources) / (4 * cores))
    task: list[Source] = []
    size = 0.0
    for source in sources:
        task.append(source)
        size += enough if source.size is None else source.size
        if size >= enough:
            yield task
            task, size = [], 0
    if task:
        yield task


def _run_tasks(
    job: "Job", sources: list[Source], read: Reader, table_uri: str
) -> Generator[list[Outcome], None, None]:
    """The outcomes that are new at each look, one for each source. Closing this cancels the tasks."""
    context = job.spark.sparkContext
    reports = context.accumulator([], _Concatenation())  # type: ignore[arg-type, var-annotated]
    tasks = [[(source, source.location) for source in task] for task in pack(sources, job.cores)]
    tag = f"adnoun-{uuid.uuid4()}"

    def read_sources(task: list[tuple[Source, str]]) -> list[Outcome]:
        outcomes = [write_source(source, location, read, table_uri) for source, location in task]
        reports.add(outcomes)
        return outcomes

    def run() -> list[Outcome]:
        context.addJobTag(tag)
        return context.parallelize(tasks, len(tasks)).flatMap(read_sources).collect()

    seen: set[Source] = set()
    with ThreadPoolExecutor(1) as thread:
        running, ended = thread.submit(run), False
        try:
            while not ended:
                ended = bool(wait([running], _POLL_SECONDS).done)
                known = running.result() if ended else reports.value
                new = {outcome.source: outcome for outcome in known if outcome.source not in seen}
                seen.update(new)
                yield list(new.values())
        finally:
            while not running.done():  # the job may not have started yet, so ask until it has stopped
                context.cancelJobsWithTag(tag)
                wait([running], _POLL_SECONDS)


class _Concatenation:
    def zero(self, _: list[Outcome]) -> list[Outcome]:
        return []

    def addInPlace(self, earlier: list[Outcome], later: list[Outcome]) -> list[Outcome]:
        return earlier + later
