"""One writer at a time, on any file system that can create a file exclusively.

A lease is a numbered file in `lease/`, renewed while its holder lives. The highest number holds the
workspace. To take over from a dead holder is to create the next number, which only one process can do.
A user's own files in that folder are passed over, even if their names are numbers.
"""

import json
import os
import re
import socket
import threading
import time
from contextlib import suppress
from typing import Self

import psutil

from adnoun.core.accidents import explaining_os_errors
from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.io.ownership import LEASES, could_be_lease, first_bytes, is_lease
from adnoun.workspace.store import TableStore

RENEW_SECONDS = 10
EXPIRY_SECONDS = 90
# Writing a lease takes an instant, so one that stays half written for this long has lost its writer.
_WRITING_SECONDS = 1


class Lease:
    """A context manager that holds a workspace for writing."""

    def __init__(self, store: TableStore) -> None:
        self._store, self._fs = store, store.fs
        self._folder = f"{store.root}/{LEASES}"
        self._holder = {"host": socket.gethostname(), "pid": os.getpid()}
        self._released = threading.Event()
        self._renewal = threading.Thread(target=self._renew, daemon=True)
        self._number = 0

    def __enter__(self) -> Self:
        cure = "Make the workspace writable, or use another."
        with explaining_os_errors(f"Cannot write {self._store.location(LEASES)}", cure):
            self._take()
        self._renewal.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._renewal.join()
        # The file stays, so that numbers only ever rise.
        try:
            self._fs.pipe_file(self._path(self._number), self._text(released=True))
        except OSError:
            self._remove(self._number)

    def require_free(self) -> None:
        """Stop if the workspace is being written. Writes nothing."""
        self._require_free(self._numbers())

    def check(self) -> None:
        """Stop if another run took over while this one was suspended or cut off."""
        if not self._is_highest():
            place = redact(self._store.uri)
            raise UserError(f"Another run took over {place} while this one was stalled. Run again.")

    def _take(self) -> None:
        self._fs.makedirs(self._folder, exist_ok=True)
        earlier = self._numbers()
        self._require_free(earlier)
        self._number = max(earlier, default=0) + 1
        try:
            with self._fs.open(self._path(self._number), "xb") as file:
                file.write(self._text())
        except FileExistsError:
            raise self._busy("a run that has just started") from None
        except OSError:  # a full disk must not leave an ownerless lease
            self._remove(self._number)
            raise
        if not self._is_highest():
            self._remove(self._number)
            raise self._busy("a run that has just started")
        for number in earlier:
            if is_lease(self._content(number)):
                self._remove(number)

    def _require_free(self, numbers: list[int]) -> None:
        for number in reversed(numbers):
            try:
                content = self._settled_content(number)
                if content is None or not is_lease(content):
                    continue
                holder, age = json.loads(content), self._age(number)
            except FileNotFoundError:
                raise self._busy("a run that has just started") from None
            has_died = holder["host"] == socket.gethostname() and not _is_running(holder["pid"])
            if holder.get("released") or has_died or age > EXPIRY_SECONDS:
                return
            raise self._busy(f"process {holder['pid']} on {holder['host']}")

    def _settled_content(self, number: int) -> bytes | None:
        content = self._content(number)
        if could_be_lease(content) and not is_lease(content) and content != b"{}":
            time.sleep(min(_WRITING_SECONDS, max(0, _WRITING_SECONDS - self._age(number))))
            return self._content(number)
        return content

    def _is_highest(self) -> bool:
        numbers = self._numbers()
        later = (number for number in numbers if number > self._number)
        return self._number in numbers and not any(is_lease(self._content(number)) for number in later)

    def _renew(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            with suppress(OSError):
                # Rewriting a local file would empty it for a moment, or for good on a full disk.
                if self._store.is_local:
                    os.utime(self._path(self._number))
                else:
                    self._fs.pipe_file(self._path(self._number), self._text())

    def _text(self, **more: bool) -> bytes:
        return json.dumps(self._holder | more).encode()

    def _content(self, number: int) -> bytes | None:
        return first_bytes(self._fs, self._path(number))

    def _age(self, number: int) -> float:
        return time.time() - self._fs.modified(self._path(number)).timestamp()

    def _busy(self, holder: str) -> UserError:
        return UserError(
            f"The workspace {redact(self._store.uri)} is being written by {holder}. "
            "Wait for it to end, or use another workspace. "
            f"If it has died, the workspace is free within {EXPIRY_SECONDS} seconds."
        )

    def _numbers(self) -> list[int]:
        with suppress(FileNotFoundError):
            names = (path.rsplit("/", 1)[1] for path in self._fs.ls(self._folder, detail=False))
            return sorted(int(name) for name in names if re.fullmatch("[1-9][0-9]*", name))
        return []

    def _path(self, number: int) -> str:
        return f"{self._folder}/{number}"

    def _remove(self, number: int) -> None:
        with suppress(OSError):
            self._fs.rm_file(self._path(number))


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
