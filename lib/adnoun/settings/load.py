"""From a TOML file and `--set` overrides to validated settings."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any, TypeVar

from pydantic import ValidationError

from adnoun.core.errors import UserError
from adnoun.core.urls import checked_url, file_name, is_remote, redact, split_url
from adnoun.io.files import open_text
from adnoun.settings.base import Section
from adnoun.settings.top_level import Settings

_Section = TypeVar("_Section", bound=Section)

MAX_CHARACTERS = 1 << 22
_TYPING_SLIPS = {
    "\\": "Write Windows paths with / or in 'single quotes'.",
    "“”‘’": 'Replace curly quotes with straight ones (").',
}
# Web pages and word processors put these where spaces were. Inside quotes they are the user's own.
_NO_BREAK_SPACE = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|[\xa0\u202f]""")


def load_settings(path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> Settings:
    """Read a settings file. Each override is `key=value`, such as `chaining.periods=[1820]`."""
    uri = checked_url(os.fspath(path))
    with open_text(uri) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{redact(uri)} is over 4 MB, too large for a settings file.")
    try:
        values = _lower_keys(tomllib.loads(_NO_BREAK_SPACE.sub(lambda match: match[1] or " ", text)))
    except tomllib.TOMLDecodeError as error:
        hint = "".join(f" {cure}" for marks, cure in _TYPING_SLIPS.items() if set(marks) & set(text))
        raise UserError(f"{redact(uri)} is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise UserError(f"{redact(uri)} is nested too deeply for a settings file.") from None
    for override in overrides:
        _apply(override, values)
    values.setdefault("name", PurePath(file_name(uri)).stem)
    if is_remote(uri) and (url := split_url(uri)):
        folder = str(url._replace(path=url.path.rpartition("/")[0], query=""))
    else:
        folder = os.path.dirname(os.path.abspath(uri))
    return validated(Settings, values, folder, origin=redact(uri))


def parse_settings(values: Mapping[str, Any], folder: str = ".") -> Settings:
    """Validate settings given as a mapping, with paths relative to `folder`."""
    return validated(Settings, values, folder)


def validated(
    section: type[_Section], values: Mapping[str, Any], folder: str = ".", origin: str = "the settings"
) -> _Section:
    """One section built from these values, or a UserError that lists all that is wrong with them."""
    context = {"folder": folder if is_remote(folder) else os.path.abspath(folder)}
    try:
        return section.model_validate(dict(values), context=context)
    except ValidationError as error:
        problems = "\n".join(f"  {_describe(problem)}" for problem in error.errors())
        raise UserError(redact(f"Cannot use {origin}:\n{problems}")) from None


def _describe(problem: Mapping[str, Any]) -> str:
    # pydantic also puts the alternatives of a union, such as literal['all'], into the location.
    key = ".".join(part for part in problem["loc"] if isinstance(part, str) and "[" not in part)
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] != "value_error" and isinstance(given := problem["input"], str | int | float):
        message += f", not {redact(given) if isinstance(given, str) else given!r}"
    return f"{key}: {message}" if key else message


def _lower_keys(values: dict[str, Any]) -> dict[str, Any]:
    """Section names in lower case, so that an override finds its section."""
    lowered = {key.lower(): value for key, value in values.items()}
    return lowered if len(lowered) == len(values) else values


def _apply(override: str, values: dict[str, Any]) -> None:
    key, equals, text = override.partition("=")
    if not equals or is_remote(key):
        raise UserError(
            f"--set {redact(checked_url(override))}: write it as key=value, such as chaining.threshold=3."
        )
    *sections, name = key.strip().split(".")
    for section in sections:
        if not isinstance(values.get(section), dict):
            values[section] = {}
        values = values[section]
    try:
        values[name] = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # the shell has eaten the quotes of a string, or of a list of them
        text = text.strip()
        is_list = text.startswith("[") and text.endswith("]")
        values[name] = [item.strip() for item in text[1:-1].split(",")] if is_list else text
