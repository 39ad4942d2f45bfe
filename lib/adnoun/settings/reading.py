"""The keys of [corpus] that say how files are read and dated."""

import re
from fnmatch import fnmatchcase
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from adnoun.settings.base import Encoding, Location, Section

Format = Literal[
    "auto", "text", "markdown", "html", "epub", "docx", "jsonl", "table", "conllu", "trees", "xml",
    "vertical", "tagged",
]  # fmt: skip
Tagset = Literal[
    "auto", "universal", "penn", "claws5", "claws7", "brown", "penn-historical", "stts", "treetagger-fr",
    "treetagger-it", "treetagger-es",
]  # fmt: skip
UniversalTag = Literal[
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT",
    "SCONJ", "SYM", "VERB", "X",
]  # fmt: skip


class ReadingSettings(Section):
    sources: list[Location] = []
    exclude: list[str] = ["readme", "readme.*", "licen[cs]e", "licen[cs]e.*", "lexicon.txt", "sources.txt"]
    format: Format = "auto"
    encoding: Encoding = "utf-8"
    encodings: dict[str, Encoding] = {}

    text_field: str = "text"
    id_field: str | None = None
    date_field: str | None = None
    metadata: Location | None = None
    year_pattern: str | None = None

    documents: Literal["file", "paragraph", "line"] = "file"
    lines: Literal["auto", "wrapped", "paragraphs", "sentences"] = "auto"
    columns: list[Literal["word", "lemma", "tag", "document", "-"]] | None = None
    tagset: Tagset = "auto"
    tags: dict[str, UniversalTag] = {}

    def encoding_of(self, location: str) -> str:
        """A file's encoding: that of the first pattern in `encodings` that names it or a folder above it."""
        if not self.encodings:
            return self.encoding
        path = f"/{location}/".lower()
        for pattern, encoding in self.encodings.items():
            part = pattern.lower().replace("\\", "/").removeprefix("./").strip("/")
            if f"/{part}/" in path or fnmatchcase(path, f"*/{part}/*"):
                return encoding
        return self.encoding

    @field_validator("tags", mode="before")
    @classmethod
    def _in_capitals(cls, tags: Any) -> Any:
        return {tag: str(name).upper() for tag, name in tags.items()} if isinstance(tags, dict) else tags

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
