"""Our figures beside those of Grewal and Xu (2020), where a study has the paper's form."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from adnoun.core.errors import UserError
from adnoun.queries.answer import Listing, period_range
from adnoun.queries.predict import predict
from adnoun.queries.run_contents import ChainingView, has, load_facts
from adnoun.workspace import Run
from adnoun.workspace.facts import ChainFacts, EmbedFacts, SetFacts

MODELS = ("baseline", "exemplar", "prototype", "progenitor", "1-nn", "10-nn")
# Precision from the 1860s to the 1990s, read off the paper's figures.
PUBLISHED = {
    "Frq-200": (0.178, 0.230, 0.221, 0.198, 0.125, 0.228),
    "Rand-200": (0.137, 0.197, 0.194, 0.163, 0.104, 0.201),
    "Syn-65": (0.234, 0.292, 0.282, 0.255, 0.164, 0.285),
}
PERIODS = list(range(1860, 2000, 10))
EXAMPLES = {"cigarette": 1880, "alcohol": 1920, "vietnam": 1960}
_NAMES = {"frq200": "Frq-200", "rand200": "Rand-200", "syn65": "Syn-65"}
_KINDS = {"frequent": "Frq-200", "random": "Rand-200", "synaesthetic": "Syn-65"}


@dataclass(frozen=True)
class BesideThePaper:
    figures: list[Listing]
    departures: list[str]
    examples: list[list[Listing]]


def beside_the_paper(run: Run) -> BesideThePaper | None:
    """The comparison with the paper, or None unless the run scored one of its sets under its rule."""
    if not has(run, "chain") or not run.settings.counts.sources:
        return None
    found = load_facts(run, ChainFacts)
    sets = {name: known for name, about in found.sets.items() if (known := _published_set(name, about))}
    if not sets or "paper" not in found.novelty or not found.periods:
        return None
    views = {known: ChainingView(run, name, "paper") for name, known in sets.items()}
    first = next(iter(views.values()))
    return BesideThePaper(
        [_figures(known, view) for known, view in views.items()],
        list(_departures(first, [name for name in sets if found.sets[name].kind in ("frequent", "random")])),
        [_example(first, noun, period) for noun, period in EXAMPLES.items()],
    )


def _published_set(name: str, about: SetFacts) -> str | None:
    """The paper's name for this set of adjectives, known by its kind and size or by its own name."""
    if about.kind == "listed":
        return _NAMES.get(re.sub(r"[\W_]", "", name.lower()))
    return _KINDS.get(about.kind) if about.kind == "synaesthetic" or about.adjectives == 200 else None


def _figures(known: str, view: ChainingView) -> Listing:
    """Our precision beside the paper's, over the paper's decades or, if we have none, over our own."""
    periods = [period for period in view.facts.periods if period in PERIODS] or view.facts.periods
    scores = [row for row in view.rows("scores") if row["period"] in periods and row["novel_pairs"]]
    published = dict(zip(MODELS, PUBLISHED[known], strict=True))
    table = []
    for model in view.facts.models:
        own = [row for row in scores if row["model"] == model]
        pairs = sum(row["novel_pairs"] for row in own)
        ours = sum(row["precision"] * row["novel_pairs"] for row in own) / pairs if pairs else None
        table.append({"model": model, "this run": ours, "published": published.get(model)})
    return Listing(f"{known}: precision, {period_range(periods, view.length)}", table)


def _departures(view: ChainingView, redrawn: list[str]) -> Iterator[str]:
    settings, found = view.run.settings, view.facts
    vectors = load_facts(view.run, EmbedFacts).sources["main"]
    if settings.counts.sources != ["google:eng-all:2012"] or settings.counts.shards or settings.counts_texts:
        yield "The paper counts all of English Google Books. This run read other counts, or a part of those."
    if view.length != 10 or not set(PERIODS) <= set(found.periods):
        yield (
            f"This run predicts {period_range(found.periods, view.length)}, and the paper 1860s to 1990s. "
            "The figures are therefore a guide, not a replication."
        )
    yield f"The paper uses the HistWords vectors. Ours: {vectors.description}"
    if settings.vocabulary != "wordnet":
        yield "The paper keeps WordNet’s nouns and adjectives. This run’s counts.vocabulary is not “wordnet”."
    if settings.forms != "surface":
        yield "The paper counts words as printed, and this run counts lemmas."
    if found.threshold != 2:
        yield f"A noun joins an adjective at {found.threshold} matches in a period, and in the paper at 2."
    if settings.chaining.truth != "next":
        yield "A guess counts here if it comes true in any later period, not only in the next."
    if redrawn:
        yield f"These sets were drawn by the paper’s method, but hold other adjectives: {', '.join(redrawn)}."
    if settings.chaining.bandwidth:
        yield f"These bandwidths were given, not learned: {', '.join(settings.chaining.bandwidth)}."
    yield "A tie among guesses counts at its expected value, so that no figure depends on a seed."
    yield "Our headline uses the rule strict, under which a pair seen even once before is not new."


def _example(view: ChainingView, noun: str, period: int) -> list[Listing]:
    """The guesses for a noun in the paper's decade or, failing that, in the last that has any."""
    for chosen in (period, None):
        with suppress(UserError):
            return predict(view.run, noun, chosen, set=view.set, novelty=view.novelty).listings()[:2]
    return [Listing(f"This run has no guesses for “{noun}”.")]
