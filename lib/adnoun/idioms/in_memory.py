"""The idiom study of sentences that fit in memory, by the same functions that Spark's tasks call."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.words import tidy_phrase
from adnoun.corpus.taggers import BUNDLED
from adnoun.corpus.tagging import annotate
from adnoun.idioms.contexts import groups
from adnoun.idioms.inputs import Inputs, is_phrase
from adnoun.idioms.method import prepare_for
from adnoun.idioms.passes import Shared
from adnoun.idioms.study import make_reader, run_study
from adnoun.idioms.vocabulary import count_words
from adnoun.settings.idioms import IdiomsSettings
from adnoun.settings.language import ENGLISH

_Function = Callable[..., pa.Table]
_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class IdiomTables:
    """The tables of the same names that the step `idioms` stores."""

    phrases: pa.Table
    usages: pa.Table
    senses: pa.Table
    sentence_senses: pa.Table
    clda_senses: pa.Table
    clda_sentence_senses: pa.Table
    phrase_periods: pa.Table
    first_figurative: pa.Table
    phrase_changes: pa.Table


def study_idioms(
    sentences: Iterable[str] | pa.Table, phrases: Iterable[str] = (), settings: IdiomsSettings | None = None
) -> IdiomTables:
    """Study phrases, and `settings.words`, in plain English sentences or in rows of the table `sentences`.

    >>> study_idioms(open("sentences.txt"), ["hot air", "spill the beans"]).phrases  # doctest: +SKIP
    """
    settings, listed = settings or IdiomsSettings(), sorted(set(map(tidy_phrase, phrases)))
    if not (listed or settings.words) or not all(map(is_phrase, listed)):
        raise UserError("Give at least one phrase or word, and two words or more in each phrase.")
    language = _language(sentences) if isinstance(sentences, pa.Table) else ENGLISH
    folder = prepare_for(settings, language)
    if not isinstance(sentences, pa.Table):
        tagged = annotate(sentences)
        sentences = tagged.append_column("sentence_id", pa.array(np.arange(len(tagged))))
        sentences = sentences.append_column("year", pa.nulls(len(tagged), pa.int32()))
    passes = PassesInMemory(sentences)
    reader, _ = make_reader(passes, folder, Inputs.read(settings).labels, BUNDLED, language)
    tables = run_study(passes, settings, language, reader, listed).tables
    for name in ("senses", "clda_senses"):
        tables[name] = tables[name].sort_by([("word", "ascending"), ("sense", "ascending")])
    return IdiomTables(*(tables[field.name] for field in fields(IdiomTables)))


def _language(sentences: pa.Table) -> str:
    """The language of most of the sentences. Those that state none are English."""
    if "language" not in sentences.column_names or not len(sentences):
        return ENGLISH
    counts = sentences["language"].fill_null(ENGLISH).value_counts().to_pylist()
    return min(counts, key=lambda each: (-each["counts"], each["values"]))["values"]


@dataclass(frozen=True)
class PassesInMemory:
    """The study's `Passes` over one table of sentences."""

    sentences: pa.Table

    def phase(self, name: str, description: str) -> nullcontext[None]:
        return nullcontext()

    def share(self, value: Shared) -> Callable[[], Shared]:
        return lambda: value

    def share_folder(self, folder: Path) -> Callable[[], Path]:
        return self.share(folder)

    def count_words(self) -> pa.Table:
        return count_words(self.sentences)

    def scan(self, columns: list[str], function: _Function, schema: pa.Schema) -> pa.Table:
        return self.map(self.sentences, function, schema)

    def spread(self, table: pa.Table) -> pa.Table:
        return table

    def map(self, rows: pa.Table, function: _Function, schema: pa.Schema) -> pa.Table:
        batches = (rows.slice(first, _BATCH_ROWS) for first in range(0, len(rows), _BATCH_ROWS))
        return pa.concat_tables([schema.empty_table(), *map(function, batches)]).combine_chunks()

    def group(
        self, sides: Sequence[pa.Table], key: str, function: _Function, schema: pa.Schema, size: int
    ) -> pa.Table:
        grouped = [(groups(side, key), side[:0]) for side in sides]
        values = sorted({value for side, _ in grouped for value in side})
        results = (function(*(side.get(value, empty) for side, empty in grouped)) for value in values)
        return pa.concat_tables([schema.empty_table(), *results]).combine_chunks()

    def unnest(self, rows: pa.Table, column: str) -> pa.Table:
        return pa.Table.from_struct_array(pc.list_flatten(rows[column]).combine_chunks())

    def join_up(self, first: pa.Table, second: pa.Table) -> pa.Table:
        return pa.concat_tables([first, second])

    def keep(self, rows: pa.Table) -> pa.Table:
        return rows

    def totals(self, rows: pa.Table, keys: list[str], counts: list[str]) -> pa.Table:
        summed = rows.group_by(keys).aggregate([(name, "sum") for name in counts])
        return summed.rename_columns({f"{name}_sum": name for name in counts})

    def collect(self, rows: pa.Table, schema: pa.Schema) -> pa.Table:
        return rows.select(schema.names)
