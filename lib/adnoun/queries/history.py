"""A phrase's counts by year, and a word's new partners by period."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.core.wording import counted
from adnoun.queries.answer import Answer, Listing, period_name
from adnoun.queries.run_contents import has, load_facts, period_of, require_step
from adnoun.queries.senses import SenseShare, sense_shares
from adnoun.queries.spelling import ROLES, counted_word, in_counts, typed, unknown, vocabulary
from adnoun.queries.sql import rows, select
from adnoun.workspace import Run
from adnoun.workspace.facts import CountsFacts


@dataclass(frozen=True)
class YearCount:
    """A phrase's count in one year. `per_million_words` is None if the corpus's size is unknown."""

    year: int
    count: int
    per_million_words: float | None
    per_million_pairs: float


@dataclass(frozen=True)
class PhraseHistory(Answer):
    """A phrase's total `count`, and its count in each of the `years` in which it occurs."""

    adjective: str
    noun: str
    first_year: int
    count: int
    years: list[YearCount]

    def listings(self) -> list[Listing]:
        has_totals = any(year.per_million_words is not None for year in self.years)
        table = [
            {"year": str(year.year), "count": year.count}
            | ({"per million words": year.per_million_words} if has_totals else {})
            | {"per million pairs": year.per_million_pairs}
            for year in self.years
        ]
        title = f"“{self.adjective} {self.noun}” is first attested in {self.first_year}"
        return [Listing(f"{title}, and occurs {counted(self.count, 'time')} in this corpus", table)]


@dataclass(frozen=True)
class NewPartners:
    """How many partners the word first had in a period, and those that went on to be its commonest."""

    role: str
    period: int
    new: int
    partners: list[str]


@dataclass(frozen=True)
class WordHistory(Answer):
    word: str
    period_length: int
    partners: list[NewPartners]
    senses: list[SenseShare]

    def listings(self) -> list[Listing]:
        listings = []
        for role, other in zip(ROLES, reversed(ROLES), strict=True):
            table = [
                {
                    "period": period_name(each.period, self.period_length),
                    "new": each.new,
                    f"the {other}s that became commonest": ", ".join(each.partners),
                }
                for each in self.partners
                if each.role == role
            ]
            if table:
                listings.append(Listing(f"The {other}s first attested with the {role} “{self.word}”", table))
        by_period: dict[int, dict[str, object]] = {}
        for each in self.senses:
            start = {"period": period_name(each.period, self.period_length), "sentences": each.sentences}
            by_period.setdefault(each.period, start)[each.name] = each.share
        if by_period:
            listings.append(Listing(f"The shares of the senses of “{self.word}”", list(by_period.values())))
        return listings


def history(run: Run, word: str, noun: str | None = None, *, top: int = 8) -> PhraseHistory | WordHistory:
    """The history of a phrase, given as one argument or as two, or else of a word."""
    words = typed(word).split() if noun is None else [word, noun]
    return phrase_history(run, *words) if len(words) == 2 else word_history(run, word, top)


def phrase_history(run: Run, adjective: str, noun: str) -> PhraseHistory:
    totals = dict(load_facts(run, CountsFacts).years)
    adjective, noun = counted_word(run, adjective, "adjective"), counted_word(run, noun, "noun")
    query = "select * from counts where adjective = {adjective} and noun = {noun} order by year"
    years = [
        YearCount(row["year"], row["count"], row.get("per_million"), row["count"] * 1e6 / totals[row["year"]])
        for row in rows(run, "counts", query, adjective=adjective, noun=noun)
    ]
    if not years:
        raise UserError(
            f"The counts have both words, but never “{adjective} {noun}”. "
            f"`adnoun history {noun}` lists the noun's adjectives."
        )
    return PhraseHistory(adjective, noun, years[0].year, sum(year.count for year in years), years)


def word_history(run: Run, word: str, top: int) -> WordHistory:
    senses = sense_shares(run, word)
    if not senses:
        require_step(run, "counts")
    forms = {role: form for role in ROLES if has(run, "counts") and (form := in_counts(run, word, role))}
    if not forms and not senses:
        known = (each for role in ROLES for each in vocabulary(run, role))
        raise unknown(f"The counts have no adjective or noun “{typed(word)}”.", word, known)
    # A word that is there as typed does not also stand for its lemma in the other role.
    name = typed(word) if typed(word) in forms.values() or not forms else next(iter(forms.values()))
    partners = []
    for role in (role for role, form in forms.items() if form == name):
        found = first_partners(run, name, role)
        periods = found["period"].to_numpy()
        for period in np.unique(periods).tolist():
            new = np.flatnonzero(periods == period)
            partners.append(NewPartners(role, period, len(new), found["partner"].take(new[:top]).to_pylist()))
    if not partners and not senses:
        raise UserError(f"“{name}” occurs only outside the study's years, {list(run.settings.window or ())}.")
    return WordHistory(name, run.settings.chaining.period_length, partners, senses)


def first_partners(run: Run, word: str, role: str) -> pa.Table:
    """A table of each `partner` of the word, commonest first, with its `count` and first `period`."""
    [other] = ROLES.keys() - {role}
    first, last = run.settings.window or (-(2**31), 2**31 - 1)
    query = (
        f"select {other} as partner, min(year) as year, sum(count) as count from counts "
        f"where {role} = {{word}} and year between {{first}} and {{last}} "
        "group by partner order by count desc, partner"
    )
    found = select(run, "counts", query, word=word, first=first, last=last)
    return found.append_column("period", pa.array(period_of(run, found["year"].to_numpy())))
