"""Seeing through typography in raw text, while remembering where each character was written."""

import re

import numpy as np
import regex

from adnoun.core.words import INVISIBLE, normalise, plain
from adnoun.corpus.lexicon import commonest_tags

# The typography that changes where tokens start and end. Long s does so in abbreviations.
HIDES_WORDS = re.compile(f"[_*ſ{INVISIBLE}]")
_ONLY_TYPOGRAPHY = re.compile(f"[_*{INVISIBLE}]+")
_CHARACTER = regex.compile(r"\P{M}[\p{M}\u1160-\u11ff\u200c\u200d]*|\p{M}+")
_SHORTENED = regex.compile(f"[{INVISIBLE}\\p{{M}}\u1160-\u11ff]")
_EMPHASIS = re.compile(r"[_*]+")
_AT_A_WORDS_EDGE = re.compile(r"(?<![\w*])[_*]|[_*](?![\w*])")
_ADDRESS = re.compile(r"://|www\.|\w@\w")
_ZERO_WIDTH_SPACE = re.compile(r"(?<![^\W_])([^\W_]+)\u200b+(?=([^\W_]+))")
_WRITTEN_WITHOUT_SPACES = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")


def characters(text: str) -> tuple[str, list[int], list[int]]:
    """The `plain` text, and where each of its characters starts and ends in the text as written."""
    bare = plain(text)
    if len(bare) == len(text) and not _SHORTENED.search(text):
        return bare, list(range(len(text))), list(range(1, len(text) + 1))
    parts, starts, ends = [], [], []
    for written in _CHARACTER.finditer(text):
        parts.append(plain(written[0]))
        starts += [written.start()] * len(parts[-1])
        ends += [written.end()] * len(parts[-1])
    return "".join(parts), starts, ends


def only_typography(words: list[str]) -> np.ndarray:
    """Which words are just marks of emphasis or invisible characters, as a tagged file can hold."""
    return np.array([_ONLY_TYPOGRAPHY.fullmatch(word) is not None for word in words], bool)


def without_typography(chunk: str) -> tuple[str, list[int], list[int]]:
    """As `characters`, for the text between two spaces, and also without marks of emphasis."""
    if "\u200b" in chunk:
        chunk = _ZERO_WIDTH_SPACE.sub(_parted, chunk)
    bare, starts, ends = characters(chunk)
    # Marks inside a word are emphasis only beside others at its edge: _un_happy, but not file_name or 2*3.
    if not _AT_A_WORDS_EDGE.search(bare) or _EMPHASIS.fullmatch(bare) or _ADDRESS.search(bare):
        return bare, starts, ends
    kept = [at for at, character in enumerate(bare) if character not in "_*"]
    return _EMPHASIS.sub("", bare), [starts[at] for at in kept], [ends[at] for at in kept]


def _parted(found: re.Match[str]) -> str:
    """A zero-width space stands for a space between two words, and for nothing inside one."""
    first, second, known = normalise(found[1]), normalise(found[2]), commonest_tags()
    is_inside_a_word = first + second in known or min(len(first), len(second)) < 3
    are_two = first in known and second in known and not is_inside_a_word
    return found[0].replace("\u200b", " ") if are_two or _WRITTEN_WITHOUT_SPACES.match(second) else found[0]
