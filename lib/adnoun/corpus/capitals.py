"""Telling common words with capitals from names: in early modern English, titles and lines in capitals.

`habits_of` judges a document. `lowered` then takes the capitals off its common words, so that any English
tagger sees the text as it would be printed today.
"""

import json
import re
from collections import Counter
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import plain
from adnoun.corpus.lexicon import commonest_tags
from adnoun.corpus.tokens import Tokens
from adnoun.corpus.word_classes import CLASS_OF_WORD, Can, abilities

# Of a document's distinct common nouns, modern prose capitalises under a tenth, and print of 1700 nearly all.
_LEAST_SHARE = 0.2
# So few words, assumed to be in lower case, keep two or three names from deciding for a short document.
_ASSUMED_LOWER = 3
_SHORT_SHARE, _SHORT_NOUNS = 0.4, 30
_MOST_CHARACTERS_A_NOUN = 1600

_ARTICLES = "a|an|the|his|her|my|your|their|our|its|thy|no|any|every|some"
_BEFORE_A_NAME = "Mr|Mrs|Ms|Messrs|Dr|St|Mme|Mlle"
_RANKS = (
    "Sir|Miss|Lady|Lord|Master|Mistress|Madam|Madame|Monsieur|Dame|Captain|Colonel|Major|General|Admiral|"
    "Ensign|Lieutenant|Sergeant|Doctor|Professor|Parson|Squire|Judge|King|Queen|Prince|Princess|Duke|Count|"
    "Countess|Saint|Aunt|Uncle|Cousin|Father|Mother|Brother|Sister|Goody|Widow|Farmer|President|Mount|New"
)
_SPEAKS = "said|says|cried|cries|replied|answered|asked|quoth"
_OF_A_PERSON = frozenset(["young", "old", "poor", "dear", "dearest", "little", "honest"])
_OF_A_HERO = (
    "fair|lovely|charming|gentle|noble|good|brave|great|famous|beautiful|sweet|unhappy|worthy|faithful"
)
_ALWAYS_NAMES = frozenset(["god", "christ", "may", "march", "august", "easter", "john", "bible"])
# Names made of common words, which a line in capitals cannot tell from a phrase.
_NAMES_STARTING = {
    "united": {"states", "kingdom", "nations", "provinces"},
    "white": {"house"},
    "supreme": {"court"},
    "soviet": {"union"},
    "european": {"union"},
    "middle": {"ages", "east"},
    "far": {"east"},
    "holy": {"ghost", "spirit", "land", "see"},
    "old": {"testament"},
    "new": {"testament", "deal"},
    "red": {"sea", "cross"},
    "black": {"sea"},
    "dead": {"sea"},
    "great": {"lakes"},
}

_CAPITAL_IN_A_PHRASE = re.compile(rf" ({_ARTICLES}) ([a-z]+ )?([A-Z][a-z]+)\b(?! [A-Z])")
_PHRASE = re.compile(rf"\b(?:{_ARTICLES}) (?=([A-Za-z][a-z]+)\b(?: ([A-Za-z][a-z]*)\b)?(?: ([A-Z]))?)")
_AFTER_A_TITLE = re.compile(
    rf"\b(?:(?:{_BEFORE_A_NAME})\.?|Sir|Miss|Lady|Lord|Captain|Colonel|Aunt|Uncle) ([A-Z][a-z]+)\b"
)
_CAPITALISED = re.compile(r"[A-Z][a-z]+")
_OWNED = re.compile(r" (?i:an?|his|her|their|your|no|any|every) (?:[a-z]+ )??([A-Z][a-z]+)\b(?! [A-Z])")
_WITHOUT_AN_ARTICLE = re.compile(r"(?:,| to| with| that| when| but) ([A-Z][a-z]+)\b")
_SPEAKER = re.compile(rf"\b(?:{_SPEAKS}) ([A-Z][a-z]+)\b")
_NOUN_ENDING = re.compile(r"...(?:[ts]ion|ness|nesse|ment|[ae]nce|ity|itie|ship|hood|ism|ure|ing)s?$")


def habits_of(sample: str) -> dict[str, bool] | None:
    """None if a text keeps its capitals for names. Otherwise, whether its `adjectives` have them too."""
    text = _as_searched(sample)
    phrases = [one for one in _CAPITAL_IN_A_PHRASE.findall(text) if _class_of(one[2].lower()) == "noun"]
    # "The Church" has its capital in any age. "His House" and "the old House" say more.
    telling = [
        noun for article, word, noun in phrases if article != "the" or _class_of(word[:-1]) == "adjective"
    ]
    if len(telling) <= len(text) // _MOST_CHARACTERS_A_NOUN:
        return None
    nouns, adjectives = set(), set()
    for first, second, capital in _PHRASE.findall(text):
        if _class_of(first.lower()) == "noun":
            # A run of capitals may be a name in any age.
            if first.islower() or not second[:1].isupper():
                nouns.add(first)
        elif _class_of(first.lower()) == "adjective" and _class_of(second.lower()) == "noun":
            adjectives.add(first)
            if first.islower() and not capital:
                nouns.add(second)
    least = _SHORT_SHARE if len(nouns) < _SHORT_NOUNS else _LEAST_SHARE
    is_usual = len(set(telling)) > 1 and _share_with_capitals(nouns) >= least
    has_no_exception = not any(map(str.islower, nouns)) and any(
        article != "the" and not _kind(noun) & (_ALSO_A_NAME | _RANK) for article, _, noun in phrases
    )
    if not (is_usual or has_no_exception):
        return None
    return {"adjectives": _share_with_capitals(adjectives) >= _LEAST_SHARE}


def described(habits: dict[str, bool], text: str) -> str:
    """What `lowered` needs to know of a document that capitalises nouns: its habits, names and odd nouns."""
    text = _as_searched(text)
    everywhere = Counter(_CAPITALISED.findall(text))

    def usual(words: list[str], kind: int) -> set[str]:
        # One "Lord Love you" does not make a name of every "Love".
        uses = Counter(words).items()
        return {word for word, n in uses if _kind(word) & kind and n >= _LEAST_SHARE * everywhere[word]}

    names = usual(_AFTER_A_TITLE.findall(text) + _SPEAKER.findall(text), _COMMON | _UNKNOWN)
    nouns = usual(_OWNED.findall(text), _UNKNOWN) - names
    names |= usual(_WITHOUT_AN_ARTICLE.findall(text), _UNKNOWN) - nouns
    return json.dumps({**habits, "names": sorted(names), "nouns": sorted(nouns)})


def _as_searched(text: str) -> str:
    return plain(" " + text.replace("\n", " ")).replace("_", "").replace("*", "")


def _share_with_capitals(words: set[str]) -> float:
    return sum(not word.islower() for word in words) / (len(words) + _ASSUMED_LOWER)


@lru_cache(maxsize=1 << 16)
def _class_of(lower: str) -> str | None:
    tag = commonest_tags().get(lower)
    if lower in CLASS_OF_WORD or lower in _ALWAYS_NAMES or lower not in abilities():
        return None
    return "noun" if tag in ("NN", "NNS") else "adjective" if tag == "JJ" else None


(
    _LOWER_WORD,  # a noun, verb, adjective or adverb in lower case, which no title would have
    _CAPITAL,
    _ALL_CAPITALS,
    _COMMON,  # capitalised, and a common word in lower case
    _UNKNOWN,  # capitalised, and in no word list or more often a name
    _NAME,
    _ALSO_A_NAME,
    _ADJECTIVE,
    _PERSONAL,
    _DETERMINER,
    _INDEFINITE,  # a determiner that seldom stands before a name
    _TITLE,
    _RANK,
    _SMALL,
    _PRAISING,
    _OF,
) = (1 << bit for bit in range(16))
_KIND_OF_WORD = (
    dict.fromkeys([*_ARTICLES.split("|"), "this", "that", "these", "those", "each", "'s"], _DETERMINER)
    | dict.fromkeys(
        ["a", "an", "another", "every", "own", "such", "many", "several"], _DETERMINER | _INDEFINITE
    )
    | dict.fromkeys(["my", "our"], 0)  # "my dear Rose"
    | dict.fromkeys(["of", "de", "von"], _OF)
    | dict.fromkeys(_OF_A_PERSON, _PERSONAL)
    | dict.fromkeys(_OF_A_HERO.split("|"), _PRAISING)
    | dict.fromkeys(_RANKS.lower().split("|"), _RANK)
    | {title + stop: _TITLE for title in _BEFORE_A_NAME.lower().split("|") for stop in ("", ".")}
)
_SMALL_WORDS = "a an the of and or in on at to for by with from upon as into 's"
_SMALL_SET = frozenset(_SMALL_WORDS.split())


@lru_cache(maxsize=1 << 18)
def _kind(word: str) -> int:
    lower = word.lower()
    kind, tag = _KIND_OF_WORD.get(lower, 0), commonest_tags().get(lower, "")
    if tag.startswith("JJ") or (tag == "VBN" and word != lower):  # "United States"
        kind |= _ADJECTIVE
    if lower in _SMALL_SET:
        return kind | _SMALL | _ALL_CAPITALS * word.isupper()
    if not word[:1].isupper():
        return kind & ~_RANK | _LOWER_WORD * word[:1].isalpha()
    kind |= _CAPITAL | _ALL_CAPITALS * word.isupper()
    if kind & _TITLE or (lower in CLASS_OF_WORD and lower not in ("will", "may")):
        return kind & ~_CAPITAL
    titled = word.capitalize()
    as_a_name, listed = abilities().get(titled, 0), commonest_tags().get(titled, "")
    if lower in _ALWAYS_NAMES:
        return kind | _NAME
    if as_a_name and listed == "NNP" and not tag.startswith(("N", "J")) and lower in abilities():
        return kind | _UNKNOWN | _ALSO_A_NAME  # Tom, Harry and Smith are rarely common nouns
    if lower in abilities() or (tag[:2] in ("NN", "JJ", "VB", "RB") and "P" not in tag[:3] and not as_a_name):
        return (
            kind
            | _COMMON
            | _ALSO_A_NAME * (listed == "NNP" and (tag == "VB" or (tag != "NNS" and as_a_name > 0)))
        )
    if as_a_name & Can.ADJ or listed == "JJ":
        return kind | _ADJECTIVE  # English, Roman
    if as_a_name or listed.startswith("NNP"):
        return kind | _NAME
    last = word.rpartition("-")[2]
    is_compound = last != word and last.lower() in abilities()
    return kind | (_COMMON if is_compound or _NOUN_ENDING.search(lower) else _UNKNOWN)


def lowered(tokens: Tokens, habits: pa.DictionaryArray | None = None) -> Tokens:
    """The tokens, with common words in lower case. `habits` has each sentence's document `described`."""
    documents = [json.loads(text or "{}") for text in habits.dictionary.to_pylist()] if habits else [{}]
    owners = habits.indices.to_numpy() if habits else np.zeros(len(tokens.bounds) - 1, np.int32)
    has_nouns = np.array([bool(document) for document in documents])[owners]
    is_title, has_shouting = _titles_and_shouting(tokens)
    judged = np.flatnonzero(has_nouns | is_title | has_shouting)

    # In modern prose these sentences are few, and only their words are looked up.
    bounds = ragged.bounds_of(np.diff(tokens.bounds)[judged])
    places = np.arange(bounds[-1]) + (tokens.bounds[judged] - bounds[:-1])[ragged.rows_of(bounds)]
    used = pa.array(tokens.ids[places]).dictionary_encode()
    part = Tokens([tokens.types[at] for at in used.dictionary.to_pylist()], used.indices.to_numpy(), bounds)
    chosen = _common_words(part, is_title[judged], documents, owners[judged])

    changed, new_ids = np.unique(part.ids[chosen], return_inverse=True)
    ids = tokens.ids.copy()
    ids[places[chosen]] = len(tokens.types) + new_ids
    return Tokens(tokens.types + [part.types[at].lower() for at in changed.tolist()], ids, tokens.bounds)


def _titles_and_shouting(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Which sentences have only small words in lower case, and which have two words in capitals in a row."""
    types = pa.array(tokens.types, pa.string())
    is_lower = pc.utf8_is_lower(types).to_numpy(zero_copy_only=False) & ~ragged.is_among(types, *_SMALL_SET)
    is_upper = pc.utf8_is_upper(types).to_numpy(zero_copy_only=False)
    cases = (is_lower + 2 * is_upper).astype(np.uint8).take(tokens.ids)
    cases[:-1] &= cases[1:] | 1
    found = np.zeros(len(tokens.bounds) - 1, np.uint8)
    has_words = np.diff(tokens.bounds) > 0
    found[has_words] = np.bitwise_or.reduceat(cases, tokens.bounds[:-1][has_words])
    return found & 1 == 0, found & 2 > 0


def _common_words(
    tokens: Tokens, is_title: np.ndarray, documents: list[dict], owners: np.ndarray
) -> np.ndarray:
    """The places of the capitalised tokens that are no names. Sentence i is of `documents[owners[i]]`."""
    kinds = np.fromiter(map(_kind, tokens.types), np.uint16, len(tokens.types))[tokens.ids]
    has_nouns = np.array([bool(document) for document in documents])[owners]
    has_adjectives = np.array([document.get("adjectives", False) for document in documents])[owners]
    places = np.flatnonzero(kinds & (_COMMON | _UNKNOWN))
    rows = ragged.rows_of(tokens.bounds)[places]
    firsts, ends = tokens.bounds[rows], tokens.bounds[rows + 1]

    def has(step: int, kind: int) -> np.ndarray:
        is_inside = (places + step >= firsts) & (places + step < ends)
        return is_inside & (kinds.take(places + step, mode="clip") & kind > 0)

    def follows(determiner: int) -> np.ndarray:
        return has(-1, determiner) | has(-1, _ADJECTIVE) & (
            has(-2, determiner) | has(-2, _ADJECTIVE) & has(-3, determiner)
        )

    is_known_name = _are_listed("names", tokens, places, documents, owners[rows])
    is_name = has(-1, _TITLE) | has(-1, _RANK) & ~has(-1, _ADJECTIVE) & ~has(-2, _DETERMINER)
    is_name |= has(1, _NAME | _UNKNOWN) & (has(0, _RANK) | ~has(0, _ADJECTIVE | _PERSONAL))
    is_name |= has(0, _RANK) & ~has(0, _ADJECTIVE) & has(1, _CAPITAL) & ~follows(_DETERMINER)
    is_name |= has(0, _RANK) & has(1, _OF) & has(2, _NAME | _UNKNOWN)  # the old Duke of York
    is_name |= has(-1, _NAME) & ~has(-1, _ADJECTIVE)
    is_name |= np.isin(places, _well_known_names(tokens, kinds))
    is_bare = ~follows(_DETERMINER)
    is_name |= is_bare & (is_known_name | has(0, _ALSO_A_NAME) & ~has(0, _RANK) & has(-1, _PERSONAL))
    # A word in no dictionary is a name in "the fair Clarinda", and an old spelling in "the cold Weder".
    may_be_name = is_bare | is_known_name | has(0, _ALSO_A_NAME) | has(-1, _PERSONAL | _PRAISING)
    is_noun = follows(_INDEFINITE) | _are_listed("nouns", tokens, places, documents, owners[rows])
    is_name |= has(0, _UNKNOWN) & may_be_name & ~is_noun

    # "New York" and "Red Lion" are names, unless the document gives its adjectives capitals as well.
    opens = (places - 1 == firsts) | ~has(-2, _LOWER_WORD | _SMALL | _CAPITAL | _DETERMINER)
    is_in_a_run = has(0, _ADJECTIVE) & has(1, _CAPITAL) | has(-1, _ADJECTIVE) & has(-1, _COMMON) & ~opens
    is_common = has_nouns[rows] & (has_adjectives[rows] | ~is_in_a_run)
    is_common |= is_title[rows] & (has(0, _ALL_CAPITALS) | _has_small_word(kinds, tokens.bounds, rows))
    is_shouted = has(0, _ALL_CAPITALS) & (has(-1, _ALL_CAPITALS) | has(1, _ALL_CAPITALS))
    return places[(is_common | is_shouted) & ~is_name]


def _well_known_names(tokens: Tokens, kinds: np.ndarray) -> list[int]:
    """The places of both words of each name in `_NAMES_STARTING`."""
    starts = np.array([word.lower() in _NAMES_STARTING for word in tokens.types], bool)[tokens.ids]
    has_capital = kinds & _CAPITAL > 0
    found = []
    for place in np.flatnonzero(starts[:-1] & has_capital[:-1] & has_capital[1:]).tolist():
        first, second = (tokens.types[at].lower() for at in tokens.ids[place : place + 2])
        found += [place, place + 1] * (second in _NAMES_STARTING[first])
    return found


def _has_small_word(kinds: np.ndarray, bounds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """ "The Old Mill" is a title, but "Red Lion" alone on its line may as well be an address."""
    small = np.flatnonzero(kinds & _SMALL)
    return np.searchsorted(small, bounds[rows + 1]) > np.searchsorted(small, bounds[rows])


def _are_listed(
    key: str, tokens: Tokens, places: np.ndarray, documents: list[dict], owners: np.ndarray
) -> np.ndarray:
    """Whether each of these tokens is in the list `key` of its own document."""
    names = [set(document.get(key, ())) for document in documents]
    if not any(names):
        return np.zeros(len(places), bool)
    uses, inverse = np.unique(owners.astype(np.int64) << 32 | tokens.ids[places], return_inverse=True)
    found = [tokens.types[use & 0xFFFFFFFF].capitalize() in names[use >> 32] for use in uses.tolist()]
    return np.array(found, bool)[inverse]
