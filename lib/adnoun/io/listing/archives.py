"""The files in zip and tar archives, chosen by the same rules as the files in a folder."""

import io
import posixpath
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO

from adnoun.core.errors import UserError
from adnoun.core.urls import file_name, is_web, redact
from adnoun.io import files
from adnoun.io.listing.archive_entries import DAMAGE, Entry, entries
from adnoun.io.listing.skipping import Reason, Skipped, SkipRules, readable
from adnoun.io.listing.walking import InputFile, walk
from adnoun.io.web.downloads import local_copy

MAX_NESTING = 4
# A few kilobytes of zips within zips can list billions of files.
MAX_NESTED_FILES = 2_000_000
_MAX_LINKS_IN_A_ROW = 40
_ARCHIVE = re.compile(r"\.(zip|tar(\.\w+)?|tgz|tbz2?|txz)$", re.IGNORECASE)


@dataclass(frozen=True)
class PackedFile:
    """A file in an archive. `paths` names any inner archives that hold it, and then the file.

    `place` has the number of the entry for each of `paths`.
    """

    paths: tuple[str, ...]
    place: tuple[int, ...]
    size: int

    def label(self, uri: str) -> str:
        """How messages name it, given the URI of the outermost archive."""
        return _label(uri, self.paths)


@dataclass
class ArchiveContents:
    """The files to read in an archive, in its own order, and what is left out.

    `links` has the paths of the links to those files.
    """

    files: list[PackedFile] = field(default_factory=list)
    links: list[tuple[str, ...]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def is_archive(uri: str) -> bool:
    return bool(_ARCHIVE.search(file_name(uri)))


def without_archive_suffix(path: str) -> str:
    return _ARCHIVE.sub("", path)


def contents(archive: InputFile, rules: SkipRules, nested: bool = True) -> ArchiveContents:
    """List an archive and, if `nested`, the archives in it. A tar is read to its end, and so checked."""
    listing = _ArchiveLister(archive, rules, nested)
    with _reading(archive, (), rules), _open(archive.uri) as stream:
        listing.add(stream, (), ())
    listing.found.files.sort(key=lambda file: file.place)
    listing.found.skipped = list(dict.fromkeys(listing.found.skipped))
    return listing.found


def open_each(
    archive: InputFile, wanted: Iterable[PackedFile], rules: SkipRules
) -> Generator[tuple[PackedFile, IO[bytes]], None, None]:
    """Yield each wanted file with its bytes, in one pass. Throw read errors into the generator."""
    by_place = {file.place: file for file in wanted}
    inner_archives = {place[:depth] for place in by_place for depth in range(1, len(place))}

    def read(
        stream: IO[bytes], paths: tuple[str, ...], place: tuple[int, ...]
    ) -> Iterator[tuple[PackedFile, IO[bytes]]]:
        for number, entry in enumerate(_entries(stream, archive.uri, paths)):
            here = (*place, number)
            if here in by_place or here in inner_archives:
                with _reading(archive, (*paths, entry.path), rules), entry.open() as inner:
                    if here in by_place:
                        yield by_place.pop(here), inner
                    else:
                        yield from read(inner, (*paths, entry.path), here)

    with _reading(archive, (), rules), _open(archive.uri) as stream:
        yield from read(stream, (), ())
    if by_place:
        raise UserError(f"{_label(archive.uri, ())} changed while it was being read. Run again.")


class _ArchiveLister:
    """Gathers the `ArchiveContents` of an archive."""

    def __init__(self, archive: InputFile, rules: SkipRules, nested: bool) -> None:
        self.found = ArchiveContents()
        self._archive, self._rules, self._nested = archive, rules, nested
        self._nested_files = 0
        self._refusal = partial(_refusal, archive, rules)

    def add(self, stream: IO[bytes], within: tuple[str, ...], place: tuple[int, ...]) -> None:
        """Take the entries of the archive that lies at the paths `within`."""
        unread: dict[str, PackedFile] = {}
        taken: dict[str, tuple[int, int]] = {}
        links: dict[str, str] = {}
        wanted_links = []
        for number, entry in enumerate(_entries(stream, self._archive.uri, within)):
            file = PackedFile((*within, entry.path), (*place, number), entry.size)
            self._check_limits(file)
            is_wanted = self._is_wanted(file.paths)
            if entry.link is not None:
                links[entry.path] = entry.link
                wanted_links += [entry.path] * is_wanted
            elif not is_wanted:
                if not entry.fault:
                    unread[entry.path] = file
            elif entry.fault:
                raise self._refusal(file.paths, *entry.fault)
            else:
                self._take(file, entry, taken)
        folders = {folder for path in taken for folder in _folders_of(path)} if wanted_links else set()
        for path in wanted_links:
            target = links[path]
            for _ in range(_MAX_LINKS_IN_A_ROW):
                target = target if target in taken else links.get(target, target)
            if target in taken or target in folders or target == ".":
                self._skip((*within, f"{path} is a link to {target}"), Reason.REPEATED)
                self.found.links += [(*within, path)] * (target in taken)
            elif target in unread and not is_archive(path):
                # Its only other name is hidden or excluded, so it is read under the link's.
                self.found.files.append(replace(unread[target], paths=(*within, path)))
                taken[target] = (0, 0)
            else:
                cause = f"it is a link to {links[path]}, which is not among the archive's files"
                raise self._refusal((*within, path), cause, "Pack the file itself, as tar --dereference does")

    def _take(self, file: PackedFile, entry: Entry, taken: dict[str, tuple[int, int]]) -> None:
        is_inner_archive = self._nested and is_archive(entry.path)
        if is_inner_archive and entry.path not in taken:
            taken[entry.path] = (entry.size, entry.stored_checksum or -1)
            with _reading(self._archive, file.paths, self._rules), entry.open() as inner:
                self.add(inner, file.paths, file.place)
        elif entry.path not in taken:
            taken[entry.path] = (entry.size, entry.checksum())
            self.found.files.append(file)
        elif taken[entry.path] == (entry.size, entry.checksum()):
            self._skip((*file.paths[:-1], f"{entry.path} is packed twice"), Reason.REPEATED)
        else:
            cause = "the archive holds two different files of this name"
            raise self._refusal(file.paths, cause, "Unpack it, and keep the one that you mean or rename one")

    def _is_wanted(self, paths: tuple[str, ...]) -> bool:
        """Whether neither an entry nor a folder around it is left out. A pattern may start at the archive."""
        *within, path = paths
        outer = "/".join([self._archive.name, *within])
        for part in (*_folders_of(path), path):
            is_folder = part != path
            reason = self._rules.reason(part, is_folder) or self._rules.reason(f"{outer}/{part}", is_folder)
            if reason:
                if reason != Reason.SYSTEM:
                    self._skip((*within, part + "/" * is_folder), reason)
                return False
        return True

    def _check_limits(self, file: PackedFile) -> None:
        self._nested_files += len(file.paths) > 1
        if len(file.paths) > MAX_NESTING:
            raise self._refusal(file.paths[:1], f"it nests archives over {MAX_NESTING} deep", "Unpack it")
        if self._nested_files > MAX_NESTED_FILES:
            raise self._refusal((), f"the archives in it hold over {MAX_NESTED_FILES:,} files", "Unpack it")

    def _skip(self, paths: tuple[str, ...], reason: Reason) -> None:
        self.found.skipped.append(Skipped("/".join([self._archive.name, *paths]), reason))


def _folders_of(path: str) -> list[str]:
    """The folders around a path: "a" and "a/b" for "a/b/c"."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def _label(uri: str, paths: tuple[str, ...]) -> str:
    return " in ".join([*reversed(paths), readable(redact(uri))])


def _refusal(
    archive: InputFile, rules: SkipRules, paths: tuple[str, ...], cause: str, cure: str
) -> UserError:
    label = ("" if paths else "the archive ") + _label(archive.uri, paths)
    return rules.refusal(label, "/".join([archive.name, *paths]) if paths else "", cause, cure)


def _entries(stream: IO[bytes], uri: str, paths: tuple[str, ...]) -> Iterator[Entry]:
    return entries(stream, paths[-1] if paths else file_name(uri), _label(uri, paths))


def _open(uri: str) -> IO[bytes]:
    filesystem, path = files.filesystem(uri)
    return filesystem.open(path, "rb")


@contextmanager
def _reading(archive: InputFile, paths: tuple[str, ...], rules: SkipRules) -> Iterator[None]:
    """Turns the errors of a damaged archive into a message."""
    try:
        yield
    except FileNotFoundError:
        raise _refusal(archive, rules, paths, "there is no such file", "Put it back") from None
    except DAMAGE as error:
        cause = redact(str(error)).rstrip(".") or "it is cut short"
        raise _refusal(archive, rules, paths, cause, "Get a new copy") from None


@dataclass(frozen=True)
class Member:
    """A file, or the file `inner` of the archive at `uri`."""

    uri: str
    inner: str = ""

    def __str__(self) -> str:
        return _label(self.uri, (self.inner,) if self.inner else ())

    @property
    def name(self) -> str:
        return posixpath.basename(self.inner) or file_name(self.uri)

    def sibling(self, name: str) -> "Member":
        if self.inner:
            return Member(self.uri, posixpath.join(posixpath.dirname(self.inner), name))
        return Member(posixpath.join(posixpath.dirname(redact(self.uri)), name))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if not self.inner:
            with files.open_bytes(self.uri) as stream:
                yield stream
            return
        path = self.inner
        for _ in range(_MAX_LINKS_IN_A_ROW):
            with _reading(InputFile(self.uri, None, ""), (path,), SkipRules()), _open(self.uri) as stream:
                found = _entries(stream, self.uri, ())
                if (entry := next((entry for entry in found if entry.path == path), None)) is None:
                    break
                if entry.link is None:
                    with entry.open() as inner:
                        yield inner if inner.seekable() else io.BytesIO(inner.read())  # NumPy seeks
                    return
                path = entry.link
        raise UserError(f"Cannot read {self}: there is no such file")


def members(location: str) -> list[Member]:
    """Every file at a location, with archives looked into. A file on the web is first copied to the cache."""
    listing = walk([local_copy(location) if is_web(location) else location])
    found = []
    # Two names of one file are two members: a link may give two periods the same vocabulary.
    for file in sorted({*listing.files, *(other for _, other in listing.repeats)}, key=lambda file: file.uri):
        if is_archive(file.uri):
            packed = contents(file, SkipRules(), nested=False)
            paths = {inner.paths[0] for inner in packed.files} | {link[0] for link in packed.links}
            found += [Member(file.uri, path) for path in sorted(paths)]
        else:
            found.append(Member(file.uri))
    return found
