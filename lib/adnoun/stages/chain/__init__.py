"""The step `chain`: the chaining study. The driver plans and publishes, and tasks do all the rest.

`parts` commits each predicted period, and finds those that an earlier run has committed.
"""

import time
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.chaining.costs import PeriodSize, require_room
from adnoun.chaining.evaluation import noun_scores
from adnoun.chaining.inputs import PeriodVectors
from adnoun.chaining.study import ChainingResults, ChainingStudy, Progress
from adnoun.counts.languages import refuse_english_sets
from adnoun.settings.vectors import MAIN
from adnoun.spark.driver_limits import fits_driver
from adnoun.spark.progress import Advance
from adnoun.spark.table_files import read_files
from adnoun.stages.chain.parts import PeriodParts
from adnoun.stages.job import Job
from adnoun.stages.workers import counts_shares, task_workers
from adnoun.vectors.space import SCHEMA, Vectors
from adnoun.workspace.facts import CountsFacts, EmbedFacts


def build(job: Job) -> None:
    refuse_english_sets(job.settings, CountsFacts.load(job.upstream).language)
    settings, tables = job.settings.chaining, job.tables()
    rows, vectors = tables.dataset("counts").count_rows(), tables.dataset("vectors").count_rows()
    study = ChainingStudy(counts_shares(job), _sources(job), job.periods, settings)
    is_small = fits_driver(job.settings, chained_counts=rows, chained_vectors=vectors)
    _refuse_too_many_nouns(job, study.planned.predicted[-1] - job.periods.length)
    # Only pairs from texts can be set beside the idiom study's phrases.
    novel_pairs = job.settings.counts_texts
    large = {"predictions": settings.depth, "novel_pairs": novel_pairs, "noun_scores": True}
    parts = PeriodParts(job)
    with (
        task_workers(job, [noun_scores.TABLE, *filter(large.get, large)], is_small) as workers,
        job.progress("Predicting periods", 1) as advance,
    ):
        results = study.run(workers, parts, _progress(advance), novel_pairs)
    parts.use(results.parts)
    _record(job, results)


def _sources(job: Job) -> dict[str, PeriodVectors]:
    uris, _ = job.tables().files("vectors")
    return {
        name: PeriodVectors(source.periods, partial(_read_vectors, uris, name), source.looks_back)
        for name, source in EmbedFacts.load(job.upstream).sources.items()
    }


def _read_vectors(uris: list[str], source: str, period: int, role: str) -> Vectors:
    vectors = Vectors.from_arrow(read_files(uris, SCHEMA, _rows_of(source, period, [role, "word"])), role)
    pa.default_memory_pool().release_unused()
    return vectors


def _rows_of(source: str, period: int, roles: list[str]) -> pc.Expression:
    return (pc.field("source") == source) & (pc.field("period") == period) & pc.field("role").isin(roles)


def _refuse_too_many_nouns(job: Job, period: int) -> None:
    """Before anything is read. The study checks again once it knows its adjectives and pairs."""
    nouns = job.tables().dataset("vectors").count_rows(_rows_of(MAIN, period, ["noun", "word"]))
    dimensions = EmbedFacts.load(job.upstream).sources[MAIN].dimensions
    require_room([PeriodSize(nouns, nouns, 0, 0, 0, dimensions)], job.settings.chaining)


def _progress(advance: Advance) -> Progress:
    began, share_done, shown = None, 0.0, 0

    def show(share: float, finished: int, periods: int) -> None:
        nonlocal began, share_done, shown
        began, share_done, text = began or time.monotonic(), share_done + share, None
        if finished != shown:
            shown, text = finished, f"Predicted {finished} of {periods} periods"
            if share_done and finished < periods:
                minutes = (time.monotonic() - began) * (1 / share_done - 1) / 60
                text += f", about {max(1, round(minutes))} min left"
        advance(share, text)

    return show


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
