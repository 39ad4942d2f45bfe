"""The web as a file system that can only be read."""

import errno
import io
from typing import IO, Any, NoReturn

from fsspec import AbstractFileSystem

from adnoun.core.urls import redact
from adnoun.io.web.retries import RetryPolicy
from adnoun.io.web.transfer import Missing, Transfer

_BUFFER_BYTES = 1 << 16


class WebFileSystem(AbstractFileSystem):
    """A path is a whole URL and names one file, which is read by a `Transfer`."""

    protocol = ("http", "https")

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        with Transfer(path, RetryPolicy()) as file:
            try:
                file.describe()
            except Missing:
                raise FileNotFoundError(errno.ENOENT, "there is no such file", redact(path)) from None
            return {"name": path, "type": "file", "size": file.size, "ETag": file.version}

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[Any]:
        return [self.info(path) if detail else path]

    def _open(self, path: str, mode: str = "rb", **_: Any) -> IO[bytes]:
        if mode != "rb":
            self._refuse_writing()
        return io.BufferedReader(Transfer(path, RetryPolicy()), _BUFFER_BYTES)

    def _refuse_writing(self, *_: Any, **__: Any) -> NoReturn:
        raise PermissionError(errno.EROFS, "a web address can only be read. Name a local path or s3://...")

    mkdir = makedirs = rm_file = _refuse_writing
