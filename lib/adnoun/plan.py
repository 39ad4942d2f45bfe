"""Which steps a study has, and the fingerprint of each. Nothing here starts a JVM."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from adnoun import files
from adnoun.errors import UserError
from adnoun.fingerprint import fingerprint
from adnoun.settings import Settings
from adnoun.settings.base import Section
from adnoun.walking import InputFile, expand
from adnoun.workspace import Output

# Raise a step's revision when the same settings and inputs should give other rows than before.
REVISIONS = {"corpus": 1, "ingest": 1, "counts": 1, "embed": 1, "chain": 1, "idioms": 1, "surprise": 1}
# The steps that each stage command is for.
STAGES = {
    "corpus": ("corpus",),
    "ingest": ("ingest", "counts"),
    "embed": ("embed",),
    "chain": ("chain",),
    "idioms": ("idioms",),
}
# Up to these sizes of input the JVM's optimising compiler costs more than it saves. Counts pack more rows.
_BRIEF_BYTES = {"corpus": 32 << 20, "ingest": 8 << 20}


@dataclass(frozen=True)
class Step:
    """One unit of work: `adnoun.stages.<name>.build`."""

    name: str
    needs: tuple[str, ...] = ()
    settings: Any = None
    inputs: list[InputFile] = field(default_factory=list)
    # A step that the user did not ask for is skipped where the data cannot feed it.
    optional: bool = False

    def key(self, upstream: Mapping[str, str]) -> str:
        """The fingerprint of this step's output, given the keys of earlier steps."""
        needed = [upstream[name] for name in self.needs]
        return fingerprint(self.name, REVISIONS[self.name], self.settings, self.versions(), needed)

    def versions(self) -> list[dict[str, Any]]:
        return [
            {"uri": files.redact(file.uri), "size": file.size, "version": file.version}
            for file in self.inputs
        ]

    def accepts(self, output: Output | None) -> bool:
        """Whether a stored output with this step's key can stand."""
        return output is not None and (self.optional or output.skipped is None)


def plan(settings: Settings, stage: str | None = None) -> list[Step]:
    """The study's steps in order. A missing input is found here, before any work starts."""
    steps = []
    if settings.corpus.sources:
        steps.append(_step("corpus", (), settings.corpus, settings.forms))
    if settings.counts.sources:
        steps.append(_ingest_step(settings))
    steps.append(_counts_step(settings))
    if "chaining" not in settings.skip:
        steps += _chaining_steps(settings, stage)
    if settings.corpus.sources and "idioms" not in settings.skip:
        optional = not settings.names("idioms") and stage != "idioms"
        steps.append(_step("idioms", ("corpus",), settings.idioms, optional=optional))
        if settings.counts_texts and "chaining" not in settings.skip:
            steps.append(Step("surprise", ("counts", "embed", "chain", "idioms"), optional=True))
    return steps


def wanted(steps: list[Step], stage: str | None) -> set[str]:
    """The steps that a stage command brings up to date: its own, and those that they need."""
    names = {step.name for step in steps}
    if stage is None:
        return names
    if stage not in STAGES:
        raise UserError(f"There is no stage {stage}. The stages are {', '.join(STAGES)}.")
    if STAGES[stage][0] not in names:
        section = "counts.sources" if stage == "ingest" else "corpus.sources"
        cure = "Remove it from skip" if stage in ("embed", "chain") else f"It needs {section}, and no skip"
        raise UserError(f"These settings leave nothing for the stage {stage} to do. {cure}.")
    chosen = set(STAGES[stage])
    for step in reversed(steps):
        if step.name in chosen:
            chosen.update(step.needs)
    return chosen


def is_brief(steps: Iterable[Step]) -> bool:
    """Whether the JVM will have little to do. A file of unknown size may be large."""
    return all(
        sum(math.inf if file.size is None else file.size for file in step.inputs) < _BRIEF_BYTES[step.name]
        for step in steps
        if step.name in _BRIEF_BYTES
    )


def current_outputs(steps: Iterable[Step], ledger: Mapping[str, Output]) -> dict[str, Output]:
    """The stored outputs that these steps would reuse."""
    current: dict[str, Output] = {}
    for step in steps:
        if all(name in current for name in step.needs):
            key = step.key({name: output.key for name, output in current.items()})
            if step.accepts(ledger.get(key)):
                current[step.name] = ledger[key]
    return current


def _step(name: str, needs: tuple[str, ...], section: Section, *more: Any, optional: bool = False) -> Step:
    described = [section.model_dump(mode="json"), *more]
    return Step(name, needs, described, expand(section.locations()), optional)


def _ingest_step(settings: Settings) -> Step:
    from adnoun.ngrams.sources import list_sources

    sources = list_sources(settings.counts)
    inputs = [InputFile(source.uri, source.size, source.key) for source in sources]
    return Step("ingest", inputs=inputs)


def _counts_step(settings: Settings) -> Step:
    needs = ("ingest",) * bool(settings.counts.sources) + ("corpus",) * settings.counts_texts
    vocabulary = settings.vocabulary
    lists = vocabulary.locations() if isinstance(vocabulary, Section) else []
    wordnet = [settings.counts.wordnet] if vocabulary == "wordnet" and settings.counts.wordnet else []
    described = [lists or vocabulary, settings.forms, settings.counts.encoding]
    return Step("counts", needs, described, expand(lists + wordnet), optional=not _asks_for_counts(settings))


def _asks_for_counts(settings: Settings) -> bool:
    return any(map(settings.names, ("counts", "vectors", "chaining")))


def _chaining_steps(settings: Settings, stage: str | None) -> list[Step]:
    chain_is_optional = not settings.names("chaining") and stage != "chain"
    embed_is_optional = chain_is_optional and not settings.names("vectors") and stage != "embed"
    needs = ("counts",) + ("corpus",) * bool(settings.corpus.sources)
    periods = (settings.window, settings.chaining.period_length)
    return [
        _step("embed", needs, settings.vectors, settings.vector_method, periods, optional=embed_is_optional),
        _step("chain", ("counts", "embed"), settings.chaining, optional=chain_is_optional),
    ]
