"""Rows on standard output, for people or as JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table

from adnoun.core.console import printable, results


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def print_rows(rows: Sequence[Mapping[str, Any]], title: str | None = None, as_json: bool = False) -> None:
    """A table whose columns are the keys of the first row."""
    if as_json:
        print_json(rows)
        return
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
