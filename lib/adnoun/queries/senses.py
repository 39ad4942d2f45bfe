"""A word's senses, and their shares over time."""

from collections import Counter
from dataclasses import dataclass

from adnoun.core.errors import UserError
from adnoun.core.wording import counted
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.run_contents import has, period_of, require_step
from adnoun.queries.spelling import modelled, readings, studied_phrase, typed
from adnoun.queries.sql import rows
from adnoun.workspace import Run


@dataclass(frozen=True)
class Sense:
    sense: int
    share: float
    sentences: int
    top_words: list[str]
    examples: list[str]


@dataclass(frozen=True)
class SentenceSense:
    sentence_id: int
    document: str
    year: int | None
    text: str
    sense: int
    probability: float


@dataclass(frozen=True)
class Senses(Answer):
    """A word's senses, commonest first. `sentences` gives each sentence's sense, if that was asked for."""

    word: str
    senses: list[Sense]
    sentences: list[SentenceSense]

    def listings(self) -> list[Listing]:
        listings = [
            Listing(
                f"“{self.word}”, sense {each.sense}: {each.share:.0%}, {counted(each.sentences, 'sentence')}",
                [{", ".join(each.top_words): " ".join(example.split())} for example in each.examples],
            )
            for each in self.senses
        ]
        table = [
            {"year": str(each.year or ""), "document": each.document, "sense": each.sense}
            | {"probability": each.probability, "sentence": " ".join(each.text.split())}
            for each in self.sentences
        ]
        return listings + ([Listing("The sense of each sentence that was sampled", table)] if table else [])


@dataclass(frozen=True)
class SenseShare:
    """A sense's share of the word's `sentences` in one period. `name` is its number and its top words."""

    period: int
    sense: int
    name: str
    sentences: int
    share: float


def senses(run: Run, word: str, *, sentences: bool = False) -> Senses:
    """The senses of a word or a phrase, which may be given in any inflection."""
    require_step(run, "idioms")
    if " " in typed(word):
        name = studied_phrase(run, word)
    else:
        name = modelled(run, typed(word), "senses", "word", "idioms.words")
    query = f"select {', '.join(Sense.__annotations__)} from senses where word = {{word}} order by sense"
    if not (found := rows(run, "senses", query, word=name)):
        raise UserError(
            f'"{name}" has no senses of its own: the model reads none of its sentences as idiomatic.'
        )
    return Senses(name, [Sense(**row) for row in found], _sentences(run, name) if sentences else [])


def _sentences(run: Run, word: str) -> list[SentenceSense]:
    query = "select sentence_id, sense, probability from sentence_senses where word = {word}"
    judged = {row["sentence_id"]: row for row in rows(run, "sentence_senses", query, word=word)}
    query = (
        "select sentence_id, document, year, text from sentences where sentence_id in {ids} "
        "order by year, document, position"
    )
    texts = rows(run, "sentences", query, ids=list(judged))
    return [SentenceSense(**row | judged[row["sentence_id"]]) for row in texts]


def sense_shares(run: Run, word: str) -> list[SenseShare]:
    """Each sense's share in each period; empty if the run has no senses for the word, or no dates."""
    if not has(run, "idioms"):
        return []
    for form in readings(word, "NOUN", "ADJ"):
        query = "select sense, top_words from senses where word = {word} order by sense"
        if known := rows(run, "senses", query, word=form):
            break
    else:
        return []
    query = "select year, sense from sentence_senses where word = {word} and year is not null"
    dated = [
        (period_of(run, row["year"]), row["sense"]) for row in rows(run, "sentence_senses", query, word=form)
    ]
    counts, sizes = Counter(dated), Counter(period for period, _ in dated)
    names = {row["sense"]: f"{row['sense']}: {', '.join(row['top_words'][:3])}" for row in known}
    return [
        SenseShare(period, sense, name, size, counts[period, sense] / size)
        for period, size in sorted(sizes.items())
        for sense, name in names.items()
    ]
