"""A noun's new adjectives in one period, beside each model's guesses."""

from dataclasses import dataclass

import numpy as np

from adnoun.core.errors import UserError
from adnoun.core.wording import counted, some
from adnoun.queries.answer import Answer, Listing, during, period_name
from adnoun.queries.run_contents import ChainingView, periods_of
from adnoun.queries.spelling import counted_word
from adnoun.queries.sql import rows, select
from adnoun.workspace import Run

HIT = "\N{NO-BREAK SPACE}✓"


@dataclass(frozen=True)
class NovelAdjective:
    adjective: str
    count: int


@dataclass(frozen=True)
class Guess:
    """One of a model's best adjectives for the noun. `hit` is None in a forecast."""

    model: str
    rank: int
    adjective: str
    probability: float
    hit: bool | None


@dataclass(frozen=True)
class Prediction(Answer):
    """The new adjectives that `came` to a noun in a period, commonest first, and the models' `guesses`."""

    noun: str
    period: int
    period_length: int
    forecast: bool
    set: str
    novelty: str
    models: list[str]
    came: list[NovelAdjective]
    guesses: list[Guess]
    other_periods: list[int]

    def listings(self) -> list[Listing]:
        table = []
        for model in self.models:
            own = [guess for guess in self.guesses if guess.model == model]
            marked = ", ".join(guess.adjective + (HIT if guess.hit else "") for guess in own)
            hits = {} if self.forecast else {"hits": sum(bool(guess.hit) for guess in own)}
            table.append({"model": model} | hits | {"guesses, best first": marked or "(none)"})
        when, which = during(self.period, self.period_length), f"set {self.set}, rule {self.novelty}"
        if self.forecast:
            return [Listing(f"Forecast: new adjectives for “{self.noun}” in {when} ({which})", table)]
        shown = some((f"{each.adjective} ({each.count:,})" for each in self.came), 40)
        came = f"In {when} “{self.noun}” gained {counted(len(self.came), 'adjective')} ({which})"
        others = ", ".join(period_name(period, self.period_length) for period in self.other_periods)
        return [
            Listing(f"{came}, with their counts: {shown}." if shown else f"{came}."),
            Listing(f"Each model’s best guesses;{HIT} marks a hit", table),
            *([Listing(f"It also gained adjectives in: {others}.")] if others else []),
        ]


def predict(
    run: Run,
    noun: str,
    period: int | None = None,
    *,
    forecast: bool = False,
    set: str | None = None,
    novelty: str | None = None,
) -> Prediction:
    view = ChainingView.of(run, set, novelty)
    if "predictions" not in run.keys:
        raise UserError("This run kept no predictions. Run it again with chaining.depth above 0.")
    if forecast and period is not None:
        raise UserError("Ask for a period or for the forecast, not both.")
    if forecast and view.facts.forecast is None:
        raise UserError("This run made no forecast. Run it again with chaining.forecast = true.")
    noun = counted_word(run, noun, "noun")
    query = (
        "select period, model, rank, adjective, probability, observed as hit from predictions "
        'where noun = {noun} and "set" = {set} and novelty = {novelty}'
    )
    stored = rows(run, "predictions", query, noun=noun, **view.key)
    known = sorted({row["period"] for row in stored})
    gained = _novel_adjectives(view, noun, [each for each in known if each in view.facts.periods])
    if forecast:
        period = view.predicted[-1]
    elif period is not None:
        period = view.period(period)
    else:
        period = max(gained or known or view.predicted)
    if period not in known:
        had = ", ".join(period_name(each, view.length) for each in known)
        cure = f"There are guesses for: {had}." if known else f"`adnoun history {noun}` shows its adjectives."
        raise UserError(
            f"There are no guesses for “{noun}” in {during(period, view.length)}: it was too rare before "
            f"then to have a vector, or no adjective of the set was left to guess. {cure}"
        )
    order = view.facts.models
    guesses = [Guess(**row) for row in stored if row.pop("period") == period]
    return Prediction(
        noun,
        period,
        view.length,
        period == view.facts.forecast,
        view.set,
        view.novelty,
        order,
        gained.get(period, []),
        sorted(guesses, key=lambda guess: (order.index(guess.model), guess.rank)),
        [other for other in gained if other != period],
    )


def _novel_adjectives(view: ChainingView, noun: str, scored: list[int]) -> dict[int, list[NovelAdjective]]:
    """The noun's novel adjectives in those of the periods that brought any."""
    from adnoun.counts.by_period import CountsByPeriod

    run, periods = view.run, periods_of(view.run)
    query = "select adjective, noun, year, count from counts where noun = {noun}"
    counts = select(run, "counts", query, noun=noun).combine_chunks()
    summed = CountsByPeriod.from_batches(counts.to_batches(), periods, view.facts.threshold)
    listed = set(summed.adjectives)
    if not view.is_of_all:
        query = 'select adjective from adjective_sets where "set" = {set}'
        listed = {row["adjective"] for row in rows(run, "adjective_sets", query, set=view.set)}
    gained = {}
    for period in scored if summed.nouns else ():
        later = [start for start in periods.starts if start >= period]
        truth = later if view.facts.truth == "future" else later[:1]
        novel = summed.novel(period - periods.length, view.novelty, truth)
        order = np.lexsort((novel.indices, -novel.data))
        found = zip(novel.indices[order].tolist(), novel.data[order].tolist(), strict=True)
        every = (NovelAdjective(summed.adjectives[column], count) for column, count in found)
        if came := [each for each in every if each.adjective in listed]:
            gained[period] = came
    return gained
