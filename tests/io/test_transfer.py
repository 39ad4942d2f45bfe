import base64
import gzip
import io
import logging
import random
import traceback
import zipfile
from pathlib import Path
from types import SimpleNamespace

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from adnoun.core.errors import UserError
from adnoun.io.cache import fetched_path
from adnoun.io.files import filesystem, open_bytes, open_text
from adnoun.io.web.downloads import download, local_copy
from adnoun.io.web.retries import RetryPolicy
from adnoun.io.web.transfer import Missing, Transfer, Unreachable
from support.servers import free_ports

DATA = random.Random(0).randbytes(100_000)
BRIEF = RetryPolicy(retries=2, timeout=0.5)


@pytest.fixture
def url(site):
    site.files["file"] = DATA
    return f"{site.url}/file"


def test_carries_on_from_the_byte_reached(site, url):
    site.faults["file"] = [503, "cut", "stall", 429, "cut"]
    assert Transfer(url, BRIEF).read() == DATA
    assert [start for _, _, start in site.requests] == [0, 0, 50_000, 75_000, 75_000, 87_500]


def test_a_server_without_ranges_or_head(site, url):
    site.honours_ranges = site.answers_head = False
    assert Transfer(url, BRIEF).describe().size == len(DATA)
    site.faults["file"] = ["cut", "cut"]
    assert Transfer(url, BRIEF).read() == DATA


def test_two_versions_are_never_joined(site, url):
    site.faults["file"] = ["cut", DATA[::-1]]
    with pytest.raises(UserError, match="changed while it was being read"):
        Transfer(url, BRIEF).read()


@pytest.mark.parametrize(
    ("status", "error", "message", "requests"),
    [(404, Missing, "no such file", 1), (403, UserError, "403", 1), (503, UserError, "2 retries.*503", 3)],
)
def test_only_transient_answers_are_retried(site, url, status, error, message, requests):
    site.faults["file"] = [status] * 9
    with pytest.raises(error, match=message):
        Transfer(url, BRIEF).read()
    assert len(site.requests) == requests


def test_an_unreachable_host_is_named_without_credentials():
    [port] = free_ports(1)
    with pytest.raises(Unreachable, match=rf"127\.0\.0\.1:{port}/file") as raised:
        Transfer(f"http://me:secret@127.0.0.1:{port}/file?token=secret", RetryPolicy(0)).read()
    assert "secret" not in str(raised.value)


def test_a_download_resumes_and_is_unseen_until_whole(site, url):
    site.faults["file"] = ["cut"]
    with pytest.raises(UserError):
        download(url, RetryPolicy(0))
    assert not fetched_path(url).exists()
    advanced = []
    assert download(url, BRIEF, advanced.append)
    assert fetched_path(url).read_bytes() == DATA
    assert site.requests[-1] == ("GET", "file", 50_000)
    assert sum(advanced) == len(DATA)


def test_a_download_is_renewed_only_when_its_original_changes(site, url):
    assert download(url, BRIEF)
    assert not download(url, BRIEF)
    site.files["file"], site.faults["file"] = DATA[::-1], ["cut"]
    with pytest.raises(UserError):
        download(url, RetryPolicy(0))
    site.files["file"] = DATA[1:] + b"!"
    assert download(url, BRIEF)
    assert fetched_path(url).read_bytes() == DATA[1:] + b"!"
    assert not list(fetched_path(url).parent.glob("*.part"))


def test_a_local_copy_needs_the_network_once(site, url):
    path = local_copy(url)
    site.files.clear()
    assert local_copy(url) == local_copy(path) == path
    assert Path(path).read_bytes() == DATA


def test_any_file_system_of_fsspec_is_read(site):
    fsspec.filesystem("memory").pipe_file("/transfer/file", DATA)
    assert Transfer("memory://transfer/file", BRIEF).read() == DATA
    assert Path(local_copy("memory://transfer/file")).read_bytes() == DATA
    with pytest.raises(Missing):
        Transfer("memory://transfer/other", BRIEF).describe()


SERVERS = [
    {},
    {"honours_ranges": False},
    {"honours_ranges": False, "answers_head": False, "gives_length": False},
    {"gives_length": False},
    {"compresses": True},
    {"compresses": True, "gives_length": False},
]


@pytest.fixture(params=SERVERS, ids=lambda habits: "-".join(habits) or "plain")
def any_site(site, request):
    vars(site).update(request.param)
    return site


def opened(url):
    fs, path = filesystem(url)
    return fs.open(path, "rb")


def test_any_server_can_be_read_at_any_place(any_site):
    any_site.files["file"] = data = random.Random(1).randbytes(3_000_000)
    chance = random.Random(2)
    with opened(f"{any_site.url}/file") as file:
        assert file.read(10) == data[:10]
        for start in [len(data) + 5, *chance.sample(range(len(data)), 20), 0]:
            file.seek(start)
            assert file.read(70_000) == data[start : start + 70_000]
        assert file.seek(-3, io.SEEK_END) == len(data) - 3
        assert file.read() == data[-3:]
    if not any_site.honours_ranges:
        assert len(any_site.requests) <= 4


def test_zip_parquet_and_gzip_from_any_server(any_site):
    table, parquet, archive = pa.table({"noun": ["air", "sea"]}), io.BytesIO(), io.BytesIO()
    pq.write_table(table, parquet)
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("one", DATA)
        members.writestr("two", DATA[::-1])
    any_site.files |= {"t": parquet.getvalue(), "z": archive.getvalue(), "a.gz": gzip.compress(b"old air")}
    with opened(f"{any_site.url}/t") as file:
        assert pq.read_table(file) == table
    with opened(f"{any_site.url}/z") as file, zipfile.ZipFile(file) as members:
        assert (members.read("two"), members.read("one")) == (DATA[::-1], DATA)
    with open_text(f"{any_site.url}/a.gz?token=1") as text:
        assert text.read() == "old air"


@pytest.mark.parametrize("gives_length", [True, False])
def test_a_stream_compressed_on_the_way_is_unpacked_and_resumed(site, url, gives_length):
    site.compresses, site.gives_length, site.faults["file"] = True, gives_length, ["cut", 503]
    assert download(url, BRIEF)
    assert fetched_path(url).read_bytes() == DATA
    site.faults["file"] = ["cut", 503]
    assert Transfer(url, BRIEF).read() == DATA
    assert not download(url, BRIEF)


def test_texts_are_retried_as_shards_are_and_wait_as_the_server_asks(site, url, monkeypatch):
    pauses = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=pauses.append))
    site.faults["file"] = [(429, {"Retry-After": 17}), "cut"]
    with open_bytes(url) as file:
        assert file.read() == DATA
    assert pauses == [17]


def test_the_environments_proxy_is_used(site, url, monkeypatch):
    [port] = free_ports(1)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", site.url)
    fs, path = filesystem(f"http://127.0.0.1:{port}/file")
    assert (fs.info(path)["size"], fs.cat_file(path)) == (len(DATA), DATA)


def test_credentials_reach_the_server_and_no_log_or_traceback(site, url, caplog):
    caplog.set_level(logging.DEBUG)
    password = """Sé@K:R%E T'"[x]"""
    address = url.replace("//", f"//me:{password}@") + "?token=TO KEN"
    site.faults["file"] = [(302, {"Location": "/file?signature=SIGNED"}), 503, "cut", 500, 500, 500]
    with pytest.raises(UserError) as raised:
        Transfer(address, BRIEF).read()
    assert site.logins[0] == (
        "Basic " + base64.b64encode(f"me:{password}".encode()).decode(),
        "token=TO%20KEN",
    )
    shown = caplog.text + "".join(traceback.format_exception(raised.value)) + str(fetched_path(address))
    assert "/file" in caplog.text
    assert not [piece for piece in ("K:R", "KEN", "SIGNED") if piece in shown]


@pytest.mark.parametrize(
    ("encoding", "content", "line"), [("utf-16", b"old air", 1), ("utf-8", b"a\n\xe9", 2)]
)
def test_text_in_another_encoding_is_named_with_its_line(tmp_path, encoding, content, line):
    (path := tmp_path / "a.txt").write_bytes(content)
    with (
        pytest.raises(UserError, match=f"a.txt, line {line}: this is not {encoding}"),
        open_text(str(path), encoding) as text,
    ):
        text.read()
