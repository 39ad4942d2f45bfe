"""The keys of [corpus] that say how files are read and dated."""

import re
from typing import Literal, Self

from pydantic import field_validator, model_validator

from adnoun.settings.base import Encoding, Location, Section

Format = Literal["auto", "text", "jsonl", "table", "conllu", "trees", "xml", "vertical", "tagged"]


class ReadingSettings(Section):
    sources: list[Location] = []
    exclude: list[str] = ["readme", "readme.*", "licen[cs]e", "licen[cs]e.*", "lexicon.txt", "sources.txt"]
    format: Format = "auto"
    encoding: Encoding = "utf-8"

    text_field: str = "text"
    id_field: str | None = None
    date_field: str | None = None
    metadata: Location | None = None
    year_pattern: str | None = None

    documents: Literal["file", "paragraph", "line"] = "file"
    lines: Literal["auto", "wrapped", "paragraphs", "sentences"] = "auto"
    columns: list[Literal["word", "lemma", "tag", "document", "-"]] | None = None
    tagset: Literal["auto", "universal", "penn", "claws5", "claws7"] = "auto"

    @field_validator("year_pattern")
    @classmethod
    def _is_a_pattern(cls, pattern: str | None) -> str | None:
        try:
            if pattern and re.compile(pattern).groups != 1:
                raise ValueError("put the year, and nothing else, in brackets, as in '_(\\d{4})_'")
        except re.error as error:
            raise ValueError(f"this is not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _has_needed_columns(self) -> Self:
        if self.columns is not None and not {"word", "tag"} <= set(self.columns):
            raise ValueError('columns must name a "word" and a "tag"')
        return self
