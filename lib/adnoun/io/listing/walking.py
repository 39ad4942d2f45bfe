"""Finding the files that paths, folders, globs and URLs name.

Every file is listed, or recorded as skipped, or stops the walk with a message. `skipping` has the rules,
which archives share, and `folders` reads a folder on a disk or in an object store.
"""

import glob
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from adnoun.core.errors import UserError
from adnoun.core.urls import file_name, is_web, redact
from adnoun.io.cache import fetched_path, fetched_version, is_fetched
from adnoun.io.listing.folders import Folders, Item, folders_of
from adnoun.io.listing.skipping import Reason, Skipped, SkipRules, notes_on, readable
from adnoun.io.web.retries import RetryPolicy
from adnoun.io.web.transfer import Transfer

_ESCAPED = re.compile(r"\[([\[*?])\]")


@dataclass(frozen=True)
class InputFile:
    """A file to read. `version` is its time of change or its ETag.

    `name` is its path below the folder that the settings name, or its own name if they name the file.
    """

    uri: str
    size: int | None
    version: str
    name: str = ""


@dataclass
class FileListing:
    """What a walk found. `files` has each file once, and `outright` the URIs of those named by path.

    `repeats` pairs a file of `files` with each further finding of it: by a link, or by a second location,
    in which case the two URIs may be equal. These are in `skipped` too.
    """

    files: list[InputFile] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    repeats: list[tuple[InputFile, InputFile]] = field(default_factory=list)
    outright: set[str] = field(default_factory=set)


def expand(locations: Iterable[str]) -> list[InputFile]:
    """The files that paths, folders, globs and URLs name, each once, in a stable order."""
    return walk(locations).files


def walk(
    locations: Iterable[str], rules: SkipRules | None = None, besides: Iterable[str] = ()
) -> FileListing:
    """The files that `expand` gives, and what was left out. A file named by its own path never is.

    `besides` are the locations of the study's other inputs, which may lie among these.
    """
    unwanted = {identity for location in besides for identity in _identities(location)}
    walks = [_Walk(location, rules or SkipRules(), unwanted) for location in locations]
    found = [finding for one in walks for finding in one.found]
    # A file goes by its own name rather than by a link's, since its name may date it.
    first = {finding.identity: finding for finding in reversed(found)}
    first |= {finding.identity: finding for finding in reversed(found) if not finding.is_linked}
    listing = FileListing(
        skipped=list(dict.fromkeys(skip for one in walks for key, skip in one.skipped if key not in first)),
        outright={first[one.found[0].identity].file.uri for one in walks if one.is_outright},
    )
    for finding in found:
        file, kept = finding.file, first[finding.identity]
        if kept is finding:
            listing.files.append(file)
        else:
            listing.repeats.append((kept.file, file))
            same = "named twice" if file.uri == kept.file.uri else f"the same file as {kept.file.name}"
            listing.skipped.append(Skipped(f"{file.name} is {same}", Reason.REPEATED))
    return listing


def _identities(location: str) -> list[Hashable]:
    """The identity of the file or folder at a location, or those of the files that it matches."""
    if not is_web(location):
        with suppress(OSError, UserError):  # the step that reads it will say what is wrong
            folders, path = folders_of(location)
            root, pattern = _split(folders, path)
            if pattern:
                return [finding.identity for finding in _Walk(location, SkipRules(), set()).found]
            return [folders.item(root).identity]
    return []


def _split(folders: Folders, path: str) -> tuple[str, list[str]]:
    """A path as the folder before its first wildcard, and the other parts. A name that exists has none."""
    parts = path.rstrip("/").split("/")
    for at, part in enumerate(parts):
        if glob.has_magic(part) and not folders.exists("/".join(parts[: at + 1])):
            plain = _ESCAPED.sub(r"\1", part)
            if glob.escape(plain) != part:
                return "/".join(parts[:at]) or "/", parts[at:]
            parts[at] = plain
    return "/".join(parts) or "/", []


@dataclass(slots=True)
class _Finding:
    file: InputFile
    identity: Hashable
    is_linked: bool = False


@dataclass(frozen=True)
class _Visit:
    """A folder to read. `places` are the parts of the pattern that its items may match."""

    path: str
    prefix: str
    places: frozenset[int]
    above: frozenset[Hashable]
    is_linked: bool = False


class _Walk:
    """The files of one location, in the order of their names, and what was skipped, by its identity."""

    def __init__(self, location: str, rules: SkipRules, unwanted: set[Hashable]) -> None:
        self.found: list[_Finding] = []
        self.skipped: list[tuple[Hashable, Skipped]] = []
        self.is_outright = is_web(location)
        self._rules, self._unwanted = rules, unwanted
        if is_web(location):
            self.found.append(_Finding(_web_file(location), location))
            return
        try:
            self._start(location)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise UserError(readable(f"Cannot read {redact(location)}: {_cause(error)}.")) from None
        if not self.found:
            why = notes_on(skip for _, skip in self.skipped) or ["Paths are relative to the settings file."]
            raise UserError(readable(f"No file at {redact(location)}. {' '.join(why)}"))
        self.found.sort(key=lambda finding: finding.file.uri)

    def _start(self, location: str) -> None:
        self._folders, path = folders_of(location)
        root, pattern = _split(self._folders, path)
        item = self._folders.item(root)
        if item.fault or not (item.is_folder or pattern):
            self.is_outright = True
            self._add(item, root, readable(item.name), is_linked=False)
            return
        pattern = pattern or ["**"]
        self._pattern = [*pattern, "*"] if pattern[-1] == "**" else pattern
        self._folders.prepare(root, None if "**" in pattern else len(pattern))
        self._visits: Counter[Hashable] = Counter()
        waiting = [_Visit(root, "", self._reach({0}), self._folders.holders(root))]
        while waiting:
            waiting += reversed(list(self._read(waiting.pop())))

    def _reach(self, places: set[int]) -> frozenset[int]:
        """These places in the pattern, and each that follows a `**`, which may stand for no folder."""
        for at, part in enumerate(self._pattern):
            if at in places and part == "**":
                places.add(at + 1)
        return frozenset(places)

    def _read(self, visit: _Visit) -> Iterator[_Visit]:
        """Take a folder's files, and yield the folders in it that must be read too."""
        try:
            items = self._folders.items(visit.path)
        except OSError as error:
            label, cure = self._label(visit.path), "Make the folder readable"
            raise self._rules.refusal(label, visit.prefix.rstrip("/"), _cause(error), cure) from None
        names = {item.name for item in items}
        ours = self._folders.ours(visit.path, names)
        last = len(self._pattern) - 1
        parts = [(at, self._pattern[at]) for at in visit.places]
        deeper = {at for at, part in parts if part == "**"}
        parts = [(at, part) for at, part in parts if part != "**"]
        base = visit.path.rstrip("/")
        for item in items:
            matched = [at for at, part in parts if _matches(item.name, part, names)]
            # Nobody can tell whether a broken link stands for a folder.
            may_hold = item.is_folder or (item.is_link and item.fault)
            onward = deeper | {at + 1 for at in matched if at < last} if may_hold else None
            if not onward and last not in matched:
                continue
            name, path = visit.prefix + readable(item.name), f"{base}/{item.name}"
            is_asked_for = item.name[0] == "." and any(self._pattern[at][0] == "." for at in matched)
            reason = self._rules.reason(name, item.is_folder, is_asked_for)
            if reason is None and item.fault:
                reason = self._rules.reason(name, True, is_asked_for)
            if item.name in ours:
                reason = Reason.SYSTEM if reason in (Reason.SYSTEM, Reason.HIDDEN) else Reason.OURS
            elif reason is None and item.identity in self._unwanted:
                reason = Reason.STUDY
            elif reason is None and item.is_folder:
                reason = self._reason_to_pass(item, visit, frozenset(onward or ()))
            is_linked = visit.is_linked or item.is_link
            if reason:
                if reason != Reason.SYSTEM:
                    self.skipped.append((item.identity, Skipped(name + "/" * item.is_folder, reason)))
            elif item.is_folder and onward:
                above = visit.above | (self._folders.holders(path) if item.is_link else {item.identity})
                yield _Visit(path, f"{name}/", self._reach(onward), above, is_linked)
            else:
                self._add(item, path, name, is_linked)

    def _reason_to_pass(self, folder: Item, visit: _Visit, onward: frozenset[int]) -> Reason | None:
        if not onward:
            return Reason.UNOPENED
        if folder.identity in visit.above:
            return Reason.LOOP
        if folder.is_link or visit.is_linked:
            # One visit by a link shows each file's second name. More could take exponential time.
            self._visits[folder.identity, onward] += 1
            if self._visits[folder.identity, onward] > 1:
                return Reason.REPEATED
        return None

    def _add(self, item: Item, path: str, name: str, is_linked: bool) -> None:
        if item.fault:
            raise self._rules.refusal(self._label(path), "" if self.is_outright else name, *item.fault)
        file = InputFile(self._folders.uri(path), item.size, item.version, name)
        self.found.append(_Finding(file, item.identity, is_linked or item.is_link))

    def _label(self, path: str) -> str:
        return redact(self._folders.uri(path))


def _matches(name: str, part: str, names: set[str]) -> bool:
    if part == "*":
        return True
    return name == part if part in names else fnmatchcase(name, part)


def _cause(error: OSError) -> str:
    return redact(error.strerror or str(error))


def _web_file(url: str) -> InputFile:
    name = file_name(url) or "index"
    if is_fetched(url):
        # A fetched copy has its original's version, so that fetching makes nothing stale.
        return InputFile(url, fetched_path(url).stat().st_size, fetched_version(url), name)
    remote = Transfer(url, RetryPolicy()).describe()
    return InputFile(url, remote.size, remote.version, name)
