"""What `--dry-run` says that the step `chain` will take."""

import math

from rich.filesize import decimal

from adnoun.chaining.costs import PeriodSize, estimate, require_room
from adnoun.chaining.evaluation.predicted_periods import periods_to_predict
from adnoun.core.periods import Periods, study_periods
from adnoun.core.wording import counted
from adnoun.pipeline.plan import plan
from adnoun.pipeline.reuse import StoredOutputs
from adnoun.settings import Settings
from adnoun.settings.vectors import MAIN
from adnoun.workspace import Workspace
from adnoun.workspace.facts import CountsFacts, EmbedFacts
from adnoun.workspace.tables import Tables

# In Google's counts, about this share of a period's pairs reach the default threshold.
_MEMBER_SHARE = 0.65


def chain_estimate(settings: Settings, workspace: Workspace | None) -> str:
    """A sentence on the step's time, memory and disk, or "" if it is not to run. Refuses what cannot fit."""
    outputs = StoredOutputs(workspace, settings).all_current(plan(settings), {}) if workspace else {}
    if workspace is None or "embed" not in outputs:
        return "The time, memory and disk of the step chain can be estimated once `adnoun embed` has run."
    if "chain" in outputs or outputs["embed"].skipped:
        return ""
    years, vectors = (year for year, _ in CountsFacts.load(outputs).years), EmbedFacts.load(outputs).sources
    periods = study_periods(years, settings.window, settings.chaining.period_length)
    predicted = periods_to_predict(settings.chaining, periods, vectors[MAIN].periods).predicted
    tables = Tables(workspace.store, (output.tables for output in outputs.values()))
    by_period = _sizes(tables, periods, vectors[MAIN].dimensions)
    sizes = [by_period[period - periods.length] for period in predicted]
    require_room(sizes, settings.chaining)
    needs = estimate(sizes, settings.chaining)
    return (
        f"Predicting {counted(len(sizes), 'period')} anew takes about "
        f"{counted(math.ceil(needs.core_seconds / 60), 'minute')} on one core, and less on more. Each core "
        f"needs {decimal(int(needs.worker_bytes))} of memory. The workspace grows by "
        f"{decimal(int(needs.table_bytes))}, and by up to {decimal(int(needs.scratch_bytes))} more meanwhile."
    )


def _sizes(tables: Tables, periods: Periods, dimensions: int) -> dict[int, PeriodSize]:
    """Roughly, and in little memory, the size of each period that has vectors."""
    query = (
        "select year - (year - {start}) % {length} as period, approx_distinct(adjective) as adjectives, "
        "approx_distinct(adjective || ' ' || noun) as pairs from counts "
        "where year between {first} and {last} group by 1"
    )
    window = {"first": periods.first_year, "last": periods.last_year}
    found = tables.sql("counts", query, start=periods.starts[0], length=periods.length, **window).read_all()
    counts = {row["period"]: row for row in found.to_pylist()}
    query = (
        "select period, count(*) as nouns from vectors "
        "where source = {main} and role != 'adjective' group by 1"
    )
    sizes = {}
    for row in tables.sql("vectors", query, main=MAIN).read_all().to_pylist():
        nouns, own = row["nouns"], counts[row["period"]]
        members = int(_MEMBER_SHARE * own["pairs"])
        sizes[row["period"]] = PeriodSize(nouns, nouns, own["adjectives"], members, own["pairs"], dimensions)
    return sizes
