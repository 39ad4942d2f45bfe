"""What the bundled tagger knows of a word before it looks at the neighbours."""

import re
import unicodedata
from functools import cache, lru_cache

from adnoun.corpus.lexicon import commonest_tags, dictionary_lemmas
from adnoun.corpus.tagsets import PENN

# Words that say more about their neighbours than their Penn tags do: class, Universal tag, words.
_SMALL_CLASSES = [
    ("BE", "AUX", "be am is are was were been being 'm 're"),
    ("HAVE", "AUX", "have has had having 've hath"),
    ("DO", "AUX", "do does did doth"),
    ("MD", "AUX", "can could may might must shall should will would 'll 'd ca wo sha cannot"),
    ("A", "DET", "a an another every"),
    ("THE", "DET", "the"),
    ("NO", "DET", "no"),
    ("THIS", "DET", "this each"),
    ("THESE", "DET", "these those"),
    ("THAT", "SCONJ", "that"),
    ("SUB", "SCONJ", "if because although though while whether unless whereas"),
    ("PRP$", "PRON", "my your his its our their thy whose"),
    ("HER", "PRON", "her"),
    ("WE", "PRON", "i we they thou"),
    ("HE", "PRON", "he she"),
    ("IT", "PRON", "it"),
    ("YOU", "PRON", "you"),
    ("WP", "PRON", "who which"),
    ("PRP", "PRON", "mine yours hers ours theirs thee none"),
    (
        "PRP",
        "PRON",
        " ".join(a + b for a in ("some", "any", "every", "no") for b in ("thing", "body", "one")),
    ),
    ("NOT", "PART", "not n't"),
    ("VERY", "ADV", "very too so quite rather pretty extremely fairly highly somewhat"),
    ("MORE", "ADV", "more most less"),
    ("ENOUGH", "ADV", "enough"),
    ("OF", "ADP", "of"),
    ("TO", "ADP", "to"),
    ("CD", "NUM", "one"),
]
CLASS_OF_WORD = {word: name for name, _, words in _SMALL_CLASSES for word in words.split()}

# EDGE stands beyond a sentence's ends, and INF is the "to" of an infinitive.
UNIVERSAL = {"EDGE": "X", "INF": "PART"} | PENN | {name: tag for name, tag, _ in _SMALL_CLASSES}
CODES = {name: code for code, name in enumerate(UNIVERSAL)}


class Can:
    """What a word can be, by the dictionary, as bits. An IntFlag's operators would double the time."""

    NOUN, VERB, ADJ, ADV, PLURAL, PROPER_ADJ = (1 << bit for bit in range(6))


_OF_A_PEOPLE = re.compile(r"(?<=...)(ian|ean|can|ese|ish|ic)$")
_CLASS_OF_ENDING = re.compile(
    r"(?P<RB>ly)$|(?P<VBG>ing)$|(?P<VBN>ed)$|(?P<NN>ss|is|(?<!o)us)$"
    r"|(?P<JJ>ous|ful|less|[ai]ble|ive|ic|al|ish|ary|ian|like|esque|iest|ular|oid)$|(?P<NNS>s|men)$"
)


@cache
def abilities() -> dict[str, int]:
    """What each spelling `Can` be. The dictionary lists names with their capital."""
    bits = {"noun": Can.NOUN, "verb": Can.VERB, "adj": Can.ADJ, "adv": Can.ADV, "aux": 0}
    found: dict[str, int] = {}
    for key, lemma in dictionary_lemmas().items():
        form, _, kind = key.rpartition(",")
        can = bits[kind]
        if lemma != form and kind == "noun":
            can |= Can.PLURAL if lemma.partition("/")[0] != form else 0
        elif lemma != form and kind == "adj" and commonest_tags().get(form) == "NN":
            continue  # "number" is hardly ever "more numb"
        found[form] = found.get(form, 0) | can
    return found


@lru_cache(maxsize=1 << 18)
def describe(word: str) -> bytes:
    """A word's likeliest class within a sentence, that at a sentence's start, and what it `Can` be."""
    if not word.isascii():
        word = _as_listed(word)
    lower = word.lower()
    can = abilities().get(lower, 0)
    if word != lower and (abilities().get(word, 0) & Can.ADJ or (not can and _OF_A_PEOPLE.search(word))):
        can |= Can.ADJ | Can.PROPER_ADJ
    if "-" in word[1:-1] and not can:
        can = Can.ADJ | Can.NOUN
    common = _known(lower, 0 if "-" in word else can)
    if word == lower:
        inside = first = common or _guess(word, can)
    elif lower in CLASS_OF_WORD and word not in ("US", "IT", "May", "Will", "WHO"):
        inside = first = CLASS_OF_WORD[lower]
    else:
        inside = _capitalised(word, common)
        first = common if common and common != "NNP" and inside != "JJ" else inside
    return bytes((CODES[inside], CODES[first], can))


def _as_listed(word: str) -> str:
    """The lexicon has "naive" for "naïve"."""
    bare = "".join(part for part in unicodedata.normalize("NFD", word) if not unicodedata.combining(part))
    return bare if word not in commonest_tags() and bare in commonest_tags() else word


def _known(word: str, can: int) -> str | None:
    name = CLASS_OF_WORD.get(word) or commonest_tags().get(word, "").partition("|")[0]
    if not word.isalnum() and not any(map(str.isalnum, word)):
        return "POS" if word == "'" else "," if word == "," else "CC" if word == "&" else _mark(word)
    if name not in CODES or (can and name in ("NNP", "NNPS", "FW")):
        return _guess(word, can) if can else None
    return name


def _mark(word: str) -> str:
    if word == "%":
        return "NN"
    if word in ('"', "“", "‘", "``", "(", "["):
        return "``"
    return "SYM" if unicodedata.category(word[:1] or " ").startswith("S") or word == "@" else ":"


def _capitalised(word: str, common: str | None) -> str:
    """Names, but for adjectives that always have a capital (French), function words and shouting."""
    listed = commonest_tags().get(word)
    if listed == "JJ" and common in (None, "JJ", "NNP") and not abilities().get(word.lower(), 0) & Can.ADJ:
        return "JJ"
    if abilities().get(word, 0) & Can.ADJ and listed in (None, "JJ", "NNP", "NNPS"):
        return "JJ" if listed in (None, "JJ") else "NNP"
    if common and (
        (word.isupper() and len(word) > 3 and listed is None) or not common.startswith(("N", "J", "V"))
    ):
        return "NNP" if listed == "NNP" else common
    last = word.rpartition("-")[2]
    return _guess(word.lower(), 0) if last.islower() and last != word else "NNP"


def _guess(word: str, can: int) -> str:
    stem, _, last = word.rpartition("-")
    if stem and last.isalpha():
        name = commonest_tags().get(last) or _guess(last, 0)
        return name if name in ("NN", "NNS") else "JJ"
    if word[:1].isdigit():
        return "JJ" if word.endswith(("st", "nd", "rd", "th")) else "NNS" if word.endswith("s") else "CD"
    if not word.replace("'", "").isalpha() and word.isascii():
        return "FW"
    ending = _CLASS_OF_ENDING.search(word)
    by_ending = ending and ending.lastgroup
    if can & Can.PLURAL:
        return "NNS"
    if can & Can.VERB and by_ending in ("VBG", "VBN", "NNS"):
        return "VBZ" if by_ending == "NNS" else by_ending
    if can & Can.ADJ and (by_ending == "JJ" or not can & Can.NOUN):
        return "JJ"
    if can:
        return "NN" if can & Can.NOUN else "VB" if can & Can.VERB else "RB"
    return by_ending or "NN"
