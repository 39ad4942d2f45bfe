"""The step `counts`: the dated pairs in the study's vocabulary, summed over its sources."""

import math
from collections import Counter
from functools import reduce
from typing import TYPE_CHECKING

import pyarrow as pa

from adnoun.core.errors import NotEnoughData
from adnoun.core.pair_batches import SCHEMA, add_up
from adnoun.counts.summing import PairFilter, summed
from adnoun.counts.vocabulary import Vocabulary, study_vocabulary
from adnoun.spark.driver_limits import DRIVER_LIMITS, fits_driver
from adnoun.stages.job import Job
from adnoun.stages.overlaps import refuse_counts_of_the_texts
from adnoun.workspace.facts import CountsFacts

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

MatchesByYear = Counter[int | None]


def build(job: Job) -> None:
    vocabulary, tokens = study_vocabulary(job.settings), _tokens_by_year(job)
    # The corpus step writes its pairs in the study's forms; ingested ones are as they were printed.
    selections = {
        step: PairFilter(vocabulary, lemmatise=step == "ingest" and job.settings.forms == "lemma")
        for step in job.upstream
        if job.tables(step).keys.get("pairs")
    }
    rows = sum(job.tables(step).dataset("pairs").count_rows() for step in selections)
    if not rows:
        raise NotEnoughData("The sources hold no adjective-noun pair.")
    if len(selections) > 1:
        refuse_counts_of_the_texts(job)
    if fits_driver(job.settings, summed_rows=rows):
        job.write("counts", _on_driver(job, selections, tokens))
    else:
        with job.progress("Summing pairs"):
            job.write("counts", _on_spark(job, selections, tokens, rows))
    _account(job, vocabulary, _matches_by_year(job, "pairs"), _matches_by_year(job, "counts"))


def _tokens_by_year(job: Job) -> dict[int, int]:
    """The size of the whole corpus in each year; empty unless every kind of source states its own."""
    tokens: Counter[int] = Counter()
    if all("totals" in job.tables(step).keys for step in job.upstream):
        for row in job.tables().arrow("totals").to_pylist():
            tokens[row["year"]] += row["tokens"]
    return {year: size for year, size in tokens.items() if year is not None and size}


def _on_driver(job: Job, selections: dict[str, PairFilter], tokens: dict[int, int]) -> pa.Table:
    kept = (
        selection.kept(batch)
        for step, selection in selections.items()
        for batch in job.tables(step).arrow("pairs", SCHEMA.names).combine_chunks().to_batches()
    )
    return summed(kept, tokens)


def _on_spark(job: Job, selections: dict[str, PairFilter], tokens: dict[int, int], rows: int) -> "DataFrame":
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_schema

    kept = (job.scan("pairs", SCHEMA.names, each.kept, SCHEMA, step) for step, each in selections.items())
    # A task sums its partition in memory, so it gets no more rows than the driver would take.
    partitions = max(job.partitions, math.ceil(rows / DRIVER_LIMITS["summed_rows"]))
    by_pair = reduce(DataFrame.union, kept).repartition(partitions, "adjective", "noun")
    schema = from_arrow_schema(summed([], tokens).schema)
    return by_pair.mapInArrow(lambda batches: summed(batches, tokens).to_batches(1 << 16), schema)


def _matches_by_year(job: Job, table: str) -> MatchesByYear:
    matches: MatchesByYear = Counter()
    for batch in job.tables().dataset(table).to_batches(["year", "count"]):
        sums = add_up(pa.table(batch), ["year"]).to_pydict()
        matches.update(dict(zip(sums["year"], sums["count"], strict=True)))
    return matches


def _account(job: Job, vocabulary: Vocabulary, before: MatchesByYear, after: MatchesByYear) -> None:
    """Say what was left out, and refuse to go on with nothing."""
    undated = before.pop(None, 0)
    dated, kept = sum(before.values()), sum(after.values())
    if not dated:
        raise NotEnoughData(
            f"None of the {undated:,} adjective-noun matches has a year, and chaining needs years. "
            "Give the texts or the counts dates."
        )
    if not kept:
        raise NotEnoughData(
            f"The vocabulary drops all {dated:,} matches. Check its language and its word forms, "
            'or set counts.vocabulary = "all".'
        )
    dropped_share = 1 - kept / dated
    years = sorted((year, matches) for year, matches in after.items() if year is not None)
    CountsFacts(years, kept, dated - kept, dropped_share, undated).store(job.output)
    job.metric("matches", kept)
    job.metric("dropped_share", dropped_share)
    if undated:
        job.note(
            f"{undated:,} of {undated + dated:,} matches have no year: the chaining study leaves them out."
        )
    if vocabulary != Vocabulary():
        nouns, adjectives = (f"{len(words):,}" if words else "all" for words in vars(vocabulary).values())
        job.note(
            f"The vocabulary ({nouns} nouns, {adjectives} adjectives) dropped {dropped_share:.1%} of the "
            f"matches and kept {kept:,}."
        )
