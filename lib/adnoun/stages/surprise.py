"""The step `surprise`: what chaining expected of each novel pair, beside how literal it is."""

import pyarrow.compute as pc

from adnoun.chaining.evaluation.rows import as_table
from adnoun.chaining.surprise import FEWEST_PAIRS, correlations, with_compositionality
from adnoun.core.errors import NotEnoughData
from adnoun.idioms.phrase_pairs import by_pair, with_written_phrases
from adnoun.settings.language import ENGLISH
from adnoun.stages.job import Job
from adnoun.workspace.facts import ChainFacts, CountsFacts, SurpriseFacts


def build(job: Job) -> None:
    if "novel_pairs" not in job.tables("chain").keys:
        raise NotEnoughData("The chaining study scored no novel pairs.")
    facts, settings = ChainFacts.load(job.upstream), job.settings.chaining
    widest = max(facts.sets, key=lambda name: facts.sets[name].adjectives)
    novel_pairs = job.tables().arrow("novel_pairs", filter=pc.field("set") == widest)
    is_english = CountsFacts.load(job.upstream).language == ENGLISH
    either_order = not is_english or job.settings.adjective_position in ("after", "both")
    phrases = by_pair(job.tables().arrow("phrases"), job.settings.forms, either_order)
    rows = with_written_phrases(with_compositionality(novel_pairs, phrases), phrases)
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
