"""The idiom study's passes through Spark. Each hands Arrow batches to a function of `adnoun.idioms`."""

import os
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as f
from pyspark.sql.pandas.types import from_arrow_schema

from adnoun.idioms import contexts, occurrences, vocabulary
from adnoun.idioms.documents import Documents
from adnoun.idioms.embedding import with_vectors
from adnoun.idioms.phrase_model import PHRASE_FITS, fit_model
from adnoun.idioms.plan import Plan
from adnoun.idioms.summaries import SENSES
from adnoun.idioms.usages import USAGES, score_usages
from adnoun.idioms.vocabulary import Vocabulary
from adnoun.idioms.word_model import PARTS, WORD_FITS, fit_word
from adnoun.stages.engine import map_batches
from adnoun.stages.job import Job

# Groups differ a hundredfold in work, so there are more tasks than cores.
_TASKS_PER_PARTITION = 4
_PACKED_TEXT = pa.schema({"tokens": pa.binary(), "lengths": pa.binary()})
_DRIVER_THREADS = 4


class Passes:
    """The passes of one job. `cleanup` releases what they broadcast and cache."""

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        self._job, self._settings, self._cleanup = job, job.settings.idioms, cleanup
        self._context, self._scan = job.spark.sparkContext, partial(job.scan, "sentences")

    def vocabulary(self) -> Vocabulary:
        counts = self._scan(["lemmas", "tags"], vocabulary.count_words, vocabulary.COUNTS)
        totals = counts.groupBy("word").agg(*(f.sum(name).alias(name) for name in ("count", "as_content")))
        commonest = totals.orderBy(~f.col("word").isin(*vocabulary.QUOTES), f.desc("count"), "word")
        return Vocabulary.of_counts(commonest.limit(vocabulary.SIZE + len(vocabulary.QUOTES)).toArrow())

    def frequent_phrases(self, least: int) -> list[str]:
        """The commonest of the corpus's pairs that occur `least` times."""
        phrase = f.concat_ws(" ", "adjective", "noun").alias("phrase")
        totals = self._job.frame("pairs").groupBy(phrase).agg(f.sum("count").alias("count"))
        frequent = totals.where((f.col("count") >= least) & f.col("phrase").rlike(r"(?U)^\S+ \S+$"))
        commonest = frequent.orderBy(f.desc("count"), "phrase").limit(self._settings.discover)
        return [row.phrase for row in commonest.collect()]

    def embed(self, words: Vocabulary) -> Vocabulary:
        shared, settings = self._broadcast(words), self._settings

        def pack(batch: pa.RecordBatch) -> pa.Table:
            text = contexts.embedding_text(batch, shared.value, settings.embedding_tokens, settings.seed)
            arrays = text.tokens.astype(np.uint16), text.lengths.astype(np.int32)
            return pa.table([[array.tobytes()] for array in arrays], schema=_PACKED_TEXT)

        packed = self._scan(["sentence_id", "lemmas"], pack, _PACKED_TEXT).toArrow()
        tokens, lengths = (b"".join(column.to_pylist()) for column in packed.columns)
        text = Documents.of_lengths(np.frombuffer(tokens, np.uint16), np.frombuffer(lengths, np.int32))
        return with_vectors(words, text, min(os.cpu_count() or 1, _DRIVER_THREADS))

    def find(self, phrases: list[str], words: Vocabulary) -> tuple[DataFrame, Plan]:
        """Every occurrence, cached, and the plan that follows from them."""
        shared = self._broadcast((occurrences.Occurrences(phrases), _without_vectors(words)))

        def find(batch: pa.RecordBatch) -> pa.Table:
            finder, known = shared.value
            return finder.find(batch, known)

        read = ["sentence_id", "document", "year", "text", "tokens", "lemmas", "starts"]
        found = self._cache(self._scan(read, find, occurrences.OCCURRENCES))
        totals = f.count_if("is_first").alias("sentences"), f.count("*").alias("occurrences")
        tallies = found.groupBy(occurrences.TALLIED_BY).agg(*totals).toArrow()
        plan = Plan(self._settings, words, occurrences.spellings(phrases, tallies, words))
        self._plan = self._broadcast(plan)
        return found, plan

    def fit_words(self, plan: Plan) -> tuple[DataFrame, pa.Table]:
        """`WORD_FITS`, cached, and the words' senses. Sentences are thinned before they reach the shuffle."""
        shared, settings = self._plan, self._settings

        def draw(batch: pa.RecordBatch) -> pa.Table:
            known, wanted = shared.value.vocabulary, np.array(list(shared.value.words))
            return contexts.word_rows(batch, known, wanted, settings.word_sentences, settings.seed)

        rows = self._scan(["sentence_id", "year", "text", "lemmas"], draw, contexts.WORD_ROWS)
        groups = rows.repartition(self._tasks(len(plan.words)), "word").groupBy("word")
        fits = self._cache(
            groups.applyInArrow(lambda rows: fit_word(rows, shared.value), from_arrow_schema(WORD_FITS))
        )
        return fits, fits.select(f.inline("senses")).toArrow().cast(SENSES)

    def fit_phrases(self, found: DataFrame, words: DataFrame, plan: Plan) -> pa.Table:
        """`PHRASE_FITS`, sorted by phrase."""
        shared, tasks = self._plan, self._tasks(len(plan.phrases))

        def fit(key: tuple[pa.Scalar, ...], sample: pa.Table, parts: pa.Table) -> pa.Table:
            return fit_model(key[0].as_py(), sample, parts, shared.value)

        sample = map_batches(found, lambda batch: shared.value.sampled(batch), occurrences.OCCURRENCES)
        sides = (
            side.repartition(tasks, "phrase").groupBy("phrase")
            for side in (sample, words.select(f.inline("parts")))
        )
        fits = next(sides).cogroup(next(sides)).applyInArrow(fit, from_arrow_schema(PHRASE_FITS)).toArrow()
        # Spark forms no group for a phrase that the corpus lacks along with both its words.
        nothing = occurrences.OCCURRENCES.empty_table(), PARTS.empty_table()
        absent = [
            fit_model(phrase, *nothing, plan)
            for phrase in plan.phrases.keys() - set(fits["phrase"].to_pylist())
        ]
        return pa.concat_tables([fits.cast(PHRASE_FITS), *absent]).sort_by("phrase").combine_chunks()

    def score(self, found: DataFrame, fits: pa.Table) -> DataFrame:
        """`USAGES`. However common a phrase is, its occurrences are scored where they were found."""
        plan, models = (
            self._plan,
            self._broadcast(fits.select(["phrase", "scorer", "sentence_ids", "lambdas"])),
        )

        def score(batch: pa.RecordBatch) -> pa.Table:
            return score_usages(pa.table(batch), models.value, plan.value.vocabulary)

        return map_batches(found.sortWithinPartitions("phrase"), score, USAGES)

    def sentence_senses(self, words: DataFrame) -> DataFrame:
        return words.select("word", f.inline("sentences"))

    def _tasks(self, groups: int) -> int:
        return max(1, min(groups, _TASKS_PER_PARTITION * self._job.partitions))

    def _broadcast(self, value: Any) -> Broadcast:
        shared = self._context.broadcast(value)
        self._cleanup.callback(shared.destroy)
        return shared

    def _cache(self, frame: DataFrame) -> DataFrame:
        self._cleanup.callback(frame.unpersist)
        return frame.persist()


def _without_vectors(words: Vocabulary) -> Vocabulary:
    return replace(words, vectors=None, concreteness=None)
