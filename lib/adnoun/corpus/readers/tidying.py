"""What every tagged format needs after parsing: codes dropped, units joined, and the user's tags applied."""

import re
from collections import Counter
from dataclasses import replace

from adnoun.corpus.readers.columns import judge_tags
from adnoun.corpus.records import UNTAGGED, Layout, LineError, Sentence
from adnoun.corpus.tagsets import SETTLED, TAGSETS, ditto, mapped, universal

# In the Penn historical corpora, these tags mark page numbers, comments, line breaks and references.
_CODES = {"CODE", "ID", "LB"}
_OLD_LETTERS = {"+t": "þ", "+T": "Þ", "+d": "ð", "+D": "Ð", "+g": "ȝ", "+G": "Ȝ", "+a": "æ", "+A": "Æ"}
_BRACKETS = {"<paren>": "(", "<$$paren>": ")"}
_POSSESSIVE = re.compile(r"(.+?)('s|(?<=s)')")
# $ marks an emendation, @ the parts of a split word, and = raised letters.
_EDITORS_MARK = re.compile(r"\+[tdgaTDGA]|^[$@]+(?=.)|(?<=.)[$@]$|(?<=\w)=|=(?=\w)")
_MOST_UNTAGGED = 0.2


def tidied(sentences: list[Sentence], layout: Layout, counts: Counter[str]) -> list[Sentence]:
    """The sentences with only the author's words, one token for each unit, and the user's tags."""
    tags = Counter(tag for sentence in sentences for tag in sentence.tags)
    if odd := tags[UNTAGGED]:
        counts["tokens without a tag"] += odd
        if odd > max(_MOST_UNTAGGED * tags.total(), 50) and layout.format != "xml":
            first = next(sentence for sentence in sentences if UNTAGGED in sentence.tags)
            word = first.words[first.tags.index(UNTAGGED)]
            raise LineError(
                first.line,
                f"{odd:,} of {tags.total():,} tokens have no tag, from {word[:40]!r} on. "
                "Keep tagged and raw text in separate files.",
            )
    tagset = layout.tagset
    if not tagset and sentences:  # a long XML header hid the tags from `detect`
        tagset = judge_tags(list(tags.elements()), list(TAGSETS), layout.tags, sentences[0].line)
    if tagset == "penn-historical":
        sentences = [kept for sentence in sentences if (kept := _without_codes(sentence)).words]
    if tagset == "brown" and layout.format == "tagged":
        sentences = list(map(_with_possessives_apart, sentences))
    if tagset in ("claws5", "claws7", "penn-historical") and any(map(ditto, tags)):
        sentences = [_joined(sentence, tagset) for sentence in sentences]
    if layout.tags or not layout.tagset:
        settled = {tag: _settled(tag, tagset, layout) for tag in tags}
        for sentence in sentences:
            sentence.tags = [settled.get(tag) or _settled(tag, tagset, layout) for tag in sentence.tags]
    return sentences


def _settled(tag: str, tagset: str, layout: Layout) -> str:
    name = universal(mapped(tag, layout.tags) if tag != UNTAGGED else tag, tagset)
    return SETTLED + name if name else tag


def _without_codes(sentence: Sentence) -> Sentence:
    kept = [at for at, tag in enumerate(sentence.tags) if tag not in _CODES]
    words = [_EDITORS_MARK.sub(lambda mark: _OLD_LETTERS.get(mark[0], ""), sentence.words[at]) for at in kept]
    words = [_BRACKETS.get(word, word) for word in words]
    if len(kept) == len(sentence.words):
        return replace(sentence, words=words)
    lemmas = sentence.lemmas and [sentence.lemmas[at] for at in kept]
    return Sentence(words, [sentence.tags[at] for at in kept], sentence.line, lemmas)


def _with_possessives_apart(sentence: Sentence) -> Sentence:
    """Brown's `man's/nn$` as a noun and its ending, as in other tag sets, so that its lemma is `man`."""
    words: list[str] = []
    tags: list[str] = []
    for word, tag in zip(sentence.words, sentence.tags, strict=True):
        parts = _POSSESSIVE.fullmatch(word) if tag[0] in "nN" and ("$" in tag or "+" in tag) else None
        words += parts.groups() if parts else [word]
        tags += [tag, SETTLED + "PART"] if parts else [tag]
    return Sentence(words, tags, sentence.line)


def _joined(sentence: Sentence, tagset: str) -> Sentence:
    """`up_JJ31 to_JJ32 date_JJ33` is one adjective. Part of a unit that is cut short forms no pair."""
    parts = list(map(ditto, sentence.tags))
    if not any(parts) or sentence.heads is not None:
        return sentence
    words, tags, lemmas, spaces = [], [], [], []
    at = 0
    while at < len(parts):
        word, tag, size = sentence.words[at], sentence.tags[at], 1
        lemma = sentence.lemmas[at] if sentence.lemmas else None
        if part := parts[at]:
            stem, length, _ = part
            if parts[at : at + length] == [(stem, length, place) for place in range(1, length + 1)]:
                unit = sentence.words[at : at + length]
                # The historical corpora mark so one word that was written apart: "a live" for "alive".
                word, lemma = (
                    ("".join(unit), None) if tagset == "penn-historical" else (" ".join(unit), "-".join(unit))
                )
                tag, size = stem, length
            else:
                tag = SETTLED + "X"
        at += size
        words.append(word)
        tags.append(tag)
        lemmas.append(lemma)
        spaces.append(bool(sentence.spaces and sentence.spaces[at - 1]))
    return Sentence(words, tags, sentence.line, lemmas, spaces if sentence.spaces else None)
