"""Unpacking a compressed stream, with its checksums verified."""

import bz2
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from isal import igzip_lib

from adnoun.core.errors import UserError

# `peek` on an unpacked stream sees this many bytes of its start.
BUFFER_BYTES = 1 << 16
# How many compressed bytes are read at a time.
PACKED_BYTES = 1 << 17
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    rb"\x1f(\x8b|\Z)": partial(igzip_lib.IgzipDecompressor, flag=igzip_lib.DECOMP_GZIP),
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\x00|\x5d\x00\x00[\x00\x01\x02\x04\x08\x10\x20\x40\x80]": lzma.LZMADecompressor,
}
_UNSUPPORTED = {b"\x28\xb5\x2f\xfd": "Zstandard", b"\x04\x22\x4d\x18": "LZ4", b"7z\xbc\xaf\x27\x1c": "7-Zip"}


class Damaged(UserError):
    """A file's bytes are not what they should be. If they came over a network, they may be next time."""


@contextmanager
def decompressed(stream: IO[bytes] | io.RawIOBase, name: str) -> "Iterator[io.BufferedReader[Any]]":
    """The stream's bytes, unpacked if they are gzip, bzip2, xz, or a `.zip` that holds one file.

    `name` is for messages, and must hold no credentials. A read that meets damage raises `Damaged`; only
    reading to the end verifies the checksum. `seek(0)` works if `stream` can seek. It is closed at exit.
    """
    with io.BufferedReader(stream, BUFFER_BYTES) as packed:  # type: ignore[type-var]
        # Browsers and proxies unpack a download and keep its name, so the first bytes decide, not the suffix.
        start = packed.peek(10)[:10]
        for magic, kind in _UNSUPPORTED.items():
            if start.startswith(magic):
                raise UserError(f"{name} is packed with {kind}. Unpack it, or pack it with gzip.")
        if new := next((new for magic, new in _DECOMPRESSORS.items() if re.match(magic, start)), None):
            yield io.BufferedReader(_Unpacker(packed, name, new), BUFFER_BYTES)
        elif start.startswith(b"PK") and name.lower().endswith(".zip"):
            with _only_entry(packed, name) as entry:
                yield io.BufferedReader(entry, BUFFER_BYTES)
        else:
            yield packed


class _Unpacker(io.RawIOBase):
    """Reads every member of a file. Python's own bzip2 and xz readers stop in silence at a damaged one."""

    def __init__(self, packed: IO[bytes], name: str, new: Callable[[], Any]) -> None:
        self._packed, self._name, self._new, self._member = packed, name, new, new()
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._packed.seekable()

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (offset, whence) != (0, io.SEEK_SET):
            raise io.UnsupportedOperation("a compressed file can only be read from its start")
        self._member, self._position = self._new(), self._packed.seek(0)
        return 0

    def readinto(self, buffer: Any) -> int:
        while len(buffer):
            data = b""
            if self._member.eof:
                if not (data := self._next_member()):
                    break
                self._member = self._new()
            elif self._member.needs_input and not (data := self._packed.read(PACKED_BYTES)):
                raise _damaged(self._name, "it is cut short")
            try:
                unpacked = self._member.decompress(data, len(buffer))
            except (OSError, lzma.LZMAError, igzip_lib.IsalError) as error:  # type: ignore[misc]
                raise _damaged(self._name, re.sub(r"^Error -?\d+ ", "", str(error))) from None
            if unpacked:
                buffer[: len(unpacked)] = unpacked
                self._position += len(unpacked)
                return len(unpacked)
        return 0

    def _next_member(self) -> bytes:
        """What follows a member, without the zeros that may pad it."""
        data = self._member.unused_data.lstrip(b"\0")
        while not data and (more := self._packed.read(PACKED_BYTES)):
            data = more.lstrip(b"\0")
        return data


@contextmanager
def _only_entry(packed: IO[bytes], name: str) -> Iterator[Any]:
    try:
        # A zip's index is at its end.
        with zipfile.ZipFile(packed if packed.seekable() else io.BytesIO(packed.read())) as archive:
            entries = [e for e in archive.infolist() if not e.is_dir() and "/." not in f"/{e.filename}"]
            if len(entries) != 1:
                raise UserError(f"{name} holds {len(entries):,} files. Unpack it, and name those to read.")
            try:
                entry = archive.open(entries[0])
            except RuntimeError as error:  # a password, or an unknown method
                raise UserError(f"Cannot read {name}: {error}. Unpack it first.") from None
            with entry:
                yield entry
    except (zipfile.BadZipFile, zlib.error) as error:
        raise _damaged(name, str(error)) from None


def _damaged(name: str, cause: str) -> Damaged:
    return Damaged(f"{name} is damaged ({cause}). Download or copy it again.")
