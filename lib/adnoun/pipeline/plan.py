"""Which steps a study has, and the fingerprint of each. Nothing here starts a JVM.

No fingerprint holds a local path, so a study's folder can be moved without making a step stale.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from adnoun.core.errors import UserError
from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import redact
from adnoun.io.content_ids import content_ids
from adnoun.io.listing.walking import InputFile, expand
from adnoun.settings import Settings
from adnoun.settings.base import Section

# Raise a step's revision when the same settings and inputs should give other rows than before.
REVISIONS = {
    "corpus": 2,
    "ingest": 1,
    "counts": 3,
    "embed": 2,
    "chain": 4,
    "time_control": 2,
    "extensions": 2,
    "idioms": 3,
    "surprise": 1,
}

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
    """One step of a study, with all that its output depends on. `adnoun.stages.<name>.build` runs it."""

    name: str
    needs: tuple[str, ...] = ()
    settings: Any = None
    # Lists the files that the step reads, each with an id of its contents as its version.
    list_inputs: Callable[[], list[InputFile]] = list
    # A step that the user did not ask for is skipped where the data cannot feed it.
    optional: bool = False
    # If the settings keep only a part of a step's output, the step that makes the whole. That is built
    # first and shared between studies, and `adnoun.stages.<name>.narrow` takes the part from it.
    whole: "Step | None" = None

    def narrowed(self, *settings: Any) -> "Step":
        """The step that keeps the part of this one's output that these settings choose."""
        return replace(self, settings=[self.settings, *settings], list_inputs=lambda: self.inputs, whole=self)

    @cached_property
    def inputs(self) -> list[InputFile]:
        return self.list_inputs()

    def key(self, upstream: Mapping[str, str]) -> str:
        """The fingerprint of this step's output, given the keys of earlier steps."""
        inputs = [(file.name, file.version) for file in self.inputs]
        needed = [upstream[name] for name in self.needs]
        return fingerprint(self.name, REVISIONS[self.name], self.settings, inputs, needed)

    def versions(self) -> list[dict[str, Any]]:
        """The place, size and version of each input file, to be stored with the step's output."""
        return [{"uri": redact(file.uri), "size": file.size, "version": file.version} for file in self.inputs]

    def require_unchanged_inputs(self) -> None:
        """Stop if the files are no longer those that the fingerprint stands for."""
        now = self.list_inputs()
        if now != self.inputs and (changed := set(self.inputs) ^ set(now)):
            raise UserError(
                f"{redact(min(file.uri for file in changed))} was changed, added or removed while the step "
                f"{self.name} was reading, so its results were not kept. Run again once the files are still."
            )


def plan(settings: Settings, stage: str | None = None) -> list[Step]:
    """The study's steps in order. A missing input is found here, before any work starts."""
    steps = outline(settings, stage)
    for step in steps:
        _ = step.inputs
    return steps


def outline(settings: Settings, stage: str | None = None) -> list[Step]:
    """The same steps as `plan` gives, but their input files are listed only when they are asked for."""
    steps = []
    if settings.corpus.sources:
        steps.append(_corpus_step(settings))
    if settings.counts.sources:
        steps.append(Step("ingest", (), settings.counts.overlap, partial(_ingest_inputs, settings)))
    steps.append(_counts_step(settings))
    if "chaining" not in settings.skip:
        steps += _chaining_steps(settings, stage)
        steps.append(_extensions_step(settings, steps))
    if settings.corpus.sources and "idioms" not in settings.skip:
        optional = not settings.names("idioms") and stage != "idioms"
        steps.append(_idioms_step(settings, optional))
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
    """Whether the inputs are so small that Spark's JVM should be tuned to start fast, not to run fast."""
    return all(
        sum(math.inf if file.size is None else file.size for file in step.inputs) < _BRIEF_BYTES[step.name]
        for step in steps
        if step.name in _BRIEF_BYTES
    )


def _step(name: str, needs: tuple[str, ...], section: Section, *more: Any, optional: bool = False) -> Step:
    return Step(
        name, needs, [_without_paths(section), *more], partial(_files_at, section.locations()), optional
    )


def _without_paths(section: Section) -> Any:
    """A section's values, with each path replaced by its number, so that moving a file changes none."""
    places = {str(location): place for place, location in enumerate(section.locations())}

    def tidy(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: tidy(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(tidy, value))
        return places.get(value, value) if isinstance(value, str) else value

    return tidy(section.model_dump(mode="json"))


def _files_at(locations: Sequence[str]) -> list[InputFile]:
    """The files at these locations, named with the location's number, since their roles differ."""
    found = ((place, file) for place, location in enumerate(locations) for file in expand([location]))
    return _with_content_ids([replace(file, name=f"{place}/{file.name}") for place, file in found])


def _with_content_ids(files: list[InputFile]) -> list[InputFile]:
    ids = content_ids(files)
    return [InputFile(file.uri, file.size, id, file.name) for file, id in zip(files, ids, strict=True)]


def _corpus_step(settings: Settings) -> Step:
    from adnoun.corpus.sources import corpus_files
    from adnoun.corpus.tagger_identity import tagger_files, tagger_versions

    corpus = settings.corpus
    reading = {name: value for name, value in _without_paths(corpus).items() if name != "where"}
    language = (settings.language, settings.adjective_position)
    described = [reading | {"tagger": tagger_versions(corpus)}, settings.forms, language]
    step = Step(
        "corpus", (), described, lambda: _with_content_ids(corpus_files(settings) + tagger_files(corpus))
    )
    return step.narrowed(corpus.where) if corpus.where else step


def _idioms_step(settings: Settings, optional: bool) -> Step:
    from adnoun.idioms.method import encoder_version

    try:
        encoder = encoder_version(settings.idioms)
    except UserError:  # `status` must work without the encoder's folder, and a run has asked for it already
        encoder = []
    described = _without_paths(settings.idioms) | {"encoder": encoder}
    return Step("idioms", ("corpus",), described, partial(_files_at, settings.idioms.locations()), optional)


def _ingest_inputs(settings: Settings) -> list[InputFile]:
    from adnoun.ngrams.sources import list_sources, refuse_split_decades

    sources = list_sources(settings.counts, REVISIONS["ingest"], stated=settings)
    # Here, since other periods do not make the step run again.
    refuse_split_decades(settings, sources)
    return [InputFile(source.uri, source.size, source.key, name="") for source in sources]


def _counts_step(settings: Settings) -> Step:
    needs = ("ingest",) * bool(settings.counts.sources) + ("corpus",) * settings.counts_texts
    vocabulary = settings.vocabulary
    lists = vocabulary.locations() if isinstance(vocabulary, Section) else []
    wordnet = [settings.counts.wordnet] if vocabulary == "wordnet" and settings.counts.wordnet else []
    described = [
        "lists" if lists else vocabulary,
        settings.forms,
        settings.counts.encoding,
        settings.language,
    ]
    is_asked_for = any(map(settings.names, ("counts", "vectors", "chaining")))
    step = Step("counts", needs, described, partial(_files_at, lists + wordnet), not is_asked_for)
    sample = (settings.counts.sample, settings.counts.seed, settings.window, settings.chaining.period_length)
    return step.narrowed(*sample) if settings.counts.sample else step


def _extensions_step(settings: Settings, earlier: list[Step]) -> Step:
    def inputs() -> list[InputFile]:
        if files := _files_at(section.locations()):
            from adnoun.chaining.extensions.domains import read_domains

            read_domains(section)  # a mistake in the tables stops the run before its first step
        return files

    section, needs = settings.extensions, tuple(step.name for step in earlier if step.name != "ingest")
    return Step("extensions", needs, _without_paths(section), inputs, not settings.names("extensions"))


def _chaining_steps(settings: Settings, stage: str | None) -> list[Step]:
    chain_is_optional = not settings.names("chaining") and stage != "chain"
    embed_is_optional = chain_is_optional and not settings.names("vectors") and stage != "embed"
    needs = ("counts",) + ("corpus",) * bool(settings.corpus.sources)
    periods = (settings.window, settings.chaining.period_length)
    steps = [
        _step("embed", needs, settings.vectors, settings.vector_method, periods, optional=embed_is_optional),
        _step("chain", (*needs, "embed"), settings.chaining, optional=chain_is_optional),
    ]
    if settings.chaining.time_control:
        steps.append(Step("time_control", (*needs, "embed", "chain"), optional=True))
    return steps
