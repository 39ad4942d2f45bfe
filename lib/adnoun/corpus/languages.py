"""Which language a text is plainly in. Most text is plainly English, and never reaches the classifier."""

import re
from functools import cache
from typing import Any

from adnoun.core.words import normalise
from adnoun.corpus.word_classes import CLASS_OF_WORD, abilities
from adnoun.settings.language import ENGLISH, LANGUAGES

# Common in English of any age, and rare in other languages.
_ENGLISH_WORDS = (
    "the and that with it you his this which not but they she from have be are were at by would their there "
    "what ye thou thee thy hath haue hee shee vnto yt þe þat wyth"
)
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_LEAST_ENGLISH_SHARE = 0.1
# Lists, headlines and names have few of those words, but their lower-case words are in the dictionary.
_MOST_KNOWN_SHARE = 0.7
_LEAST_WORDS = 5
_LEAST_PROBABILITY = 0.8
_RIVALS = 3
_CLASSIFIED = 3000  # characters
_MOST_CHARACTERS_A_THE = 240
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_]+")


def evident_languages(sample: str) -> tuple[str, ...]:
    """The language that a text is plainly in, then those it could be mistaken for. Empty where in doubt."""
    if sample.count(" the ") * _MOST_CHARACTERS_A_THE > len(sample) > 0:
        return (ENGLISH,)
    words = _WORD.findall(normalise(sample))
    if len(words) < _LEAST_WORDS:
        return ()
    if sum(word in _ENGLISH for word in words) >= max(_LEAST_ENGLISH_SHARE * len(words), 2):
        return (ENGLISH,)
    if not sample.isupper():
        words = [normalise(word) for word in _WORD.findall(sample) if not word[0].isupper()]
    words = [word for word in words if len(word) > 1 or not word.isascii()]
    known = sum(word in abilities() or word in CLASS_OF_WORD or word in _ENGLISH for word in words)
    if len(words) < _LEAST_WORDS - 2 or known > _MOST_KNOWN_SHARE * len(words):
        return ()
    step = -(-len(sample) // _CLASSIFIED)
    spread = (
        " ".join(sample[at : at + 100] for at in range(0, len(sample), 100 * step)) if step > 1 else sample
    )
    ranked = _classifier().rank(normalise(spread))[:_RIVALS]
    if ranked[0][1] < _LEAST_PROBABILITY or ranked[0][0] == "zxx":
        return ()
    return tuple(language for language, _ in ranked)


def contradicts(evident: tuple[str, ...], language: str) -> bool:
    """Whether a text with these `evident_languages` cannot be in this language."""
    if not evident or language == evident[0]:
        return False
    if ENGLISH in (language, evident[0]):
        return True
    return language not in evident and language in _classifier().labels


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    classifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Dialects and creoles without a two-letter code would draw old spellings away from their language.
    classifier.set_languages([label for label in classifier.labels if label in LANGUAGES or label == "zxx"])
    return classifier
