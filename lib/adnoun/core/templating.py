"""Filling an HTML template, named by its path in the package. Values are escaped by default."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from adnoun.core.console import printable


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("adnoun", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(printable=printable, numeric_columns=_numeric_columns)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def _numeric_columns(rows: list[dict[str, Any]]) -> set[str]:
    return {name for name in rows[0] if all(isinstance(row[name], int | float | None) for row in rows)}
