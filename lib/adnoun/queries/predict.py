"""A noun's new adjectives in one period, beside each model's guesses."""

from dataclasses import dataclass

import numpy as np

from adnoun.errors import UserError
from adnoun.queries.answer import Answer, Listing, during, span
from adnoun.queries.spelling import counted_word
from adnoun.queries.sql import rows, select
from adnoun.queries.study import Topic, periods_of
from adnoun.wording import counted, some
from adnoun.workspace import Run

HIT = "\N{NO-BREAK SPACE}✓"


@dataclass(frozen=True)
class Arrival:
    adjective: str
    count: int


@dataclass(frozen=True)
class Guess:
    """`hit` is None in a forecast."""

    model: str
    rank: int
    adjective: str
    probability: float
    hit: bool | None


@dataclass(frozen=True)
class Prediction(Answer):
    """`came` lists the novel adjectives, commonest first. `other_periods` also brought the noun some."""

    noun: str
    period: int
    period_length: int
    forecast: bool
    set: str
    novelty: str
    models: list[str]
    came: list[Arrival]
    guesses: list[Guess]
    other_periods: list[int]

    def listings(self) -> list[Listing]:
        table = []
        for model in self.models:
            own = [guess for guess in self.guesses if guess.model == model]
            marked = ", ".join(guess.adjective + (HIT if guess.hit else "") for guess in own)
            hits = {} if self.forecast else {"hits": sum(bool(guess.hit) for guess in own)}
            table.append({"model": model} | hits | {"guesses, best first": marked or "(none)"})
        when, topic = during(self.period, self.period_length), f"set {self.set}, rule {self.novelty}"
        if self.forecast:
            return [Listing(f"Forecast: new adjectives for “{self.noun}” in {when} ({topic})", table)]
        shown = some((f"{each.adjective} ({each.count:,})" for each in self.came), 40)
        came = f"In {when} “{self.noun}” gained {counted(len(self.came), 'adjective')} ({topic})"
        others = ", ".join(span(period, self.period_length) for period in self.other_periods)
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
    topic = Topic.of(run, set, novelty)
    if "predictions" not in run.keys:
        raise UserError("This run kept no predictions. Run it again with chaining.depth above 0.")
    if forecast and period is not None:
        raise UserError("Ask for a period or for the forecast, not both.")
    if forecast and topic.facts["forecast"] is None:
        raise UserError("This run made no forecast. Run it again with chaining.forecast = true.")
    noun = counted_word(run, noun, "noun")
    stored = rows(
        run,
        "predictions",
        "select period, model, rank, adjective, probability, observed as hit from predictions "
        'where noun = {noun} and "set" = {set} and novelty = {novelty}',
        noun=noun,
        **topic.key,
    )
    known = sorted({row["period"] for row in stored})
    arrivals = _arrivals(topic, noun, [each for each in known if each in topic.facts["periods"]])
    if forecast:
        period = topic.facts["forecast"]
    elif period is not None:
        period = topic.period(period)
    else:
        period = max(arrivals or known or topic.predicted)
    if period not in known:
        raise _not_predicted(topic, noun, period, known)
    order = topic.facts["models"]
    guesses = [Guess(**row) for row in stored if row.pop("period") == period]
    return Prediction(
        noun,
        period,
        topic.length,
        period == topic.facts["forecast"],
        topic.set,
        topic.novelty,
        order,
        arrivals.get(period, []),
        sorted(guesses, key=lambda guess: (order.index(guess.model), guess.rank)),
        [other for other in arrivals if other != period],
    )


def _arrivals(topic: Topic, noun: str, scored: list[int]) -> dict[int, list[Arrival]]:
    """The noun's novel adjectives in those of the periods that brought any."""
    from adnoun.chaining.history import History

    run, periods = topic.run, periods_of(topic.run)
    query = "select adjective, noun, year, count from counts where noun = {noun}"
    counts = select(run, "counts", query, noun=noun).combine_chunks()
    history = History.from_batches(counts.to_batches(), periods, topic.facts["threshold"])
    listed = set(history.adjectives)
    if not topic.is_of_all:
        query = 'select adjective from adjective_sets where "set" = {set}'
        listed = {row["adjective"] for row in rows(run, "adjective_sets", query, set=topic.set)}
    arrivals = {}
    for period in scored if history.nouns else ():
        later = [start for start in periods.starts if start >= period]
        truth = later if topic.facts["truth"] == "future" else later[:1]
        novel = history.novel(period - periods.length, topic.novelty, truth)
        order = np.lexsort((novel.indices, -novel.data))
        words = (history.adjectives[column] for column in novel.indices[order].tolist())
        if came := [
            each for each in map(Arrival, words, novel.data[order].tolist()) if each.adjective in listed
        ]:
            arrivals[period] = came
    return arrivals


def _not_predicted(topic: Topic, noun: str, period: int, known: list[int]) -> UserError:
    others = ", ".join(span(each, topic.length) for each in known)
    cure = f"There are guesses for: {others}." if known else f"`adnoun history {noun}` shows its adjectives."
    return UserError(
        f"There are no guesses for “{noun}” in {during(period, topic.length)}: it was too rare before then "
        f"to have a vector, or no adjective of the set was left to guess. {cure}"
    )
