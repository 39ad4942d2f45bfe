"""The step `idioms`: which phrases to study, their models, and how these agree with people."""

import re
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.errors import NotEnoughData
from adnoun.idioms import ranking
from adnoun.idioms.inputs import Inputs
from adnoun.idioms.plan import Plan
from adnoun.idioms.vocabulary import Vocabulary
from adnoun.stages import idioms_passes as passes
from adnoun.stages.job import Job
from adnoun.wording import some

_R_HAT_LIMIT = 1.1
_NAMED_IN_A_NOTE = 5


def build(job: Job) -> None:
    settings = job.settings.idioms
    inputs = Inputs.read(settings)
    job.facts.update(tagger=job.settings.corpus.tagger, discovered=inputs.listed is None)
    with ExitStack() as cleanup:
        spark = passes.Passes(job, cleanup)
        with job.phase("vocabulary", "Counting words"):
            vocabulary = spark.vocabulary()
            phrases = _choose_phrases(job, spark, inputs)
        if settings.embeddings:
            with job.phase("embedding", "Learning word vectors"):
                vocabulary = spark.embed(vocabulary)
        with job.phase("finding", f"Finding {len(phrases):,} phrases"):
            found, plan = spark.find(phrases, vocabulary)
        with job.phase("words", f"Sampling the senses of {len(plan.words):,} words"):
            words, word_senses = spark.fit_words(plan)
        with job.phase("phrases", f"Sampling {len(phrases):,} phrases"):
            fits = spark.fit_phrases(found, words, plan)
        with job.phase("writing", "Scoring each usage"):
            job.write("usages", spark.score(found, fits))
            job.write("sentence_senses", spark.sentence_senses(words))
            ranked = ranking.rank(fits, plan.phrases, inputs.phrases)
            job.write("phrases", ranked)
            senses = pa.concat_tables(
                [word_senses, pa.Table.from_struct_array(pc.list_flatten(fits["senses"]))]
            )
            job.write("senses", senses.sort_by([("word", "ascending"), ("sense", "ascending")]))
            job.write("phrase_models", fits.select(["phrase", "scorer"]))
            job.write("idiom_words", vocabulary.to_arrow())
    _describe(job, ranked, plan)
    if inputs.ratings or inputs.labels:
        with job.phase("evaluation", "Comparing with people's judgements"):
            _evaluate(job, inputs, ranked, fits, vocabulary)


def _choose_phrases(job: Job, spark: passes.Passes, inputs: Inputs) -> list[str]:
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


def _describe(job: Job, phrases: pa.Table, plan: Plan) -> None:
    def those(condition: pc.Expression) -> list[str]:
        return phrases.filter(condition)["phrase"].to_pylist()

    unsettled = those(pc.field("r_hat") > _R_HAT_LIMIT)
    totals = {
        "phrases": len(phrases),
        "ranked": len(those(pc.field("rank").is_valid())),
        "usages": pc.sum(phrases["occurrences"]).as_py(),
        "words": len(plan.words),
        "unsettled": len(unsettled),
    }
    job.facts.update(totals, embeddings=plan.settings.embeddings)
    for name, value in totals.items():
        job.metric(f"idioms/{name}", value)
    _note(job, "Phrases that the corpus lacks", those(pc.field("evidence") == "none"))
    _note(job, "Phrases with too little evidence to be ranked", those(pc.field("evidence") == "little"))
    _note(
        job, "Words of idioms.words too rare for senses", [w for w, at in plan.extra_words.items() if at < 0]
    )
    _note(job, f"Phrases whose chains disagree on pure CLDA's kappa (r_hat over {_R_HAT_LIMIT})", unsettled)


def _note(job: Job, what: str, names: list[str]) -> None:
    if names:
        job.note(f"{what}: {len(names):,} ({some(names, _NAMED_IN_A_NOTE)}).")


def _evaluate(job: Job, inputs: Inputs, phrases: pa.Table, fits: pa.Table, vocabulary: Vocabulary) -> None:
    from adnoun.idioms import evaluation  # SciPy's statistics take a while to import

    judged = evaluation.judge_labelled(inputs.labels, fits, vocabulary, job.facts["tagger"])
    measures = [*evaluation.induction(phrases, inputs.ratings), *evaluation.detection(judged)]
    job.write("idiom_scores", pa.Table.from_pylist([row._asdict() for row in measures], evaluation.MEASURES))
    for row in measures:
        job.metric(f"idioms/{re.sub(r'[^A-Za-z0-9_-]', '_', row.dataset)}/{row.measure}", row.value)

    scored = set(phrases.filter(pc.field("evidence") == "enough")["phrase"].to_pylist())
    unscored = sorted({rating.phrase for rating in inputs.ratings} - scored)
    _note(
        job,
        "Rated phrases left out of the correlation, for lack of evidence or not being two words",
        unscored,
    )
    if left_out := len(inputs.labels) - len(judged):
        neither = sum(label.literal is None for label in inputs.labels)
        job.note(
            f"{left_out:,} of {len(inputs.labels):,} labelled sentences are left out of the evaluation: "
            f"{neither:,} are labelled neither literal nor idiomatic, and {left_out - neither:,} do not hold "
            "their phrase, or it is not of two words."
        )
