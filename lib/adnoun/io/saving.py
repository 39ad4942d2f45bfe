"""Saving exports, figures and reports: whole or not at all, and never over a user's file unasked."""

import hashlib
import io
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import IO, Any, cast

from adnoun.core.accidents import explaining_os_errors
from adnoun.core.errors import UserError
from adnoun.core.urls import is_remote, is_web, redact
from adnoun.io.files import filesystem
from adnoun.io.ownership import (
    FileDigest,
    content_of,
    is_workspace_file,
    own_content,
    record_path,
    record_text,
)

Writer = Callable[[IO[bytes]], object]
# Lists the files that studies read. It is called only if a file is in the way, and told whether to search
# their source folders too, which is slow and never finds a file of our own.
InputLister = Callable[[bool], Iterable[str]]


def no_inputs(search_folders: bool) -> Iterable[str]:
    return ()


def save(writers: Mapping[str, Writer], inputs: InputLister = no_inputs, force: bool = False) -> None:
    """Write each path or URI with its function. If one of them may not be written, none is.

    A file that is already there is replaced if adnoun wrote it, or with `force`; but never if it is
    among the `inputs`.
    """
    targets = [_Target(uri, inputs, force) for uri in writers]
    with ExitStack() as stack:
        for target, write in zip(targets, writers.values(), strict=True):
            stack.callback(target.discard_scratch)
            target.write_scratch(write)
        for target in targets:
            target.put_in_place()


def refuse_folder(uri: str) -> None:
    """Stop if this is the name of a folder, where a file's is needed."""
    if is_web(uri):
        raise UserError(f"Cannot write to the web address {redact(uri)}. Name a file.")
    fs, path = filesystem(uri)
    with explaining_os_errors(f"Cannot write {uri}"):
        if uri.endswith("/") or fs.isdir(path):
            raise UserError(f"{redact(uri)} is a folder. Name a file, which may lie inside it.")


class _Target:
    """One file to save. Its bytes go to a hidden scratch file first."""

    def __init__(self, uri: str, inputs: InputLister, force: bool) -> None:
        refuse_folder(uri)
        self._uri = uri
        self._fs, path = filesystem(uri)
        self._path = path if is_remote(uri) else os.path.realpath(path)
        self._scratch = f"{self._path.rpartition('/')[0]}/.adnoun-{secrets.token_hex(8)}.partial"
        self._contents: list[FileDigest] = []
        # The size of a file in the way that is not known to be ours.
        self._foreign_size: int | None = None
        with explaining_os_errors(f"Cannot write {uri}"):
            if not self._fs.exists(self._path):
                return
            earlier = own_content(self._fs, self._path) if self._fs.isfile(self._path) else None
            self._require_replaceable(inputs(earlier is None))
            if earlier:
                self._contents.append(earlier)
            elif not force:
                self._foreign_size = self._fs.size(self._path)

    def write_scratch(self, write: Writer) -> None:
        with explaining_os_errors(f"Cannot write {self._uri}"):
            self._fs.makedirs(self._fs._parent(self._path), exist_ok=True)
            with self._fs.open(self._scratch, "wb") as file:
                measured = _MeasuredFile(file, self._check_size)
                write(cast(IO[bytes], measured))
            # Writing the very bytes that a file already holds harms nobody.
            if self._foreign_size is not None and (
                self._foreign_size != measured.tell() or content_of(self._fs, self._path) != measured.content
            ):
                raise self._in_the_way()
        self._contents.append(measured.content)

    def put_in_place(self) -> None:
        with explaining_os_errors(f"Cannot write {self._uri}"):
            # The record names the old content and the new, so it is true wherever we are interrupted.
            self._fs.pipe_file(record_path(self._path), record_text(self._path, self._contents))
            if is_remote(self._uri):
                self._fs.cp_file(self._scratch, self._path)
                return
            with suppress(OSError):
                shutil.copymode(self._path, self._scratch)
            os.replace(self._scratch, self._path)

    def discard_scratch(self) -> None:
        with suppress(OSError):
            self._fs.rm_file(self._scratch)

    def _require_replaceable(self, inputs: Iterable[str]) -> None:
        if not self._fs.isfile(self._path):
            what = "not an ordinary file"
        elif is_workspace_file(self._fs, self._path):
            what = "part of a workspace"
        elif any(map(self._is_same_file, inputs)):
            what = "an input of a study"
        else:
            return
        raise UserError(
            f"{redact(self._uri)} is {what}, so adnoun will never replace it. Choose another name."
        )

    def _is_same_file(self, other: str) -> bool:
        if is_remote(self._uri) or is_remote(other):
            return redact(other).partition("://")[2] == redact(self._uri).partition("://")[2]
        with suppress(OSError, ValueError):
            return os.path.samefile(other, self._path)
        return False

    def _check_size(self, written: int) -> None:
        """Refuse a long export as soon as it cannot equal the file in its way."""
        if self._foreign_size is not None and written > self._foreign_size:
            raise self._in_the_way()

    def _in_the_way(self) -> UserError:
        return UserError(
            f"{redact(self._uri)} already exists, and adnoun has no record of writing what it now holds. "
            "Choose another name, or add --force (in Python, force=True) to replace it."
        )


class _MeasuredFile(io.RawIOBase):
    """Passes bytes on to a file, and keeps their size and digest."""

    def __init__(self, file: IO[bytes], check_size: Callable[[int], None]) -> None:
        self._file, self._check_size = file, check_size
        self._size, self._digest = 0, hashlib.sha256()

    @property
    def content(self) -> FileDigest:
        return FileDigest(self._size, self._digest.hexdigest())

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def write(self, block: Any) -> int:
        self._size += len(block)
        self._check_size(self._size)
        self._digest.update(block)
        return self._file.write(block)
