"""The files of a resource, whether it is a folder, a zip, a tarball or a URL."""

import io
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from adnoun import files
from adnoun.downloads import local_copy
from adnoun.errors import UserError
from adnoun.walking import expand

Archive = zipfile.ZipFile | tarfile.TarFile

_ARCHIVE = re.compile(r"\.(zip|tar(\.\w+)?|tgz)$", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    """A file, or the file `inner` of the archive at `uri`."""

    uri: str
    inner: str = ""

    def __str__(self) -> str:
        return files.redact(f"{self.inner} in {self.uri}" if self.inner else self.uri)

    @property
    def name(self) -> str:
        return posixpath.basename(self.inner or files.redact(self.uri))

    def sibling(self, name: str) -> "Member":
        if self.inner:
            return Member(self.uri, posixpath.join(posixpath.dirname(self.inner), name))
        return Member(posixpath.join(posixpath.dirname(files.redact(self.uri)), name))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if not self.inner:
            with files.open_bytes(self.uri) as stream:
                yield stream
            return
        with open_archive(self.uri) as archive:
            opener = next((opener for name, opener in entries(archive) if name == self.inner), None)
            if opener is None:
                raise UserError(f"Cannot read {self}: there is no such file")
            # NumPy cannot read from a tar's own streams.
            yield opener() if isinstance(archive, zipfile.ZipFile) else io.BytesIO(opener().read())


def members(location: str) -> list[Member]:
    """Every file at a location, with archives looked into. A file on the web is first copied to the cache."""
    found = []
    for file in expand([local_copy(location) if files.is_web(location) else location]):
        if is_archive(file.uri):
            with open_archive(file.uri) as archive:
                found += [Member(file.uri, name) for name in sorted(name for name, _ in entries(archive))]
        else:
            found.append(Member(file.uri))
    # macOS adds a hidden "._" twin of each file to the archives that it makes.
    return [member for member in found if not member.name.startswith(".")]


def is_archive(uri: str) -> bool:
    return bool(_ARCHIVE.search(Member(uri).name))


@contextmanager
def open_archive(uri: str) -> Iterator[Archive]:
    filesystem, path = files.filesystem(uri)
    is_zip = Member(uri).name.lower().endswith((".zip", ".npz"))
    try:
        with (
            filesystem.open(path, "rb") as stream,
            zipfile.ZipFile(stream) if is_zip else tarfile.open(fileobj=stream) as archive,
        ):
            yield archive
    # zipfile raises RuntimeError for a file that needs a password.
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise UserError(files.redact(f"Cannot read the archive {uri}: {error}. Get a new copy.")) from None


def entries(archive: Archive) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each file's name and a way to open it, in one pass: a tarball can only be read from its start."""
    if isinstance(archive, zipfile.ZipFile):
        names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
        return ((name, partial(archive.open, name)) for name in names)
    return ((entry.name, partial(archive.extractfile, entry)) for entry in archive if entry.isfile())
