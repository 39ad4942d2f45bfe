"""The section [robustness]: the variants of the study that `adnoun robustness` runs."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import NonNegativeInt, PrivateAttr, ValidationInfo, field_validator, model_validator

from adnoun.core.dotted_names import flattened
from adnoun.settings.base import Section

# These change no figure of the chaining study, or are what the variants share.
_FIXED = ("name", "workspace", "skip", "spark", "tracking", "robustness", "idioms")
MOST_VARIANTS = 200


class RobustnessSettings(Section):
    # By dotted name, the values to try for a setting.
    vary: dict[str, list[Any]] = {}
    # Whether the usual variants run too. The numbers below then have their defaults, and otherwise are 0.
    usual: bool = True
    seeds: NonNegativeInt | None = None
    samples: NonNegativeInt | None = None
    authors: NonNegativeInt | None = None
    _folder: str | None = PrivateAttr(None)

    @property
    def folder(self) -> str:
        """Where the paths among the values of `vary` start from."""
        return self._folder or "."

    @field_validator("vary", mode="before")
    @classmethod
    def _by_dotted_name(cls, given: Any) -> Any:
        """TOML makes nested tables of a dotted name that is not in quotes."""
        if not isinstance(given, Mapping):
            return given
        return {
            name: list(values) if isinstance(values, list | tuple | range) else [values]
            for name, values in flattened(given).items()
        }

    @model_validator(mode="after")
    def _can_be_varied(self, info: ValidationInfo) -> Self:
        if fixed := [name for name in self.vary if name.partition(".")[0].lower() in _FIXED]:
            raise ValueError(f"{fixed[0]} cannot be varied, since it changes no figure of the chaining study")
        asked = sum(map(len, self.vary.values())) + sum(
            filter(None, (self.seeds, self.samples, self.authors))
        )
        if asked > MOST_VARIANTS:
            raise ValueError(f"these are {asked:,} variants, and the limit is {MOST_VARIANTS}")
        if self.vary and self._folder is None:
            self._folder = (info.context or {}).get("folder")
        return self
