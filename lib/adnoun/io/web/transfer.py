"""Reading a file over connections that drop."""

import io
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any, TypeVar

from adnoun.core.errors import UserError
from adnoun.core.urls import checked_url, is_remote, is_web, redact, redact_error
from adnoun.io.stores import disk_or_store
from adnoun.io.web.retries import RetryPolicy

if TYPE_CHECKING:
    from adnoun.io.web.client import Download, HttpClient

_Result = TypeVar("_Result")
_BLOCK_BYTES = 1 << 20


class Missing(UserError):
    """There is no such file."""


class Unreachable(UserError):
    """The host never answered, so its other files are not worth waiting for."""


class Transfer(io.RawIOBase):
    """A file's bytes from `position` on. After a fault it carries on from the byte it had reached.

    `size` and `version` are known once it has connected, if the server gives them. If they change on the way,
    reading fails rather than join two files. To seek in a file whose server has no ranges or gives no size,
    it copies the file to the temporary folder, once.
    """

    def __init__(self, uri: str, retry_policy: RetryPolicy) -> None:
        self.position, self.version = 0, ""
        self.size: int | None = None
        self._retry_policy = retry_policy
        self._connection, self._resources = ExitStack(), ExitStack()
        self._receive: Callable[[int], bytes] | None = None
        self._received = 0  # the place in the file of the connection's next byte
        self._copy: IO[bytes] | None = None
        self._answered = self._has_read = self._has_sought = False
        self.uri = checked_url(uri)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self.size is None and self.describe().size is None:
            self._copy_whole()
        position = offset + (0, self.position, self.size or 0)[whence]
        if position < 0:
            raise OSError("cannot seek before the start of a file")
        self._has_sought |= position not in (0, self.position)
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._persist(lambda: self._read(len(buffer))) if len(buffer) else b""
        buffer[: len(data)] = data
        self.position += len(data)
        self._has_read = True
        return len(data)

    def describe(self) -> "Transfer":
        """Learn the size and version without reading the file."""
        self._disconnect()
        self._persist(lambda: self._adopt(self._client.describe()) if is_web(self.uri) else self._connect())
        self._disconnect()
        return self

    def close(self) -> None:
        self._disconnect()
        self._resources.close()
        super().close()

    @cached_property
    def _client(self) -> "HttpClient":
        from adnoun.io.web.client import HttpClient

        client = HttpClient(self.uri, self._retry_policy)
        self._resources.callback(client.close)
        return client

    def _disconnect(self) -> None:
        self._connection.close()
        self._receive = None

    def _persist(self, attempt: Callable[[], _Result]) -> _Result:
        """Try again after a stream breaks, by the policy with which the client retries requests."""
        retry = None
        while True:
            try:
                return attempt()
            except UserError:
                raise
            except Exception as error:  # each object store's client has exceptions of its own
                self._disconnect()
                retry = retry or self._retry_policy.retry()
                failure = self._failure(error, may_retry=bool(retry.total))
            # Raised out here, it does not carry the library's error, which may quote the URL.
            if failure:
                raise failure
            retry = retry.increment()
            retry.sleep()

    def _failure(self, error: Exception, may_retry: bool) -> UserError | None:
        """What to tell the user, unless another try may succeed."""
        from adnoun.io.web.client import NoAnswer, Refused

        name, cause = redact(self.uri), redact_error(_cause(error), self.uri)
        if isinstance(error, FileNotFoundError):
            return Missing(f"{name}: there is no such file.")
        if isinstance(error, Refused | PermissionError | IsADirectoryError) or not is_remote(self.uri):
            return UserError(f"Cannot read {name}: {cause}.")
        if may_retry and not isinstance(error, NoAnswer):
            return None
        kind = UserError if self._answered else Unreachable
        return kind(f"Cannot read {name}, with {self._retry_policy.retries} retries: {cause}.")

    def _read(self, limit: int) -> bytes:
        if self.size is not None and self.position >= self.size:
            return b""
        if not self._copy and not (self._receive and 0 <= self.position - self._received <= _BLOCK_BYTES):
            self._disconnect()
            self._connect()
            if self._received < self.position and self._has_sought:  # each seek would start from the top
                self._copy_whole()
        if self._copy:
            self._copy.seek(self.position)
            return self._copy.read(limit)
        while self._received < self.position:
            if not self._next(min(self.position - self._received, _BLOCK_BYTES)) and self._has_sought:
                return b""
        return self._next(limit)

    def _next(self, limit: int) -> bytes:
        assert self._receive is not None
        data = self._receive(limit)
        if not data and self._received < (self.size or (0 if self._has_sought else self.position)):
            raise ConnectionError(f"the stream ended early, at byte {self._received:,}")
        self._received += len(data)
        return data

    def _copy_whole(self) -> None:
        copy = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        position, self.position, self._has_sought = self.position, 0, False
        while block := self.read(_BLOCK_BYTES):
            try:
                copy.write(block)
            except OSError as error:
                raise UserError(
                    f"Cannot copy {redact(self.uri)} to {tempfile.gettempdir()}: {error.strerror}. "
                    "Set the environment variable TMPDIR to a folder on a larger disk."
                ) from None
        self._disconnect()
        self._copy, self.size, self.position = copy, self.position, position

    def _connect(self) -> None:
        if is_web(self.uri):
            self._adopt(self._client.get(self.position))
            return
        fs, path = disk_or_store(self.uri)
        stream = self._connection.enter_context(fs.open(path, "rb"))
        self._identify(stream.size, getattr(stream, "details", {}).get("ETag", ""))
        stream.seek(self.position)
        self._receive, self._received = stream.read, self.position

    def _adopt(self, download: "Download") -> None:
        self._connection.callback(download.close)
        self._identify(download.size, download.version)
        if download.start > self.position:
            raise ConnectionError("the server sent another part of the file than was asked for")
        self._receive, self._received = download.read, download.start

    def _identify(self, size: int | None, version: str) -> None:
        self._answered = True
        if not (self.position or self._has_read):
            self.size, self.version = size, version
        elif len({self.version, version} - {""}) > 1 or len({self.size, size} - {None}) > 1:
            raise UserError(f"{redact(self.uri)} changed while it was being read. Run again.")
        else:
            self.size, self.version = self.size or size, self.version or version


def _cause(error: BaseException) -> str:
    """The innermost reason. The outer ones only repeat the URL."""
    while inner := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = inner
    return str(error) or type(error).__name__
