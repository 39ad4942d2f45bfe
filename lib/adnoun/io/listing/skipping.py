"""Which files of a folder or an archive are no sources, and how the user is told of them."""

import glob
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import translate
from functools import cached_property

from adnoun.core.errors import UserError
from adnoun.core.wording import some
from adnoun.io.ownership import MARKER

_NAMED_IN_A_NOTE = 10
# What operating systems, editors and Python leave in people's folders.
_SYSTEM = re.compile(
    r"\.ds_store|(eh)?thumbs\.db|desktop\.ini|__macosx|__pycache__|icon\r|\$recycle\.bin|lost\+found|@eadir"
    r"|system volume information|\.(spotlight-v100|trashes|fseventsd|localized|directory)|_success"
    r"|(\._|~\$|\.~lock\.|\.#).*|~wr\w+\.tmp|.*(_\$folder\$|:zone\.identifier)",
    re.IGNORECASE,
)
# A title may start with an ellipsis.
_HIDDEN = re.compile(r"\.[^. ]")
_UNDECODED = re.compile("[\udc80-\udcff]+")


class Reason(StrEnum):
    """Why a file or a folder was left out."""

    SYSTEM = "system"
    HIDDEN = "hidden"
    EXCLUDED = "excluded"
    OURS = "ours"
    STUDY = "study"
    REPEATED = "repeated"
    LOOP = "loop"
    UNOPENED = "unopened"


_NOTES = {
    Reason.HIDDEN: "Hidden files and folders, left out",
    Reason.EXCLUDED: "Files and folders left out by corpus.exclude",
    Reason.OURS: "Files and folders that adnoun wrote, left out",
    Reason.STUDY: "Settings, programs and files that other settings name, left out",
    Reason.REPEATED: "Further names of files or folders that are read once",
    Reason.LOOP: "Links to a folder that holds them, not followed",
    Reason.UNOPENED: "Folders that a pattern matches, left out (end it with /** to read them)",
}


@dataclass(frozen=True)
class Skipped:
    """A file that was left out, or a folder if `name` ends with a slash."""

    name: str
    reason: Reason


@dataclass(frozen=True)
class SkipRules:
    """What to leave out besides hidden and system files. Patterns match a name or a path, in either case.

    `setting` is where users add patterns to `exclude`, if they can. `exclude_files` and `study_files` match
    no folder.
    """

    exclude: tuple[str, ...] = ()
    exclude_files: tuple[str, ...] = ()
    study_files: tuple[str, ...] = ()
    setting: str = ""

    def reason(self, path: str, is_folder: bool = False, allow_hidden: bool = False) -> Reason | None:
        """Why the file or folder at this path is left out, or None if it is to be read."""
        name = path.rpartition("/")[2]
        if _SYSTEM.fullmatch(name):
            return Reason.SYSTEM
        if not allow_hidden and _HIDDEN.match(name):
            return Reason.HIDDEN
        patterns = self._folder_patterns if is_folder else self._file_patterns
        if patterns:
            path = _folded(path)
            name = path.rpartition("/")[2]
            for pattern, reason in patterns:
                if pattern.match(name) or pattern.match(path):
                    return reason
                if is_folder and (pattern.match(f"{name}/") or pattern.match(f"{path}/")):
                    return reason
        return None

    def refusal(self, label: str, path: str, cause: str, cure: str) -> UserError:
        """The error for a file that cannot be read, with the pattern that would leave it out."""
        other = f', or add "{path}" to {self.setting}' if self.setting and path else ""
        return UserError(readable(f"Cannot read {label}: {cause}. {cure}{other}."))

    @cached_property
    def _folder_patterns(self) -> list[tuple[re.Pattern[str], Reason]]:
        return _compiled(self.exclude, Reason.EXCLUDED)

    @cached_property
    def _file_patterns(self) -> list[tuple[re.Pattern[str], Reason]]:
        excluded = _compiled(self.exclude + self.exclude_files, Reason.EXCLUDED)
        return excluded + _compiled(self.study_files, Reason.STUDY)


def _compiled(patterns: tuple[str, ...], reason: Reason) -> list[tuple[re.Pattern[str], Reason]]:
    # A pattern also stands for the name that it spells, brackets and all.
    folded = [_folded(pattern).removeprefix("./") for pattern in patterns]
    spelt = [pattern.replace("[", glob.escape("[")) for pattern in folded]
    either = "|".join(map(translate, dict.fromkeys(folded + spelt)))
    return [(re.compile(either), reason)] if patterns else []


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def readable(name: str) -> str:
    """A file's name as text that can be stored. Bytes that are not UTF-8 are read as Windows-1252."""
    if name.isascii():
        return name
    return _UNDECODED.sub(
        lambda odd: odd[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"), name
    )


def notes_on(skipped: Iterable[Skipped]) -> list[str]:
    """For each reason, a sentence that counts and names what was left out."""
    names = defaultdict(list)
    for item in skipped:
        names[item.reason].append(item.name)
    for marker in [name for name in names[Reason.OURS] if name.rpartition("/")[2] == MARKER]:
        folder = marker.removesuffix(MARKER)
        others = [name for name in names[Reason.OURS] if not name.startswith(folder)]
        names[Reason.OURS] = [*others, f"the workspace in {folder or './'}"]
    return [
        f"{text}: {len(names[reason]):,} ({some(names[reason], _NAMED_IN_A_NOTE)})."
        for reason, text in _NOTES.items()
        if names[reason]
    ]
