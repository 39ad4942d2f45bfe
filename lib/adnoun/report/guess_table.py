"""The report's searchable table of guesses. Its nouns are chosen whether or not the guesses were good."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.queries.answer import period_name
from adnoun.queries.run_contents import ChainingView
from adnoun.queries.sql import rows, select
from adnoun.report.findings import best_model

CASES, FORECASTS, DEPTH = 1000, 200, 10
# Periods are taken from the last backwards until they have this many nouns to choose from.
_CANDIDATES = 10_000
_IN_VIEW = '"set" = {set} and novelty = {novelty} and period in {periods}'

# A noun and a period, with the number of adjectives that the noun gained then.
Cases = dict[tuple[str, int], int]


@dataclass(frozen=True)
class GuessTable:
    """The `table` that the page's script shows, and the adjectives most often `foreseen` in it."""

    table: dict[str, Any]
    foreseen: list[str]


def guess_table(view: ChainingView) -> GuessTable | None:
    if "predictions" not in view.run.keys:
        return None
    cases = _largest_gains(view)
    if (forecast := view.facts.forecast) is not None:
        nouns = list(dict.fromkeys(noun for noun, _ in cases))[:FORECASTS]
        commonest = f"select noun from counts group by noun order by sum(count) desc, noun limit {FORECASTS}"
        nouns = nouns or select(view.run, "counts", commonest)["noun"].to_pylist()
        cases |= {(noun, forecast): 0 for noun in nouns}
    query = (
        "select noun, period, model, adjective, coalesce(observed, false) as hit from predictions "
        f"where {_IN_VIEW} and noun in {{nouns}} and rank <= {DEPTH} and concat(period, noun) in {{cases}} "
        "order by rank"
    )
    made = select(
        view.run,
        "predictions",
        query,
        periods={period for _, period in cases},
        nouns={noun for noun, _ in cases},
        cases=[f"{period}{noun}" for noun, period in cases],
        **view.key,
    ).combine_chunks()
    if not len(made):
        return None
    best = best_model(view.rows("pooled"))
    leader = best["model"] if best else view.facts.models[0]
    return GuessTable(_packed(view, made, cases) | {"leader": leader}, _most_foreseen(made, leader))


def _largest_gains(view: ChainingView) -> Cases:
    """The nouns and periods that gained most adjectives, the largest gain first."""
    periods, candidates = [], 0
    for row in reversed(view.rows("coverage")):
        if candidates < _CANDIDATES:
            periods.append(row["period"])
            candidates += row["nouns"]
    if not candidates:
        return {}
    query = (
        f"select noun, period, novel_pairs from noun_scores where {_IN_VIEW} and model = {{model}} "
        f"order by novel_pairs desc, period desc, noun limit {CASES}"
    )
    found = rows(view.run, "noun_scores", query, periods=periods, model=view.facts.models[0], **view.key)
    return {(row["noun"], row["period"]): row["novel_pairs"] for row in found}


def _packed(view: ChainingView, made: pa.Table, cases: Cases) -> dict[str, Any]:
    """A row is a noun, a period's place, how many adjectives it gained, and each model's guesses.

    A guess is twice the place of its adjective, plus 1 for a hit.
    """
    models, adjectives = view.facts.models, made["adjective"].unique().sort()
    codes = 2 * pc.index_in(made["adjective"], adjectives).to_numpy() + made["hit"].to_numpy()
    keys = ["noun", "period", "model"]
    # One thread keeps the order of the ranks.
    grouped = made.append_column("code", pa.array(codes)).group_by(keys, use_threads=False)
    lists = grouped.aggregate([("code", "list")]).to_pydict()
    guessed = dict(zip(zip(*map(lists.get, keys), strict=True), lists["code_list"], strict=True))
    periods = sorted(made["period"].unique().to_pylist())
    every = (
        (noun, period, [guessed.get((noun, period, model), []) for model in models]) for noun, period in cases
    )
    return {
        "models": models,
        "adjectives": adjectives.to_pylist(),
        "periods": [
            {"name": period_name(period, view.length), "forecast": period == view.facts.forecast}
            for period in periods
        ],
        "rows": [
            [noun, periods.index(period), cases[noun, period], own] for noun, period, own in every if any(own)
        ],
    }


def _most_foreseen(made: pa.Table, leader: str) -> list[str]:
    """The adjectives, ordered by the leader's hits that the baseline missed, and then by guesses."""

    def hits(model: str) -> set[tuple[str, str]]:
        own = made.filter(pc.and_(made["hit"], pc.equal(made["model"], model)))
        return set(zip(own["noun"].to_pylist(), own["adjective"].to_pylist(), strict=True))

    foreseen = Counter(adjective for _, adjective in hits(leader) - hits("baseline"))
    tally = made["adjective"].value_counts()
    guessed = dict(zip(tally.field("values").to_pylist(), tally.field("counts").to_pylist(), strict=True))
    return sorted(guessed, key=lambda word: (-foreseen[word], -guessed[word], word))
