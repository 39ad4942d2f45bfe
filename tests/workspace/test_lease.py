import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from adnoun.core.errors import UserError
from adnoun.workspace import Workspace
from adnoun.workspace.lease import EXPIRY_SECONDS, Lease

HOLD = """
import sys
from adnoun.workspace import Workspace
from adnoun.workspace.lease import Lease
with Lease(Workspace(sys.argv[1]).store):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def store(tmp_path):
    return Workspace(tmp_path, create=True).store


def test_a_second_writer_is_refused_until_the_first_dies(store):
    command = [sys.executable, "-c", HOLD, store.uri]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(UserError, match=f"being written by process {holder.pid}"), Lease(store):
            pass
        holder.kill()
    with Lease(store) as lease:
        lease.check()


def test_of_many_writers_at_once_one_gets_in(store):
    def attempt(_):
        try:
            return Lease(store).__enter__()
        except UserError:
            return None

    with ThreadPoolExecutor(8) as pool:
        [winner] = filter(None, pool.map(attempt, range(8)))
    winner.__exit__()


def test_a_silent_holder_elsewhere_expires_and_then_may_not_publish(store, tmp_path):
    with Lease(store) as stalled:
        file = tmp_path / "lease" / "1"
        file.write_text(json.dumps({"host": "elsewhere", "pid": 1}))
        with pytest.raises(UserError, match="on elsewhere"), Lease(store):
            pass
        os.utime(file, (0, time.time() - EXPIRY_SECONDS - 1))
        with Lease(store), pytest.raises(UserError, match="took over"):
            stalled.check()


@pytest.mark.parametrize(
    "content", [b"", b'{"ho', b'{"host": "here", "pid": 1', b"\0\0\0", b"{}", b"[1]", b'{"rent": 7}', b"\xff"]
)
def test_a_half_written_lease_or_a_users_file_neither_blocks_nor_is_changed(store, tmp_path, content):
    (tmp_path / "lease").mkdir()
    files = [tmp_path / "lease" / name for name in ("7", "007", "²")]
    for file in files:
        file.write_bytes(content)
        os.utime(file, (0, time.time() - 5))
    with Lease(store) as lease:
        files.append(tmp_path / "lease" / "99")
        files[-1].write_bytes(content)
        os.utime(files[-1], (0, time.time() - 5))
        lease.check()
        with pytest.raises(UserError, match="being written"), Lease(store):
            pass
    with Lease(store):
        assert [file.read_bytes() for file in files] == [content] * 4


def test_a_users_file_named_lease_stops_a_writer(store, tmp_path):
    (tmp_path / "lease").write_text("mine")
    with pytest.raises(UserError, match=r"Cannot write .*lease"), Lease(store):
        pass
