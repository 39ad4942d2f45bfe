import bz2
import gzip
import zipfile

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from adnoun.core.errors import UserError
from adnoun.core.pair_batches import PartFacts
from adnoun.counts.count_tables import read_count_table
from adnoun.io.web.retries import RetryPolicy
from adnoun.ngrams.formats import Format
from adnoun.ngrams.reading import read_format, read_shard, read_totals
from support.shards import as_2020, as_counts, packed, plain_counts, shard_text, with_wrong_checksum

TEXT = shard_text("hu")
ONCE = RetryPolicy(retries=0)


@pytest.fixture
def saved(tmp_path):
    def save(data, name="shard.gz"):
        (tmp_path / name).write_bytes(data)
        return str(tmp_path / name)

    return save


def read(path):
    facts = PartFacts()
    return pa.Table.from_batches(list(read_shard(str(path), facts, None, ONCE))), facts


SPELLINGS = {
    "members": ("a.gz", packed(TEXT[:1000]) + packed(b"") + packed(TEXT[1000:])),
    "crlf": ("a.gz", packed(TEXT.replace(b"\n", b"\r\n"))),
    "no last newline": ("a.gz", packed(TEXT + TEXT[: TEXT.index(b"\n")].replace(b"_ADJ", b""))),
    "mark and blank lines": ("a.txt", b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\n\n")),
    "header": ("a.tsv", b"My extract\nngram\tyear\tmatch_count\tvolume_count\n" + TEXT),
    "unpacked by a browser": ("a.gz", TEXT),
    "padded": ("a.gz", packed(TEXT.replace(b"\n", b"\n ").replace(b"_NOUN\t", b"_NOUN \t"))),
    "no suffix": ("a", packed(TEXT)),
    "bzip2": ("a.bz2", bz2.compress(TEXT)),
    "2020": ("a.gz", packed(as_2020(TEXT))),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_shard_gives_the_same_however_it_is_saved(saved, spelling):
    name, data = SPELLINGS[spelling]
    pairs, facts = read(saved(data, name))
    assert as_counts(pairs) == plain_counts(TEXT)
    assert (
        facts.editions
        == [read_format(saved(data, name), ONCE).value]
        == [2020 if spelling == "2020" else 2012]
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_wrong_checksum(packed(TEXT)), "is damaged .Incorrect checksum"),
        (packed(TEXT)[:-20], "cut short"),
        (packed(TEXT)[:-3], "cut short"),
        (packed(TEXT) + b"<html>", "is damaged"),
        (packed(TEXT)[:40] + b"\xff" * 99, "is damaged"),
        (b"", "is empty"),
        (b"humid_ADJ air_NOUN;1900;5;1\n", "as a spreadsheet saves them"),
        (b"Service Unavailable", "does not hold lines of n-grams"),
        (packed(b"humid air\t1978\t313\t215\t85\n"), "2009 edition has no part-of-speech tags"),
        (packed(b"humid_ADJ\t1978\t313\t215\n"), "holds 1-grams"),
        (packed(b"humid_ADJ\t1978,313,215\t1979,1,1\n"), "holds 1-grams"),
        (packed(b"a_DET humid_ADJ air_NOUN\t1978\t313\t215\n"), "holds 3-grams"),
        (b"\n<!DOCTYPE html><title>404</title>", "is a web page"),
        (b"<?xml version='1.0'?><Error><Code>NoSuchKey</Code></Error>", "is a web page"),
        (packed(b"a" * 10**6), "line 1: the line is over"),
        (packed(TEXT + as_2020(TEXT)), "layouts of both"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_says_why_and_leaves_no_facts(saved, data, cause):
    facts = PartFacts()
    with pytest.raises(UserError, match=rf"shard\.gz.*{cause}"):
        list(read_shard(saved(data), facts, None, ONCE))
    assert facts == PartFacts()


def test_the_zipped_2009_edition_says_why(tmp_path):
    path = tmp_path / "googlebooks-eng-all-2gram-20090715-0.csv.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(path.stem, "humid air\t1978\t313\t215\t85\n")
    with pytest.raises(UserError, match="2009 edition"):
        read_format(str(path), ONCE)


@pytest.mark.parametrize(
    "text",
    [b"adjective\tnoun\tyear\tcount\nhumid\t2\t1900\t5\n", b"adjective,noun,year,count\nhumid,air,1900,5\n"],
)
def test_a_count_table_is_not_taken_for_a_shard(saved, text):
    assert read_format(saved(text, "counts.tsv"), ONCE) == Format.OTHER


def test_a_count_table_is_added_up_and_cut_to_a_trial(saved):
    path = saved(b"adjective,noun,year,count\nHumid,air,1900,5\nhumid,air,1900,2\ndry,air,1950,1\n", "c.csv")
    [batch] = read_count_table(path, facts := PartFacts(), (1900, 1909), "utf-8")
    assert batch.to_pylist() == [{"adjective": "humid", "noun": "air", "year": 1900, "count": 7}]
    assert (facts.rows, facts.matches) == (1, 7)


def test_totals(saved):
    path = saved(b" \t1900,5000000000,20,3\t1901,7,2,1\t", "totals.txt")
    assert read_format(path, ONCE) == Format.TOTALS
    assert read_totals(path, ONCE) == PartFacts(totals=[(1900, 5_000_000_000), (1901, 7)])
    with pytest.raises(UserError, match="record 21: '1902,7' is not"):
        read_totals(saved(b"1900,5,2,1\t" * 20 + b"1902,7", "totals.txt"), ONCE)


def distinct_pairs(pairs):
    return {(adjective, noun) for adjective, noun, _ in as_counts(pairs)}


@pytest.mark.parametrize("layout", [bytes, as_2020])
def test_the_real_english_excerpt(shared, saved, layout):
    text = gzip.decompress((shared / "ngram" / "humid_prepfile.tsv.gz").read_bytes())
    pairs, facts = read(saved(packed(layout(text))))
    assert (len(distinct_pairs(pairs)), facts.matches) == (747, 739_614)
    assert pc.sum(pairs.filter(pc.field("year") == 1900)["count"]).as_py() == 928
    assert as_counts(pairs) == plain_counts(text)
    assert len(pairs) == len(plain_counts(text))


def test_the_real_german_excerpt(shared):
    pairs, facts = read(shared / "ngram" / "nass_prepfile.tsv.gz")
    assert (len(distinct_pairs(pairs)), facts.matches) == (735, 142_840)
    assert {("nasse", "tücher"), ("naßkalte", "wetter"), ("nassen", "straße")} <= distinct_pairs(pairs)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("v1-doc-lines.tsv", "2009"), ("v2-1gram-sample.tsv", "1-grams"), ("v3-doc-lines.tsv", "1-grams")],
)
def test_real_files_without_pairs(shared, name, cause):
    with pytest.raises(UserError, match=cause):
        read_format(str(shared / "ngram" / name), ONCE)


def test_the_real_totals(shared):
    names = ["googlebooks-eng-all-totalcounts-20120701.txt", "v3-eng-totalcounts-1.txt"]
    found = [read_totals(str(shared / "ngram" / name), ONCE).totals for name in names]
    assert [(len(years), years[0][0], years[-1][0]) for years in found] == [
        (425, 1505, 2008),
        (529, 1470, 2019),
    ]
