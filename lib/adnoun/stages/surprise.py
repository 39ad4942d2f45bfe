"""The step `surprise`: what chaining expected of each novel pair, beside how literal it is."""

import pyarrow.compute as pc

from adnoun.chaining.evaluation.rows import as_table
from adnoun.chaining.surprise import FEWEST_PAIRS, correlations, with_compositionality
from adnoun.core.errors import NotEnoughData
from adnoun.stages.job import Job
from adnoun.workspace.facts import ChainFacts, SurpriseFacts


def build(job: Job) -> None:
    if "novel_pairs" not in job.tables("chain").keys:
        raise NotEnoughData("The chaining study scored no novel pairs.")
    facts, settings = ChainFacts.load(job.upstream), job.settings.chaining
    widest = max(facts.sets, key=lambda name: facts.sets[name].adjectives)
    novel_pairs = job.tables().arrow("novel_pairs", filter=pc.field("set") == widest)
    rows = with_compositionality(novel_pairs, job.tables().arrow("phrases", ["phrase", "compositionality"]))
    if not len(rows):
        raise NotEnoughData("No phrase with a compositionality was a novel pair in a scored period.")
    found = correlations(rows, facts.models, settings.resamples, settings.seed)
    job.write("surprise", rows.filter(pc.field("model").isin(facts.models)))
    job.write("surprise_correlations", as_table(found))
    SurpriseFacts(widest, rows["novelty"][0].as_py(), found[0]["pairs"], found).store(job.output)
    if found[0]["pairs"] < FEWEST_PAIRS:
        job.note(f"Only {found[0]['pairs']} novel pairs have a compositionality: too few for a correlation.")
    for row in found:
        job.metric(f"surprise_spearman/{row['model']}", row["spearman"])
