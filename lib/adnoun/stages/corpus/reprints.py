"""Finding reprints in Spark, from hashes alone. A run is consecutive sentences of one document in a block."""

from pyspark.sql import Column, DataFrame, Window, WindowSpec
from pyspark.sql import functions as F

from adnoun.corpus.reprints import LONG_SENTENCE_BYTES

_UNDATED = 9999


def block_edits(parsed: DataFrame, drop_reprints: bool, has_short: bool) -> tuple[DataFrame, list[str]]:
    """Each parsed block's `edits`, and any note for the user. `has_short` is whether any run is short."""
    runs, notes = _runs(parsed), []
    if drop_reprints:
        runs = _with_reprints(runs, has_short)
        notes = _short_repeats(runs) if has_short else []
    return _edits(parsed, runs, drop_reprints), notes


def _hash_sum(window: WindowSpec) -> Column:
    # Runs' hashes wrap round at 64 bits, so their sum must too.
    return F.pmod(F.sum(F.col("hash").cast("decimal(38,0)")).over(window), F.expr(f"{1 << 64}BD"))


def _runs(parsed: DataFrame) -> DataFrame:
    """Each run with its place in its document, and that document's age, hash and length."""
    age = F.struct(F.coalesce("year", F.lit(_UNDATED)), "block", "row")
    so_far = Window.partitionBy("document").orderBy("block", "row").rowsBetween(Window.unboundedPreceding, -1)
    whole = Window.partitionBy("document", "file", "year")
    runs = parsed.select("block", F.inline("runs")).withColumn("file", F.xxhash64("file"))
    return runs.select(
        *("block", "row", "size", "document", "letters", "hash", "file"),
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
