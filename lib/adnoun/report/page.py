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
from adnoun.report import guesses, ranking
from adnoun.report.findings import findings, scope
from adnoun.report.paper import beside_the_paper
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
    """By default the file lies in the workspace, or in the working folder if that is remote.

    `conf` is the study's settings file, where it is known.
    """
    if path:
        refuse_folder(os.path.expanduser(path))
    if path and Path(path).suffix.lower() not in (".html", ".htm"):
        raise UserError(
            f"The report's name must end in .html, and {path} does not. --workspace chooses a study."
        )
    page = build_page(run, adjectives)
    from adnoun.report.chart import file_name

    folder = "." if is_remote(run.store.uri) else run.store.uri
    target = Path(path).expanduser() if path else Path(folder, file_name("report", run.name) + ".html")
    inputs = partial(study_inputs, run.store.uri, conf)
    save({str(target): lambda file: file.write(page.encode())}, inputs, force)
    return target.absolute()


def build_page(run: Run, adjectives: Sequence[str] = ()) -> str:
    """`adjectives` are those to map. By default they are chosen from the best model's hits."""
    view = ChainingView.of(run) if has(run, "chain") else None
    # Queries release the interpreter, so they run while Matplotlib loads and draws.
    with ThreadPoolExecutor(3) as pool:
        predictions = pool.submit(lambda: guesses.guesses(view) if view else None)
        maps = pool.submit(lambda: _spreads(run, adjectives, predictions.result()))
        phrases = pool.submit(lambda: ranking.ranking(run) if has(run, "idioms") else None)
        paper = pool.submit(beside_the_paper, run)
        values: dict[str, Any] = {"chaining": _chaining(view) if view else None}
        values["idioms"] = _idioms(run, phrases.result())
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


def _idioms(run: Run, table: dict[str, Any] | None) -> dict[str, Any] | None:
    if table is None:
        return None
    from adnoun.report import word_charts as charts

    total = load_facts(run, IdiomFacts).ranked
    draws = [
        partial(charts.idiom_ranking, run, literal) for literal in (False, True)[: 1 + (total > charts.ENDS)]
    ]
    words = table["phrases"][0]["phrase"].split() if total else []
    dated = (word for word in words[::-1] if len({each.period for each in sense_shares(run, word)}) > 1)
    draws += [partial(charts.senses_over_time, run, word) for word in islice(dated, 1)]
    draws.insert(2, partial(charts.surprise, run))
    scores = whole(run, "idiom_scores")
    return {
        "table": table,
        "facts": load_facts(run, IdiomFacts),
        "charts": list(map(_drawn, _possible(draws))),
        "tables": [Listing("Agreement with the judgements given", scores)] if scores else [],
    }


def _spreads(run: Run, asked: Sequence[str], predictions: guesses.Guesses | None) -> list[Spread]:
    if asked:
        return [spread(run, adjective) for adjective in asked]
    telling = predictions.telling[: 3 * MAPS] if predictions else []
    return list(islice(_possible(partial(spread, run, adjective) for adjective in telling), MAPS))


def _possible(makers: Iterable[Callable[[], T]]) -> Iterable[T]:
    """What the run has the data for."""
    for make in makers:
        with suppress(NotEnoughData):
            yield make()


def _drawn(chart: "Chart") -> dict[str, str]:
    data = base64.b64encode(chart.csv()).decode()
    return {
        "name": chart.name,
        "title": chart.title,
        "caption": chart.caption,
        "svg": chart.svg(),
        "csv": data,
    }
