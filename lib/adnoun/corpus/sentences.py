"""Raw text to sentences. Wrapped lines, and words broken at their ends, are rejoined first."""

import re
from itertools import pairwise

from adnoun.core.words import INVISIBLE, normalise, plain
from adnoun.corpus.lexicon import commonest_tags
from adnoun.corpus.readers.pieces import BLANK_LINE
from adnoun.corpus.tokens import TITLES

_WIDEST_WRAP = 130
_CLOSERS = "\"'”’»)]」』_*"
_OPENERS = "\"'“‘«([_*"
_STOPS = ".!?…।؟。！？"
_STOP = re.compile(f"[{_STOPS}]")
_CANDIDATE_END = re.compile(
    rf"[{_STOPS}][{re.escape(_CLOSERS)}{INVISIBLE}]*(?:[^\S\n]+|(?<=[。！？」』]))"
    rf"(?=[{re.escape(_OPENERS)}{INVISIBLE}]*(\S))"
)
_ENDS_NOTHING = re.compile(rf"(?:{TITLES}|[A-HJ-Z]|(?:\w\.)+\w|Ph\.D|MM|Mgr|Sra|bzw|vgl|v|c)\.")
_BEFORE_A_NUMBER = re.compile(
    r"(?i:nos?|nr|art|sec|ch|chap|p|b|d|al|eds?|eq|figs?|vols?|ibid|cit"
    r"|jan|feb|mar|apr|aug|sept?|oct|nov|dec)\."
)
_STARTS_A_SENTENCE = re.compile(r"[_*]*(?:The|It|He|She|They|We|This|But|In|However)(?![^\W_]|\u00ad)")
_BROKEN_WORD = re.compile(r"([^\W_]{1,40})[-‐]?$")
_WORD = re.compile(r"[^\W_]+")
_HAS_NO_INK = re.compile(rf"[\s{INVISIBLE}]*")


def split_sentences(text: str, lines: str = "auto") -> list[str]:
    """The sentences of a text. `lines` says what a line break is: see the setting `corpus.lines`."""
    if lines == "wrapped" or (lines == "auto" and _STOP.search(text)):
        text = "\n".join(_unwrapped(paragraph, lines == "wrapped") for paragraph in BLANK_LINE.split(text))
    if lines != "sentences":
        text = _one_a_line(text)
    return [
        sentence
        for line in text.splitlines()
        if (sentence := line.strip()) and (sentence[0].isalpha() or not _HAS_NO_INK.fullmatch(sentence))
    ]


def _unwrapped(paragraph: str, is_wrapped: bool) -> str:
    lines = [line for line in map(str.strip, paragraph.split("\n")) if line]
    if len(lines) < 2:
        return paragraph
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    may_be_wrapped = width <= _WIDEST_WRAP
    joined = []
    for line, following in pairwise(lines):
        broken = line[-1] in "-‐\u00ad" and _BROKEN_WORD.search(plain(line[-41:]))
        if broken and following[0].isalnum():
            joined.append(line if line[-1] != "\u00ad" and _keeps_hyphen(broken[1], following) else line[:-1])
        elif is_wrapped or (may_be_wrapped and _runs_on(line, following, width)):
            joined.append(line + " ")
        else:
            joined.append(line + "\n")
    return "".join(joined) + lines[-1]


def _runs_on(line: str, following: str, width: int) -> bool:
    """A heading or list item stops short of the margin, and a capital follows it."""
    line, following = plain(line).rstrip("_*"), plain(following).lstrip("_*") or " "
    if line.rstrip(_CLOSERS)[-1:] in _STOPS:
        return bool(_ENDS_NOTHING.fullmatch(line.rpartition(" ")[2].lstrip(_OPENERS))) or (
            following[0].islower() and line[-1:] != "."
        )
    next_word = following.partition(" ")[0]
    return following[0].islower() or (len(line) >= 30 and len(line) + len(next_word) >= 0.8 * width)


def _keeps_hyphen(first: str, following: str) -> bool:
    """ "well-" and "known" make a compound, but "remark-" and "able" one word."""
    known = commonest_tags()
    second = _WORD.findall(plain(following[:41]))[0]
    if not (first + second).isalpha() or (second[0].isupper() and not first.isupper()):
        return True
    first, second = normalise(first), normalise(second)
    is_listed_compound = f"{first}-{second}" in known
    if first + second in known:
        return is_listed_compound and len(first) > 3  # not "to-day" or "co-operate"
    return is_listed_compound or (first in known and second in known and len(second) > 2)


def _one_a_line(text: str) -> str:
    has_capitals = not text.islower()
    parts, start = [], 0
    for end in _CANDIDATE_END.finditer(text):
        stop, following = end.start(), end[1]
        if text[stop - 1 : stop + 2] == "[…]":  # a gap in the source
            continue
        is_tokenised = text[stop - 1] == " " and following != "."
        if following in ",;:." or (following.islower() and has_capitals and not is_tokenised):
            continue
        word = text[max(stop - 12, 0) : stop + 1].rpartition(" ")[2].rpartition("\n")[2]
        word = (word if word.isascii() else plain(word)).lstrip(_OPENERS)
        if _ENDS_NOTHING.fullmatch(word) and not _STARTS_A_SENTENCE.match(text, end.end()):
            continue
        if not (following.isdigit() and _BEFORE_A_NUMBER.fullmatch(word)):
            parts.append(text[start : end.end()])
            start = end.end()
    return "\n".join([*parts, text[start:]])
