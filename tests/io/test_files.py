import gzip

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.words import normalise, normalise_array
from adnoun.io.files import open_text
from adnoun.io.listing.walking import expand


def test_a_file_named_twice_is_listed_once(tmp_path):
    (tmp_path / "a.txt").write_text("a")
    (tmp_path / ".DS_Store").write_text("")
    (tmp_path / "link.txt").symlink_to(tmp_path / "a.txt")
    found = expand([str(tmp_path), f"{tmp_path}/*.txt", f"file://{tmp_path}/a.txt"])
    assert [(file.uri, file.size) for file in found] == [(str(tmp_path / "a.txt"), 1)]


def test_text_is_decompressed_and_tidied(tmp_path):
    (tmp_path / "a.TXT.GZ").write_bytes(gzip.compress("\ufeffcafé\r\nb\r".encode()))
    with open_text(str(tmp_path / "a.TXT.GZ")) as text:
        assert text.read() == "café\nb\n"


def test_a_cut_archive_is_named(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"words " * 100)[:-6])
    with pytest.raises(UserError, match=r"a\.gz is damaged"), open_text(str(tmp_path / "a.gz")) as text:
        text.read()


def test_credentials_are_cut_from_urls():
    message = "Cannot read https://me:p@ss@127.0.0.1/a.gz?X-Amz-Signature=abc now. Why? me@example.org"
    assert redact(message) == "Cannot read https://127.0.0.1/a.gz now. Why? me@example.org"


def test_normalising_keeps_distinct_words_apart():
    assert [normalise(word) for word in ("Maße", "MASSE", "Cafe\u0301")] == ["maße", "masse", "café"]


@given(st.lists(st.text(max_size=6)))
def test_a_column_is_normalised_like_its_words(words):
    assert normalise_array(pa.array(words, pa.string())).to_pylist() == [normalise(word) for word in words]
