"""Opening users' files, local or remote."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import fsspec
import platformdirs
from fsspec.implementations.local import LocalFileSystem

from adnoun.core.errors import UserError
from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import checked_url, file_name, redact_error, split_url
from adnoun.core.urls import is_remote as is_remote
from adnoun.core.urls import is_web as is_web
from adnoun.core.urls import redact as redact
from adnoun.io.decompression import decompressed


def cache_folder() -> Path:
    """Where downloads that all workspaces share are kept."""
    folder = Path(os.environ.get("ADNOUN_CACHE") or platformdirs.user_cache_dir("adnoun"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fetched_path(url: str) -> Path:
    """Where `adnoun fetch` keeps its copy of a URL."""
    name = file_name(url).strip(".") or "index"
    return cache_folder() / "downloads" / fingerprint(url) / name


def is_fetched(uri: str) -> bool:
    return is_web(uri) and fetched_path(uri).exists()


def fetched_version_path(url: str) -> Path:
    """Holds the version that its server gave a file when it was fetched."""
    return fetched_path(url).with_name(".version")


def filesystem(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a URI, and its path there. A fetched copy stands in for its URL."""
    uri = checked_url(uri)
    if is_fetched(uri):
        uri = str(fetched_path(uri))
    if not is_remote(uri):
        return LocalFileSystem(), os.path.abspath(uri.removeprefix("file://"))
    if is_web(uri):
        from adnoun.io.web.file_system import WebFileSystem

        return WebFileSystem(), uri
    address, login = uri, {}
    if (url := split_url(uri)) and ":" in url.login:  # fsspec would not undo the percent-encoding
        address = str(url._replace(login=""))
        login = dict(zip(("username", "password"), url.user_and_password, strict=True))
    try:
        # A listing cached by a long-lived worker would hide files written since.
        return fsspec.url_to_fs(address, use_listings_cache=False, **login)
    except Exception as error:  # some clients connect at once, and each has exceptions of its own
        raise UserError(f"Cannot open {redact(uri)}: {redact_error(error, uri)}") from None


@contextmanager
def open_bytes(uri: str) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed if they are compressed."""
    fs, path = filesystem(uri)
    try:
        with fs.open(path, "rb") as packed, decompressed(packed, redact(uri)) as stream:
            yield stream
    except OSError as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error.strerror or error
        raise UserError(f"Cannot read {redact(uri)}: {redact_error(cause, uri)}") from None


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
    # UTF-16 and UTF-32 refuse a file without a byte-order mark, whatever `errors` says.
    with open_bytes(uri) as stream, suppress(UnicodeError):
        text = io.TextIOWrapper(stream, encoding, errors="replace")
        while block := text.read(1 << 20):
            before, mark, _ = block.partition("\ufffd")
            line += before.count("\n")
            if mark:
                break
    cure = (
        'as UTF-8, or name its encoding in the settings, such as encoding = "cp1252" or "utf-16"'
        if encoding == "utf-8"
        else f'as {encoding}, or name its real encoding in the settings, such as encoding = "utf-8"'
    )
    return UserError(f"{redact(uri)}, line {line}: this is not {encoding} text. Save the file {cure}.")
