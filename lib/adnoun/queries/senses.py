"""A word's senses, and their shares over time."""

from collections import Counter
from dataclasses import dataclass, replace

from adnoun.core.errors import UserError
from adnoun.core.wording import counted
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.given_sentence import check_sentence
from adnoun.queries.run_contents import has, load_facts, period_of, require_step
from adnoun.queries.run_labeller import encoder_name, own_labeller, use_reader
from adnoun.queries.spelling import in_any_form, modelled, studied_phrase, typed, unknown, vocabulary
from adnoun.queries.sql import Row, rows
from adnoun.workspace import Run
from adnoun.workspace.facts import IdiomFacts
from adnoun.workspace.languages import texts_language

ENCODER, LDA = "encoder", "lda"
METHODS = {ENCODER: "the encoder", LDA: "LDA"}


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
class GivenSense:
    """The sense of `text[start:end]`, in a sentence that the user gave."""

    text: str
    start: int
    end: int
    sense: int
    probability: float


@dataclass(frozen=True)
class Senses(Answer):
    """A word's senses, commonest first. `sentences` gives each sentence's sense, if that was asked for.

    `method` is "encoder" or "lda". `given` has the sense of each use of the word in the user's own sentence.
    """

    word: str
    senses: list[Sense]
    sentences: list[SentenceSense]
    method: str
    given: list[GivenSense]

    def listings(self) -> list[Listing]:
        top_words = {each.sense: ", ".join(each.top_words[:5]) for each in self.senses}
        listings = [
            Listing(
                f"In your sentence, “{each.text[each.start : each.end]}” has sense {each.sense} "
                f"({top_words[each.sense]}), with probability {each.probability:.2f}."
            )
            for each in self.given
        ]
        listings.append(Listing(f"{counted(len(self.senses), 'sense')}, found by {METHODS[self.method]}."))
        listings += [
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
    method: str


def senses(
    run: Run, word: str, *, sentences: bool = False, sentence: str | None = None, clda: bool = False
) -> Senses:
    """The senses of a word or a phrase, which may be given in any inflection.

    They are the encoder's if the run has one or a `sentence` is given. With `clda` they are LDA's, as a
    phrase's always are.
    """
    require_step(run, "idioms")
    is_phrase = " " in typed(word)
    if sentence is not None:
        check_sentence(sentence)
        if clda or is_phrase:
            raise UserError(
                "A sentence is given its sense only for a single word, and by the encoder, so not with "
                "--clda. For a phrase, use `adnoun detect`."
            )
    if is_phrase or clda or (sentence is None and not encoder_name(run)):
        prefix = "clda_" if "clda_senses" in run.keys and not is_phrase else ""
        name = studied_phrase(run, word) if is_phrase else None
        name = name or modelled(run, typed(word), f"{prefix}senses", "word", "idioms.words")
        return _stored(run, name, prefix, sentences)
    encoded = vocabulary(run, "word", "sense_models") if "sense_models" in run.keys else set()
    if name := in_any_form(run, typed(word), encoded):
        found = _stored(run, name, "", sentences)
        query = "select model from sense_models where word = {word}"
        model = rows(run, "sense_models", query, word=name)[0]["model"]
    else:
        found, model = _on_request(run, typed(word), sentences)
    return found if sentence is None else replace(found, given=_given(run, found.word, model, sentence))


def sense_shares(run: Run, word: str) -> list[SenseShare]:
    """The shares of the senses that the run stored; empty if it has none for the word, or no dates."""
    if not has(run, "idioms") or not (name := in_any_form(run, word, vocabulary(run, "word", "senses"))):
        return []
    query = "select year, sense from sentence_senses where word = {word}"
    uses = [(row["year"], row["sense"]) for row in rows(run, "sentence_senses", query, word=name)]
    return shares_by_period(run, _stored(run, name, "", False), uses)


def shares_by_period(run: Run, found: Senses, uses: list[tuple[int | None, int]]) -> list[SenseShare]:
    """Each sense's share in each period, from the year and the sense of each of the word's `uses`."""
    dated = [(period_of(run, year), sense) for year, sense in uses if year is not None]
    counts, sizes = Counter(dated), Counter(period for period, _ in dated)
    names = {each.sense: f"{each.sense}: {', '.join(each.top_words[:3])}" for each in found.senses}
    return [
        SenseShare(period, sense, name, size, counts[period, sense] / size, found.method)
        for period, size in sorted(sizes.items())
        for sense, name in names.items()
    ]


def _stored(run: Run, name: str, prefix: str, sentences: bool) -> Senses:
    query = f"select * from {prefix}senses where word = {{word}} order by sense"
    if not (found := rows(run, f"{prefix}senses", query, word=name)):
        raise UserError(
            f'"{name}" has no senses of its own: the model reads none of its sentences as idiomatic.'
        )
    query = f"select sentence_id, sense, probability from {prefix}sentence_senses where word = {{word}}"
    judged = rows(run, f"{prefix}sentence_senses", query, word=name) if sentences else []
    return _answer(run, name, found, judged, found[0].get("method", LDA))


def _on_request(run: Run, word: str, sentences: bool) -> tuple[Senses, bytes]:
    """The encoder's senses of any word of the corpus, and their model."""
    from adnoun.idioms.word_senses import COLUMNS, senses_on_request

    known = vocabulary(run, "word", "idiom_words")
    if not (name := in_any_form(run, word, known)):
        raise unknown(f'The corpus has too few uses of "{word}" to find its senses.', word, known)
    texts = run.dataset("sentences").to_batches(columns=COLUMNS)
    reader, words = use_reader(run), own_labeller(run).vocabulary
    if (found := senses_on_request(reader, texts, name, words, run.settings.idioms.seed)) is None:
        raise UserError(f'The corpus has too few uses of "{word}" to find its senses.')
    judged = found.sentences.select(["sentence_id", "sense", "probability"]).to_pylist() if sentences else []
    return _answer(run, name, found.senses, judged, ENCODER), found.model


def _answer(run: Run, word: str, found: list[Row], judged: list[Row], method: str) -> Senses:
    by_id = {row["sentence_id"]: row for row in judged}
    query = (
        "select sentence_id, document, year, text from sentences where sentence_id in {ids} "
        "order by year, document, position"
    )
    texts = rows(run, "sentences", query, ids=list(by_id)) if by_id else []
    listed = [Sense(**{name: row[name] for name in Sense.__annotations__}) for row in found]
    return Senses(
        word, listed, [SentenceSense(**row | by_id[row["sentence_id"]]) for row in texts], method, []
    )


def _given(run: Run, word: str, model: bytes, sentence: str) -> list[GivenSense]:
    from adnoun.corpus.phrases import PhraseFinder
    from adnoun.corpus.tagging import annotate
    from adnoun.idioms.word_senses import sense_of

    tagged = annotate([sentence], load_facts(run, IdiomFacts).tagger)
    found = PhraseFinder([word], texts_language(run.outputs)).find(tagged)
    if not len(found):
        raise UserError(f'The sentence does not hold "{word}", in any inflection.')
    starts, ends = found["start"].to_pylist(), found["end"].to_pylist()
    judged = sense_of(use_reader(run), model, word, [sentence] * len(found), starts, ends)
    return [
        GivenSense(sentence, start, end, int(sense), float(probability))
        for start, end, sense, probability in zip(starts, ends, *judged, strict=True)
    ]
