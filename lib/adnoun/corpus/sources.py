"""The files of a corpus: listing them, naming them, and opening them, also inside archives."""

import glob
import io
import posixpath
import re
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import takewhile
from typing import Any

import fsspec

from adnoun import files
from adnoun.archives import entries, is_archive, open_archive
from adnoun.corpus.records import Source
from adnoun.settings.corpus import CorpusSettings
from adnoun.walking import expand

HEAD_BYTES = 1 << 16
_SUFFIXES = re.compile(r"(\.[a-z]\w{0,6})?(\.(gz|bz2|xz|zst|lz4))?$", re.IGNORECASE)


@dataclass(frozen=True)
class CorpusFile:
    """`path` is the part of the URI below the folder that the settings name."""

    uri: str
    path: str
    size: int


def document_name(path: str) -> str:
    """A path without its format's and its compression's suffix."""
    return _SUFFIXES.sub("", path, count=1)


def list_files(settings: CorpusSettings, counts: Counter[str]) -> list[CorpusFile]:
    """Each file once, in the order of the settings."""
    unwanted = {file.uri for file in expand([settings.metadata])} if settings.metadata else set()
    remaining = {file.uri for file in expand(settings.sources)} - unwanted
    listed = []
    for location in settings.sources:
        folder = "/".join(takewhile(lambda part: not glob.has_magic(part), location.rstrip("/").split("/")))
        for file in expand([location]):
            if file.uri not in remaining:
                continue
            remaining.remove(file.uri)
            below = file.uri.removeprefix(folder + "/")
            path = below if below != file.uri else posixpath.basename(files.redact(file.uri))
            if file.uri != location and _is_excluded(path, settings):
                counts["excluded files"] += 1
            else:
                listed.append(CorpusFile(file.uri, path, file.size or 0))
    return listed


def _is_excluded(path: str, settings: CorpusSettings) -> bool:
    names = (path.lower(), posixpath.basename(path).lower())
    return any(fnmatch(name, pattern.lower()) for name in names for pattern in settings.exclude)


def open_sources(
    file: CorpusFile, settings: CorpusSettings, counts: Counter[str]
) -> Generator[Source, None, None]:
    """The file itself, or each file in it if it is an archive."""
    label = files.redact(file.uri)
    if not is_archive(file.uri):
        with files.open_bytes(file.uri) as stream:
            yield _source(file.uri, label, file.path, stream, settings)
        return
    with open_archive(file.uri) as archive:
        for name, opener in entries(archive):
            if posixpath.basename(name).startswith(".") or _is_excluded(name, settings):
                counts["excluded files"] += 1
                continue
            decompress = fsspec.compression.compr[fsspec.utils.infer_compression(name.lower())]
            yield _source(None, f"{name} in {label}", name, decompress(opener(), mode="rb"), settings)


def _source(uri: str | None, label: str, path: str, stream: Any, settings: CorpusSettings) -> Source:
    buffered = io.BufferedReader(stream, HEAD_BYTES)
    return Source(uri, label, path, document_name(path), buffered, files.decoded(buffered, settings.encoding))
