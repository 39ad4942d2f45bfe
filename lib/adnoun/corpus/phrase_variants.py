"""The ways in which a listed phrase may be written: its words, and what may stand between them.

A phrase of two words is written only as listed, in any inflection. So is any phrase that is not English.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntFlag, auto
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from adnoun.core.words import normalise, without_ae_oe
from adnoun.corpus.lemmas import lemma
from adnoun.corpus.lexicon import dictionary_lemmas
from adnoun.corpus.spellings import Speller
from adnoun.corpus.tokens import Tokens, tokenise
from adnoun.settings.language import ENGLISH


class Filler(IntFlag):
    """What a token can be in a gap."""

    NOTHING = 0
    DETERMINER = auto()
    POSSESSIVE = auto()
    MODIFIER = auto()
    NOUN = auto()
    PRONOUN = auto()
    ADVERB = auto()
    AUXILIARY = auto()
    BE = auto()
    MARK = auto()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ARTICLES = _set("a an the")
_BE = _set("be am is are was were been being 's 're 'm")
_REFLEXIVES = _set("myself yourself himself herself itself oneself ourselves yourselves themselves thyself")
_POSSESSIVES = _set("my your his her its our their whose thy thine 's '")
_AUXILIARIES = _set("have has had having 've 'd will 'll would shall should can could may might must to")
_DETERMINERS = _ARTICLES | _set("this that these those some any no every each another all both half such")
_PRONOUNS = _set("i me you he him she her it we us they them")
_PREPOSITIONS = _set(
    "about above across after against along among around as at away back before behind below beneath between "
    "beyond by down for from in inside into like near of off on onto out over past round through to under "
    "up upon with within without"
)
_PARTICLES = _set("away back down off out up")
_CONJUNCTIONS = _set("and or but nor if than when while")
_MARKS = _set(", ; : - – — \" ' “ ” ‘")
_FUNCTION_WORDS = _ARTICLES.union(
    _BE,
    _REFLEXIVES,
    _POSSESSIVES,
    _DETERMINERS,
    _PRONOUNS,
    _PREPOSITIONS,
    _CONJUNCTIONS,
    {"not", "n't", "there"},
)
FILLERS_BY_FORM = {
    Filler.DETERMINER: _DETERMINERS - {"that"},  # which its tag must tell from the conjunction
    Filler.POSSESSIVE: _POSSESSIVES,
    Filler.PRONOUN: _PRONOUNS | _REFLEXIVES,
    Filler.ADVERB: _set("not n't never"),
    Filler.AUXILIARY: _AUXILIARIES | _BE,
    Filler.BE: _BE | _set("get gets got"),
    Filler.MARK: _MARKS,
}
FILLERS_BY_TAG = {
    "DET": Filler.DETERMINER,
    "ADJ": Filler.MODIFIER,
    "NUM": Filler.MODIFIER,
    "NOUN": Filler.NOUN,
    "PROPN": Filler.NOUN,
    "PRON": Filler.PRONOUN,
    "ADV": Filler.ADVERB,
}
# Words that stand for one another. No token has a space, so none is spelled like these names.
WORD_CLASSES = dict.fromkeys(_REFLEXIVES, "a reflexive") | dict.fromkeys(("a", "an"), "a or an")

_OWNER, _OBJECT = "an owner", "an object"
_SOMEONE = _set("someone somebody something sb sth")


class Gap(NamedTuple):
    """From `least` to `most` tokens, each of them `allowed`, and one of them `needed` if anything is."""

    least: int = 0
    most: int = 0
    allowed: int = Filler.NOTHING
    needed: int = Filler.NOTHING


_NOUN_PHRASE = Filler.DETERMINER | Filler.POSSESSIVE | Filler.MODIFIER | Filler.NOUN | Filler.ADVERB
_ADJACENT = Gap()
_PUNCTUATION = Gap(0, 1, Filler.MARK)
_MODIFIERS = Gap(0, 2, Filler.DETERMINER | Filler.MODIFIER | Filler.ADVERB)
_ANY_ARTICLE = Gap(1, 4, _NOUN_PHRASE, Filler.DETERMINER)
_ANY_OWNER = Gap(1, 4, _NOUN_PHRASE, Filler.POSSESSIVE)
_ANY_OBJECT = Gap(1, 4, _NOUN_PHRASE | Filler.PRONOUN)
_MAYBE_OBJECT = Gap(0, 3, _NOUN_PHRASE | Filler.PRONOUN)
_PASSIVE = Gap(1, 4, Filler.AUXILIARY | Filler.BE | Filler.ADVERB, Filler.BE)


class Word(NamedTuple):
    """A word of a phrase, after the `gap` that may come before it."""

    spellings: tuple[str, ...]
    gap: Gap = _ADJACENT
    inflects: bool = True
    is_verb: bool = False  # it matches a token that was not tagged as a verb, too
    is_participle: bool = False


Variant = tuple[Word, ...]


def compared_forms(words: list[str], language: str = ENGLISH) -> list[str]:
    """The words as they are compared: in lower case, without typography, and with old spellings mended."""
    return [without_ae_oe(normalise(word)) for word in Speller(language).spell(words)]


def split_phrases(phrases: Sequence[str], language: str = ENGLISH) -> list[list[str]]:
    """Each phrase's tokens, as `compared_forms`."""
    tokens, _ = tokenise(pa.array(phrases, pa.string()))
    return Tokens(compared_forms(tokens.types, language), tokens.ids, tokens.bounds).to_lists().to_pylist()


def content_words(phrase: str) -> list[str]:
    """The words that carry a phrase's meaning: *pull* and *leg* of "pull someone's leg".

    Both words of a two-word phrase count, and so do all those of a phrase of function words ("up and about").
    """
    [tokens] = split_phrases([phrase])
    words = [word for word in _terms(tokens) if word not in (_OWNER, _OBJECT, "'s") and word not in _MARKS]
    if _is_fixed(phrase, tokens):
        return words
    return [word for word in words if word not in _FUNCTION_WORDS] or words


def variants(phrase: str, tokens: list[str], hyphenated: bool, language: str) -> Iterator[Variant]:
    """The patterns that find a phrase, given its `tokens`."""
    if not tokens:
        return
    spellings = _hyphenations(tokens) if hyphenated else [tokens]
    for words in spellings:
        if language != ENGLISH:
            # An elided word is a token of its own in most corpora: "coup d'" and "état".
            elided = [part for word in words for part in re.split(r"(?<=\w')(?=\w)", word)]
            yield from {tuple(Word((word,)) for word in each) for each in (words, elided)}
        elif _is_fixed(phrase, tokens) or len(words) == 1:
            last = Word((words[-1], lemma(words[-1], "NOUN")))
            yield (*(Word((word,)) for word in words[:-1]), last)
        else:
            terms = _terms(words)
            yield from _flexible(terms)
            if moved := _particle_last(terms):
                yield from _flexible(moved)
    if hyphenated and len(parts := _parts(tokens)) > 2:  # some corpora make a hyphen a token
        yield tuple(Word((word,)) for part in parts for word in ("-", part))[1:]


def loose_orders(tokens: list[str], language: str) -> list[list[str]]:
    """The words without which a sentence does not hold the phrase, in each order that they may have."""
    if language != ENGLISH:
        return [_parts(tokens)]
    terms = _terms(_parts(tokens))
    optional = _ARTICLES | _MARKS | {_OWNER, _OBJECT, "'s"}
    words = [WORD_CLASSES.get(term, term) for term in terms if term not in optional]
    if len(words) < 2:
        return [[WORD_CLASSES.get(term, term) for term in terms if term not in (_OWNER, _OBJECT)]]
    if words[0] in _FUNCTION_WORDS or not (len(words) == 2 or _starts_with_verb(terms)):
        return [words]
    # The verb may follow its object: "the beans that he spilled".
    orders = [[*words[1:place], words[0], *words[place:]] for place in range(1, len(words) + 1)]
    return [*orders, [words[0], *words[2:], words[1]]] if _particle_last(terms) else orders


def _is_fixed(phrase: str, tokens: list[str]) -> bool:
    return len(phrase.split()) <= 2 and tokens[-1:] not in (["oneself"], ["yourself"])


def _parts(tokens: list[str]) -> list[str]:
    return [part for token in tokens for part in token.split("-") if part]


def _hyphenations(tokens: list[str]) -> list[list[str]]:
    """As listed, with no hyphen, with hyphens throughout, and with one run of words hyphenated."""
    parts = _parts(tokens)
    size = len(parts)
    runs = [(0, size), (0, size - 1), (1, size), *((first, first + 2) for first in range(size - 1))]
    joined = [[*parts[:a], "-".join(parts[a:b]).replace("-'", "'"), *parts[b:]] for a, b in runs if b - a > 1]
    return [list(words) for words in dict.fromkeys(map(tuple, [tokens, parts, *joined])) if words]


def _terms(tokens: list[str]) -> list[str]:
    """The tokens with their open slots named, and without an opening that sentences often lack."""
    terms: list[str] = []
    for token, before in zip(tokens, ["", *tokens], strict=False):
        if token == "'s" and (before in _SOMEONE or before == "one"):
            terms[-1] = _OWNER
        else:
            terms.append(_OWNER if token == "your" else _OBJECT if token in _SOMEONE else token)
    loose_ends = _MARKS | {_OWNER, _OBJECT, ".", "!", "?"}

    def words(terms: list[str]) -> int:
        return sum(term not in loose_ends for term in terms)

    if words(terms) < 2:
        return tokens
    while terms[-1] in loose_ends:
        terms.pop()
    while words(terms[1:]) >= 2 and (
        terms[0] in loose_ends
        or terms[0] == "be"
        or (terms[0] in _ARTICLES and sum(term not in _FUNCTION_WORDS for term in terms) >= 2)
        or (terms[0] == "to" and len(terms) > 3 and _starts_with_verb(terms[1:]))
    ):
        terms.pop(0)
    return terms


def _starts_with_verb(terms: list[str]) -> bool:
    """Not so "rule of thumb", "man and boy" or "face to face", whose first words could be verbs."""
    first, *rest = terms
    is_noun = first in rest or not rest or rest[0] in _CONJUNCTIONS or rest[0] in ("of", "'s")
    return f"{first},verb" in dictionary_lemmas() and first not in _FUNCTION_WORDS and not is_noun


def _particle_last(terms: list[str]) -> list[str]:
    """The order "roll your sleeves up" for "roll up your sleeves". A phrase of another form has none."""
    if len(terms) < 3 or terms[1] not in _PARTICLES or not _starts_with_verb(terms):
        return []
    verb, particle, *rest = terms
    return [] if _PREPOSITIONS.intersection(rest) else [verb, *rest, particle]


def _flexible(terms: list[str]) -> Iterator[Variant]:
    has_verb = _starts_with_verb(terms)
    content = sum(term not in _FUNCTION_WORDS and term not in (_OWNER, _OBJECT) for term in terms)
    # With one content word, little is left to know it by: "in the wars" is not "in a war".
    varies = has_verb or content >= 2
    words: list[Word] = []
    gap, object_ends = _ADJACENT, 0
    for place, (before, term) in enumerate(pairwise(["", *terms])):
        if term in (_OWNER, _OBJECT) or (term in _ARTICLES and varies and 0 < place < len(terms) - 1):
            slot = _ANY_OWNER if term == _OWNER else _ANY_OBJECT if term == _OBJECT else _ANY_ARTICLE
            gap = slot if not gap.least else Gap(2, 6, gap.allowed | slot.allowed, slot.needed)
            continue
        if term in _MARKS:
            gap = gap if gap.least else _PUNCTUATION
            continue
        if gap == _ADJACENT and has_verb and place == 1:
            gap = _MAYBE_OBJECT if term in _PREPOSITIONS else _MODIFIERS
        elif gap == _ADJACENT and has_verb and before in _PREPOSITIONS and term not in _FUNCTION_WORDS:
            gap = _MODIFIERS
        elif gap == _ADJACENT and term in _CONJUNCTIONS:
            gap = _PUNCTUATION
        if term in WORD_CLASSES:
            words.append(Word((WORD_CLASSES[term],), gap))
        elif term in _FUNCTION_WORDS or not varies:
            spellings = (term, "be") if term in _BE else ("not",) if term == "n't" else (term,)
            words.append(Word(spellings, gap, inflects=term in _BE or term in ("not", "n't")))
        else:
            lemmas = (term, lemma(term, "NOUN"), lemma(term, "VERB"))
            words.append(Word(lemmas, gap, is_verb=has_verb and not place))
        if object_ends == len(words) - 1 and term not in _FUNCTION_WORDS:
            object_ends = len(words)
        gap = _ADJACENT
    yield tuple(words)
    if has_verb and object_ends > 1 and (terms[1] in _ARTICLES or terms[1] == _OWNER):
        verb, first = words[0]._replace(gap=_PASSIVE, is_participle=True), words[1]._replace(gap=_ADJACENT)
        yield (first, *words[2:object_ends], verb, *words[object_ends:])
