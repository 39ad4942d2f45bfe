import bz2
import gzip
import io
import lzma
import random
import zipfile
from contextlib import suppress
from itertools import pairwise

import pytest

from adnoun.core.errors import UserError
from adnoun.io.decompression import Damaged, decompressed

TEXT = b"".join(b"line %d\n" % number for number in range(3000))
PACKERS = pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress], ids=["gz", "bz2", "xz"]
)


class Trickle(io.RawIOBase):
    """Like a network: it cannot seek, and after its first bytes gives a few at a time."""

    def __init__(self, data, seed=0):
        self.data, self.random = io.BytesIO(data), random.Random(seed)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[: self.random.randint(10, 50)])


def read(data, name="file"):
    with decompressed(Trickle(data), name) as stream:
        return stream.read()


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


@PACKERS
def test_members_are_joined_wherever_they_are_cut(pack, monkeypatch):
    rng = random.Random(1)
    for _ in range(30):
        monkeypatch.setattr("adnoun.io.decompression.PACKED_BYTES", rng.choice([1, 2, 3, 7, 64, 1 << 17]))
        cuts = [0, *sorted(rng.choices(range(600), k=3)), 600]
        members = [pack(TEXT[start:end]) for start, end in pairwise(cuts)]
        assert read(b"".join(members) + bytes(rng.choice([0, 4, 512]))) == TEXT[:600]


@PACKERS
def test_no_cut_or_flipped_bit_gives_other_text_in_silence(pack):
    first, rng = pack(TEXT[:900]), random.Random(2)
    data = first + pack(TEXT[900:2000])
    for place in range(10, len(data)):
        if place != len(first):
            with pytest.raises(Damaged, match="file is damaged"):
                read(data[:place])
        flipped = bytearray(data)
        flipped[place] ^= 1 << rng.randrange(8)
        with suppress(Damaged):
            assert read(bytes(flipped)) == TEXT[:2000]  # a bit of a header that means nothing


@PACKERS
def test_a_stream_can_be_read_again(pack):
    with decompressed(io.BytesIO(pack(TEXT * 5)), "file") as stream:
        assert stream.read() == TEXT * 5
        stream.seek(0)
        assert (stream.readline(), stream.tell()) == (b"line 0\n", 7)


def test_the_bytes_decide_and_not_the_name():
    assert read(TEXT, "a.gz") == read(gzip.compress(TEXT), "a.txt") == TEXT
    assert read(lzma.compress(TEXT, lzma.FORMAT_ALONE), "a.lzma") == TEXT
    assert read(b"BZh9 is a name") == b"BZh9 is a name"
    assert read(b"") == b""


def test_a_gzip_file_with_its_name_in_the_header():
    with gzip.GzipFile("a long name.txt", "w", fileobj=(data := io.BytesIO())) as file:
        file.write(TEXT)
    assert read(data.getvalue() * 2) == TEXT * 2


def test_a_zip_is_unpacked_only_if_it_holds_one_file():
    assert read(zipped(a=TEXT, **{"__MACOSX/._a": "x"}), "a.ZIP") == TEXT
    assert read(arrays := zipped(a=TEXT), "a.npz") == arrays
    with pytest.raises(UserError, match=r"a\.zip holds 2 files"):
        read(zipped(a=TEXT, b=TEXT), "a.zip")
    with pytest.raises(Damaged, match="CRC"):
        read(zipped(a=TEXT).replace(b"line 7", b"line 8"), "a.zip")


def test_another_compression_is_named():
    with pytest.raises(UserError, match="packed with Zstandard"):
        read(b"\x28\xb5\x2f\xfd....")
