"""The entries of one zip or tar archive, read so that no damage goes unnoticed."""

import io
import posixpath
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from lzma import LZMAError
from typing import IO, Any, Self

from adnoun.io.decompression import decompressed
from adnoun.io.listing.folders import SPECIAL_FILE
from adnoun.io.listing.skipping import readable

# What reading a damaged archive or one of its entries can raise.
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError, EOFError, OSError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_LONGEST_LINK = 4096


@dataclass(frozen=True)
class Entry:
    """A file or a link. `link` is the path in the archive that it leads to, and `fault` as in `Item`."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]
    link: str | None = None
    fault: tuple[str, str] | None = None
    stored_checksum: int | None = None

    def checksum(self) -> int:
        """The CRC-32 of its bytes. A tar stores none, so its entry is read for it."""
        if self.stored_checksum is not None:
            return self.stored_checksum
        checksum, stream = 0, self.open()
        while block := stream.read(min(self.size, 1 << 20)):
            checksum = zlib.crc32(block, checksum)
        return checksum


def entries(stream: IO[bytes], name: str, label: str) -> Iterator[Entry]:
    """The entries of an archive of this name. Each can be opened until the next is asked for."""
    return _zip_entries(stream) if name.lower().endswith((".zip", ".npz")) else _tar_entries(stream, label)


def _tidy(path: str) -> str:
    return posixpath.normpath(readable(path)).lstrip("/")


def _link_target(path: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), readable(target)))


def _zip_entries(stream: IO[bytes]) -> Iterator[Entry]:
    with ExitStack() as stack:
        if not stream.seekable():  # a zip's index is at its end
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        try:
            archive = stack.enter_context(zipfile.ZipFile(stream))
        except (ValueError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from None
        for name, info in sorted(((_zip_name(i), i) for i in archive.infolist()), key=lambda pair: pair[0]):
            if name.endswith("/") and not info.file_size:
                continue
            path, link, fault = _tidy(name), None, None
            if info.flag_bits & _ENCRYPTED:
                fault = ("it needs a password", "Unpack the archive")
            elif info.compress_type not in _ZIP_METHODS:
                fault = ("it is compressed by a method that Python lacks", "Unpack the archive")
            elif stat.S_ISLNK(info.external_attr >> 16):
                with archive.open(info) as target:
                    link = _link_target(path, target.read(_LONGEST_LINK).decode(errors="surrogateescape"))
            yield Entry(path, info.file_size, partial(archive.open, info), link, fault, info.CRC)


def _zip_name(info: zipfile.ZipInfo) -> str:
    # Some Windows programs write backslashes, and macOS writes UTF-8 without saying so.
    name = info.filename.replace("\\", "/")
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _tar_entries(stream: IO[bytes], label: str) -> Iterator[Entry]:
    has_ended = False

    class Header(tarfile.TarInfo):
        """Python takes a damaged or missing header for the archive's end."""

        @classmethod
        def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
            nonlocal has_ended
            is_blank = not buf.strip(b"\0")
            has_ended = is_blank and (has_ended or bool(buf))
            if is_blank and not has_ended:
                raise tarfile.ReadError("it is cut short")
            return super().frombuf(buf, encoding, errors)

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError:
                if has_ended:
                    raise
                raise tarfile.ReadError("a file's header is damaged or cut short") from None

    # With ignore_zeros it reads to the very end, which verifies the checksum and finds a second, joined tar.
    with (
        decompressed(stream, label) as unpacked,
        tarfile.open(fileobj=unpacked, mode="r|", tarinfo=Header, ignore_zeros=True, encoding="utf-8") as tar,
    ):
        for info in tar:
            if info.isdir() or info.type == b"V":  # a volume's label
                continue
            path, link = _tidy(info.name), None
            if info.issym() or info.islnk():
                link = _link_target(path, info.linkname) if info.issym() else _tidy(info.linkname)
            fault = None if info.isfile() or link else SPECIAL_FILE
            yield Entry(path, info.size, partial(_open_in_tar, tar, info), link, fault)


def _open_in_tar(tar: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    return io.BufferedReader(_Unseekable(tar.extractfile(info)))


class _Unseekable(io.RawIOBase):
    """An entry of a streamed tar fails when it is asked whether it can seek."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._stream.readinto(buffer)
