"""The idiom study's order of work, which is the same in memory and on Spark."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.periods import Periods
from adnoun.corpus.phrases import PhraseFinder
from adnoun.encoder.literalness import shipped_classifier
from adnoun.encoder.models import read_record
from adnoun.idioms import embedding, occurrences, through_time, usages, use_sample
from adnoun.idioms.contexts import WORD_ROWS, nested
from adnoun.idioms.inputs import Label
from adnoun.idioms.method import needs_own_classifier
from adnoun.idioms.passes import Passes, Rows
from adnoun.idioms.phrase_model import PHRASE_FITS, fit_model, sample_of
from adnoun.idioms.phrase_table import SCORES, phrase_scores, rank
from adnoun.idioms.sense_tables import sense_tables, words_to_encode
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.use_reader import UseReader, method_table
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.idioms.word_model import WORD_FITS, fit_word
from adnoun.idioms.word_senses import COLUMNS
from adnoun.idioms.written_forms import written_forms
from adnoun.settings.idioms import IdiomsSettings
from adnoun.settings.language import ENGLISH

_MODELS = pa.schema([*map(PHRASE_FITS.field, ("phrase", "evidence", "scorer")), ("lemmas", pa.string())])
_HISTORY = {
    "periods": through_time.PERIODS,
    "first_uses": through_time.FIRST_USES,
    "change": through_time.CHANGE,
}
_HISTORIES = pa.schema({name: pa.list_(pa.struct(schema)) for name, schema in _HISTORY.items()})

Setup = Callable[[], StudySetup]


@dataclass(frozen=True)
class IdiomStudy:
    """A finished study. Each of its `tables` is an Arrow table if it is small, and otherwise `Rows`."""

    setup: StudySetup
    tables: dict[str, Rows]


def make_reader(
    passes: Passes, folder: Path | None, labels: Sequence[Label], tagger: str, language: str
) -> tuple[UseReader | None, np.ndarray | None]:
    """The reader for the encoder in a folder. With a classifier fitted to the labels, also `held_out`."""
    if folder is None:
        return None, None
    record, shared = read_record(folder), passes.share_folder(folder)
    if not needs_own_classifier(folder, language):
        return UseReader(record, shipped_classifier(), shared), None
    from adnoun.idioms.own_classifier import fit_own_classifier  # scikit-learn takes a while to import

    with passes.phase("classifier", f"Fitting a classifier to {len(labels):,} labelled sentences"):
        own = fit_own_classifier(passes, labels, record, shared, tagger, language)
    return UseReader(record, own.classifier, shared), own.held_out


def run_study(
    passes: Passes,
    settings: IdiomsSettings,
    language: str,
    reader: UseReader | None,
    listed: Collection[str],
    pairs: Collection[str] = (),
) -> IdiomStudy:
    """Study the `listed` phrases, and the discovered `pairs` of lemmas."""
    with passes.phase("vocabulary", "Counting words"):
        vocabulary = plain = IdiomVocabulary.of_counts(passes.count_words())
    if settings.embeddings:
        with passes.phase("embedding", "Learning word vectors"):
            vocabulary = embedding.learn_in_a_task(passes, plain, settings, language)
    with passes.phase("finding", f"Finding {len({*listed, *pairs}):,} phrases"):
        lemmas = {phrase: phrase for phrase in sorted({*listed, *pairs})}
        if language != ENGLISH:
            lemmas = written_forms(passes, listed, pairs, language, 2 * settings.min_sentences)
        found, forms = _find(passes, lemmas, plain, language, settings.period_length)
        given = StudySetup(settings, language, reader is not None, vocabulary, forms, frozenset(listed))
        setup = passes.share(given)
    with passes.phase("words", f"Sampling the senses of {len(given.words):,} words"):
        words = _fit_words(passes, setup)
    with passes.phase("phrases", f"Sampling {len(forms):,} phrases"):
        fits = _fit_phrases(passes, setup, found, words)
        phrases = _ranked(passes, setup, fits, lemmas)
    if reader:
        with passes.phase("encoding", "Reading their uses with the encoder"):
            for wanted in (_first_round, _second_round):
                if goals := wanted(given, phrases):
                    read = partial(use_sample.read_more, reader=reader, wanted=goals)
                    fits = passes.keep(passes.map(fits, read, PHRASE_FITS))
                    phrases = _ranked(passes, setup, fits, lemmas)
    with passes.phase("senses", "Finding the senses of words"):
        tables = sense_tables(passes, setup, reader, words_to_encode(given, phrases), words, fits)
    with passes.phase("history", "Following the phrases through time"):
        tables |= _histories(passes, setup, fits)
    tables |= {
        "phrases": phrases,
        "usages": _usages(passes, setup, reader, found, fits),
        "phrase_models": passes.map(fits, partial(_models, lemmas=lemmas), _MODELS),
        "idiom_words": vocabulary.to_arrow(),
        "idiom_method": method_table(language, reader),
    }
    return IdiomStudy(given, tables)


def _find(
    passes: Passes, lemmas: dict[str, str], vocabulary: IdiomVocabulary, language: str, period_length: int
) -> tuple[Rows, dict[str, occurrences.PhraseForms]]:
    finder, known = passes.share(PhraseFinder(lemmas, language, True, lemmas)), passes.share(vocabulary)

    def find(batch: pa.Table) -> pa.Table:
        return occurrences.describe(finder().find_words(batch), batch, known(), language)

    found = passes.keep(passes.scan(occurrences.COLUMNS, find, occurrences.OCCURRENCES))
    each = passes.map(found, occurrences.tally, occurrences.TALLIES)
    tallies = passes.totals(each, occurrences.TALLIED_BY, occurrences.TALLIED)
    return found, occurrences.forms_by_phrase(lemmas, tallies, vocabulary, language, period_length)


def _fit_words(passes: Passes, setup: Setup) -> Rows:
    # Sentences are thinned before they reach the shuffle.
    rows = passes.scan(COLUMNS, lambda batch: setup().word_rows(batch), WORD_ROWS)
    return passes.keep(
        passes.group([rows], "word", lambda own: fit_word(own, setup()), WORD_FITS, len(setup().words))
    )


def _fit_phrases(passes: Passes, setup: Setup, found: Rows, words: Rows) -> Rows:
    thinned = passes.map(found, lambda batch: setup().thinned(batch), occurrences.OCCURRENCES)
    sides, size = [thinned, passes.unnest(words, "parts")], len(setup().phrases)
    return passes.keep(
        passes.group(sides, "phrase", lambda own, parts: fit_model(own, parts, setup()), PHRASE_FITS, size)
    )


def _ranked(passes: Passes, setup: Setup, fits: Rows, lemmas: dict[str, str]) -> pa.Table:
    scores = passes.map(fits, lambda batch: phrase_scores(batch, setup()), SCORES)
    return rank(passes.collect(scores, SCORES), setup(), lemmas)


def _first_round(setup: StudySetup, phrases: pa.Table) -> dict[str, int]:
    """The whole sample of each listed phrase, and a few uses of each discovered one."""
    sizes = setup.sample_sizes.items()
    return {each: size.total if each in setup.listed else use_sample.FIRST_ROUND for each, size in sizes}


def _second_round(setup: StudySetup, phrases: pa.Table) -> dict[str, int]:
    """The whole sample of the discovered phrases that are now the likeliest idioms."""
    ranked = phrases.filter(pc.field("rank").is_valid())["phrase"].to_pylist()
    discovered = [phrase for phrase in ranked if phrase not in setup.listed]
    likely = max(use_sample.FEWEST_LIKELY, math.ceil(use_sample.LIKELY_SHARE * len(discovered)))
    return {phrase: setup.sample_sizes[phrase].total for phrase in discovered[:likely]}


def _usages(passes: Passes, setup: Setup, reader: UseReader | None, found: Rows, fits: Rows) -> Rows:
    sides = [
        passes.map(found, lambda batch: usages.occurrences_by_lot(batch, setup()), usages.OCCURRENCES_BY_LOT),
        passes.map(fits, lambda batch: usages.models_by_lot(batch, setup()), usages.MODELS_BY_LOT),
    ]
    lots = sum(usages.count_lots(phrase, setup()) for phrase in setup().phrases)
    return passes.group(
        sides, "lot", lambda lot, model: usages.score_usages(lot, model, setup(), reader), usages.USAGES, lots
    )


def _models(fits: pa.Table, lemmas: dict[str, str]) -> pa.Table:
    spelled = [lemmas[phrase] for phrase in fits["phrase"].to_pylist()]
    return pa.table([*fits.select(_MODELS.names[:-1]).columns, spelled], schema=_MODELS)


def _histories(passes: Passes, setup: Setup, fits: Rows) -> dict[str, Rows]:
    histories = passes.keep(passes.map(fits, lambda batch: _through_time(batch, setup()), _HISTORIES))
    changes = passes.collect(passes.unnest(histories, "change"), through_time.CHANGE)
    return {
        "phrase_periods": passes.unnest(histories, "periods"),
        "first_figurative": passes.unnest(histories, "first_uses"),
        "phrase_changes": through_time.ranked_changes(changes),
    }


def _through_time(fits: pa.Table, setup: StudySetup) -> pa.Table:
    settings, rows = setup.settings, [_HISTORIES.empty_table()]
    periods = Periods((0,), settings.period_length, 0, 0)
    for row, phrase in enumerate(fits["phrase"].to_pylist()):
        if counts := setup.phrases[phrase].years:
            uses = sample_of(fits, row, setup.has_encoder)
            history = through_time.through_time(
                phrase, uses, periods, settings.min_sentences, setup.has_encoder, counts
            )
            rows.append(pa.table([nested(getattr(history, name)) for name in _HISTORY], schema=_HISTORIES))
    return pa.concat_tables(rows).combine_chunks()
