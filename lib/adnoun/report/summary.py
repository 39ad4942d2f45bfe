"""A run's results as a few small tables, for the end of a command and for the report."""

from adnoun.core.wording import counted
from adnoun.pipeline.plan import STAGES
from adnoun.queries.answer import Listing, period_range
from adnoun.queries.run_contents import ChainingView, has, load_facts
from adnoun.queries.sql import Row, rows
from adnoun.report.findings import has_few_hits
from adnoun.workspace import Run
from adnoun.workspace.facts import IdiomFacts

_PHRASES = 10


def summary(run: Run, stage: str | None = None) -> list[Listing]:
    """Tables of the studies' results or, if the stage or run has no study, the sizes of its tables."""
    steps = [STAGES[stage][-1]] if stage else [step for step in ("chain", "idioms") if has(run, step)]
    listings = []
    if "chain" in steps:
        listings += [score_listing(view) for view in views(run)]
    if "idioms" in steps:
        listings.append(_least_literal(run))
    sizes = ({"table": table, "rows": f"{run.dataset(table).count_rows():,}"} for table in run.keys)
    return listings or [Listing("Tables", list(sizes))]


def views(run: Run) -> list[ChainingView]:
    """A view for each set of adjectives under each novelty rule, the default view first."""
    first = ChainingView.of(run)
    rules = sorted(first.facts.novelty, key=lambda rule: rule != first.novelty)
    return [ChainingView(run, name, rule) for name in first.facts.sets for rule in rules]


def score_listing(view: ChainingView) -> Listing:
    pooled, periods = view.rows("pooled"), view.facts.periods
    if not pooled:
        return Listing(f"Chaining, {view}: a forecast only. `adnoun predict NOUN` shows it.")
    when = period_range(periods, view.length)
    table = [
        {
            "model": row["model"],
            "precision": row["precision"],
            "95% interval": _interval(row, "precision"),
            "× baseline": None if row["ratio"] is None else f"{row['ratio']:.2f}",
            "against the baseline": _verdict(row),
            "JS distance": row["js_distance"],
        }
        for row in pooled
    ]
    hindsight = ", chosen with hindsight" if pooled[0]["looks_back"] else ""
    return Listing(
        f"Chaining, {view}: {counted(pooled[0]['novel_pairs'], 'novel pair')}, {when}{hindsight}", table
    )


def comparison_listings(view: ChainingView) -> list[Listing]:
    """The control with shuffled vectors, and other sources of vectors on the same nouns."""
    controls = [
        {
            "model": row["model"],
            "precision": row["precision"],
            "loss": row["loss"],
            "95% interval": _interval(row, "loss"),
        }
        for row in view.rows("controls")
    ]
    sources = [
        {name: row[name] for name in ("model", "source", "precision")}
        | {"against main": row["difference"], "95% interval": _interval(row, "difference")}
        for row in view.rows("comparison")
    ]
    listings = [
        Listing(f"Control: the nouns’ vectors shuffled, {view}", controls),
        Listing(f"Sources of vectors, on the same nouns, {view}", sources),
    ]
    return [listing for listing in listings if listing.rows]


def _interval(row: Row, name: str) -> str:
    return "" if row[name] is None else f"{row[f'{name}_low']:.3f} to {row[f'{name}_high']:.3f}"


def _verdict(row: Row) -> str:
    if row["model"] == "baseline" or row["gain"] is None:
        return ""
    if has_few_hits(row):
        return "too few hits"
    return "better" if row["gain_low"] > 0 else "worse" if row["gain_high"] < 0 else "unclear"


def _least_literal(run: Run) -> Listing:
    totals = load_facts(run, IdiomFacts)
    query = "select * from phrases where rank <= {last} order by rank"
    table = [
        {name: row[name] for name in ("rank", "phrase", "sentences", "compositionality")}
        | {"95% interval": f"{row['low']:.3f} to {row['high']:.3f}"}
        for row in rows(run, "phrases", query, last=_PHRASES)
    ]
    ranked = f"{totals.ranked:,} of {counted(totals.phrases, 'phrase')} ranked"
    return Listing(f"Idioms: {ranked}{', the least literal first' if table else ''}", table)
