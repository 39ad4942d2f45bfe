"""The variants of a study that `robustness` runs. Each is only the study's settings with a few changed."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from adnoun.corpus.authors import authors_in, choose_field
from adnoun.corpus.metadata import count_fields, value_key
from adnoun.settings import Settings
from adnoun.settings.base import as_given
from adnoun.settings.load import validated
from adnoun.workspace.tables import Tables

_SEEDS, _SAMPLES = 3, 2
# By default, each author with this share of the matches is left out in turn, and at least so many authors.
_LARGE_SHARE, _FEWEST_AUTHORS = 0.05, 3


@dataclass(frozen=True)
class Variant:
    """`changes` has new values by their dotted names. `kind` says what is varied."""

    name: str
    kind: str
    changes: Mapping[str, Any]

    @property
    def reads_the_same_files(self) -> bool:
        return self.kind in ("seed", "sample", "author", "chaining.period_length", "chaining.threshold")

    @property
    def overrides(self) -> list[str]:
        """The changes as `adnoun run --set` takes them."""
        return [f"{name}={_as_toml(value)}" for name, value in self.changes.items()]

    def applied(self, settings: Settings) -> Settings:
        """The variant's settings. It stores no guesses and makes no forecast, which no score depends on."""
        values: Any = settings
        names_periods = settings.chaining.periods or "chaining.periods" in self.changes
        spared = {"chaining.depth": 0} | ({} if names_periods else {"chaining.forecast": False})
        for name, value in {**spared, **self.changes}.items():
            values = _with(values, name.split("."), value)
        given = _keys_of(values) | {"workspace": settings.workspace}
        return validated(Settings, given, settings.robustness.folder, f"the variant {self.name}")


MAIN = Variant("the study itself", "main", {})


def _keys_of(section: Any) -> dict[str, Any]:
    if isinstance(section, BaseModel):
        return as_given(section)
    return dict(section) if isinstance(section, Mapping) else {}


def _with(section: Any, path: list[str], value: Any) -> dict[str, Any]:
    given, (name, *below) = _keys_of(section), path
    if isinstance(section, BaseModel):
        name = name.lower().replace("-", "_")
    return given | {name: _with(given.get(name), below, value) if below else value}


def _as_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_as_toml(name)} = {_as_toml(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def variants_of_settings(settings: Settings) -> Iterator[Variant]:
    """The variants that can be told without the study's data."""
    asked, chaining = settings.robustness, settings.chaining
    length, threshold = chaining.period_length, chaining.threshold
    usual = {
        "chaining.period_length": [length // 2, length * 2] if length > 1 else [2, 5],
        "chaining.threshold": [threshold - 1, threshold + 1] if threshold > 1 else [2, 3],
    }
    own = {name.lower().replace("-", "_") for name in asked.vary}
    varied = {name: values for name, values in usual.items() if asked.usual and name not in own} | asked.vary
    for name, values in varied.items():
        for value in values:
            yield Variant(f"{name.removeprefix('chaining.')} = {_as_toml(value)}", name, {name: value})
    for step in range(1, 1 + _number(asked.seeds, _SEEDS * asked.usual)):
        seeds = {"chaining.seed": chaining.seed + step}
        if settings.vector_method == "word2vec":  # no other vectors are random
            seeds["vectors.seed"] = (settings.vectors.seed + step) % 2**32
        yield Variant(f"seed {chaining.seed + step}", "seed", seeds)
    for step in range(1, 1 + _number(asked.samples, _SAMPLES * asked.usual)):
        sample = {
            "counts.sample": settings.counts.sample or "equal",
            "counts.seed": settings.counts.seed + step,
        }
        yield Variant(f"equal samples {step}", "sample", sample)


def _number(given: int | None, default: int) -> int:
    return default if given is None else given


def variants_without_authors(settings: Settings, texts: Tables) -> Iterator[Variant]:
    """One for each large author; or for each large document, if the texts name no authors."""
    asked = settings.robustness
    if not settings.counts_texts or not _number(asked.authors, asked.usual):
        return
    documents = texts.dataset("documents")
    field = choose_field(count_fields(documents.to_batches(["metadata"])), settings.chaining.author_field)
    first, last = settings.window or (-(2**31), 2**31 - 1)
    query = (
        f"select {'metadata' if field else 'document'} as cell, sum(pairs) as pairs from documents "
        "where year between {first} and {last} group by cell"
    )
    matches, spellings, total = Counter[str](), dict[str, str](), 0
    for batch in texts.sql("documents", query, first=first, last=last):
        for cell, pairs in zip(*batch.to_pydict().values(), strict=True):
            total += pairs
            for name in authors_in(cell, field) if field else [cell]:
                matches[value_key(name)] += pairs
                spellings[value_key(name)] = min(name, spellings.get(value_key(name), name))
    ranked = sorted(
        (key for key in matches if 0 < matches[key] < total), key=lambda key: (-matches[key], key)
    )
    large = sum(matches[key] >= _LARGE_SHARE * total for key in ranked)
    field = field or "document"
    for name in map(spellings.__getitem__, ranked[: _number(asked.authors, max(large, _FEWEST_AUTHORS))]):
        condition = settings.corpus.where.get(field, {})
        where = settings.corpus.where | {field: condition | {"not": [*condition.get("not", ()), name]}}
        yield Variant(f"without {name}", "author", {"corpus.where": where})
