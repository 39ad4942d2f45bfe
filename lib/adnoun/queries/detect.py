"""Whether a new sentence uses a phrase literally."""

from dataclasses import dataclass

import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.corpus.tagging import annotate
from adnoun.idioms.occurrences import OccurrenceFinder
from adnoun.idioms.score import SENTENCE_CUES, Scorer
from adnoun.idioms.usages import score_occurrences
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.run_contents import load_facts
from adnoun.queries.spelling import studied_phrase
from adnoun.workspace import Run
from adnoun.workspace.facts import IdiomFacts

MAX_SENTENCE_CHARACTERS = 100_000


@dataclass(frozen=True)
class Verdict(Answer):
    """`literal` is the probability that `sentence[start:end]` means what its words do.

    `compositionality` is the phrase's prior, and None if the corpus lacks the phrase. `cues` is what each of
    the sentence's cues says, in standard deviations from the phrase's usual sentence.
    """

    phrase: str
    sentence: str
    start: int
    end: int
    literal: float
    label: str
    compositionality: float | None
    evidence: str
    cues: dict[str, float]

    def listings(self) -> list[Listing]:
        found = self.sentence[self.start : self.end]
        here = f"{self.label}: the probability that “{found}” is literal here is {self.literal:.2f}."
        overall = "The corpus has too little evidence on this phrase to rely on the answer."
        if self.evidence == "enough":
            overall = f"Over the corpus its compositionality is {self.compositionality:.2f} (1 is literal)."
        return [Listing(here), Listing(overall)]


def detect(run: Run, phrase: str, sentence: str) -> Verdict:
    """Score the phrase in this sentence. A sentence of the corpus gets the answer that `usages` has."""
    tagger = load_facts(run, IdiomFacts).tagger
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise UserError(f"A sentence may have up to {MAX_SENTENCE_CHARACTERS:,} characters.")
    phrase = studied_phrase(run, phrase)
    chosen = pc.field("phrase") == phrase
    [summary] = run.arrow("phrases", ["compositionality", "evidence"], chosen).to_pylist()
    scorer = Scorer.from_row(run.arrow("phrase_models", ["scorer"], chosen)["scorer"][0].as_py())
    vocabulary = IdiomVocabulary.from_arrow(run.arrow("idiom_words"))
    found = OccurrenceFinder([phrase]).locate(annotate([sentence], tagger), phrase, vocabulary)
    if not len(found):
        raise UserError(f'The sentence does not hold "{phrase}", in any inflection.')
    [verdict] = score_occurrences(found, scorer, vocabulary).to_pylist()
    return Verdict(
        phrase,
        sentence,
        **{name: verdict[name] for name in ("start", "end", "literal", "label")},
        **summary,
        cues={name: verdict[name] for name in SENTENCE_CUES},
    )
