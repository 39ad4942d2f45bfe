"""The step `embed`: every period's word vectors, from each source of vectors that the settings name."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import NotEnoughData, UserError
from adnoun.core.urls import redact
from adnoun.core.words import normalise_array
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.vectors import MAIN, VectorSource
from adnoun.stages.job import Job
from adnoun.vectors.catalogue import VectorFile, find_vector_files
from adnoun.vectors.space import SCHEMA, Vectors
from adnoun.workspace.facts import EmbedFacts, VectorFacts

_COMMIT_BYTES = 256 << 20
_WHY_NONE = {
    "ppmi": "none occurs with enough different adjectives. Add data, or lower min_contexts",
    "word2vec": "none is frequent enough in the dated text. Add text, or lower min_count",
    "files": "the files hold none of the words in the counts. Check their language and word forms",
}

# A period, a role, and the vectors of the words in that role.
Embedded = Iterable[tuple[int, str, Vectors]]


def build(job: Job) -> None:
    settings = job.settings
    main = settings.vectors.model_copy(update={"method": settings.vector_method})
    sources = {MAIN: main, **settings.vectors.compare}
    # Mistakes in any source are found before the work on the first begins.
    files = {name: find_vector_files(source.path) for name, source in sources.items() if source.path}
    for name, source in sources.items():
        if source.method == "word2vec" and "corpus" not in job.upstream:
            raise UserError(f'vectors.compare.{name}: "word2vec" needs running text. Set corpus.sources.')

    counts = CountsByPeriod.from_dataset(job.tables().dataset("counts"), job.periods, threshold=1)
    stored = {}
    for name, source in sources.items():
        if name in files:
            facts, embedded = _from_files(job, counts, source, files[name])
        elif source.method == "word2vec":
            facts, embedded = _from_text(job, counts, source)
        else:
            from adnoun.stages.embed.ppmi import FACTS, from_counts

            facts, embedded = FACTS, from_counts(job, counts, source)
        stored[name] = _store(job, name, facts, embedded)
    EmbedFacts(stored).store(job.output)


def _store(job: Job, name: str, facts: VectorFacts, embedded: Embedded) -> VectorFacts:
    """Write one source's vectors, and return its facts with their dimensions and periods filled in."""
    waiting: list[pa.Table] = []
    periods, dimensions = [], 0
    with job.progress(f"Vectors ({facts.method})", len(job.periods.starts)) as advance:
        for period, role, vectors in embedded:
            if len(vectors):
                waiting.append(vectors.to_arrow(name, period, role))
                dimensions = vectors.matrix.shape[1]
            if role != "adjective":
                periods += [period] if len(vectors) else []
                advance(1)
            if sum(rows.nbytes for rows in waiting) > _COMMIT_BYTES:
                job.write("vectors", pa.concat_tables(waiting))
                waiting = []
    section = "[vectors]" if name == MAIN else f"[vectors.compare.{name}]"
    if not periods:
        error = UserError if facts.method == "files" else NotEnoughData
        raise error(f"No noun has a vector in {section}: {_WHY_NONE[facts.method]}.")
    job.write("vectors", pa.concat_tables([SCHEMA.empty_table(), *waiting]))
    if lacking := [str(period) for period in job.periods.starts if period not in periods]:
        job.note(f"{section} has no vectors for {', '.join(lacking)}: nothing is predicted from there.")
    return replace(facts, dimensions=dimensions, periods=periods)


def _from_text(job: Job, counts: CountsByPeriod, source: VectorSource) -> tuple[VectorFacts, Embedded]:
    from adnoun.vectors.text_sample import sample_text, token_count
    from adnoun.vectors.word2vec import DIMENSIONS, train_by_period, word_vectors

    with job.progress("Sampling the text", 1):
        sample = sample_text(_dated_sentences(job), job.periods, source.sample_words, source.seed)
    read, total = sum(map(token_count, sample.sentences.values())), sum(sample.sizes.values())
    if read < total:
        job.note(
            f"word2vec read a sample of {read:,} of the {total:,} tokens: sample_words caps each period."
        )
    description = f"word2vec, trained on the running text up to each period ({read:,} tokens in all)."
    embedded = (
        (
            period,
            role,
            word_vectors(model, counts.attested_words(period, role), source.dimensions or DIMENSIONS),
        )
        for period, model in train_by_period(sample, source)
        if model is not None
        for role in ("noun", "adjective")
    )
    return VectorFacts(method="word2vec", kind="text", tokens=read, description=description), embedded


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
    job: Job, counts: CountsByPeriod, source: VectorSource, files: dict[int | None, VectorFile]
) -> tuple[VectorFacts, Embedded]:
    periods, location = job.periods, redact(source.path or "")
    words = {*counts.nouns, *counts.adjectives}
    if None in files:
        job.note(f"The undated vectors of {location} serve every period, so they look back from later times.")
        vectors, description = files[None].read(words), f"Given vectors, undated, from {location}."
        facts = VectorFacts(method="files", looks_back=True, kind="files", description=description)
        return facts, [(period, "word", vectors) for period in periods.starts]

    years = sorted(year for year in files if year is not None)
    if not set(years) & set(periods.starts):
        raise UserError(
            f"{location} has vectors for {', '.join(map(str, years))}, but the study's periods start in "
            f"{', '.join(map(str, periods.starts))}. Name each file after the first year of its period. "
            "One file with no year in its name serves all periods."
        )
    inside = [year for year in years if periods.starts[0] <= year <= periods.last_year]
    if between := [str(year) for year in inside if year not in periods.starts]:
        job.note(f"No period starts in {', '.join(between)}, so those files of {location} were not used.")
    if looks_back := periods.length < 10 and all(year % 10 == 0 for year in years):
        job.note(f"The vectors of {location} are by decade, so they look back from beyond a shorter period.")
    description = f"Given vectors, a file for each period, from {location}."
    facts = VectorFacts(method="files", looks_back=looks_back, kind="files", description=description)
    return facts, (
        (period, "word", files[period].read(words)) for period in periods.starts if period in files
    )
