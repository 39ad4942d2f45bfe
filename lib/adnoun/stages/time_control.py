"""The step `time_control`: the chaining study beside the same data with its history removed."""

from functools import partial

import pyarrow as pa

from adnoun.chaining.time_control.similarity import undated_vectors
from adnoun.chaining.time_control.study import SCHEMA, TimeControl
from adnoun.chaining.verdict import verdict
from adnoun.core.errors import NotEnoughData
from adnoun.settings.vectors import MAIN
from adnoun.spark.driver_limits import fits_driver
from adnoun.stages.authors import author_shares
from adnoun.stages.chain import vector_sources
from adnoun.stages.job import Job
from adnoun.stages.workers import counts_shares, task_workers
from adnoun.workspace.facts import ChainFacts, CountsFacts, EmbedFacts

# Of more rows than these, a sample of the nouns is taken. Rows by document or year repeat their pairs, and
# cost less each than rows by period. A task holds them all, and must keep within 2 GB.
_MOST_ROWS, _MOST_ROWS_A_PERIOD = 6_000_000, 500_000
_METRICS = ("historical", "p_value", "lasting_pairs", "control_lasting_pairs", "ratio", "control_ratio")


def build(job: Job) -> None:
    study = ChainFacts.load(job.upstream)
    if not study.periods:
        raise NotEnoughData("The chaining study scored no period.")
    by_author = author_shares(job)
    rows = job.tables().dataset("document_pairs" if by_author else "counts").count_rows()
    share_of_nouns = min(1.0, _most_rows(job, bool(by_author)) / rows)
    is_given = EmbedFacts.load(job.upstream).sources[MAIN].method not in ("ppmi", "word2vec")
    undated = partial(undated_vectors, vector_sources(job)[MAIN] if is_given else None)
    control = TimeControl(
        job.periods, study.periods, _sets(job, study), job.settings.chaining, undated, share_of_nouns
    )
    with (
        task_workers(job, [], fits_driver(job.settings, chained_counts=rows)) as workers,
        job.progress("Shuffling the dates", 1) as advance,
    ):
        found = control.run(by_author or counts_shares(job), workers, advance)
    for row in found:
        change = verdict([], [], row).change
        row |= {"outcome": change.outcome, "verdict": str(change)}
        for name in _METRICS:
            job.metric(f"time_control/{name}/{row['set']}/{row['novelty']}", row[name])
    job.write("time_control", pa.Table.from_pylist(found, SCHEMA))
    if share_of_nouns < 1:
        job.note(f"The control for time took a sample of {share_of_nouns:.1%} of the nouns.")


def _most_rows(job: Job, is_text: bool) -> int:
    periods = job.periods
    years = sum(
        periods.first_year <= year <= periods.last_year for year, _ in CountsFacts.load(job.upstream).years
    )
    return _MOST_ROWS if is_text else min(_MOST_ROWS, _MOST_ROWS_A_PERIOD * years)


def _sets(job: Job, study: ChainFacts) -> dict[str, list[str] | None]:
    """The words that the study chose for each set, or None for the set of all adjectives."""
    listed = job.tables().arrow("adjective_sets").to_pylist() if "adjective_sets" in job.tables().keys else []
    return {
        name: None if facts.kind == "all" else [row["adjective"] for row in listed if row["set"] == name]
        for name, facts in study.sets.items()
    }
