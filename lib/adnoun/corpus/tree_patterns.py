"""Pairs from constituency trees, by a pattern in the tgrep language (NLTK's implementation)."""

import warnings
from collections.abc import Callable
from functools import cache
from itertools import dropwhile, takewhile
from typing import Any

from nltk import tgrep

from adnoun.core.errors import UserError
from adnoun.corpus.tagsets import universal

_IN_NOUN_PHRASE = "> /^(NP|NML|NX|WHNP)/ $.. /^(NNS?$|NML|NX)/"
# An adjective, alone or in an adjective phrase, before a noun of the same noun phrase.
ADJECTIVE_NOUN = f"/^(JJ|ADJP)/ {_IN_NOUN_PHRASE}"
NOUN_NOUN = "/^NNS?$/ > /^(NP|NML|NX|WHNP)/ $. /^NNS?$/"


@cache
def compile_pattern(pattern: str) -> Callable[[Any], bool]:
    try:
        # NLTK calls pyparsing by its old names.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return tgrep.tgrep_compile(pattern)
    except Exception as error:  # pyparsing's errors, NLTK's and re's have no other common base
        raise UserError(f"corpus.pattern is not a tgrep pattern: {error}") from None


def tree_pairs(tree: Any, pattern: str | None = None, noun_noun: bool = False) -> list[tuple[int, int]]:
    """The places of modifiers and their nouns among a tree's words.

    The pattern picks modifiers, or noun phrases whose adjectives are wanted. A modifier's noun is the head
    of what follows it in its phrase.
    """
    patterns = [compile_pattern(pattern or ADJECTIVE_NOUN), *([compile_pattern(NOUN_NOUN)] * noun_noun)]
    nodes = [node for node in tree.subtrees() if len(node)]
    place = {id(node): index for index, node in enumerate(filter(_is_word, nodes))}
    try:
        matches = [node for node in nodes if any(matches(node) for matches in patterns)]
    except tgrep.TgrepException as error:
        raise UserError(f"corpus.pattern cannot be applied: {error}") from None
    found = set()
    for match in matches:
        for modifier in filter(_is_adjectival, match) if _is_noun_phrase(match) else [match]:
            following = (
                [] if modifier.parent() is None else list(modifier.parent())[modifier.parent_index() + 1 :]
            )
            if (noun := _head(following)) is not None:
                found |= {(place[id(word)], place[id(noun)]) for word in _modifying_words(modifier)}
    return sorted(found)


def _is_word(node: Any) -> bool:
    return len(node) == 1 and isinstance(node[0], str)


def _tag(node: Any) -> str | None:
    return universal(node.label(), "penn") if _is_word(node) else None


def _is_noun_phrase(node: Any) -> bool:
    return not _is_word(node) and node.label().startswith(("NP", "NML", "NX", "WHNP"))


def _is_adjectival(node: Any) -> bool:
    return _tag(node) == "ADJ" or node.label().startswith("ADJP")


def _modifying_words(node: Any) -> list[Any]:
    """A word itself, or the adjectives of an adjective phrase: both in "cold and very dark"."""
    if _is_word(node):
        return [node]
    return [word for child in node if _is_adjectival(child) for word in _modifying_words(child)]


def _head(nodes: list[Any]) -> Any:
    """The last noun before any conjunction, if it is a common one: "house" in "dog house and garden"."""

    def is_nominal(node: Any) -> bool:
        return _tag(node) in ("NOUN", "PROPN") or _is_noun_phrase(node)

    rest = dropwhile(lambda node: not is_nominal(node), nodes)
    nominals = list(
        filter(is_nominal, takewhile(lambda node: node.label() not in ("CC", ",", "CONJP"), rest))
    )
    if not nominals:
        return None
    last = next((node for node in reversed(nominals) if not node.label().startswith("NP")), nominals[0])
    return _head(list(last)) if not _is_word(last) else last if _tag(last) == "NOUN" else None
