"""The spelling under which a token is tagged and counted. The stored token stays as written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.words import plain, usual_ligatures, without_ae_oe
from adnoun.corpus.lexicon import commonest_tags
from adnoun.corpus.tokens import Tokens
from adnoun.corpus.word_classes import CLASS_OF_WORD, abilities
from adnoun.settings.language import ENGLISH

# Until about 1640, v began a word and u stood inside it, whatever the sound; i did for j, and vv for w.
_OLD_LETTER = re.compile(r"(vv|^v(?=[^aeiouy])|(?<=[a-z])u(?=[aeiouy])|i(?=[aeou]))")
# Arrow passes over the many words that cannot change, so that Python sees only the few others.
_MAY_CHANGE = (
    r"[^ -)+-^`-~]|(?i:vv|^v[^aeiouy]|[aeiouybdflnr]u[aeiouy]|(^|[aeo])i[aeou]|[bdnrs]i(ec|ac|o[iuy]|u[^m]))"
)
_MODERN_LETTER = {"vv": "w", "v": "u", "u": "v", "i": "j"}
_MOST_OLD_LETTERS = 5
# How the Penn tags of the function words start, which the dictionary lacks.
_SMALL_TAGS = ("IN", "PR", "RB", "WR", "WP", "WD", "CD")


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
        """Each word as it is counted. In text that `is_raw`, marks of emphasis may also stand inside one."""
        spelled = list(words)
        if self.variants or self.language != ENGLISH:
            places = list(range(len(words)))
        else:
            may_change = pc.match_substring_regex(pa.array(words, pa.string()), _MAY_CHANGE)
            places = pc.indices_nonzero(may_change).to_pylist()
        for at in places:
            bare = _without_typography(words[at], is_raw)
            if self.language == ENGLISH:
                spelled[at] = _mended(without_ae_oe(bare)) if self.mends else without_ae_oe(bare)
            else:
                spelled[at] = usual_ligatures(bare, self.language)
            if self.variants and (standard := self._standard(bare) or self._standard(spelled[at])):
                spelled[at] = _cased_like(bare, standard)
        return spelled

    def _standard(self, word: str) -> str | None:
        return self.variants.get(word.lower())


def _without_typography(word: str, is_raw: bool) -> str:
    bare = plain(word) or word
    if "_" in bare or "*" in bare:
        # In a tagged file, an underscore inside a token joins words: pomme_de_terre.
        unmarked = bare.strip("_*")
        joined = unmarked.replace("_", "").replace("*", "")
        is_word = joined.replace("-", "").replace("'", "").isalpha()
        bare = joined if is_raw and is_word else unmarked or bare
    return bare


@lru_cache(maxsize=1 << 16)
def _mended(word: str) -> str:
    """The modern spelling of a word that the lexicon lacks, if just one exchange of letters gives a word."""
    lower = word.lower()
    if word in commonest_tags() or lower in commonest_tags() or lower in abilities():
        return word
    parts = _OLD_LETTER.split(lower) if re.search(_MAY_CHANGE, word) else []
    if not 0 < len(parts) // 2 <= _MOST_OLD_LETTERS or word in abilities():
        return word
    choices = [(part, _MODERN_LETTER[part]) if at % 2 else (part,) for at, part in enumerate(parts)]
    words = [one for one in map("".join, product(*choices)) if _is_common_word(one)]
    return _cased_like(word, words[0]) if len(words) == 1 else word


def _is_common_word(word: str) -> bool:
    return (
        word in abilities() or word in CLASS_OF_WORD or commonest_tags().get(word, "NNP")[:2] in _SMALL_TAGS
    )


def _cased_like(written: str, word: str) -> str:
    if written.isupper() and len(written) > 1:
        return word.upper()
    return word.capitalize() if written[:1].isupper() else word
