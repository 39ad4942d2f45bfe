"""The idiom study's order of work, which is the same in memory and on Spark."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.idioms.documents import Documents
from adnoun.idioms.embedding import with_vectors
from adnoun.idioms.occurrences import OccurrenceFinder, forms_by_phrase
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.settings.idioms import IdiomsSettings


class Passes(Protocol):
    """A way to run each pass over the corpus. It keeps the occurrences and the words' fits for later passes.

    `find` returns the tallies for `forms_by_phrase`, `fit_words` the words' `SENSES`, and `fit_phrases` the
    `PHRASE_FITS` in the order of the phrases.
    """

    def phase(self, name: str, description: str) -> AbstractContextManager[None]: ...
    def count_words(self) -> pa.Table: ...
    def embedding_text(self, vocabulary: IdiomVocabulary) -> Documents: ...
    def find(self, finder: OccurrenceFinder, vocabulary: IdiomVocabulary) -> pa.Table: ...
    def fit_words(self, setup: StudySetup) -> pa.Table: ...
    def fit_phrases(self, setup: StudySetup) -> pa.Table: ...


def fit_study(
    passes: Passes, settings: IdiomsSettings, choose_phrases: Callable[[], list[str]], threads: int = 1
) -> tuple[StudySetup, pa.Table, pa.Table]:
    """Fit every model. Return the setup, the `PHRASE_FITS`, and the `SENSES` of all words and phrases."""
    with passes.phase("vocabulary", "Counting words"):
        vocabulary, phrases = IdiomVocabulary.of_counts(passes.count_words()), choose_phrases()
    embedded = vocabulary
    if settings.embeddings:
        with passes.phase("embedding", "Learning word vectors"):
            embedded = with_vectors(vocabulary, passes.embedding_text(vocabulary), threads)
    with passes.phase("finding", f"Finding {len(phrases):,} phrases"):
        tallies = passes.find(OccurrenceFinder(phrases), vocabulary)
        setup = StudySetup(settings, embedded, forms_by_phrase(phrases, tallies, vocabulary))
    with passes.phase("words", f"Sampling the senses of {len(setup.words):,} words"):
        word_senses = passes.fit_words(setup)
    with passes.phase("phrases", f"Sampling {len(phrases):,} phrases"):
        fits = passes.fit_phrases(setup)
    return setup, fits, pa.concat_tables([word_senses, unnested(fits, "senses")])


def unnested(table: pa.Table, column: str) -> pa.Table:
    """The rows that a column of lists of structs holds, as one table."""
    return pa.Table.from_struct_array(pc.list_flatten(table[column]).combine_chunks())
