"""Printing answers, and starting quickly enough to give them."""

import os
import shlex
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from adnoun.queries.opening import DEFAULT_WORKSPACE, open_run

if TYPE_CHECKING:
    from adnoun.queries.answer import Answer, Listing
    from adnoun.queries.examples import Concordance
    from adnoun.workspace import Run

_DOCUMENT_CHARACTERS = 24


class _WithoutPandas:
    """An import hook."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ImportError(name)


def spare_pandas() -> None:
    """Arrow imports pandas to make its first array, which takes longer than most answers.

    If it finds none then, it looks again only when it is asked for a data frame.
    """
    import pyarrow

    sys.meta_path.insert(0, hook := _WithoutPandas())
    try:
        pyarrow.array([0])
    finally:
        sys.meta_path.remove(hook)


def open_quickly(workspace: str, run: str | None) -> "Run":
    spare_pandas()
    return open_run(workspace, run)


def show(answer: "Answer", as_json: bool) -> None:
    from adnoun.cli.printing import print_json

    if as_json:
        print_json(answer.to_dict())
    else:
        print_listings(answer.listings())


def print_results(run: "Run", stage: str | None) -> None:
    """The end of `run` and of each stage."""
    spare_pandas()
    from adnoun.core.console import log
    from adnoun.core.urls import redact
    from adnoun.report.summary import summary

    print_listings(summary(run, stage))
    where = shlex.quote(redact(run.store.uri).removeprefix(os.getcwd() + os.sep))
    option = "" if where == DEFAULT_WORKSPACE else f" --workspace {where}"
    log.print(f"\nStored as run {run.id}. For the findings and charts: adnoun report{option}")


def print_listings(listings: Iterable["Listing"]) -> None:
    from adnoun.cli.printing import print_rows
    from adnoun.core.console import printable, results

    for place, listing in enumerate(listings):
        if place:
            results.print()
        if listing.rows:
            print_rows(listing.rows, listing.title)
        else:
            results.print(printable(listing.title))


def print_concordance(found: "Concordance") -> None:
    """One line an example, with the phrases under each other."""
    from adnoun.core.console import printable, results

    # The end of a path tells documents apart.
    documents = [
        each.document
        if len(each.document) <= _DOCUMENT_CHARACTERS
        else "…" + each.document[1 - _DOCUMENT_CHARACTERS :]
        for each in found.examples
    ]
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
