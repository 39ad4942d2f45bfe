"""Opening users' files, local or remote."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import fsspec

from adnoun.core.errors import UserError
from adnoun.core.urls import checked_url, is_web, redact, redact_error
from adnoun.io.cache import fetched_path, is_fetched
from adnoun.io.decompression import decompressed
from adnoun.io.stores import disk_or_store
from adnoun.io.web.file_system import WebFileSystem


def filesystem(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a URI, and its path there. A fetched copy stands in for its URL."""
    uri = checked_url(uri)
    if is_fetched(uri):
        uri = str(fetched_path(uri))
    if is_web(uri):
        return WebFileSystem(), uri
    return disk_or_store(uri)


@contextmanager
def open_bytes(uri: str) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed if they are compressed."""
    try:
        with _open(uri) as packed, decompressed(packed, redact(uri)) as stream:
            yield stream
    except OSError as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error.strerror or error
        raise UserError(f"Cannot read {redact(uri)}: {redact_error(cause, uri)}") from None


def _open(uri: str) -> IO[bytes]:
    if os.path.isabs(uri):  # fsspec would take longer to open a small file than we take to read it
        return open(uri, "rb", buffering=0)
    fs, path = filesystem(uri)
    return fs.open(path, "rb")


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
        'as UTF-8, or name its encoding in the settings, such as encoding = "cp1252" or "utf-16" '
        "(for detect, with --encoding)"
        if encoding == "utf-8"
        else f'as {encoding}, or name its real encoding in the settings, such as encoding = "utf-8"'
    )
    return UserError(f"{redact(uri)}, line {line}: this is not {encoding} text. Save the file {cure}.")
