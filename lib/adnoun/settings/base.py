"""What all sections of the settings share."""

import codecs
import glob
import importlib.util
import os
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator

from adnoun.core.errors import UserError
from adnoun.core.urls import checked_url, is_remote, redact
from adnoun.core.wording import did_you_mean


class InputLocation(str):
    """A path, glob or URL whose files are inputs of a step."""


def resolve(location: str, info: ValidationInfo) -> str:
    """A location made absolute: from the settings' folder, or from a package for `package:NAME/PATH`."""
    if not location.strip():
        raise ValueError("the path is empty")
    if is_remote(location):
        return location.replace("s3a://", "s3://", 1)
    folder = (info.context or {}).get("folder", os.getcwd())
    if location.startswith("package:"):
        package, _, location = location.removeprefix("package:").partition("/")
        spec = importlib.util.find_spec(package)
        if spec is None or not spec.submodule_search_locations:
            raise ValueError(f"the Python package {package} is not installed (pip install {package})")
        folder = spec.submodule_search_locations[0]
    location = os.path.expanduser(location.removeprefix("file://"))
    if os.path.isabs(location):
        return location
    if is_remote(folder):
        return f"{folder}/{location}"
    literal = os.path.join(folder, location)
    is_pattern = glob.has_magic(location) and not os.path.exists(literal)
    return os.path.normpath(os.path.join(glob.escape(folder), location) if is_pattern else literal)


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"{name} is not an encoding that Python knows") from None


Resolved = Annotated[str, AfterValidator(resolve)]
Location = Annotated[Resolved, AfterValidator(InputLocation)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]


def as_given(section: BaseModel) -> dict[str, Any]:
    """The keys that the user wrote, without defaults, since some depend on which sections are named."""
    return {name: getattr(section, name) for name in section.model_fields_set}


class Section(BaseModel):
    """A table of the settings file. Letter case is free, and one value may stand for a list of one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            return given
        tidy = {}
        for key, value in given.items():
            name = key.lower().replace("-", "_")
            if name not in cls.model_fields:
                cure = did_you_mean(name, cls.model_fields) or f" Known: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown key {key}.{cure}")
            if name in tidy:
                raise ValueError(f"{name} is given twice")
            tidy[name] = _as_declared(value, cls.model_fields[name].annotation)
            if info.context:  # from a user, and not from a stored run
                tidy[name] = _with_checked_urls(name, tidy[name])
        return tidy

    def __repr_str__(self, join_str: str) -> str:
        return redact(super().__repr_str__(join_str))  # type: ignore[misc]

    def locations(self) -> list[str]:
        """Every `Location` in this section."""
        return list(_locations(self))


def _as_declared(value: Any, annotation: Any) -> Any:
    if not isinstance(value, str):
        return value
    for kind in (annotation, *get_args(annotation)):
        if get_origin(kind) is list:
            return [value]
        if get_origin(kind) is Literal and value.lower() in get_args(kind):
            return value.lower()
    return value


def _with_checked_urls(name: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_with_checked_urls(name, item) for item in value]
    try:
        return checked_url(value) if isinstance(value, str) else value
    except UserError as error:
        raise ValueError(f"{name}: {error}") from None


def _locations(value: Any) -> Iterator[str]:
    if isinstance(value, InputLocation):
        yield value
    elif isinstance(value, BaseModel | dict):
        yield from _locations(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _locations(item)
