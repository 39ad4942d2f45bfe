"""English lemmas: from a dictionary, and by regular inflection for the words that it lacks."""

import re
from functools import lru_cache

from adnoun.core.words import normalise
from adnoun.corpus.lexicon import commonest_tags, dictionary_lemmas

CLASS_OF_TAG = {"NOUN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adj", "ADV": "adv"}

# Forms that are words of their own: "dark glasses" are not "dark glass", nor an "elder son" an "old son".
_PLURALS_OF_THEIR_OWN = (
    "auspices breeches commons crossroads customs data glasses goods mechanics media odds pants people "
    "premises riches statistics thanks tongs trousers jeans tropics"
)
PLURALS_OF_THEIR_OWN = frozenset(_PLURALS_OF_THEIR_OWN.split())
_OWN_LEMMA = {
    "noun": _PLURALS_OF_THEIR_OWN,
    "adj": "elder eldest more most less least lesser latter former upper inner outer utter other",
    "adv": "more most less least further later rather",
    "verb": "could might should would",
}
_EXCEPTIONS = {f"{word},{kind}": word for kind, words in _OWN_LEMMA.items() for word in words.split()} | {
    "leaves,noun": "leaf",
    "brethren,noun": "brother",
    "writings,noun": "writing",
    "travels,noun": "travel",
    "'s,verb": "be",
    "'m,verb": "be",
    "'re,verb": "be",
    "'ve,verb": "have",
    "'ll,verb": "will",
    "'d,verb": "would",
    "ca,verb": "can",
    "wo,verb": "will",
    "sha,verb": "shall",
    "hath,verb": "have",
    "doth,verb": "do",
}

# Each ending with the endings that the lemma may have, likeliest first. "-" undoubles a consonant.
_ENDINGS = {
    "noun": [
        ("men", ["man"]),
        ("ies", ["y", "ie"]),
        ("ves", ["ve", "f", "fe"]),
        ("es", ["e", ""]),
        ("s", [""]),
    ],
    "verb": [
        ("ies", ["y"]),
        ("ied", ["y"]),
        ("es", ["e", ""]),
        ("s", [""]),
        ("ed", ["e", "", "-"]),
        ("ing", ["e", "", "-"]),
    ],
    "adj": [("ier", ["y"]), ("iest", ["y"]), ("er", ["e", "", "-"]), ("est", ["e", "", "-"])],
    "adv": [],
}
_NOT_A_PLURAL = re.compile(r"(ss|us|is|ics|itis|'s)$|^.{,3}$")
_PLURAL_ENDING = re.compile(r"(?<=ss|sh|ch|zz)es$|(?<=x)es$|s$")


@lru_cache(maxsize=1 << 18)
def lemma(word: str, tag: str) -> str:
    """The normalised lemma of a word with this Universal tag: `lemma("Boxes", "NOUN") == "box"`."""
    form = normalise(word)
    kind = CLASS_OF_TAG.get(tag)
    if kind is None:
        return "not" if form == "n't" else form
    if listed := _listed(form, kind):
        return listed
    stem, hyphen, last = form.rpartition("-")
    if stem and last:
        if kind == "adj":
            return form
        first, particle, rest = form.partition("-in-")
        return lemma(first, tag) + particle + rest if rest else stem + hyphen + lemma(last, tag)
    return _unlisted(form, kind)


def _listed(form: str, kind: str) -> str | None:
    key = f"{form},{kind}"
    found = _EXCEPTIONS.get(key) or dictionary_lemmas().get(key)
    return found and found.partition("/")[0].lower()


def _unlisted(form: str, kind: str) -> str:
    if kind == "noun" and _NOT_A_PLURAL.search(form):
        return form
    if kind == "adj" and commonest_tags().get(form) == "JJ":  # "other" is no comparative
        return form
    for ending, replacements in _ENDINGS[kind]:
        if form.endswith(ending):
            stem = form.removesuffix(ending)
            for replacement in replacements:
                if replacement == "-" and stem[-1:] != stem[-2:-1]:
                    continue
                candidate = stem[:-1] if replacement == "-" else stem + replacement
                if len(candidate) > 2 and _is_lemma(candidate, kind):
                    return candidate
    if kind == "noun" and form.isalpha():
        return form[:-3] + "y" if form.endswith("ies") else _PLURAL_ENDING.sub("", form)
    return form


def _is_lemma(word: str, kind: str) -> bool:
    base_tag = {"noun": "NN", "verb": "VB", "adj": "JJ"}[kind]
    return _listed(word, kind) == word or commonest_tags().get(word) == base_tag
