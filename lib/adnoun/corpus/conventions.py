"""What a study's top-level settings mean for the words of its corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.words import normalise
from adnoun.io.tables import read_table
from adnoun.settings import Settings
from adnoun.settings.language import Position, usual_position


@dataclass(frozen=True)
class Conventions:
    """The forms that are counted, the language settings if set, and the user's spelling variants."""

    forms: str = "lemma"
    language: str | None = None
    adjective_position: Position | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings) -> "Conventions":
        table = settings.corpus.spellings
        spellings = read_spellings(table) if table else {}
        return cls(settings.forms, settings.language, settings.adjective_position, spellings)

    def position(self, language: str) -> Position:
        return self.adjective_position or usual_position(language)


def read_spellings(uri: str) -> dict[str, str]:
    """Each variant's standard spelling, from a table with the columns `variant` and `standard`."""
    spellings: dict[str, str] = {}
    for batch in read_table(uri, ["variant", "standard"]):
        for row in batch.to_pylist():
            variant, standard = normalise(row["variant"]), normalise(row["standard"])
            where = f"{redact(uri)}, line {row['line']}"
            if len(variant.split()) != 1 or len(standard.split()) != 1:
                raise UserError(f"{where}: give one word as the variant, and one as its standard spelling.")
            if spellings.setdefault(variant, standard) != standard:
                raise UserError(
                    f"{where}: {variant} is given as both {spellings[variant]} and {standard}. Remove one."
                )
    return spellings
