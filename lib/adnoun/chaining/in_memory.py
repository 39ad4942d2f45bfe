"""The chaining study on values in memory, without Spark or a workspace."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.chaining.evaluation.workers import in_this_process
from adnoun.chaining.study import ChainingResults, ChainingStudy, PeriodVectors
from adnoun.core.errors import UserError
from adnoun.core.pair_batches import SCHEMA
from adnoun.core.periods import study_periods
from adnoun.core.words import normalise, normalise_array
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.settings.load import validated
from adnoun.settings.vectors import MAIN
from adnoun.vectors.space import Vectors

GivenVectors = Mapping[int, Vectors] | Vectors


def evaluate(
    counts: Any,
    vectors: GivenVectors,
    *,
    adjective_vectors: GivenVectors | None = None,
    compare: Mapping[str, GivenVectors] | None = None,
    **settings: Any,
) -> ChainingResults:
    """Fit and evaluate the models, and return the tables that the step `chain` writes.

    `counts` is an Arrow table, a data frame or a dict with the columns adjective, noun, year and count.
    `vectors` maps a period's first year to its nouns' vectors; one `Vectors` serves every period, and the
    results then look back. `settings` are the keys of the section [chaining].

        found = evaluate(counts, {1810: vectors}, models=["baseline", "exemplar", MyModel()])
        found.tables["pooled"].to_pandas()
    """
    chosen = validated(ChainingSettings, settings)
    table = _checked(pa.table(counts))
    periods = study_periods(pc.unique(table["year"]).to_pylist(), chosen.years, chosen.period_length)
    summed = CountsByPeriod.from_batches(table.to_batches(), periods, chosen.threshold)

    def source(nouns: GivenVectors, adjectives: GivenVectors | None = None) -> PeriodVectors:
        def load(period: int, role: str) -> Vectors:
            given = adjectives if role == "adjective" and adjectives is not None else nouns
            space = given if isinstance(given, Vectors) else given[period]
            return Vectors(list(map(normalise, space.words)), space.matrix).unit()

        undated = isinstance(nouns, Vectors)
        return PeriodVectors(periods.starts if isinstance(nouns, Vectors) else list(nouns), load, undated)

    sources = {MAIN: source(vectors, adjective_vectors)}
    sources |= {name: source(other) for name, other in (compare or {}).items()}
    stored: dict[str, list[pa.Table]] = defaultdict(list)
    results = ChainingStudy(summed, sources, chosen).run(
        in_this_process, lambda name, rows: stored[name].append(rows)
    )
    tables = results.tables | {name: pa.concat_tables(parts) for name, parts in stored.items()}
    results.tables = {name: _spelt_out(rows) for name, rows in tables.items()}
    return results


def _checked(counts: pa.Table) -> pa.Table:
    columns = {}
    for name, kind in zip(SCHEMA.names, SCHEMA.types, strict=True):
        if name not in counts.column_names:
            raise UserError(f"The counts have no column {name}. They have: {', '.join(counts.column_names)}.")
        if counts[name].null_count:
            raise UserError(f"The counts' column {name} has {counts[name].null_count} missing values.")
        try:
            column = counts[name].cast(kind)
        except pa.ArrowException as error:
            raise UserError(f"The counts' column {name} must hold whole numbers: {error}") from None
        columns[name] = normalise_array(column) if kind == pa.string() else column
    if pc.any(pc.less(columns["count"], 0)).as_py():
        raise UserError("The counts' column count has a negative value.")
    return pa.table(columns)


def _spelt_out(table: pa.Table) -> pa.Table:
    """The table with its dictionary-encoded columns as plain strings, as a workspace gives them."""
    plain = (
        each.with_type(pa.string()) if pa.types.is_dictionary(each.type) else each for each in table.schema
    )
    return table.cast(pa.schema(plain))
