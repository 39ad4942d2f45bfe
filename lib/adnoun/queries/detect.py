"""Whether a new sentence uses a phrase literally."""

from dataclasses import dataclass

from adnoun.core.errors import UserError
from adnoun.core.words import plain
from adnoun.idioms.score import SENTENCE_CUES
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.detector import ABSENT, BOTH, CORPUS, FOREIGN, NO_PHRASE, UNSTUDIED, Detector
from adnoun.queries.given_sentence import check_sentence
from adnoun.queries.run_contents import has
from adnoun.queries.spelling import typed
from adnoun.queries.sql import rows
from adnoun.workspace import Run

_REFUSALS = {
    NO_PHRASE: '"{phrase}" is not a phrase of two words or more. For one word, use `adnoun senses`.',
    ABSENT: 'The sentence does not hold "{phrase}", in any inflection.',
    FOREIGN: "The sentence does not look like English, which is all that the default encoder knows. For "
    "another language, study a corpus in it and name its workspace. If it is English, add --english (in "
    "Python, english=True).",
    UNSTUDIED: 'This run has no model of "{phrase}", and the default encoder knows only English. Add the '
    "phrase to idioms.phrases and run the study again or, if the sentence is English, add --english.",
}


@dataclass(frozen=True)
class Verdict(Answer):
    """`literal` is the probability that `sentence[start:end]` means what its words do.

    `method` says what it rests on: "encoder", "corpus", or "encoder and corpus". `run` is the id of the run
    that was asked, if any. `compositionality` is the phrase's score in that run, and None if it has none.
    `cues` is what each of the corpus's cues says, in standard deviations from the phrase's usual sentence.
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
    method: str
    encoder: str | None
    run: str | None

    def listings(self) -> list[Listing]:
        found = " ".join(self.sentence[self.start : self.end].split())
        here = f"{self.label}: the probability that “{found}” is literal here is {self.literal:.2f}."
        if self.method == CORPUS:
            basis = f"Judged by the corpus of run {self.run} alone, with no encoder."
        elif self.method == BOTH:
            basis = f"Judged by the encoder {self.encoder} and the corpus of run {self.run}."
        else:
            amount = "no" if self.evidence == "none" else "too little"
            lack = f"run {self.run} has {amount} evidence on this phrase" if self.run else "no run was used"
            basis = f"Judged by the encoder {self.encoder} alone: {lack}."
        if self.evidence == "enough":
            basis += f" Over the corpus its compositionality is {self.compositionality:.2f} (1 is literal)."
        elif self.method == CORPUS:
            basis += " The corpus has too little evidence on this phrase to rely on the answer."
        return [Listing(here), Listing(basis)]


def detect(
    run: Run | None, phrase: str, sentence: str, *, encoder: str | None = None, english: bool = False
) -> Verdict:
    """Score the phrase where it first stands in this sentence."""
    check_sentence(sentence)
    check_sentence(phrase)
    [found] = Detector(run, encoder, english).label([typed(phrase)], [sentence])
    if found["why"]:
        raise UserError(_REFUSALS[found["why"]].format(phrase=found["phrase"] or plain(phrase)))
    query = "select compositionality, evidence from phrases where phrase = {phrase}"
    studied = rows(run, "phrases", query, phrase=found["phrase"]) if run and has(run, "idioms") else []
    return Verdict(
        **{name: found[name] for name in ("phrase", "sentence", "start", "end", "literal", "label")},
        **(studied[0] if studied else {"compositionality": None, "evidence": "none"}),
        cues={name: found[name] for name in SENTENCE_CUES if found[name] is not None},
        method=found["method"],
        encoder=found["encoder"],
        run=run.id if run else None,
    )
