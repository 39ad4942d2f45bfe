"""Charts of phrases and words."""

import math
from dataclasses import asdict

from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from adnoun.core.errors import NotEnoughData
from adnoun.queries.history import phrase_history
from adnoun.queries.run_contents import load_facts
from adnoun.queries.senses import sense_shares
from adnoun.queries.senses import senses as senses_of
from adnoun.queries.sql import rows
from adnoun.report.chaining_charts import period_axis
from adnoun.report.chart import COLOURS, Chart, canvas, column, legend, legend_canvas, row_canvas, styled
from adnoun.report.findings import surprise_of_best
from adnoun.workspace import Run
from adnoun.workspace.facts import CountsFacts, IdiomFacts

ENDS, POINTS = 12, 1000


@styled()
def idiom_ranking(run: Run, literal: bool = False) -> Chart:
    """A chart of the least literal phrases or, with `literal`, of the most literal."""
    total = load_facts(run, IdiomFacts).ranked
    query = "select rank, phrase, sentences, compositionality, low, high from phrases where rank is not null "
    shown = rows(run, "phrases", query + f"order by rank {'desc' if literal else ''} limit {ENDS}")
    if not shown:
        raise NotEnoughData("No phrase has enough evidence to be ranked.")
    figure, axes = row_canvas([row["phrase"] for row in shown])
    places, shade = range(len(shown)), COLOURS[0 if literal else 1]
    axes.hlines(places, column(shown, "low"), column(shown, "high"), shade, linewidth=2, alpha=0.45)
    axes.scatter(column(shown, "compositionality"), places, 32, shade, zorder=3, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="Compositionality (1 is literal)")
    name, end = ("literal", "most") if literal else ("idioms", "least")
    caption = f"{len(shown)} of the {total:,} ranked phrases, with 95% intervals."
    return Chart(name, f"The {end} literal phrases", caption, figure, shown)


@styled()
def phrase_counts(run: Run, adjective: str, noun: str) -> Chart:
    history = phrase_history(run, adjective, noun)
    data = list(map(asdict, history.years))
    unit = "words" if all(row["per_million_words"] is not None for row in data) else "pairs"
    first, last = (pick(year for year, _ in load_facts(run, CountsFacts).years) for pick in (min, max))
    figure, axes = canvas(left=0.85)
    width = min(8, max(1, 270 / (last - first + 2)))
    axes.vlines(column(data, "year"), 0, column(data, f"per_million_{unit}"), COLOURS[0], linewidth=width)
    axes.set(xlim=(first - 1, last + 1), ylim=(0, None), xlabel="Year", ylabel=f"Per million {unit}")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    title = f"“{history.adjective} {history.noun}” by year"
    return Chart("history", title, f"First attested in {history.first_year}.", figure, data)


@styled()
def senses_over_time(run: Run, word: str) -> Chart:
    name = senses_of(run, word).word
    data = list(map(asdict, sense_shares(run, name)))
    if not data:
        raise NotEnoughData(f"Senses over time need a single word in dated texts, which “{name}” is not.")
    names = list(dict.fromkeys(row["name"] for row in data))
    figure, axes = legend_canvas(len(names), columns=1)
    for place, sense in enumerate(names):
        own, shade = [row for row in data if row["name"] == sense], COLOURS[place % len(COLOURS)]
        axes.plot(column(own, "period"), column(own, "share"), "o-", color=shade, markersize=3.5, label=sense)
    axes.set(ylim=(-0.02, 1.02), xlabel="Period", ylabel="Share of its sentences")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    period_axis(axes, [row["period"] for row in data], run.settings.chaining.period_length)
    legend(axes, columns=1)
    caption = "Each sense is named by its top words. The data gives each period’s number of sentences."
    return Chart("senses", f"The senses of “{name}” over time", caption, figure, data)


@styled()
def surprise(run: Run) -> Chart:
    if (best := surprise_of_best(run)) is None:
        raise NotEnoughData("Too few novel pairs have a compositionality to compare the two studies.")
    query = "select phrase, period, surprise, compositionality from surprise where model = {model} order by 1"
    pairs = [
        row for row in rows(run, "surprise", query, model=best["model"]) if math.isfinite(row["surprise"])
    ]
    shown = pairs[:: len(pairs) // POINTS + 1]
    if not shown:
        raise NotEnoughData(f"The {best['model']} model gave none of these pairs a chance.")
    figure, axes = canvas()
    points = column(shown, "compositionality"), column(shown, "surprise")
    axes.plot(*points, "o", color=COLOURS[0], markersize=4, markeredgewidth=0, alpha=0.5, clip_on=False)
    axes.set_yscale("symlog", base=4, linthresh=1, linscale=0.5)
    axes.yaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
    axes.set_ylim(0, 1.3 * max(column(shown, "surprise")))
    axes.set(
        xlim=(0, 1), xlabel="Compositionality (1 is literal)", ylabel="Surprise when the pair came (bits)"
    )
    some = f"{len(shown):,} of " if len(shown) < best["pairs"] else ""
    caption = (
        f"{some}{best['pairs']:,} novel pairs. Surprise is minus the logarithm of the "
        f"probability that {best['model']} gave a pair. Spearman’s correlation is {best['spearman']:.2f}."
    )
    return Chart("surprise", "Are surprising pairs the idioms?", caption, figure, shown)
