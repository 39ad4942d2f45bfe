"""Finding the files that paths, folders, globs and URLs name."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from adnoun.errors import UserError
from adnoun.files import fetched_version_path, filesystem, is_remote, is_web, redact

_VERSION_FIELDS = ("ETag", "etag", "md5Hash", "mtime", "Last-Modified", "LastModified")


@dataclass(frozen=True)
class InputFile:
    """A file to read. `version` is its time of change or its ETag."""

    uri: str
    size: int | None
    version: str


def expand(patterns: Iterable[str]) -> list[InputFile]:
    """The files that paths, folders, globs and URLs name, each once, in a stable order."""
    found: dict[str, InputFile] = {}
    for pattern in patterns:
        try:
            matches = _remote_matches(pattern) if is_remote(pattern) else _local_matches(pattern)
        except FileNotFoundError:
            matches = {}
        except OSError as error:
            raise UserError(redact(f"Cannot read {pattern}: {error}")) from None
        if not matches:
            raise UserError(f"No file at {redact(pattern)}. Paths are relative to the settings file.")
        for uri, info in sorted(matches.items()):
            version = next((str(info[field]) for field in _VERSION_FIELDS if info.get(field)), "")
            identity = uri if is_remote(uri) else os.path.realpath(uri)
            found.setdefault(identity, InputFile(uri, info.get("size"), version))
    return list(found.values())


def _local_matches(pattern: str) -> dict[str, dict[str, Any]]:
    fs, path = filesystem(pattern)
    if os.path.isdir(path):
        path = os.path.join(glob.escape(path), "**")
    names = [path] if os.path.isfile(path) else glob.glob(path, recursive=True)
    return {name: fs.info(os.path.realpath(name)) for name in names if os.path.isfile(name)}


def _remote_matches(pattern: str) -> dict[str, dict[str, Any]]:
    fs, path = filesystem(pattern)
    if is_web(pattern):
        # A fetched copy has its original's version, so that fetching makes nothing stale.
        stored = fetched_version_path(pattern)
        return {pattern: fs.info(path) | ({"ETag": stored.read_text("utf-8")} if stored.exists() else {})}
    listing = fs.glob(path, detail=True) if glob.has_magic(path) else fs.find(path, detail=True)
    return {fs.unstrip_protocol(name): info for name, info in listing.items() if info["type"] == "file"}
