"""The pairs that tell two parts of a corpus apart, such as two parties or two periods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.wording import counted, in_words
from adnoun.corpus.metadata import count_fields
from adnoun.corpus.selection import span
from adnoun.io.export import export, export_format
from adnoun.io.tables import column_key
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.contrast_counts import from_counts
from adnoun.queries.contrast_parts import ContrastPart, CountedParts, Sides, from_texts
from adnoun.queries.contrast_ranking import TestedPairs
from adnoun.queries.run_contents import has, period_of, require_step
from adnoun.queries.spelling import ROLES, count_readings, typed, unknown
from adnoun.queries.sql import Row
from adnoun.settings.language import usual_position
from adnoun.settings.where import conditions_of
from adnoun.workspace import Run
from adnoun.workspace.languages import counts_language
from adnoun.workspace.study_inputs import study_inputs

_OF_TIME = ("year", "years", "period", "decade")


@dataclass(frozen=True)
class KeyPair:
    """One pair's figures in the parts A and B, which docs/contrast.md defines. An unknown one is None."""

    adjective: str
    noun: str
    count_a: int
    count_b: int
    per_million_a: float
    per_million_b: float
    log_ratio: float
    log_ratio_low: float | None
    log_ratio_high: float | None
    log_likelihood: float
    documents_a: int | None
    documents_b: int | None
    dispersion_a: float | None
    dispersion_b: float | None
    z: float
    p: float
    q: float
    clear: bool


@dataclass(frozen=True)
class Contrast(Answer):
    """The `pairs` that are commoner in `a`, the surest first, and then those that are commoner in `b`.

    `tested` and `clear` count all the pairs, listed or not. Rates are `per` million "words" or "pairs".
    """

    field: str
    a: ContrastPart
    b: ContrastPart
    word: str | None
    by: str | None
    per: str
    min_count: int
    tested: int
    clear: int
    pairs: list[KeyPair]
    notes: list[str]
    language: str

    def listings(self) -> list[Listing]:
        about = [_part_row(part) for part in (self.a, self.b)]
        listings = [Listing(f"Two parts by {self.field}", about)]
        of_word = f" with “{self.word}”" if self.word else ""
        for part, other, sign in ((self.a, self.b, 1), (self.b, self.a, -1)):
            own = [self._row(pair) for pair in self.pairs if (pair.z >= 0) == (sign > 0)]
            title = f"Pairs{of_word} that are commoner in “{part.name}” than in “{other.name}”"
            listings.append(Listing(title if own else f"{title}: none.", own))
        key = (
            f"Figures are those of “{self.a.name}” : “{self.b.name}”. Of {counted(self.tested, 'pair')} "
            f"with {self.min_count} or more matches, {self.clear:,} differ clearly (*), allowing for their "
            f"number. Rates are per million {self.per}, a log ratio of 1 is twice as common, and LL is the "
            "log-likelihood."
        )
        if self.a.documents is not None:
            key += f" DP is near 1 where a few {self._units} hold the matches."
        return [*listings, *map(Listing, [key, *self.notes])]

    @property
    def _units(self) -> str:
        return f"{self.by}s" if self.by else "documents"

    def _row(self, pair: KeyPair) -> Row:
        def both(name: str, style: str) -> str:
            values = (getattr(pair, f"{name}_{side}") for side in "ab")
            return " : ".join("–" if value is None else format(value, style) for value in values)

        low = "-∞" if pair.log_ratio_low is None else f"{pair.log_ratio_low:.1f}"
        high = "∞" if pair.log_ratio_high is None else f"{pair.log_ratio_high:.1f}"
        words = [pair.adjective, pair.noun][:: 1 if usual_position(self.language) == "before" else -1]
        row = {
            "pair": " ".join(words) + " *" * pair.clear,
            "count": both("count", ","),
            "per million": both("per_million", ".1f"),
            "log ratio (95%)": f"{pair.log_ratio:.1f} ({low} to {high})",
            "LL": round(pair.log_likelihood),
        }
        if pair.documents_a is not None:
            row |= {self._units: both("documents", ","), "DP": both("dispersion", ".2f")}
        return row | {"q": pair.q}


def _part_row(part: ContrastPart) -> Row:
    years = "–".join(map(str, dict.fromkeys(part.years or ())))
    sizes = {"documents": part.documents, "words": part.tokens, "pairs": part.pairs}
    return {"part": part.name, "years": years} | {name: n for name, n in sizes.items() if n is not None}


def contrast(
    run: Run,
    field: str,
    a: Any,
    b: Any = None,
    *,
    word: str | None = None,
    where: Mapping[str, Any] | None = None,
    by: str | None = None,
    top: int | None = 15,
    min_count: int = 5,
    output: str | None = None,
    force: bool = False,
    conf: str | None = None,
) -> Contrast:
    """The `top` pairs of each side, or all, where `field` is `a` and where it is `b`, or anything else.

    A value is written as in `corpus.where`, and so is `where`, which narrows both parts. The evidence is
    counted in documents, or in the values of the field `by`. All the tested pairs go to the file `output`.
    """
    if output:
        export_format(output)
    if min_count < 1 or (top or 0) < 0:
        raise UserError("min_count must be at least 1, and top cannot be negative.")
    sides = _sides(run, field, a, b, where or {})
    if "ingest" in run.outputs and {*sides.conditions[0], *sides.shared} == {"year"} and not by:
        found = from_counts(run, sides)
    else:
        require_step(run, "corpus")
        found = from_texts(run, sides, by)
    is_tested = (found.counts[0].counts + found.counts[1].counts >= min_count)[found.items]
    if word:
        word, has_word = _pairs_of(run, found.words, word)
        is_tested &= has_word
    tested = TestedPairs(found, is_tested)
    if output:
        export(tested.ranked().to_reader(), output, partial(study_inputs, run.store.uri, conf), force)
    is_a = tested.figures["z"].to_numpy() >= 0
    pairs = [KeyPair(**row) for side in (is_a, ~is_a) for row in tested.ranked(side, top).to_pylist()]
    clear = int(tested.times @ tested.figures["clear"].to_numpy())
    first, second = found.parts
    notes = [*found.notes, *_cautions(found, field, by, clear)]
    per, language = "words" if first.tokens else "pairs", counts_language(run.settings, run.outputs)
    return Contrast(
        field, first, second, word, by, per, min_count, len(tested.pairs), clear, pairs, notes, language
    )


def _sides(run: Run, field: str, a: Any, b: Any, where: Mapping[str, Any]) -> Sides:
    key = column_key(field)
    # A corpus may have a field of its own called period or decade.
    is_time = key in _OF_TIME and (key.startswith("year") or key not in _own_fields(run))
    try:
        shared, parts = conditions_of(dict(where)), []
        for value in (a, b)[: 1 if b is None else 2]:
            [condition] = conditions_of(
                {field if key == "years" else "year" if is_time else field: value}
            ).values()
            parts.append(
                {op: [_years(run, key, v) if is_time else v for v in vs] for op, vs in condition.items()}
            )
    except ValueError as error:
        raise UserError(f"Cannot make this contrast: {error}.") from None
    names = list(map(_name, parts))
    if b is None:
        parts.append({"not": [*parts[0].get("is", ()), ""]})
        names.append("the rest")
    first, second = ({"year" if is_time else field: part} for part in parts)
    return Sides((names[0], names[1]), (first, second), shared)


def _own_fields(run: Run) -> set[str]:
    if not has(run, "corpus"):
        return set()
    table = "documents" if "documents" in run.keys else "sentences"
    return set(map(column_key, count_fields(run.sql(table, f"select distinct metadata from {table}"))))


def _years(run: Run, field: str, value: str) -> str:
    """A single year stands for its period or its decade, if that is the field."""
    if field.startswith("year") or not (limits := span(value)) or limits[0] != limits[1]:
        return value
    year = int(limits[0])
    if field == "decade":
        return f"{year - year % 10}s"
    return f"{period_of(run, year)}-{period_of(run, year) + run.settings.chaining.period_length - 1}"


def _name(condition: Mapping[str, Sequence[str]]) -> str:
    return ", ".join(
        "not " * (operator == "not") + in_words([value or "empty" for value in values], "or")
        for operator, values in condition.items()
    )


def _pairs_of(run: Run, words: pa.Table, word: str) -> tuple[str, np.ndarray]:
    """The word as it is counted, and which pairs have it as their adjective or their noun."""
    for form in (form for role in ROLES for form in count_readings(run, word, role)):
        has_it = pc.or_(*(pc.is_in(column, pa.array([form])) for column in words.columns))
        if pc.any(has_it).as_py():
            return form, has_it.to_numpy(zero_copy_only=False)
    known = {each for column in words.columns for each in column.unique().to_pylist()}
    raise unknown(f"Neither part has a pair with “{typed(word)}”.", word, known)


def _cautions(found: CountedParts, field: str, by: str | None, clear: int) -> list[str]:
    sizes = [part.unit_sizes for part in found.counts if part.unit_sizes is not None]
    if not sizes:
        return [
            "These counts name no documents, so each match is taken for independent evidence. One book's "
            "burst can then pass for a clear difference."
        ]
    if not clear and (units := sum(map(len, sizes))) < 30:
        return [
            f"The parts have {counted(units, by or 'document')}, which is seldom enough to tell a difference "
            f"in {field} from the ways of a single {by or 'document'}. Read the lists as hints."
        ]
    hint = (
        "Among so many pairs, some differ this much by chance, so read the lists as hints. For a pair that "
        "you had in mind beforehand, the interval alone decides."
    )
    return [] if clear else [hint]
