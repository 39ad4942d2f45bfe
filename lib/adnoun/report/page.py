"""The report: one HTML file that needs nothing else."""

import base64
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from adnoun.core.errors import NotEnoughData, UserError
from adnoun.core.templating import render
from adnoun.core.urls import is_remote
from adnoun.io.saving import refuse_folder, save
from adnoun.queries.answer import Listing
from adnoun.queries.run_contents import ChainingView, has, load_facts
from adnoun.queries.senses import sense_shares
from adnoun.queries.spread import Spread, spread
from adnoun.queries.sql import whole
from adnoun.report.findings import findings, scope
from adnoun.report.guess_table import GuessTable, guess_table
from adnoun.report.idiom_table import idiom_table
from adnoun.report.paper_comparison import beside_the_paper
from adnoun.report.provenance import provenance
from adnoun.report.summary import comparison_listings, score_listing, views
from adnoun.workspace import Run
from adnoun.workspace.facts import IdiomFacts
from adnoun.workspace.study_inputs import study_inputs

if TYPE_CHECKING:
    from adnoun.report.chart import Chart

T = TypeVar("T")
MAPS, SETS_CHARTED = 2, 4


def write_report(
    run: Run,
    path: str | os.PathLike[str] | None = None,
    adjectives: Sequence[str] = (),
    force: bool = False,
    conf: str | None = None,
) -> Path:
    """Write the report and return its path: by default in the workspace or, if that is remote, here.

    It never replaces an input of the settings file `conf`.
    """
    if path:
        refuse_folder(os.path.expanduser(path))
        if Path(path).suffix.lower() not in (".html", ".htm"):
            cure = "--workspace chooses a study."
            raise UserError(f"The report's name must end in .html, and {path} does not. {cure}")
    page = build_page(run, adjectives)
    from adnoun.report.chart import file_name

    folder = "." if is_remote(run.store.uri) else run.store.uri
    target = Path(path).expanduser() if path else Path(folder, file_name("report", run.name) + ".html")
    inputs = partial(study_inputs, run.store.uri, conf)
    save({str(target): lambda file: file.write(page.encode())}, inputs, force)
    return target.absolute()


def build_page(run: Run, adjectives: Sequence[str] = ()) -> str:
    """The report's HTML, with a map of each of `adjectives`, or of some that the best model foresaw."""
    view = ChainingView.of(run) if has(run, "chain") else None
    # Queries release the interpreter, so they run while Matplotlib loads and draws.
    with ThreadPoolExecutor(3) as pool:
        predictions = pool.submit(lambda: guess_table(view) if view else None)
        maps = pool.submit(lambda: _spreads(run, adjectives, predictions.result()))
        phrases = pool.submit(lambda: idiom_table(run) if has(run, "idioms") else None)
        paper = pool.submit(beside_the_paper, run)
        values: dict[str, Any] = {"chaining": _chaining(view) if view else None}
        values["idioms"] = _idioms(run, table) if (table := phrases.result()) else None
        from adnoun.report.spread_map import spread_map

        values["maps"] = [_drawn(spread_map(each)) for each in maps.result()]
    script = (files("adnoun.report") / "templates" / "report.js").read_text("utf-8")
    return render(
        "report/templates/report.html",
        **values,
        run=run,
        scope=scope(run),
        findings=findings(run),
        guesses=predictions.result(),
        paper=paper.result(),
        provenance=provenance(run),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _chaining(view: ChainingView) -> dict[str, Any]:
    from adnoun.report import chaining_charts as charts

    sets = [each for each in views(view.run) if each.novelty == view.novelty][:SETS_CHARTED]
    over_time = [charts.by_period] if len(view.facts.periods) > 1 else []
    draws = [partial(draw, each) for each in sets for draw in (charts.by_model, *over_time)]
    draws += [partial(draw, view) for draw in (charts.by_frequency, charts.bandwidths)]
    return {
        "view": view,
        "charts": list(map(_drawn, _possible(draws))),
        "tables": [*map(score_listing, views(view.run)), *comparison_listings(view)],
        "coverage": list(map(_drawn, _possible([partial(charts.period_sizes, view)] * len(over_time)))),
    }


def _idioms(run: Run, table: dict[str, Any]) -> dict[str, Any]:
    from adnoun.report import word_charts as charts

    facts = load_facts(run, IdiomFacts)
    ends = (False, True) if facts.ranked > charts.ENDS else (False,)
    draws = [partial(charts.idiom_ranking, run, literal) for literal in ends]
    words = table["phrases"][0]["phrase"].split() if facts.ranked else []
    dated = (word for word in words[::-1] if len({each.period for each in sense_shares(run, word)}) > 1)
    draws += [partial(charts.senses_over_time, run, word) for word in islice(dated, 1)]
    draws.insert(2, partial(charts.surprise, run))
    scores = whole(run, "idiom_scores")
    return {
        "table": table,
        "facts": facts,
        "charts": list(map(_drawn, _possible(draws))),
        "tables": [Listing("Agreement with the judgements given", scores)] if scores else [],
    }


def _spreads(run: Run, asked: Sequence[str], predictions: GuessTable | None) -> list[Spread]:
    if asked:
        return [spread(run, adjective) for adjective in asked]
    foreseen = predictions.foreseen[: 3 * MAPS] if predictions else []
    return list(islice(_possible(partial(spread, run, adjective) for adjective in foreseen), MAPS))


def _possible(makers: Iterable[Callable[[], T]]) -> Iterable[T]:
    """Yield what each maker returns, and pass over those for which the run has too little data."""
    for make in makers:
        with suppress(NotEnoughData):
            yield make()


def _drawn(chart: "Chart") -> dict[str, Any]:
    return vars(chart) | {"svg": chart.svg(), "csv": base64.b64encode(chart.csv()).decode()}
