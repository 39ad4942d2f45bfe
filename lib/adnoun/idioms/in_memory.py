"""The idiom study of sentences that fit in memory, by the same functions that Spark's tasks call."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.core.words import tidy_phrase
from adnoun.corpus.tagging import annotate
from adnoun.idioms.contexts import embedding_text, groups
from adnoun.idioms.documents import Documents
from adnoun.idioms.occurrences import TALLIED_BY, OccurrenceFinder
from adnoun.idioms.phrase_model import fit_model
from adnoun.idioms.phrase_table import rank
from adnoun.idioms.study import fit_study, unnested
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.usages import score_usages
from adnoun.idioms.vocabulary import IdiomVocabulary, count_words
from adnoun.idioms.word_model import WORD_FITS, fit_word
from adnoun.settings.idioms import IdiomsSettings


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
    if not isinstance(sentences, pa.Table):
        tagged = annotate(sentences)
        sentences = tagged.append_column("sentence_id", pa.array(np.arange(len(tagged))))
        sentences = sentences.append_column("year", pa.nulls(len(tagged), pa.int32()))
    passes = _PassesInMemory(sentences, settings)
    setup, fits, senses = fit_study(passes, settings, lambda: listed)
    usages = score_usages(passes.found, fits, setup.vocabulary)
    return IdiomTables(rank(fits, setup.phrases, set(listed)), usages, senses)


@dataclass
class _PassesInMemory:
    sentences: pa.Table
    settings: IdiomsSettings

    def phase(self, name: str, description: str) -> nullcontext[None]:
        return nullcontext()

    def count_words(self) -> pa.Table:
        return count_words(self.sentences)

    def embedding_text(self, vocabulary: IdiomVocabulary) -> Documents:
        return embedding_text(self.sentences, vocabulary, self.settings.embedding_tokens, self.settings.seed)

    def find(self, finder: OccurrenceFinder, vocabulary: IdiomVocabulary) -> pa.Table:
        self.found = finder.find(self.sentences, vocabulary)
        tallies = self.found.group_by(TALLIED_BY).aggregate([("is_first", "sum"), ("is_first", "count")])
        return tallies.rename_columns({"is_first_sum": "sentences", "is_first_count": "occurrences"})

    def fit_words(self, setup: StudySetup) -> pa.Table:
        fits = [fit_word(rows, setup) for rows in groups(setup.word_rows(self.sentences), "word").values()]
        self.words = pa.concat_tables([WORD_FITS.empty_table(), *fits])
        return unnested(self.words, "senses")

    def fit_phrases(self, setup: StudySetup) -> pa.Table:
        sides = setup.sampled(self.found), unnested(self.words, "parts")
        samples, parts = (groups(side, "phrase") for side in sides)
        return pa.concat_tables(fit_model(p, samples.get(p), parts.get(p), setup) for p in setup.phrases)
