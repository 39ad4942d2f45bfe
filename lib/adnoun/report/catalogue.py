"""Every chart by its name."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from adnoun.core.errors import NotEnoughData, UserError
from adnoun.core.wording import did_you_mean
from adnoun.queries.run_contents import ChainingView
from adnoun.queries.spread import spread
from adnoun.report import chaining_charts, word_charts
from adnoun.report.chart import Chart, file_name
from adnoun.report.spread_map import spread_map
from adnoun.report.summary import views
from adnoun.workspace import Run
from adnoun.workspace.study_inputs import study_inputs


class Kind(NamedTuple):
    """`draw` takes a view if `words` is None, and otherwise the run and those words."""

    draw: Callable[..., Chart]
    words: tuple[str, ...] | None = None


KINDS = {
    "by-model": Kind(chaining_charts.by_model),
    "by-period": Kind(chaining_charts.by_period),
    "by-frequency": Kind(chaining_charts.by_frequency),
    "bandwidths": Kind(chaining_charts.bandwidths),
    "coverage": Kind(chaining_charts.period_sizes),
    "spread": Kind(lambda run, adjective: spread_map(spread(run, adjective)), ("ADJECTIVE",)),
    "history": Kind(word_charts.phrase_counts, ("ADJECTIVE", "NOUN")),
    "idioms": Kind(word_charts.idiom_ranking, ()),
    "literal": Kind(lambda run: word_charts.idiom_ranking(run, literal=True), ()),
    "surprise": Kind(word_charts.surprise, ()),
    "senses": Kind(word_charts.senses_over_time, ("WORD",)),
}


def chart(
    run: Run,
    name: str,
    *words: str,
    set: str | None = None,
    novelty: str | None = None,
    conf: str | None = None,
) -> Chart:
    """`conf` is the study's settings file, where it is known."""
    key = name.lower().replace("_", "-")
    if key not in KINDS:
        guess = did_you_mean(key, KINDS)
        raise UserError(f"There is no chart {name}.{guess} The charts are: {', '.join(KINDS)}.")
    draw, wanted = KINDS[key]
    given = " ".join(words).split() if key == "history" else words
    if len(given) != len(wanted or ()):
        raise UserError(f"The chart {key} takes {' '.join(wanted or ()) or 'no word'}.")
    if wanted is not None and (set or novelty):
        raise UserError(f"The chart {key} is the same for every set and novelty rule.")
    drawn = draw(ChainingView.of(run, set, novelty)) if wanted is None else draw(run, *given)
    return replace(drawn, inputs=partial(study_inputs, run.store.uri, conf))


def save_score_charts(run: Run, folder: Path) -> None:
    """Precision by model and by period, for every set and rule that has one, into a new scratch folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for view in views(run):
        for draw in (chaining_charts.by_model, chaining_charts.by_period):
            with suppress(NotEnoughData):
                drawn = draw(view)
                name = file_name(drawn.name, view.set, view.novelty)
                (folder / f"{name}.svg").write_bytes(drawn.svg().encode())
                (folder / f"{name}.data.csv").write_bytes(drawn.csv())
