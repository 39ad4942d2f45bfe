"""A sentence that the user types."""

import re

from adnoun.core.errors import UserError
from adnoun.core.words import normalise
from adnoun.settings.language import ENGLISH

MAX_SENTENCE_CHARACTERS = 100_000
_FEWEST_TELLING_WORDS = 5
_WORD = re.compile(r"[^\W\d_]+")


def check_sentence(sentence: str) -> None:
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise UserError(f"A sentence may have up to {MAX_SENTENCE_CHARACTERS:,} characters.")
    try:
        sentence.encode()
    except UnicodeError:  # how Python reads the undecodable bytes of an argument
        raise UserError("The sentence is not UTF-8 text. Set your terminal's encoding to UTF-8.") from None


def looks_english(phrase: str, sentence: str) -> bool | None:
    """Whether a sentence is English, or None if it does not show. The phrase itself may be a borrowed one."""
    from adnoun.corpus.languages import evident_languages
    from adnoun.corpus.word_classes import CLASS_OF_WORD, abilities

    def is_known(word: str) -> bool:
        return normalise(word) in abilities() or normalise(word) in CLASS_OF_WORD

    words, own = _WORD.findall(sentence), set(_WORD.findall(phrase))
    others = [word for word in words if normalise(word) not in own]
    # A short sentence is said twice, to be long enough to judge.
    evident = evident_languages(" ".join(others if len(others) >= _FEWEST_TELLING_WORDS else words * 2))
    if evident[:1] == (ENGLISH,):
        return True
    if (unnamed := [word for word in others if not word[0].isupper()]) and all(map(is_known, unnamed)):
        return None
    is_mostly_unknown = sum(not word[0].isupper() for word in words) > 2 * max(1, sum(map(is_known, words)))
    return False if evident or is_mostly_unknown else None
