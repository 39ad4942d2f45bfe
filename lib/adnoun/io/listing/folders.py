"""What a folder holds, told in the same way for a disk and for an object store."""

import errno
import os
import stat
from collections import defaultdict
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any, NamedTuple

from fsspec import AbstractFileSystem

from adnoun.core.urls import is_remote
from adnoun.io.files import filesystem
from adnoun.io.ownership import own_entries

_VERSION_FIELDS = ("ETag", "etag", "md5Hash", "mtime", "Last-Modified", "LastModified")
_READABLE_BY_ALL = 0o444
SPECIAL_FILE = ("it is a pipe, a socket or a device, not a file", "Put a file in its place")


class Item(NamedTuple):
    """A file or a folder. All its names share its `identity`. `fault` is what is wrong, and the cure."""

    name: str
    identity: Hashable
    is_folder: bool = False
    size: int | None = None
    version: str = ""
    is_link: bool = False
    fault: tuple[str, str] | None = None


class Folders:
    """The folders of an object store, which has no links."""

    def __init__(self, fs: AbstractFileSystem) -> None:
        self._fs = fs
        self._tree: dict[str, dict[tuple[str, bool], Item]] = defaultdict(dict)

    def uri(self, path: str) -> str:
        return self._fs.unstrip_protocol(path)

    def exists(self, path: str) -> bool:
        return self._fs.exists(path)

    def item(self, path: str) -> Item:
        """What is at a path. Raises FileNotFoundError if nothing is."""
        return self._described(path, self._fs.info(path))

    def prepare(self, root: str, depth: int | None) -> None:
        """Get ready for `items` of the folders down to this depth. One listing saves a request for each."""
        for path, info in self._fs.find(
            root, maxdepth=depth, withdirs=depth is not None, detail=True
        ).items():
            # A key that ends with a slash only marks a folder.
            item = self._described(path.rstrip("/"), {"type": "directory"} if path.endswith("/") else info)
            path = path.rstrip("/")
            while len(path) > len(root):
                path = path.rpartition("/")[0]
                is_known = path in self._tree
                self._tree[path][item.name, item.is_folder] = item
                if is_known:
                    break
                item = self._described(path, {"type": "directory"})

    def items(self, folder: str) -> list[Item]:
        """What a folder holds, in the order of the names."""
        return [item for _, item in sorted(self._tree[folder.rstrip("/")].items())]

    def ours(self, folder: str, names: Collection[str]) -> Collection[str]:
        """Those of a folder's names that adnoun wrote."""
        return own_entries(self._fs, folder, names)

    def holders(self, folder: str) -> frozenset[Hashable]:
        """The identities of a folder and of those around it. A link to one of them is a loop."""
        return frozenset()

    def _described(self, path: str, info: dict[str, Any]) -> Item:
        version = next((str(info[field]) for field in _VERSION_FIELDS if info.get(field)), "")
        is_folder = info["type"] == "directory"
        return Item(
            path.rpartition("/")[2], (self.uri(path), is_folder), is_folder, info.get("size"), version
        )


class LocalFolders(Folders):
    """The folders of this machine, read with one `stat` for each file."""

    def uri(self, path: str) -> str:
        return path

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def item(self, path: str) -> Item:
        return _local_item(path, os.path.basename(path), stat.S_ISLNK(os.lstat(path).st_mode))

    def prepare(self, root: str, depth: int | None) -> None:
        pass

    def items(self, folder: str) -> list[Item]:
        with os.scandir(folder) as entries:
            return sorted(_local_item(entry.path, entry.name, entry.is_symlink()) for entry in entries)

    def holders(self, folder: str) -> frozenset[Hashable]:
        real = Path(folder).resolve()
        return frozenset(self.item(str(path)).identity for path in (real, *real.parents))


def folders_of(location: str) -> tuple[Folders, str]:
    """The folders among which a location lies, and its path there."""
    fs, path = filesystem(location)
    return Folders(fs) if is_remote(location) else LocalFolders(fs), path


def _local_item(path: str, name: str, is_link: bool) -> Item:
    try:
        status = os.stat(path)
    except OSError as error:
        fault = (str(error.strerror), "Make it readable")
        if is_link and error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            end = "leads round in a circle" if error.errno == errno.ELOOP else "does not exist"
            fault = (f"it is a link to {os.readlink(path)}, which {end}", "Mend or remove the link")
        return Item(name, path, is_link=is_link, fault=fault)
    mode = status.st_mode
    # Some network drives number no files.
    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
    if stat.S_ISDIR(mode):
        return Item(name, identity, True, is_link=is_link)
    if not stat.S_ISREG(mode):
        return Item(name, identity, fault=SPECIAL_FILE)
    if mode & _READABLE_BY_ALL != _READABLE_BY_ALL and not os.access(path, os.R_OK):
        return Item(name, identity, fault=(os.strerror(errno.EACCES), "Make it readable"))
    return Item(name, identity, False, status.st_size, str(status.st_mtime), is_link)
