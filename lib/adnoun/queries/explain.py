"""The nouns that led an adjective to another, by their shares of the exemplar model's score."""

from collections import Counter
from dataclasses import dataclass

from adnoun.chaining.models.attribution import EXEMPLAR_BANDWIDTH, member_shares
from adnoun.core.errors import UserError
from adnoun.core.wording import counted
from adnoun.queries.answer import Answer, Listing, during
from adnoun.queries.run_contents import ChainingView, noun_vectors, period_of
from adnoun.queries.spelling import counted_word
from adnoun.queries.sql import rows, select
from adnoun.workspace import Run


@dataclass(frozen=True)
class LeadingNoun:
    """A noun that the adjective had `count` times in the period before, at this squared `distance`."""

    noun: str
    count: int
    distance: float
    share: float


@dataclass(frozen=True)
class Explanation(Answer):
    """Why a pair was predicted: of the adjective's `members` earlier nouns, `nouns` weighed most.

    The pair has `count` matches in the period (None in a forecast), and had `count_before` before it.
    """

    adjective: str
    noun: str
    period: int
    period_length: int
    bandwidth: float
    count: int | None
    count_before: int
    members: int
    nouns: list[LeadingNoun]

    def listings(self) -> list[Listing]:
        when = during(self.period, self.period_length)
        came = "is a forecast for" if self.count is None else f"occurs {counted(self.count, 'time')} in"
        earlier = counted(self.count_before, "time") if self.count_before else "never"
        table = [
            {"noun": each.noun, "share": each.share, "distance²": each.distance, "count": each.count}
            for each in self.nouns
        ]
        others, rest = counted(self.members, "other noun"), self.members - len(self.nouns)
        remainder = (
            f"The other {counted(rest, 'noun')}: {max(0, 1 - sum(each.share for each in self.nouns)):.3f}."
        )
        return [
            Listing(
                f"“{self.adjective} {self.noun}” {came} {when}, and before that {earlier}. "
                f"In the period before, “{self.adjective}” had {others} with a vector."
            ),
            Listing(f"Their shares of the exemplar model’s score (bandwidth {self.bandwidth:.3g})", table),
            *([Listing(remainder)] if rest else []),
        ]


def explain(
    run: Run,
    adjective: str,
    noun: str,
    period: int | None = None,
    *,
    top: int = 10,
    set: str | None = None,
    novelty: str | None = None,
) -> Explanation:
    view = ChainingView.of(run, set, novelty)
    adjective, noun = counted_word(run, adjective, "adjective"), counted_word(run, noun, "noun")
    (first, last), threshold = view.facts.years, view.facts.threshold
    within = "adjective = {adjective} and year between {first} and {last}"
    matches: Counter[int] = Counter()
    query = f"select year, count from counts where {within} and noun = {{noun}}"
    for row in rows(run, "counts", query, adjective=adjective, noun=noun, first=first, last=last):
        matches[period_of(run, row["year"])] += row["count"]
    period = _first_period(view, f"{adjective} {noun}", matches) if period is None else view.period(period)

    before = period - view.length
    query = f"select noun, sum(count) as count from counts where {within} group by noun"
    query += f" having sum(count) >= {threshold}"
    found = select(
        run, "counts", query, adjective=adjective, first=max(first, before), last=min(last, period - 1)
    )
    members = dict(zip(found["noun"].to_pylist(), found["count"].to_pylist(), strict=True))
    vectors, when = noun_vectors(run, before, [noun, *members]), during(before, view.length)
    if noun not in vectors:
        raise UserError(
            f"“{noun}” has no vector in {when}, so no model could place it. Try a later --period."
        )
    if len(vectors) == 1:
        raise UserError(
            f"In {when} “{adjective}” had no other noun with a vector to lead from. Try a later --period."
        )
    used = (row for row in view.rows("bandwidths") if (row["model"], row["period"]) == ("exemplar", period))
    bandwidth = next((row["bandwidth"] for row in used if row["chosen"]), EXEMPLAR_BANDWIDTH)
    led = member_shares(noun, members, vectors, bandwidth)
    return Explanation(
        adjective,
        noun,
        period,
        view.length,
        bandwidth,
        None if period == view.facts.forecast else matches[period],
        sum(count for start, count in matches.items() if start < period),
        len(led),
        [LeadingNoun(**row) for row in led[:top].to_pylist()],
    )


def _first_period(view: ChainingView, phrase: str, matches: Counter[int]) -> int:
    """When the pair first reached the threshold or, if it never did, the last period predicted."""
    reached = [period for period, count in matches.items() if count >= view.facts.threshold]
    period = min(reached, default=view.predicted[-1])
    if period not in view.predicted:
        raise UserError(
            f"“{phrase}” was already in use in {during(period, view.length)}, which was not predicted. "
            f"To see what supports it later, add --period {view.predicted[-1]}."
        )
    return period
