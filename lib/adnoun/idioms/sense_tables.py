"""The tables of senses: the encoder's for the words that matter most, and LDA's for every word."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.idioms.contexts import WORD_ROWS, nested, word_rows
from adnoun.idioms.passes import Passes, Rows
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.summaries import SENSES, SENTENCE_SENSES
from adnoun.idioms.use_reader import UseReader
from adnoun.idioms.word_senses import COLUMNS, FOR_A_PHRASE, word_senses

_FITS = pa.schema(
    {"word": pa.string(), "model": pa.binary(), "senses": pa.list_(pa.struct(SENSES))}
    | {"sentences": pa.list_(pa.struct(SENTENCE_SENSES))}
)
_MODELS = pa.schema(map(_FITS.field, ("word", "model")))
_METHOD = pa.field("method", pa.string())
TABLES = {
    "senses": pa.schema([*SENSES, _METHOD]),
    "sentence_senses": pa.schema([*SENTENCE_SENSES, _METHOD]),
    "clda_senses": SENSES,
    "clda_sentence_senses": SENTENCE_SENSES,
    "sense_models": _MODELS,
}


def words_to_encode(setup: StudySetup, phrases: pa.Table) -> dict[int, int]:
    """How many sentences the encoder reads of each word id: `settings.words`, and the top phrases' words."""
    settings, vocabulary = setup.settings, setup.vocabulary
    asked = {word: settings.sense_sentences for word in setup.extra_words.values() if word >= 0}
    parts = (part for phrase in phrases["phrase"].to_pylist() for part in setup.phrases[phrase].parts)
    others = [w for w in dict.fromkeys(parts) if w >= 0 and w not in asked and vocabulary.is_content[w]]
    return asked | dict.fromkeys(others[: settings.sense_words], min(FOR_A_PHRASE, settings.sense_sentences))


def sense_tables(
    passes: Passes,
    setup: Callable[[], StudySetup],
    reader: UseReader | None,
    limits: dict[int, int],
    words: Rows,
    phrases: Rows,
) -> dict[str, Rows]:
    """The `TABLES`, given LDA's fits of the `words` and the `phrases`, and the `words_to_encode`."""
    senses = passes.join_up(passes.unnest(words, "senses"), passes.unnest(phrases, "senses"))
    by_lda = {"senses": senses, "sentence_senses": passes.unnest(words, "sentences")}
    tables = {f"clda_{name}": rows for name, rows in by_lda.items()}
    encoded = setup().vocabulary.words.take(list(limits)).to_pylist() if reader and limits else []
    for name, rows in by_lda.items():
        tables[name] = passes.map(rows, lambda batch: _marked(batch, "lda", encoded), TABLES[name])
    if not reader or not limits:
        return tables | {"sense_models": _MODELS.empty_table()}

    def sample(batch: pa.Table) -> pa.Table:
        return word_rows(batch, setup().vocabulary, limits, setup().settings.seed, all_texts=True)

    def fit(rows: pa.Table) -> pa.Table:
        settings = setup().settings
        found = word_senses(reader, rows, setup().vocabulary, settings.max_senses, settings.seed)
        return pa.table(
            [[found.senses[0]["word"]], [found.model], [found.senses], nested(found.sentences)], schema=_FITS
        )

    sampled = passes.scan(COLUMNS, sample, WORD_ROWS)
    fits = passes.keep(passes.group([sampled], "word", fit, _FITS, len(limits)))
    tables["sense_models"] = passes.collect(fits, _MODELS)
    for name, column in {"senses": "senses", "sentence_senses": "sentences"}.items():
        own = passes.map(
            passes.unnest(fits, column), lambda batch: _marked(batch, "encoder", []), TABLES[name]
        )
        tables[name] = passes.join_up(own, tables[name])
    return tables


def _marked(rows: pa.Table, method: str, without: list[str]) -> pa.Table:
    rows = rows.filter(~pc.field("word").isin(pa.array(without, pa.string())))
    return rows.append_column(_METHOD, pa.repeat(method, len(rows)))
