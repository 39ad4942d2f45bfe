"""Printing answers and tables to the terminal, for people or as JSON."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from adnoun.queries.opening import DEFAULT_WORKSPACE, open_workspace

if TYPE_CHECKING:
    from adnoun.queries.answer import Answer, Listing
    from adnoun.queries.examples import Concordance
    from adnoun.workspace import Run

_NAME_WIDTH = 24


class _WithoutPandas:
    """An import hook under which pandas seems not to be installed."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ImportError(name)


def _skip_pandas() -> None:
    """Keep Arrow from importing pandas for its first array, which takes longer than most answers.

    If Arrow finds none then, it looks again only when it is asked for a data frame.
    """
    import pyarrow

    sys.meta_path.insert(0, hook := _WithoutPandas())
    try:
        pyarrow.array([0])
    finally:
        sys.meta_path.remove(hook)


def open_quickly(workspace: str, run: str | None) -> "Run":
    """Open a run for a command that needs no pandas. Call this before importing the queries."""
    _skip_pandas()
    return open_workspace(workspace).run(run)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def print_rows(rows: Sequence[Mapping[str, Any]], title: str | None = None, as_json: bool = False) -> None:
    """Print a table whose columns are the keys of the first row."""
    if as_json:
        print_json(rows)
        return
    from rich import box
    from rich.table import Table

    from adnoun.core.console import printable, results

    if title:
        results.print(printable(title), style="bold", soft_wrap=True)
    if not rows:
        results.print("(none)")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in rows[0]:
        numeric = all(isinstance(row.get(name), int | float | None) for row in rows)
        table.add_column(printable(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(printable(row.get(name)) for name in rows[0]))
    results.print(table)


def print_answer(answer: "Answer", as_json: bool) -> None:
    if as_json:
        print_json(answer.to_dict())
    else:
        print_listings(answer.listings())


def print_results(run: "Run", stage: str | None) -> None:
    """Print the tables that close a run, and the command that writes its report."""
    _skip_pandas()
    from adnoun.core.console import log
    from adnoun.core.urls import redact
    from adnoun.report.summary import summary

    print_listings(summary(run, stage))
    where = shlex.quote(redact(run.store.uri).removeprefix(os.getcwd() + os.sep))
    option = "" if where == DEFAULT_WORKSPACE else f" --workspace {where}"
    log.print(f"\nStored as run {run.id}. For the findings and charts: adnoun report{option}")


def print_listings(listings: Iterable["Listing"]) -> None:
    from adnoun.core.console import printable, results

    for place, listing in enumerate(listings):
        if place:
            results.print()
        if listing.rows:
            print_rows(listing.rows, listing.title)
        else:
            results.print(printable(listing.title))


def print_concordance(found: "Concordance") -> None:
    """Print each example on one line, with the phrases aligned under each other."""
    from adnoun.core.console import printable, results

    # The end of a path tells documents apart.
    names = (each.document for each in found.examples)
    documents = [name if len(name) <= _NAME_WIDTH else "…" + name[1 - _NAME_WIDTH :] for name in names]
    widest = max(map(len, documents))
    starts = [
        f"{each.year or '':>4}  {document:<{widest}}  " + (f"{each.label:<12}" if each.label else "")
        for each, document in zip(found.examples, documents, strict=True)
    ]
    indent = max(map(len, starts))
    side = max(20, (results.width - indent - max(each.end - each.start for each in found.examples)) // 2)
    results.print(printable(found.title), style="bold")
    for start, example in zip(starts, found.examples, strict=True):
        before, phrase, after = map(printable, example.parts(side))
        results.print(printable(start).ljust(indent), style="dim", end="", soft_wrap=True)
        results.print(before.rjust(side), end="", soft_wrap=True)
        results.print(phrase, style="bold", end="", soft_wrap=True)
        results.print(after, soft_wrap=True)
