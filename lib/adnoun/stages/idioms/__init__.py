"""The step `idioms`: which phrases to study, their models, and how these agree with people."""

import os
import re
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import NotEnoughData
from adnoun.core.wording import some
from adnoun.idioms.inputs import Inputs
from adnoun.idioms.phrase_table import rank
from adnoun.idioms.study import fit_study
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.stages.idioms.passes import SparkPasses
from adnoun.stages.job import Job
from adnoun.workspace.facts import IdiomFacts

_R_HAT_LIMIT = 1.1
_NAMED_IN_A_NOTE = 5
_DRIVER_THREADS = 4


def build(job: Job) -> None:
    settings = job.settings.idioms
    inputs = Inputs.read(settings)
    with ExitStack() as cleanup:
        spark, threads = SparkPasses(job, cleanup), min(os.cpu_count() or 1, _DRIVER_THREADS)
        setup, fits, senses = fit_study(spark, settings, lambda: _choose_phrases(job, spark, inputs), threads)
        with job.phase("writing", "Scoring each usage"):
            job.write("usages", spark.usages(fits))
            job.write("sentence_senses", spark.sentence_senses())
            ranked = rank(fits, setup.phrases, inputs.phrases)
            job.write("phrases", ranked)
            job.write("senses", senses.sort_by([("word", "ascending"), ("sense", "ascending")]))
            job.write("phrase_models", fits.select(["phrase", "scorer"]))
            job.write("idiom_words", setup.vocabulary.to_arrow())
    _describe(job, ranked, setup, discovered=inputs.listed is None)
    if inputs.ratings or inputs.labels:
        with job.phase("evaluation", "Comparing with people's judgements"):
            _evaluate(job, inputs, ranked, fits, setup.vocabulary)


def _choose_phrases(job: Job, spark: SparkPasses, inputs: Inputs) -> list[str]:
    if inputs.listed is not None:
        return sorted(inputs.phrases)
    least = 2 * job.settings.idioms.min_sentences
    phrases = inputs.phrases.union(spark.frequent_phrases(least))
    if not phrases:
        raise NotEnoughData(
            f"No adjective-noun phrase occurs {least} times. "
            "Add text, lower idioms.min_sentences, or list phrases in idioms.phrases."
        )
    return sorted(phrases)


def _describe(job: Job, phrases: pa.Table, setup: StudySetup, discovered: bool) -> None:
    def those(condition: pc.Expression) -> list[str]:
        return phrases.filter(condition)["phrase"].to_pylist()

    unsettled = those(pc.field("r_hat") > _R_HAT_LIMIT)
    totals = {
        "phrases": len(phrases),
        "ranked": len(those(pc.field("rank").is_valid())),
        "usages": pc.sum(phrases["occurrences"]).as_py(),
        "words": len(setup.words),
        "unsettled": len(unsettled),
    }
    tagger, embeddings = job.settings.corpus.tagger, setup.settings.embeddings
    IdiomFacts(tagger, discovered, embeddings=embeddings, **totals).store(job.output)
    for name, value in totals.items():
        job.metric(f"idioms/{name}", value)
    _note(job, "Phrases that the corpus lacks", those(pc.field("evidence") == "none"))
    _note(job, "Phrases with too little evidence to be ranked", those(pc.field("evidence") == "little"))
    rare = [word for word, number in setup.extra_words.items() if number < 0]
    _note(job, "Words of idioms.words too rare for senses", rare)
    _note(job, f"Phrases whose chains disagree on pure CLDA's kappa (r_hat over {_R_HAT_LIMIT})", unsettled)


def _note(job: Job, what: str, names: list[str]) -> None:
    if names:
        job.note(f"{what}: {len(names):,} ({some(names, _NAMED_IN_A_NOTE)}).")


def _evaluate(
    job: Job, inputs: Inputs, phrases: pa.Table, fits: pa.Table, vocabulary: IdiomVocabulary
) -> None:
    from adnoun.idioms import agreement  # SciPy's statistics take a while to import

    judged = agreement.score_labelled(inputs.labels, fits, vocabulary, job.settings.corpus.tagger)
    measures = [*agreement.induction(phrases, inputs.ratings), *agreement.detection(judged)]
    job.write("idiom_scores", pa.Table.from_pylist([row._asdict() for row in measures], agreement.MEASURES))
    for row in measures:
        job.metric(f"idioms/{re.sub(r'[^A-Za-z0-9_-]', '_', row.dataset)}/{row.measure}", row.value)

    scored = set(phrases.filter(pc.field("evidence") == "enough")["phrase"].to_pylist())
    unscored = sorted({rating.phrase for rating in inputs.ratings} - scored)
    why = "for lack of evidence or not being two words"
    _note(job, f"Rated phrases left out of the correlation, {why}", unscored)
    if left_out := len(inputs.labels) - len(judged):
        neither = sum(label.literal is None for label in inputs.labels)
        job.note(
            f"{left_out:,} of {len(inputs.labels):,} labelled sentences are left out of the evaluation: "
            f"{neither:,} are labelled neither literal nor idiomatic, and {left_out - neither:,} do not hold "
            "their phrase, or it is not of two words."
        )
