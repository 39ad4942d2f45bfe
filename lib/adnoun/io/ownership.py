"""Which files are adnoun's own. It deletes or replaces no others, and never reads its own as sources.

A folder's name shows nothing, so each file must show for itself that adnoun wrote it:

- An export, figure or report has a hidden record beside it, with its name, size and digest.
- A table's data file has a random name, lies in a folder named after an output's key, and is Parquet.
- A workspace's marker and its leases are known by their place and their content.
"""

import hashlib
import io
import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from fsspec import AbstractFileSystem

MARKER = "adnoun.json"
LEASES = "lease"
# Holds its table's name, so that a copy of the table under another name is known as the user's.
TABLE_MARKER = ".adnoun-table"
DELTA_LOG = "_delta_log"
# The columns that each ledger has had since the first release.
LEDGER_COLUMNS = {
    "runs": {"run_id", "name", "command", "status", "started", "ended", "settings", "outputs"},
    "outputs": {"key", "step", "created", "details"},
}
# The tables of release 0.1.0, which wrote no TABLE_MARKER.
UNMARKED_TABLES = {
    *("pairs", "totals", "counts", "sentences", "vectors", "surprise", "surprise_correlations"),
    *("scores", "noun_scores", "predictions", "periods", "pooled", "intervals", "controls", "coverage"),
    *("bandwidths", "by_frequency", "mechanisms", "novel_pairs", "adjective_sets"),
    *("comparison", "calibration"),
    *("usages", "sentence_senses", "phrases", "senses", "phrase_models", "idiom_words", "idiom_scores"),
}

_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PARQUET = rf"(part-\d+-{_UUID}[-.]c\d+(\.\w+)?|{_UUID})\.parquet"
# deltalake adds #1 while it writes, and Hadoop keeps a checksum beside each file.
_DATA_FILE = re.compile(rf"{_PARQUET}(#\d+)?|\.{_PARQUET}\.crc")
_KEY_FOLDER = re.compile(r"output=[0-9a-f]{20}(-[\w-]+)?")
_RECORD = re.compile(r"\.adnoun-[0-9a-f]{16}\.json")
_SCRATCH = re.compile(r"\.adnoun-[0-9a-f]{16}\.partial")
_MLFLOW = re.compile(r"mlflow\.db(-journal|-wal|-shm)?|\.mlflow-\w{8}")
_LEASE = re.compile(rb'\{"host": "[^"]*", "pid": \d+(, "released": true)?\}')
_SMALL = 4096


class FileDigest(NamedTuple):
    """A file's size and hash, which tell its bytes from any other's."""

    size: int
    sha256: str


def own_entries(fs: AbstractFileSystem, folder: str, names: Collection[str]) -> set[str]:
    """Of the names in a folder, the files and whole subfolders that are adnoun's.

    A subfolder that may also hold a user's files, such as a table's, is not among them: ask again inside
    it. An ordinary folder costs no call to the file system.
    """
    folder = folder.rstrip("/")
    parent, _, place = folder.rpartition("/")
    own = _recorded_entries(fs, folder, names)
    if MARKER in names and _is_workspace(fs, folder):
        own |= {MARKER, *filter(_MLFLOW.fullmatch, names)}
        own |= {name for name in names if _is_unrecorded_report(fs, folder, name)}
    if _KEY_FOLDER.fullmatch(place):
        own |= set(filter(_DATA_FILE.fullmatch, names))
    elif TABLE_MARKER in names or (DELTA_LOG in names and any(map(_KEY_FOLDER.fullmatch, names))):
        own |= {TABLE_MARKER, DELTA_LOG}.intersection(names)
    if place in (LEASES, "mlflow-artifacts", *LEDGER_COLUMNS, *UNMARKED_TABLES) and _is_workspace(fs, parent):
        own |= {name for name in names if _is_workspace_entry(fs, f"{folder}/{name}", place, name)}
    return own


def is_workspace_file(fs: AbstractFileSystem, path: str) -> bool:
    """Whether this is a file that a workspace needs, such as a table's data or log."""
    folder, _, name = path.rpartition("/")
    is_own = DELTA_LOG in folder.split("/") or name in own_entries(fs, folder, [name, MARKER])
    return is_own and not _is_unrecorded_report(fs, folder, name)


def _is_workspace(fs: AbstractFileSystem, folder: str) -> bool:
    marker = _small_json(fs, f"{folder}/{MARKER}")
    return isinstance(marker.get("format"), int)


def _is_workspace_entry(fs: AbstractFileSystem, path: str, place: str, name: str) -> bool:
    if place == LEASES:
        return name.isdigit() and could_be_lease(first_bytes(fs, path))
    if place == "mlflow-artifacts":
        return bool(re.fullmatch(r"[0-9a-f]{32}|adnoun\.db(-journal|-wal|-shm)?|\.mlflow-\w{8}", name))
    if place in LEDGER_COLUMNS and _DATA_FILE.fullmatch(name):
        columns = _parquet_columns(fs, path)
        return columns is None or columns >= LEDGER_COLUMNS[place]
    return name == DELTA_LOG


def _is_unrecorded_report(fs: AbstractFileSystem, folder: str, name: str) -> bool:
    """Whether this looks like a report of release 0.1.0, which kept no record of those it wrote."""
    is_named_so = name.startswith("report-") and name.endswith(".html")
    return is_named_so and " · adnoun</title>".encode() in (first_bytes(fs, f"{folder}/{name}") or b"")


def is_lease(content: bytes | None) -> bool:
    return bool(content and _LEASE.fullmatch(content))


def could_be_lease(content: bytes | None) -> bool:
    """Whether these bytes are a lease, a half-written one, or one that release 0.1.0 has given up."""
    if content is None:
        return False
    start, written = b'{"host": "', content.rstrip(b"\0")  # a power cut can leave zeros
    is_unfinished = start.startswith(written) or (written.startswith(start) and b"}" not in written)
    return is_unfinished or written == b"{}" or is_lease(written)


def is_key_folder(name: str, table: str) -> bool:
    """Whether adnoun names folders of this table so: a key, then perhaps an attempt and the table."""
    return bool(re.fullmatch(rf"output=[0-9a-f]{{20}}(-[0-9a-f]{{6}})?(-{re.escape(table)})?", name))


def is_data_file(fs: AbstractFileSystem, path: str, columns: Collection[str] | None) -> bool:
    """Whether a file in an output's folder is one of ours, whole or cut short, with only these columns."""
    name = path.rpartition("/")[2]
    if not _DATA_FILE.fullmatch(name) or (start := first_bytes(fs, path, 4)) is None:
        return False
    if name.endswith(".crc"):
        return b"crc\0".startswith(start)
    if not b"PAR1".startswith(start):
        return False
    found = _parquet_columns(fs, path)
    return found is None or columns is None or found <= set(columns)


def _parquet_columns(fs: AbstractFileSystem, path: str) -> set[str] | None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with suppress(OSError, pa.ArrowException), fs.open(path, "rb") as file:
        return set(pq.read_schema(file).names)
    return None


def content_of(fs: AbstractFileSystem, path: str) -> FileDigest:
    with fs.open(path, "rb") as file:
        digest = hashlib.file_digest(file, "sha256")
        return FileDigest(file.seek(0, io.SEEK_END), digest.hexdigest())


def record_path(path: str) -> str:
    """Where the record of a saved file lies. Each has its own, so two commands can save at once."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/.adnoun-{hashlib.sha256(name.encode(errors='surrogateescape')).hexdigest()[:16]}.json"


def record_text(path: str, contents: Collection[FileDigest]) -> bytes:
    """The record which says that adnoun wrote each of these contents under this name."""
    written = [content._asdict() for content in contents]
    return json.dumps({"name": path.rpartition("/")[2], "written": written}).encode()


def own_content(fs: AbstractFileSystem, path: str) -> FileDigest | None:
    """The content of an export, figure or report, if it can be shown that adnoun wrote those very bytes."""
    if recorded := _recorded_content(fs, path):
        return recorded
    folder, _, name = path.rpartition("/")
    if _is_unrecorded_report(fs, folder, name):
        content, artifacts = content_of(fs, path), f"{folder}/mlflow-artifacts"
        copies = (copy for copy in fs.find(artifacts) if copy.endswith(f"/artifacts/{name}"))
        if any(content_of(fs, copy) == content for copy in copies):
            return content
    return None


def _recorded_content(fs: AbstractFileSystem, path: str) -> FileDigest | None:
    with suppress(OSError, KeyError, TypeError):
        written = [FileDigest(**each) for each in _small_json(fs, record_path(path))["written"]]
        if fs.size(path) in [each.size for each in written] and (found := content_of(fs, path)) in written:
            return found
    return None


def _recorded_entries(fs: AbstractFileSystem, folder: str, names: Collection[str]) -> set[str]:
    hidden = [name for name in names if name.startswith(".adnoun-")]
    records = set(filter(_RECORD.fullmatch, hidden))
    own = records.union(filter(_SCRATCH.fullmatch, hidden))
    for name in names if records else ():
        path = f"{folder}/{name}"
        if record_path(path).rpartition("/")[2] in records and _recorded_content(fs, path):
            own.add(name)
    return own


def first_bytes(fs: AbstractFileSystem, path: str, count: int = _SMALL) -> bytes | None:
    """The start of a file, or None if there is no file to read."""
    with suppress(OSError):
        if fs.isfile(path):
            with fs.open(path, "rb", block_size=count) as file:
                return bytes(file.read(count))
    return None


def _small_json(fs: AbstractFileSystem, path: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(first_bytes(fs, path) or b""), dict):
            return value
    return {}
