"""The idiom study's passes through Spark. Each hands Arrow batches to a function of `adnoun.idioms`."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame, GroupedData
from pyspark.sql import functions as f
from pyspark.sql.pandas.types import from_arrow_schema

from adnoun.idioms import contexts, vocabulary
from adnoun.idioms.documents import Documents
from adnoun.idioms.occurrences import OCCURRENCES, TALLIED_BY, OccurrenceFinder
from adnoun.idioms.phrase_model import PHRASE_FITS, fit_model
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.summaries import SENSES
from adnoun.idioms.usages import USAGES, score_usages
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.idioms.word_model import WORD_FITS, fit_word
from adnoun.spark.engine import map_batches
from adnoun.stages.job import Job

# Groups differ a hundredfold in work, so there are more tasks than cores.
_TASKS_PER_PARTITION = 4
_PACKED_TEXT = pa.schema({"tokens": pa.binary(), "lengths": pa.binary()})


class SparkPasses:
    """The study's `Passes` for one job. `cleanup` releases what they broadcast and cache."""

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        self._job, self._settings, self._cleanup = job, job.settings.idioms, cleanup
        self._context, self._scan = job.spark.sparkContext, partial(job.scan, "sentences")
        self.phase = job.phase

    def count_words(self) -> pa.Table:
        counts = self._scan(["lemmas", "tags"], vocabulary.count_words, vocabulary.COUNTS)
        totals = counts.groupBy("word").agg(*(f.sum(name).alias(name) for name in ("count", "as_content")))
        commonest = totals.orderBy(~f.col("word").isin(*vocabulary.QUOTES), f.desc("count"), "word")
        return commonest.limit(vocabulary.SIZE + len(vocabulary.QUOTES)).toArrow()

    def frequent_phrases(self, least: int) -> list[str]:
        """The commonest of the corpus's pairs that occur `least` times."""
        phrase = f.concat_ws(" ", "adjective", "noun").alias("phrase")
        totals = self._job.frame("pairs").groupBy(phrase).agg(f.sum("count").alias("count"))
        frequent = totals.where((f.col("count") >= least) & f.col("phrase").rlike(r"(?U)^\S+ \S+$"))
        commonest = frequent.orderBy(f.desc("count"), "phrase").limit(self._settings.discover)
        return [row.phrase for row in commonest.collect()]

    def embedding_text(self, words: IdiomVocabulary) -> Documents:
        shared, settings = self._broadcast(words), self._settings

        def pack(batch: pa.RecordBatch) -> pa.Table:
            text = contexts.embedding_text(batch, shared.value, settings.embedding_tokens, settings.seed)
            arrays = text.tokens.astype(np.uint16), text.lengths.astype(np.int32)
            return pa.table([[array.tobytes()] for array in arrays], schema=_PACKED_TEXT)

        packed = self._scan(["sentence_id", "lemmas"], pack, _PACKED_TEXT).toArrow()
        tokens, lengths = (b"".join(column.to_pylist()) for column in packed.columns)
        return Documents.of_lengths(np.frombuffer(tokens, np.uint16), np.frombuffer(lengths, np.int32))

    def find(self, finder: OccurrenceFinder, words: IdiomVocabulary) -> pa.Table:
        shared = self._broadcast(partial(finder.find, vocabulary=words))
        read = ["sentence_id", "document", "year", "text", "tokens", "lemmas", "starts"]
        self._found = self._cache(self._scan(read, lambda batch: shared.value(batch), OCCURRENCES))
        totals = f.count_if("is_first").alias("sentences"), f.count("*").alias("occurrences")
        return self._found.groupBy(TALLIED_BY).agg(*totals).toArrow()

    def fit_words(self, setup: StudySetup) -> pa.Table:
        shared = self._setup = self._broadcast(setup)
        # Sentences are thinned before they reach the shuffle.
        read = ["sentence_id", "year", "text", "lemmas"]
        rows = self._scan(read, lambda batch: shared.value.word_rows(batch), contexts.WORD_ROWS)
        groups = self._grouped(rows, "word", len(setup.words))
        fits = groups.applyInArrow(lambda rows: fit_word(rows, shared.value), from_arrow_schema(WORD_FITS))
        self._words = self._cache(fits)
        return self._words.select(f.inline("senses")).toArrow().cast(SENSES)

    def fit_phrases(self, setup: StudySetup) -> pa.Table:
        shared = self._setup

        def fit(key: tuple[pa.Scalar, ...], sample: pa.Table, parts: pa.Table) -> pa.Table:
            return fit_model(key[0].as_py(), sample, parts, shared.value)

        sample = map_batches(self._found, lambda batch: shared.value.sampled(batch), OCCURRENCES)
        sides = sample, self._words.select(f.inline("parts"))
        samples, parts = (self._grouped(side, "phrase", len(setup.phrases)) for side in sides)
        fits = samples.cogroup(parts).applyInArrow(fit, from_arrow_schema(PHRASE_FITS)).toArrow()
        # Spark forms no group for a phrase that the corpus lacks along with both its words.
        absent = setup.phrases.keys() - set(fits["phrase"].to_pylist())
        every = [fits.cast(PHRASE_FITS), *(fit_model(phrase, None, None, setup) for phrase in absent)]
        return pa.concat_tables(every).sort_by("phrase").combine_chunks()

    def usages(self, fits: pa.Table) -> DataFrame:
        """`USAGES`. However common a phrase is, its occurrences are scored where they were found."""
        setup = self._setup
        models = self._broadcast(fits.select(["phrase", "scorer", "sentence_ids", "lambdas"]))

        def score(batch: pa.RecordBatch) -> pa.Table:
            return score_usages(pa.table(batch), models.value, setup.value.vocabulary)

        return map_batches(self._found.sortWithinPartitions("phrase"), score, USAGES)

    def sentence_senses(self) -> DataFrame:
        return self._words.select("word", f.inline("sentences"))

    def _grouped(self, rows: DataFrame, column: str, groups: int) -> GroupedData:
        tasks = max(1, min(groups, _TASKS_PER_PARTITION * self._job.partitions))
        return rows.repartition(tasks, column).groupBy(column)

    def _broadcast(self, value: Any) -> Broadcast:
        shared = self._context.broadcast(value)
        self._cleanup.callback(shared.destroy)
        return shared

    def _cache(self, frame: DataFrame) -> DataFrame:
        self._cleanup.callback(frame.unpersist)
        return frame.persist()
