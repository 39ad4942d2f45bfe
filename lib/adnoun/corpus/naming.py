"""The names of documents that are named after their files. No two files of a corpus share one."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from adnoun.io.listing.archives import without_archive_suffix

_SUFFIXES = re.compile(r"(\.[a-z]\w{0,6})?(\.(gz|bz2|xz|zst|lz4))?$", re.IGNORECASE)


class FilePlace(NamedTuple):
    """Where a file lies: the source folder, and below it the paths of any archives and then its own."""

    folder: str
    paths: tuple[str, ...]


def document_name(path: str) -> str:
    """A path without its format's and its compression's suffix."""
    return _SUFFIXES.sub("", path, count=1)


def document_names(places: Sequence[FilePlace]) -> list[str]:
    """Each file's `document_name`. Equal names gain a start that tells them apart: `ch1` becomes `a/ch1`.

    The start is the file's archive, else its source folder, else its suffix, else a number.
    """
    names = [document_name(place.paths[-1]) for place in places]
    starts: list[Callable[[list[FilePlace]], list[str]]] = [_archives, _folders, _suffixes, _numbers]
    while groups := _equal_names(names):
        start_of = starts.pop(0) if starts else _numbers
        for group in groups:
            found = start_of([places[at] for at in group])
            if len(set(found)) > 1:
                for at, start in zip(group, found, strict=True):
                    names[at] = f"{start}/{names[at]}" if start else names[at]
    return names


def _equal_names(names: list[str]) -> list[list[int]]:
    shared = {name for name, count in Counter(names).items() if count > 1}
    groups = defaultdict(list)
    for at, name in enumerate(names):
        if name in shared:
            groups[name].append(at)
    return list(groups.values())


def _archives(places: list[FilePlace]) -> list[str]:
    return ["/".join(map(without_archive_suffix, place.paths[:-1])) for place in places]


def _folders(places: list[FilePlace]) -> list[str]:
    """As few of the folders' last parts as differ, so that a study's own place is no part of a name."""
    folders = [[part for part in place.folder.split("/") if part] for place in places]
    different, length = len(set(map(tuple, folders))), 1
    while len(set(ends := ["/".join(parts[-length:]) for parts in folders])) < different:
        length += 1
    return ends


def _suffixes(places: list[FilePlace]) -> list[str]:
    names = [posixpath.basename(place.paths[-1]) for place in places]
    return [name[len(document_name(name)) + 1 :] for name in names]


def _numbers(places: list[FilePlace]) -> list[str]:
    return [str(number + 1) for number in range(len(places))]
