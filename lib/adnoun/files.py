"""Finding and opening users' files, local or remote."""

import glob
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import fsspec
import platformdirs
from fsspec.implementations.local import LocalFileSystem

from adnoun.errors import UserError
from adnoun.fingerprint import fingerprint

_SECRET_IN_URL = re.compile(r"(?P<scheme>\w://)[^/\s]*@|(?P<address>\w://[^\s?'\"]*)\?[^\s'\"]*")
_VERSION_FIELDS = ("ETag", "etag", "md5Hash", "mtime", "Last-Modified", "LastModified")


@dataclass(frozen=True)
class InputFile:
    """A file to read. `version` changes when its contents do."""

    uri: str
    size: int | None
    version: str


def is_remote(uri: str) -> bool:
    return "://" in uri and not uri.startswith("file://")


def is_web(uri: str) -> bool:
    return uri.startswith(("http://", "https://"))


def redact(text: str) -> str:
    """The text without the user names, passwords and query strings of its URLs."""
    while (clean := _SECRET_IN_URL.sub(lambda match: match["scheme"] or match["address"], text)) != text:
        text = clean
    return text


def cache_folder() -> Path:
    """Where downloads that all workspaces share are kept."""
    folder = Path(os.environ.get("ADNOUN_CACHE") or platformdirs.user_cache_dir("adnoun"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fetched_path(url: str) -> Path:
    """Where `adnoun fetch` keeps its copy of a URL."""
    name = unquote(urlsplit(url).path).rpartition("/")[2].strip(".") or "index"
    return cache_folder() / "downloads" / fingerprint(url) / name


def is_fetched(uri: str) -> bool:
    return is_web(uri) and fetched_path(uri).exists()


def fetched_version_path(url: str) -> Path:
    """Holds the version that its server gave a file when it was fetched."""
    return fetched_path(url).with_name(".version")


def filesystem(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a URI, and its path there. A fetched copy stands in for its URL."""
    if is_fetched(uri):
        uri = str(fetched_path(uri))
    if not is_remote(uri):
        return LocalFileSystem(), os.path.abspath(uri.removeprefix("file://"))
    try:
        # A listing cached by a long-lived worker would hide files written since.
        return fsspec.url_to_fs(uri, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise UserError(f"Cannot open {redact(uri)}: {error}") from None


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


@contextmanager
def open_bytes(uri: str) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed as its suffix says."""
    fs, path = filesystem(uri)
    compression = fsspec.utils.infer_compression(redact(uri).lower())
    try:
        with fs.open(path, "rb", compression=compression) as stream:
            yield stream
    except (OSError, EOFError, zlib.error, LZMAError) as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error
        raise UserError(redact(f"Cannot read {uri}: {cause}")) from None


def decoded(stream: IO[bytes], encoding: str) -> IO[str]:
    """Text without a byte-order mark, and with every line ending as a newline."""
    return io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding)


@contextmanager
def open_text(uri: str, encoding: str = "utf-8") -> Iterator[IO[str]]:
    try:
        with open_bytes(uri) as stream:
            yield decoded(stream, encoding)
    except UnicodeError:
        raise undecodable(uri, encoding) from None


def undecodable(uri: str, encoding: str) -> UserError:
    """The error for a file that is not in this encoding, with the first line that shows it."""
    line = 1
    with open_bytes(uri) as stream:
        text = io.TextIOWrapper(stream, encoding, errors="replace")
        while block := text.read(1 << 20):
            before, mark, _ = block.partition("\ufffd")
            line += before.count("\n")
            if mark:
                break
    return UserError(
        f"{redact(uri)}, line {line}: this is not {encoding} text. Save the file as UTF-8, "
        'or name its encoding in the settings, such as encoding = "cp1252" or "utf-16".'
    )
