"""Ids for the contents of input files, which stay the same when a study's folder is moved."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from adnoun.core.errors import UserError
from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import is_remote
from adnoun.io.cache import cache_folder
from adnoun.io.listing.walking import InputFile

# The driver does not read a larger file to its end, but goes by its size, its time and its two ends.
WHOLE_FILE_BYTES = 64 << 20
_END_BYTES = 1 << 20
# With fewer files and bytes than these, reading them again is as quick as looking their ids up.
_REMEMBERED_FILES, _REMEMBERED_BYTES = 1000, 16 << 20


def content_ids(files: Sequence[InputFile]) -> list[str]:
    """For each file, an id that changes when its bytes do. A remote file goes by its address and version."""
    local = [file for file in files if not is_remote(file.uri)]
    is_much = len(local) > _REMEMBERED_FILES or sum(file.size or 0 for file in local) > _REMEMBERED_BYTES
    memory = cache_folder() / "content-ids" / f"{fingerprint(local[0].uri)}.json" if is_much else None
    remembered = _read_memory(memory) if memory else {}
    found: dict[str, str] = {}
    ids = []
    for file in files:
        if is_remote(file.uri):
            # S3's ETag is a digest of the bytes, so the same object under another name has the same id.
            address = "" if file.uri.startswith("s3://") else file.uri
            ids.append(fingerprint(address, file.size, file.version))
            continue
        try:
            status = os.stat(file.uri)
            # Any write changes ctime, which no program can set back.
            stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            found[stamp] = remembered.get(stamp) or _digest(file.uri, status)
        except OSError as error:
            raise UserError(f"Cannot read {file.uri}: {error.strerror}.") from None
        ids.append(found[stamp])
    if memory and found != remembered:
        with suppress(OSError):  # it only saves time
            memory.parent.mkdir(exist_ok=True)
            memory.write_text(json.dumps(found))
    return ids


def _read_memory(path: Path) -> dict[str, str]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}


def _digest(path: str, status: os.stat_result) -> str:
    with open(path, "rb", buffering=0) as file:
        if status.st_size <= WHOLE_FILE_BYTES:
            return hashlib.sha256(file.readall()).hexdigest()[:20]
        start = file.read(_END_BYTES)
        file.seek(-_END_BYTES, os.SEEK_END)
        return fingerprint(
            status.st_size, status.st_mtime_ns, hashlib.sha256(start + file.readall()).hexdigest()
        )
