"""Which tag set a file has, and which column of a vertical file holds what."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from adnoun.core.wording import some
from adnoun.corpus.readers.vertical import STRUCTURE, cells_of
from adnoun.corpus.records import Layout, LineError
from adnoun.corpus.tagsets import best_tagset, mapped, universal
from adnoun.settings.corpus import CorpusSettings

ENOUGH = 0.8  # of the tags must be known for a file to count as tagged
_MAPPED = 0.1  # of the tags must be in corpus.tags, which need name only adjectives and nouns
_TITLE_LINES = 6


def judge_tags(tags: list[str], tagsets: list[str], own: Mapping[str, str], line: int) -> str:
    """The tag set of these tags. If they are of none, and the user's `own` do not explain them, it stops."""
    tagset, share = best_tagset(tags, tagsets, own)
    written = [tag for tag in tags if any(map(str.isalpha, tag))]
    unknown = [tag for tag in written if not universal(mapped(tag, own), tagset)]
    if share >= (ENOUGH if len(tagsets) > 1 else 0.5) or len(unknown) <= 1:
        return tagset
    if _share_mapped(written, own) >= _MAPPED:
        return (
            tagsets[0] if len(tagsets) == 1 else "universal"
        )  # a chance likeness to another set is no guide
    raise unknown_tags(line, [tag for tag, _ in Counter(unknown).most_common()])


def unknown_tags(line: int, examples: list[str]) -> LineError:
    found = f" ({some([tag[:20] for tag in examples], 6)})" if examples else ""
    return LineError(
        line,
        f"these tags{found} are of no tag set that adnoun knows. Say which mark adjectives, "
        'common nouns and names, as in corpus.tags = { "A*" = "ADJ", "Nc*" = "NOUN", "Np*" = "PROPN" }. '
        "If the file has no tags, set corpus.format; for an unusual column, corpus.columns.",
    )


def _share_mapped(tags: list[str], own: Mapping[str, str]) -> float:
    return sum(n for tag, n in Counter(tags).items() if mapped(tag, own) != tag) / max(len(tags), 1)


def is_in_columns(head: str) -> bool:
    lines = [line for line in map(str.strip, head.split("\n")) if line and not STRUCTURE.match(line)]
    return len(lines) > 3 and sum("\t" in line and " " not in line for line in lines) > ENOUGH * len(lines)


def vertical_layout(
    head: str, separators: str, tagsets: list[str], settings: CorpusSettings
) -> Layout | None:
    lines = [
        (number, line)
        for number, line in enumerate(head.split("\n")[:2000], 1)
        if line.strip() and not STRUCTURE.match(line.strip()) and not line.startswith(("##", "@@"))
    ]
    for separator in separators:
        table = [(number, cells_of(line, separator)) for number, line in lines]
        width, fitting = max(
            Counter(len(row) for _, row in table).items(), key=lambda n: n[1], default=(0, 0)
        )
        table = [(number, row) for number, row in table if len(row) == width and sum(map(bool, row)) > 1]
        header = next((at for at, (_, row) in enumerate(table[:_TITLE_LINES]) if _is_header(row)), -1)
        table = table[header + 1 :]
        if not table or fitting < ENOUGH * len(lines) - 1:
            continue
        columns = [list(column) for column in zip(*(row for _, row in table), strict=True)]
        roles = list(settings.columns or _roles(columns, tagsets, settings.tags))
        if "tag" not in roles[:width]:
            continue
        tags = columns[roles.index("tag")]
        tagset, share = best_tagset(tags, tagsets, settings.tags)
        is_stated = (settings.columns and settings.tagset != "auto") or (
            _share_mapped(tags, settings.tags) >= _MAPPED and (separator == "\t" or settings.columns)
        )
        if is_stated or (share >= ENOUGH and (separator == "\t" or not _may_be_prose(tags, tagset))):
            tagset = judge_tags(tags, tagsets, settings.tags, table[0][0])
            above = table[0][0] - 1
            return Layout(
                "vertical", tagset, separator, roles, above if header >= 0 or above < _TITLE_LINES else 0
            )
    return None


def _is_header(row: list[str]) -> bool:
    names = {cell.lower() for cell in row}
    return bool(names & {"word", "token", "form"} and names & {"pos", "tag"})


def _may_be_prose(tags: list[str], tagset: str) -> bool:
    """The line "Come to bed" has three columns too, and "to" is a tag."""
    known = {tag for tag in tags if universal(tag, tagset) and tag[0].isalpha()}
    return len(known) < 3 or all(tag.isalpha() and not tag.isupper() for tag in known)


def _roles(columns: list[list[str]], tagsets: list[str], own: Mapping[str, str]) -> list[str]:
    """Numbers are ids, known tags are tags, and of two columns that start alike one holds the lemmas."""
    roles = ["-"] * len(columns)
    written = [
        at
        for at, column in enumerate(columns)
        if not all(cell.lstrip("#@").isdecimal() for cell in column if cell)
    ]
    tags = [at for at in written if best_tagset(columns[at], tagsets)[1] >= ENOUGH]
    if own and written:
        likeliest = max(written, key=lambda at: _share_mapped(columns[at], own))
        if _share_mapped(columns[likeliest], own) >= _MAPPED:
            tags = [likeliest, *tags]
    words = [at for at in written if at not in tags]
    if not tags or not words:
        return []
    # The first of several tag columns is the corpus's own, and the others are derived from it.
    roles[tags[0]], word = "tag", words[0]
    for other in words[1:]:
        alike = sum(
            a[:2].lower() == b[:2].lower() for a, b in zip(columns[word], columns[other], strict=True)
        )
        if alike >= 0.4 * len(columns[word]):
            first, second = ("".join(columns[at]) for at in (word, other))
            is_swapped = second != second.lower() and (
                first == first.lower() or (tags[0] < word and len(second) > len(first))
            )
            word, lemma = (other, word) if is_swapped else (word, other)
            roles[lemma] = "lemma"
            break
    roles[word] = "word"
    if written[0] > 0 and sum(a == b for a, b in pairwise(columns[0])) >= len(columns[0]) / 2:
        roles[0] = "document"
    return roles
