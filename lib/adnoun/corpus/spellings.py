"""The spelling under which a token is tagged and counted. The stored token stays as written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from adnoun.corpus.lexicon import commonest_tags
from adnoun.corpus.tokens import Tokens
from adnoun.corpus.word_classes import CLASS_OF_WORD, abilities
from adnoun.settings.language import ENGLISH
from adnoun.words import plain, without_ae_oe

# Until about 1640, v began a word and u stood inside it, whatever the sound; i did for j, and vv for w.
_OLD_LETTER = re.compile(r"(vv|^v(?=[^aeiouy])|(?<=[a-z])u(?=[aeiouy])|(?:^|(?<=[a-z]))i(?=[aeou]))")
_MODERN_LETTER = {"vv": "w", "v": "u", "u": "v", "i": "j"}
_MOST_OLD_LETTERS = 5
_FRENCH_OE = re.compile(r"oe(?=u|il)")


@dataclass(frozen=True)
class Speller:
    """Removes typography, applies the user's `variants`, and in English mends u/v, i/j and vv."""

    language: str = ENGLISH
    variants: Mapping[str, str] = field(default_factory=dict)
    mends: bool = True

    def respell(self, tokens: Tokens, is_raw: bool = True) -> Tokens:
        """The same tokens as they are counted, with their capitals. Two types may then be equal."""
        return Tokens(self.spell(tokens.types, is_raw), tokens.ids, tokens.bounds)

    def spell(self, words: list[str], is_raw: bool = False) -> list[str]:
        spelling = _SPELLING_OF[self.language == ENGLISH and self.mends, is_raw]
        spelled = list(map(spelling, words))
        if self.language == "fr":
            spelled = [_FRENCH_OE.sub("œ", word) for word in spelled]
        elif self.language == ENGLISH:
            spelled = [word if word.isascii() else without_ae_oe(word) for word in spelled]
        if self.variants:
            for at, written in enumerate(map(_SPELLING_OF[False, is_raw], words)):
                if standard := self.variants.get(written.lower()) or self.variants.get(spelled[at].lower()):
                    spelled[at] = _cased_like(written, standard)
        return spelled


def _spelling(word: str, mends: bool, is_raw: bool) -> str:
    bare = plain(word) or word
    if not bare.isalpha():
        # In a tagged file, an underscore inside a token joins words: pomme_de_terre.
        unmarked = bare.strip("_*")
        joined = unmarked.replace("_", "").replace("*", "")
        is_word = joined.replace("-", "").replace("'", "").isalpha()
        bare = joined if is_raw and is_word else unmarked or bare
    return _mended(bare) if mends else bare


_SPELLING_OF = {
    (mends, is_raw): lru_cache(1 << 18)(lambda word, m=mends, r=is_raw: _spelling(word, m, r))
    for mends, is_raw in product((False, True), repeat=2)
}


def _mended(word: str) -> str:
    """The modern spelling of a word that the lexicon lacks, if just one exchange of letters gives a word."""
    lower = word.lower()
    if word in commonest_tags() or lower in commonest_tags() or lower in abilities():
        return word
    parts = _OLD_LETTER.split(lower)
    if not 0 < len(parts) // 2 <= _MOST_OLD_LETTERS or word in abilities():
        return word
    choices = [(part, _MODERN_LETTER[part]) if at % 2 else (part,) for at, part in enumerate(parts)]
    words = [one for one in map("".join, product(*choices)) if _is_common_word(one)]
    return _cased_like(word, words[0]) if len(words) == 1 else word


def _is_common_word(word: str) -> bool:
    return (
        word in abilities() or word in CLASS_OF_WORD or commonest_tags().get(word, "NNP")[:2] in _SMALL_TAGS
    )


_SMALL_TAGS = ("IN", "PR", "RB", "WR", "WP", "WD", "CD")


def _cased_like(written: str, word: str) -> str:
    if written.isupper() and len(written) > 1:
        return word.upper()
    return word.capitalize() if written[:1].isupper() else word
