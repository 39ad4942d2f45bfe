"""The step `embed`: every period's word vectors, from each source of vectors that the settings name."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.chaining.history import History
from adnoun.errors import NotEnoughData, UserError
from adnoun.files import redact
from adnoun.pair_batches import SCHEMA as COUNTS
from adnoun.settings.vectors import MAIN, VectorSource
from adnoun.stages.job import Job
from adnoun.vectors.catalogue import VectorFile, find_vector_files
from adnoun.vectors.space import SCHEMA, Vectors
from adnoun.words import normalise_array

WORD2VEC_DIMENSIONS = 96
_COMMIT_BYTES = 256 << 20

# A period, a role, and the vectors of the words in that role.
Embedded = Iterator[tuple[int, str, Vectors]]
Facts = dict[str, Any]


def build(job: Job) -> None:
    settings, periods = job.settings, job.periods
    main = settings.vectors.model_copy(update={"method": settings.vector_method})
    sources = {MAIN: main, **settings.vectors.compare}
    # Mistakes in any source are found before the work on the first begins.
    catalogues = {name: find_vector_files(source.path) for name, source in sources.items() if source.path}
    for name, source in sources.items():
        if source.method == "word2vec" and "corpus" not in job.upstream:
            raise UserError(f'vectors.compare.{name}: "word2vec" needs running text. Set corpus.sources.')

    batches = job.tables().dataset("counts").to_batches(columns=COUNTS.names)
    history = History.from_batches(batches, periods, threshold=1)
    job.facts["sources"] = {}
    for name, source in sources.items():
        facts: Facts = {"method": source.method or "files", "looks_back": False}
        if name in catalogues:
            embedded = _from_files(job, history, source, catalogues[name], facts)
        elif source.method == "word2vec":
            embedded = _from_text(job, history, source, facts)
        else:
            from adnoun.stages.embed_ppmi import from_counts

            embedded = from_counts(job, history, source, facts)
        _store(job, name, embedded, facts)
        job.facts["sources"][name] = facts


def _store(job: Job, name: str, embedded: Embedded, facts: Facts) -> None:
    waiting: list[pa.Table] = []
    nouns: dict[int, int] = {}
    with job.progress(f"Vectors ({facts['method']})", len(job.periods.starts)) as advance:
        for period, role, vectors in embedded:
            if len(vectors):
                waiting.append(vectors.to_arrow(name, period, role))
                facts["dimensions"] = vectors.matrix.shape[1]
            if role != "adjective":
                nouns[period] = len(vectors)
                advance(1)
            if sum(rows.nbytes for rows in waiting) > _COMMIT_BYTES:
                job.write("vectors", pa.concat_tables(waiting))
                waiting = []
    facts["periods"] = sorted(period for period, size in nouns.items() if size)
    if not facts["periods"]:
        raise (UserError if facts["method"] == "files" else NotEnoughData)(_why_none(name, facts["method"]))
    job.write("vectors", pa.concat_tables([SCHEMA.empty_table(), *waiting]))
    if lacking := [str(period) for period in job.periods.starts if period not in facts["periods"]]:
        job.note(
            f"{_section(name)} has no vectors for {', '.join(lacking)}: nothing is predicted from there."
        )


def _section(name: str) -> str:
    return "[vectors]" if name == MAIN else f"[vectors.compare.{name}]"


def _why_none(name: str, method: str) -> str:
    cause = {
        "ppmi": "none occurs with enough different adjectives. Add data, or lower min_contexts",
        "word2vec": "none is frequent enough in the dated text. Add text, or lower min_count",
        "files": "the files hold none of the words in the counts. Check their language and word forms",
    }[method]
    return f"No noun has a vector in {_section(name)}: {cause}."


def _from_text(job: Job, history: History, source: VectorSource, facts: Facts) -> Embedded:
    from adnoun.vectors.text_sample import sample_text, token_count
    from adnoun.vectors.word2vec import Training, train_by_period, word_vectors

    periods, dimensions = job.periods, source.dimensions or WORD2VEC_DIMENSIONS
    sample = sample_text(_dated_sentences(job), periods, source.sample_words, source.seed)
    read, total = sum(map(token_count, sample.sentences.values())), sum(sample.sizes.values())
    facts.update(
        kind="text",
        tokens=read,
        description=f"word2vec, trained on the running text up to each period ({read:,} tokens in all).",
    )
    if read < total:
        job.note(
            f"word2vec read a sample of {read:,} of the {total:,} tokens: sample_words caps each period."
        )
    training = Training(
        dimensions, **source.model_dump(include=Training.__annotations__.keys() - {"dimensions"})
    )
    for period, model in train_by_period(sample, training):
        for role, words, attested in (
            ("noun", history.nouns, history.attested_nouns(period)),
            ("adjective", history.adjectives, history.attested_adjectives(period)),
        ):
            if model is not None:
                yield (
                    period,
                    role,
                    word_vectors(model, [words[at] for at in np.flatnonzero(attested)], dimensions),
                )


def _dated_sentences(job: Job) -> Iterator[tuple[np.ndarray, pa.ListArray]]:
    """The years and words of the sentences in the study's window, in the forms that it counts."""
    column = "lemmas" if job.settings.forms == "lemma" else "tokens"
    inside = (pc.field("year") >= job.periods.first_year) & (pc.field("year") <= job.periods.last_year)
    dataset = job.tables("corpus").dataset("sentences")
    for batch in dataset.to_batches(["year", column], filter=inside, batch_size=1 << 15):
        sentences = batch[column]
        if column == "tokens":
            offsets = pc.subtract(sentences.offsets, sentences.offsets[0])
            sentences = pa.ListArray.from_arrays(offsets, normalise_array(sentences.flatten()))
        yield batch["year"].to_numpy(), sentences


def _from_files(
    job: Job, history: History, source: VectorSource, catalogue: dict[int | None, VectorFile], facts: Facts
) -> Embedded:
    periods, location = job.periods, redact(source.path or "")
    words = {*history.nouns, *history.adjectives}
    facts.update(kind="files", description=f"Given vectors, a file for each period, from {location}.")
    if None in catalogue:
        facts.update(looks_back=True, description=f"Given vectors, undated, from {location}.")
        job.note(f"The undated vectors of {location} serve every period, so they look back from later times.")
        vectors = catalogue[None].read(words)
        yield from ((period, "word", vectors) for period in periods.starts)
        return

    years = sorted(year for year in catalogue if year is not None)
    if not set(years) & set(periods.starts):
        raise UserError(
            f"{location} has vectors for {', '.join(map(str, years))}, but the study's periods start in "
            f"{', '.join(map(str, periods.starts))}. Name each file after the first year of its period. "
            "One file with no year in its name serves all periods."
        )
    inside = [year for year in years if periods.starts[0] <= year <= periods.last_year]
    if between := [str(year) for year in inside if year not in periods.starts]:
        job.note(f"No period starts in {', '.join(between)}, so those files of {location} were not used.")
    if periods.length < 10 and all(year % 10 == 0 for year in years):
        facts["looks_back"] = True
        job.note(f"The vectors of {location} are by decade, so they look back from beyond a shorter period.")
    for period in periods.starts:
        if period in catalogue:
            yield period, "word", catalogue[period].read(words)
