"""The idiom study of sentences that fit in memory, by the same functions that Spark's tasks call."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.corpus.tagging import annotate
from adnoun.errors import UserError
from adnoun.idioms import contexts, occurrences, ranking, vocabulary
from adnoun.idioms.embedding import with_vectors
from adnoun.idioms.phrase_model import fit_model
from adnoun.idioms.plan import Plan
from adnoun.idioms.summaries import SENSES
from adnoun.idioms.usages import score_usages
from adnoun.idioms.word_model import PARTS, fit_word
from adnoun.settings.idioms import IdiomsSettings
from adnoun.words import tidy_phrase


@dataclass(frozen=True)
class IdiomTables:
    phrases: pa.Table
    usages: pa.Table
    senses: pa.Table


def study_idioms(
    sentences: Iterable[str] | pa.Table, phrases: Iterable[str], settings: IdiomsSettings | None = None
) -> IdiomTables:
    """Study two-word phrases in plain sentences, or in rows of the table `sentences`.

    >>> study_idioms(open("sentences.txt"), ["hot air", "red tape"]).phrases  # doctest: +SKIP
    """
    settings, listed = settings or IdiomsSettings(), sorted(set(map(tidy_phrase, phrases)))
    if not listed or any(len(phrase.split()) != 2 for phrase in listed):
        raise UserError("Give at least one phrase, and two words in each.")
    table = sentences if isinstance(sentences, pa.Table) else _numbered(annotate(sentences))
    known = vocabulary.Vocabulary.of_counts(vocabulary.count_words(table))
    if settings.embeddings:
        known = with_vectors(
            known, contexts.embedding_text(table, known, settings.embedding_tokens, settings.seed)
        )
    found = occurrences.Occurrences(listed).find(table, known)
    tallies = found.group_by(occurrences.TALLIED_BY).aggregate([("is_first", "sum"), ("is_first", "count")])
    tallies = tallies.rename_columns({"is_first_sum": "sentences", "is_first_count": "occurrences"})
    plan = Plan(settings, known, occurrences.spellings(listed, tallies, known))

    rows = contexts.word_rows(
        table, known, np.array(list(plan.words)), settings.word_sentences, settings.seed
    )
    words = [fit_word(group, plan) for group in contexts.groups(rows, "word").values()]
    samples, parts = (
        contexts.groups(side, "phrase") for side in (plan.sampled(found), _flattened(words, "parts", PARTS))
    )
    fits = [fit_model(p, samples.get(p, found[:0]), parts.get(p, PARTS.empty_table()), plan) for p in listed]
    fitted = pa.concat_tables(fits)
    return IdiomTables(
        ranking.rank(fitted, plan.phrases, set(listed)),
        score_usages(found, fitted, known),
        _flattened(words + fits, "senses", SENSES),
    )


def _numbered(sentences: pa.Table) -> pa.Table:
    sentences = sentences.append_column("sentence_id", pa.array(np.arange(len(sentences))))
    return sentences.append_column("year", pa.nulls(len(sentences), pa.int32()))


def _flattened(tables: list[pa.Table], column: str, schema: pa.Schema) -> pa.Table:
    nested = [pa.Table.from_struct_array(pc.list_flatten(table[column])) for table in tables]
    return pa.concat_tables([schema.empty_table(), *nested])
