"""Opening users' files, local or remote."""

import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

import fsspec
import platformdirs
from fsspec.implementations.local import LocalFileSystem

from adnoun.errors import UserError
from adnoun.fingerprint import fingerprint

_SECRET_IN_URL = re.compile(r"(?P<scheme>\w://)[^/\s]*@|(?P<address>\w://[^\s?'\"]*)\?[^\s'\"]*")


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
