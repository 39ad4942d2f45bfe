"""Every chart by its name."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adnoun.errors import NotEnoughData, UserError
from adnoun.queries.run_contents import ChainingView
from adnoun.queries.spread import spread
from adnoun.report import chaining_charts, word_charts
from adnoun.report.chart import Chart, file_name, write_file
from adnoun.report.spread_map import spread_map
from adnoun.report.summary import topics
from adnoun.wording import did_you_mean
from adnoun.workspace import Run


class Kind(NamedTuple):
    """`draw` takes a topic if `words` is None, and otherwise the run and those words."""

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


def chart(run: Run, name: str, *words: str, set: str | None = None, novelty: str | None = None) -> Chart:
    key = name.lower().replace("_", "-")
    if key not in KINDS:
        guess = did_you_mean(key, KINDS)
        raise UserError(f"There is no chart {name}.{guess} The charts are: {', '.join(KINDS)}.")
    draw, wanted = KINDS[key]
    given = " ".join(words).split() if key == "history" else words
    if len(given) != len(wanted or ()):
        raise UserError(f"The chart {key} takes {' '.join(wanted or ()) or 'no word'}.")
    if wanted is None:
        return draw(ChainingView.of(run, set, novelty))
    if set or novelty:
        raise UserError(f"The chart {key} is the same for every set and novelty rule.")
    return draw(run, *given)


def save_score_charts(run: Run, folder: Path) -> None:
    """Precision by model and by period, for every set and rule that has one."""
    for topic in topics(run):
        for draw in (chaining_charts.by_model, chaining_charts.by_period):
            with suppress(NotEnoughData):
                drawn = draw(topic)
                name = file_name(drawn.name, topic.set, topic.novelty)
                write_file(folder / f"{name}.svg", drawn.svg().encode())
                write_file(folder / f"{name}.data.csv", drawn.csv())
