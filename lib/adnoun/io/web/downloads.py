"""Copies of remote files, kept in the cache so that a later run needs no network."""

from collections.abc import Callable

from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import is_remote
from adnoun.io.cache import fetched_path, fetched_version, fetched_version_path, is_fetched
from adnoun.io.web.retries import RetryPolicy
from adnoun.io.web.transfer import Transfer


def local_copy(uri: str) -> str:
    """A path on this machine for a file. One on the web is downloaded once; `adnoun fetch` renews it."""
    if not is_remote(uri):
        return uri
    if not is_fetched(uri):
        download(uri, RetryPolicy())
    return str(fetched_path(uri))


def download(uri: str, retry_policy: RetryPolicy, advance: Callable[[int], None] = lambda size: None) -> bool:
    """Copy a file to `fetched_path`, carrying on from an earlier attempt. False if the copy was current.

    `advance` is told of every byte of the file, those already there included.
    """
    from filelock import FileLock

    remote = Transfer(uri, retry_policy).describe()
    copy = fetched_path(uri)
    copy.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(copy.with_name(".lock")), remote:
        # Of a file with neither size nor version, no earlier bytes are known to be current.
        is_known = remote.size is not None or bool(remote.version)
        is_same = is_known and copy.exists() and fetched_version(uri) == remote.version
        if is_same and remote.size in (None, copy.stat().st_size):
            advance(copy.stat().st_size)
            return False
        # With the version in its name, the bytes of an older one are never continued.
        partial = copy.with_name(f".{fingerprint(remote.size, remote.version)}.part")
        with partial.open("ab" if is_known else "wb") as file:
            remote.position = file.tell()
            advance(remote.position)
            while block := remote.read(1 << 20):
                file.write(block)
                advance(len(block))
        partial.replace(copy)
        fetched_version_path(uri).write_text(remote.version, "utf-8")
        for older in copy.parent.glob(".*.part"):
            older.unlink()
    return True
