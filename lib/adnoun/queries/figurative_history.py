"""A phrase's figurative share by period, its earliest figurative uses, and its turn."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from random import Random
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from adnoun.core.periods import Periods
from adnoun.core.wording import counted
from adnoun.idioms.through_time import ranked_changes, through_time
from adnoun.queries.answer import Listing, during, period_name, period_range
from adnoun.queries.examples import Example
from adnoun.queries.run_labeller import encoder_name, labeller_with_encoder
from adnoun.queries.sql import Row, rows, select
from adnoun.workspace import Run

T = TypeVar("T")
# How many uses the encoder reads on request: in all, and at least in each period.
_USES_ON_REQUEST, _USES_A_PERIOD = 600, 40


@dataclass(frozen=True)
class PeriodShare:
    """The share of a period's `uses` that are `figurative`, from the `labelled` ones, with a 95% interval."""

    period: int
    uses: int
    labelled: int
    documents: int
    figurative: float | None
    low: float | None
    high: float | None
    evidence: str


@dataclass(frozen=True)
class Change:
    """The likeliest `turn`, which is the first period of the new share. It is a finding only if `changed`."""

    evidence: str
    changed: bool | None
    turn: int | None
    turn_low: int | None
    turn_high: int | None
    before: float | None
    after: float | None
    p_value: float | None
    q_value: float | None

    def in_words(self, length: int) -> str:
        if self.evidence != "enough":
            return "There is too little evidence to say whether its figurative share changed."
        if not self.changed:
            return "No change in its figurative share stands out from chance, which does not rule one out."
        return f"Its figurative share {self.movement(length)} (q = {self.q_value:.2g})."

    def movement(self, length: int) -> str:
        assert self.turn is not None and self.turn_low is not None and self.turn_high is not None
        assert self.before is not None and self.after is not None
        ends = [self.turn_low, self.turn_high]
        doubt = f", or anywhere from the {period_range(ends, length)}" if ends[0] < ends[1] else ""
        verb = "rose" if self.after > self.before else "fell"
        shares = f"from {self.before:.0%} to {self.after:.0%}"
        return f"{verb} {shares}, turning in {during(self.turn, length)}{doubt}"


@dataclass(frozen=True)
class FigurativeHistory:
    """`encoder` is the one that read the uses, or None. `unlabelled_before` might precede the first use."""

    period_length: int
    encoder: str | None
    periods: list[PeriodShare]
    first_uses: list[Example]
    unlabelled_before: int
    change: Change

    def listings(self) -> list[Listing]:
        table = [
            {"period": period_name(each.period, self.period_length), "uses": each.uses}
            | {"labelled": each.labelled, "documents": each.documents}
            | {"figurative": f"{each.figurative:.0%}" if each.evidence == "enough" else "too little evidence"}
            | {"95% interval": "" if each.low is None else f"{each.low:.0%} to {each.high:.0%}"}
            for each in self.periods
        ]
        judge = f"the encoder {self.encoder}" if self.encoder else "the corpus alone, which is a weak guide"
        quotations = [
            {"year": str(each.year), "document": each.document, "literal": each.literal}
            | {"sentence": "{}[{}]{}".format(*each.parts(150))}
            for each in self.first_uses
        ]
        title = (
            "The earliest confidently figurative uses" if quotations else "No use is confidently figurative."
        )
        if self.unlabelled_before:
            title += f" ({counted(self.unlabelled_before, 'unlabelled use')} may be earlier)"
        return [
            Listing(f"Its figurative share, judged by {judge}", table),
            Listing(self.change.in_words(self.period_length)),
            Listing(title, quotations),
        ]


def as_record(kind: type[T], row: Row) -> T:
    """The dataclass with the row's values for its fields."""
    return kind(**{field.name: row[field.name] for field in fields(kind) if field.name in row})  # type: ignore[arg-type]


def stored_history(run: Run, phrase: str) -> FigurativeHistory | None:
    """The history of a studied phrase, or None if it has no dated use."""
    if "phrase_periods" not in run.keys:
        return _from_old_usages(run, phrase)
    tables = {"phrase_periods": "period", "first_figurative": "year, document", "phrase_changes": "phrase"}
    found = (
        rows(run, table, f"select * from {table} where phrase = {{phrase}} order by {order}", phrase=phrase)
        for table, order in tables.items()
    )
    return _history(run, encoder_name(run), *found)


def history_on_request(run: Run, phrase: str, uses: list[Example]) -> FigurativeHistory | None:
    """The history of any phrase, from a random sample of each period's `uses` that the encoder now reads."""
    by_period = defaultdict(list)
    for use in uses:
        if use.year is not None:
            by_period[_periods(run).of(use.year)].append(use)
    if not by_period:
        return None
    quota = max(_USES_A_PERIOD, _USES_ON_REQUEST // len(by_period))
    sample = [use for own in by_period.values() for use in Random(0).sample(own, min(quota, len(own)))]
    table = pa.Table.from_pylist([vars(use) | {"phrase": phrase} for use in sample])
    labeller = labeller_with_encoder(run)
    assert labeller.reader
    literal = labeller.label_usages(table)["encoder_literal"]
    counts = Counter(use.year for own in by_period.values() for use in own)
    return _computed(run, phrase, table, literal, labeller.reader.record.name, counts)


def _from_old_usages(run: Run, phrase: str) -> FigurativeHistory | None:
    """Release 0.1.0 labelled every use from the corpus alone, and stored no history."""
    query = (
        'select sentence_id, document, year, text, start, "end", literal from usages where phrase = {phrase}'
    )
    uses = select(run, "usages", query, phrase=phrase)
    return _computed(run, phrase, uses, uses["literal"], None, None)


def _computed(
    run: Run, phrase: str, uses: pa.Table, literal: pa.ChunkedArray, encoder: str | None, counts: Any
) -> FigurativeHistory | None:
    chance = np.clip(literal.to_numpy().astype(float), 1e-6, 1 - 1e-6)
    uses = uses.append_column("log_odds", pa.array(np.log(chance / (1 - chance)), from_pandas=True))
    least = run.settings.idioms.min_sentences
    periods, first, change = through_time(phrase, uses, _periods(run), least, bool(encoder), counts)
    return _history(run, encoder, periods.to_pylist(), first.to_pylist(), ranked_changes(change).to_pylist())


def _history(
    run: Run, encoder: str | None, periods: list[Row], first: list[Row], change: list[Row]
) -> FigurativeHistory | None:
    if not periods:
        return None
    return FigurativeHistory(
        run.settings.idioms.period_length,
        encoder,
        [as_record(PeriodShare, row) for row in periods],
        [as_record(Example, row | {"label": "figurative", "by_encoder": bool(encoder)}) for row in first],
        first[0]["unlabelled_before"] if first else 0,
        as_record(Change, change[0]),
    )


def _periods(run: Run) -> Periods:
    return Periods((0,), run.settings.idioms.period_length, 0, 0)
