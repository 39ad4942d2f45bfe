"""Bracketed constituency trees, as in the Penn Treebank and the Penn historical corpora."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from adnoun.core.years import year_in_header
from adnoun.corpus.fields import UNKNOWN
from adnoun.corpus.readers.columns import judge_tags
from adnoun.corpus.readers.pieces import pieces
from adnoun.corpus.records import MAX_DEPTH, Layout, LineError, Passage, Sentence, Source
from adnoun.settings.corpus import CorpusSettings

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_COMMENT = re.compile(r"^(?:\*x\*|#|;;|%%).*|^/~?\*(?s:.{0,20000}?)\*~?/", re.MULTILINE)
_MAX_CHILDREN = 1000  # patterns take time with its square
_BRACKET = re.compile(r"[()]")
# A bracket inside a word. (SYM \) is a backslash, and (-RRB- \)) a bracket.
_ESCAPED = re.compile(r"\\\(|(?:(?<=\S)|(?<=RRB- )|(?<=PUNCT ))\\\)(?=[^\s(]*\))")
_STAND_INS = {"\\(": "\\\x01", "\\)": "\\\x02"}
_LEAF = re.compile(r"\(([^\s()]+) +([^\s()]+)\)")
# In the historical corpora: what describes a sentence, and words that are only understood.
_ABOUT = {"METADATA", "CODE", "ID", "AUTHOR", "RECIPIENT", "LETTER"}
_UNDERSTOOD = re.compile(r"\*.*|0")
_LETTER = re.compile(r"\(LETTER ([^\s():]+):[^\s():]*:([^\s():]*)")
_WRITER = re.compile(r"\((AUTHOR|RECIPIENT) ([^\s():]+)")


def find_layout(head: str, tagsets: list[str], settings: CorpusSettings) -> Layout:
    leaves = _LEAF.findall(head)
    tags = [
        tag
        for tag, word in leaves
        if tag != "-NONE-" and tag not in _ABOUT and not _UNDERSTOOD.fullmatch(word)
    ]
    if len(tagsets) > 1:
        is_historical = any(tag in ("CODE", "ID") for tag, _ in leaves)
        tagsets = ["penn-historical", "penn", *tagsets] if is_historical else ["penn", *tagsets]
    return Layout("trees", judge_tags(tags, tagsets, settings.tags, 1))


def _with_stand_ins(text: str) -> str:
    """The text at its own length, with other characters for the brackets that are part of words."""
    return _ESCAPED.sub(lambda escaped: _STAND_INS[escaped[0]], text) if "\\" in text else text


def _depths(text: str) -> np.ndarray:
    """How many brackets are open before the text, and after each character."""
    characters = np.frombuffer(b" " + _with_stand_ins(text).encode("ascii", "replace"), np.uint8)
    return np.cumsum((characters == ord("(")).astype(np.int32) - (characters == ord(")")), dtype=np.int32)


def _after_last_tree(text: str) -> int:
    depths = _depths(text)
    ends = np.flatnonzero((depths[1:] == 0) & (depths[:-1] == 1))
    return int(ends[-1]) + 1 if len(ends) else len(text)


def cut(source: Source, layout: Layout, settings: CorpusSettings, counts: Counter[str]) -> Iterator[Passage]:
    document = Passage(source.name, "", 1)
    for line, text in pieces(source.text, _after_last_tree):
        depths = _depths(text)
        if depths[-1] or depths.min():
            # Every later passage would be cut wrongly too, so find the line at fault now.
            list(parse(Passage(source.name, text, line), layout))
        start, outside = 0, np.flatnonzero(depths == 0)
        for letter in _LETTER.finditer(text):
            if letter[1] != document.document:
                tree = int(outside[np.searchsorted(outside, letter.start(), "right") - 1])
                if any(tag not in _ABOUT for tag, _ in _LEAF.findall(text, start, tree)):
                    yield replace(document, content=text[start:tree], line=line)
                line, start = line + text.count("\n", start, tree), tree
                people = {role.lower(): name for role, name in _WRITER.findall(text, tree, letter.end())}
                document = Passage(letter[1], "", line, year_in_header(letter[2]) or UNKNOWN, people)
        yield replace(document, content=text[start:], line=line)


def parse(passage: Passage, layout: Layout) -> Iterator[Sentence]:
    """Only trees with the Penn Treebank's labels are kept. Others give their words and tags."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), passage.content)
    if (marked := _with_stand_ins(text)).count("(") == marked.count(")") or text.count("(") != text.count(
        ")"
    ):
        text = marked
    depth, start, end, line = 0, 0, 0, passage.line
    for bracket in _BRACKET.finditer(text + "("):
        if depth == 0:
            between = text[end : bracket.start()]
            if between.strip() or bracket[0] == ")":
                line += text.count("\n", start, bracket.start() - len(between.lstrip()))
                raise LineError(
                    line, f"{(between.strip() or ')')[:30]!r} stands outside any tree. Check the brackets."
                )
            line += text.count("\n", start, bracket.start())
            start = bracket.start()
        depth += 1 if bracket[0] == "(" else -1
        if depth > MAX_DEPTH:
            raise LineError(line, f"this tree is nested over {MAX_DEPTH} deep, or lacks closing brackets.")
        if depth == 0:
            end = bracket.end()
            if (sentence := read_tree(text[start:end], line, layout.tagset == "penn-historical")).words:
                yield sentence if layout.tagset == "penn" else replace(sentence, tree=None)
    if start < len(text):
        raise LineError(line, "the tree that starts here is never closed. Check its brackets.")


def read_tree(text: str, line: int, is_historical: bool = False) -> Sentence:
    """One tree with balanced brackets. Traces, which are no words, are left out."""
    from nltk.tree import ParentedTree

    try:
        tree = ParentedTree.fromstring(text.replace("\\)", "\\ )"))  # by now, a backslash is a word
    except ValueError as error:
        raise LineError(line, f"this is not a tree: {str(error).splitlines()[0]}") from None
    words, tags = [], []
    if is_historical:
        for node in list(tree.subtrees(lambda node: node.label() in _ABOUT)):
            node.clear()
    for node in list(tree.subtrees()):
        if len(node) > _MAX_CHILDREN:
            raise LineError(
                line, f"a phrase has over {_MAX_CHILDREN:,} parts. Give each sentence its own tree."
            )
        if not any(isinstance(child, str) for child in node):
            continue
        if not all(isinstance(child, str) for child in node):
            raise LineError(
                line, f"expected one tag and one word in ({node.label()} ...). Check the brackets."
            )
        word = " ".join(node).replace("\\/", "/").replace("\\\x01", "(").replace("\\\x02", ")")
        if node.label() == "-NONE-" or (
            is_historical and _UNDERSTOOD.fullmatch(word) and node.label() != "NUM"
        ):
            _prune(node)
        else:
            words.append(BRACKETS.get(word, word))
            tags.append(node.label())
    return Sentence(words, tags, line, tree=tree)


def _prune(node: Any) -> None:
    while (parent := node.parent()) is not None:
        del parent[node.parent_index()]
        if len(parent):
            return
        node = parent
