"""Turns of phrase that messages, notes and findings share."""

import difflib
from collections.abc import Iterable, Sequence

_LINES_IN_A_MESSAGE = 20


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def in_words(items: Sequence[object], last: str = "and") -> str:
    """The items as a list in a sentence, such as "a, b and c"."""
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def some(items: Iterable[object], limit: int = 10, between: str = ", ", before_rest: str = " ") -> str:
    """The first few items and the number of the rest, such as "a, b and 3 more"."""
    listed = list(map(str, items))
    rest = len(listed) - limit
    return between.join(listed[:limit]) + (f"{before_rest}and {rest:,} more" if rest > 0 else "")


def indented(lines: Sequence[str]) -> str:
    """The first few lines, each indented on a line of its own, to follow a colon in a message."""
    return "\n  " + some(lines, _LINES_IN_A_MESSAGE, "\n  ", "\n  ") if lines else ""


def did_you_mean(word: str, known: Iterable[str], limit: int = 1) -> str:
    """A sentence, after a space, with the known words that `word` may be a misspelling of; or nothing."""
    near = difflib.get_close_matches(word, list(known), n=limit)
    return f" Did you mean {in_words(near, 'or')}?" if near else ""
