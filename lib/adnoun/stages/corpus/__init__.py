"""The step `corpus`: texts and treebanks to the tables `sentences` and `pairs`.

Files are cut into blocks, so that all cores share even one file. Blocks are split into sentences and kept
on the executors' disks while Spark finds reprints from hashes alone. What remains is tagged and written.
"""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame, Window, WindowSpec
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.wording import some
from adnoun.corpus.annotation import check_raw_text_settings
from adnoun.corpus.dating import Dating
from adnoun.corpus.reprints import LONG_SENTENCE_BYTES
from adnoun.corpus.sources import CorpusFile, list_archives, list_corpus, other_inputs
from adnoun.io.listing.archives import ArchiveContents, contents
from adnoun.io.listing.skipping import SkipRules, notes_on
from adnoun.io.listing.walking import InputFile
from adnoun.spark.driver_limits import fits_driver
from adnoun.stages.corpus import tasks
from adnoun.stages.corpus.summary import describe_tagger, summarise
from adnoun.stages.ingest.one_source import SCHEMA as PAIRS
from adnoun.stages.job import Job

_TASK_BYTES = 64 << 20
_UNDATED = 9999


def build(job: Job) -> None:
    settings = job.settings.corpus
    counts: Counter[str] = Counter()
    files, skipped = list_corpus(settings, other_inputs(job.settings), partial(_list_archives, job))
    notes = notes_on(skipped)
    dating = Dating.prepare(settings, (path for file in files for path in file.text_paths()))
    tagger = describe_tagger(settings)
    job.require_visible(file.uri for file in files)

    parsed = _parsed_blocks(job, files, dating).persist(StorageLevel.DISK_ONLY)
    try:
        with job.phase("reading", "Reading"):
            short = F.exists("runs", lambda run: run["letters"] < LONG_SENTENCE_BYTES).alias("has_short")
            blocks = parsed.select("block", "sentences", "characters", "is_raw", "counts", short).toArrow()
        _add_up(counts, blocks)
        if counts["documents not in the metadata table"] and not counts["documents in the metadata table"]:
            raise UserError(
                f"No row of {settings.metadata} names a document's id or file. Set corpus.id_field to the "
                "column that does."
            )
        if not any(blocks["sentences"].to_pylist()):
            raise UserError(" ".join([f"There is no text in {some(map(redact, settings.sources))}.", *notes]))
        if any(blocks["is_raw"].to_pylist()):
            check_raw_text_settings(settings)
        with job.phase("tagging", "Tagging"):
            runs = _runs(parsed)
            if settings.reprints == "once":
                runs = _with_reprints(runs, has_short := any(blocks["has_short"].to_pylist()))
                notes += _short_repeats(runs) if has_short else []
            _write_sentences(job, parsed, _edits(parsed, runs, settings.reprints == "once"), blocks, counts)
    finally:
        parsed.unpersist()
    with job.phase("pairs", "Counting pairs"):
        _write_pairs(job)
    summarise(job, counts, tagger)
    for note in notes:
        job.note(note)


def _list_archives(job: Job, archives: list[InputFile], rules: SkipRules) -> list[ArchiveContents]:
    """A tar has no index, so listing it means unpacking it. Tasks share that work."""
    if not archives or fits_driver(job.settings, archive_bytes=sum(each.size or 0 for each in archives)):
        return list_archives(archives, rules)
    job.require_visible(archive.uri for archive in archives)
    with job.phase("listing", "Listing archives"):
        return job.in_tasks(partial(contents, rules=rules), archives, job.partitions)


def _add_up(counts: Counter[str], rows: pa.Table) -> None:
    for text in rows["counts"].to_pylist():
        counts.update(json.loads(text))


def _tasks_for(job: Job, size: int) -> int:
    return job.partitions * (1 + size // (job.partitions * _TASK_BYTES))


def _parsed_blocks(job: Job, files: list[CorpusFile], dating: Dating) -> DataFrame:
    settings, forms = job.settings.corpus, job.settings.forms
    partitions = _tasks_for(job, sum(file.size for file in files))
    readers = max(min(partitions, len(files)), 1)
    largest_first = sorted(enumerate(files), key=lambda numbered: -numbered[1].size)
    shared = job.spark.sparkContext.broadcast((largest_first, dating))

    def cut(batches: tasks.Batches) -> tasks.Batches:
        numbered, dating = shared.value
        for reader in (reader for batch in batches for reader in batch["id"].to_pylist()):
            yield from tasks.cut(numbered[reader::readers], dating, reader)

    return (
        job.spark.range(readers, numPartitions=readers)
        .mapInArrow(cut, from_arrow_schema(tasks.CUT))
        .repartitionById(partitions, "turn")
        .mapInArrow(lambda batches: tasks.parse(batches, settings, forms), from_arrow_schema(tasks.PARSED))
    )


def _hash_sum(window: WindowSpec) -> Column:
    # Runs' hashes wrap round at 64 bits, so their sum must too.
    return F.pmod(F.sum(F.col("hash").cast("decimal(38,0)")).over(window), F.expr(f"{1 << 64}BD"))


def _runs(parsed: DataFrame) -> DataFrame:
    """Each run with its place in its document, and that document's age, hash and length."""
    age = F.struct(F.coalesce("year", F.lit(_UNDATED)), "block", "row")
    file = F.shiftright("block", tasks.FILE_SHIFT)
    so_far = Window.partitionBy("document").orderBy("block", "row").rowsBetween(Window.unboundedPreceding, -1)
    whole = Window.partitionBy("document", file, "year")
    return parsed.select("block", F.inline("runs")).select(
        *("block", "row", "size", "document", "letters", "hash", file.alias("file")),
        F.coalesce(F.sum("size").over(so_far), F.lit(0)).alias("position"),
        (age == F.min(age).over(whole)).alias("opens"),
        F.min(age).over(whole).alias("age"),
        _hash_sum(whole).alias("document_hash"),
        (F.sum("letters").over(whole) >= LONG_SENTENCE_BYTES).alias("is_long"),
        F.lit(False).alias("reprint"),
    )


def _with_reprints(runs: DataFrame, has_short: bool) -> DataFrame:
    """Of several copies the earliest counts, so that no later text changes the counts of an earlier year.

    People write a short document again without copying it, so it is a reprint only with its whole file.
    """
    is_later = F.col("age") > F.min("age").over(Window.partitionBy("document_hash"))
    if not has_short:
        return runs.withColumn("reprint", is_later)
    file = Window.partitionBy("file")
    runs = runs.withColumns(
        {
            "file_hash": _hash_sum(file),
            "file_age": F.min("age").over(file),
            "file_is_long": F.sum("letters").over(file) >= LONG_SENTENCE_BYTES,
        }
    )
    is_copy = F.col("file_is_long") & (
        F.col("file_age") > F.min("file_age").over(Window.partitionBy("file_hash"))
    )
    return runs.withColumn("reprint", F.when(F.col("is_long"), is_later).otherwise(is_copy))


def _short_repeats(runs: DataFrame) -> list[str]:
    """A note on the documents that equal an earlier one but are too short to be taken for reprints."""
    copies = Window.partitionBy("document_hash").orderBy("age")
    repeats = (
        runs.where("opens and not is_long and not reprint and letters > 0")
        .select(
            "document", F.first("document").over(copies).alias("first"), F.rank().over(copies).alias("copy")
        )
        .where("copy > 1")
        .select(F.concat("document", F.lit(" repeats "), "first").alias("text"))
    )
    count, first, last = repeats.agg(F.count("text"), F.min("text"), F.max("text")).collect()[0]
    if not count:
        return []
    examples = "such as " * (count > 2) + "; ".join(dict.fromkeys([first, last]))
    return [f"Repeated documents that count again, being too short to be reprints: {count:,} ({examples})."]


def _edits(parsed: DataFrame, runs: DataFrame, drop_reprints: bool) -> DataFrame:
    """For each block: where its runs stand in their documents, and which runs and sentences are reprints."""
    edits = runs.select("block", "row", "size", "position", "reprint", "opens")
    copies = Window.partitionBy("hash")
    if drop_reprints:
        repeated = (
            parsed.select("block", F.inline("long_sentences"))
            .withColumn("copy", F.row_number().over(copies.orderBy(F.asc_nulls_last("year"), "block", "row")))
            .where("copy > 1")
        )
        edits = edits.unionByName(repeated.select("block", "row"), allowMissingColumns=True)
    edit = F.struct("row", "size", "position", "reprint", "opens")
    return edits.groupBy("block").agg(F.collect_list(edit).alias("edits"))


def _write_sentences(
    job: Job, parsed: DataFrame, edits: DataFrame, blocks: pa.Table, counts: Counter[str]
) -> None:
    settings, forms = job.settings.corpus, job.settings.forms
    blocks = blocks.filter(blocks["sentences"].to_numpy() > 0).sort_by("block")
    sizes, characters = blocks["sentences"].to_numpy(), blocks["characters"].to_numpy()
    partitions = _tasks_for(job, int(characters.sum()))
    # Each task takes a stretch of the corpus, so ids ascend in its file and look-ups can skip others.
    share = (np.cumsum(characters) - characters / 2) / characters.sum()
    places = {"first_id": np.cumsum(sizes) - sizes, "turn": (share * partitions).astype(np.int32)}
    plan = job.spark.createDataFrame(pa.table({"block": blocks["block"], **places}))
    edited = (
        parsed.select("block", "data")
        .join(edits, "block", "inner")
        .join(F.broadcast(plan), "block", "inner")
        .repartitionById(partitions, "turn")
        .sortWithinPartitions("block")
    )

    def sentences(batches: tasks.Batches, counts: Counter[str]) -> Iterator[pa.Table]:
        return tasks.finish(batches, settings, forms, counts)

    counts.update(job.write_in_tasks("sentences", tasks.SENTENCES, edited, sentences))


def _write_pairs(job: Job) -> None:
    pairs = (
        job.frame("sentences")
        .select("year", F.inline("pairs"))
        .groupBy("adjective", "noun", "year")
        .count()
        .sortWithinPartitions("adjective", "noun", "year")
        .select(F.lit("corpus").alias("source"), "adjective", "noun", "year", "count")
    )

    def rows(batches: tasks.Batches, _: Counter[str]) -> Iterator[pa.Table]:
        return (pa.table(batch).cast(PAIRS) for batch in batches)

    job.write_in_tasks("pairs", PAIRS, pairs, rows)
