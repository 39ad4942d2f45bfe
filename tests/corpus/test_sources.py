"""Which files of folders and archives are read, under which names, and what stops the listing."""

import gzip
import io
import json
import lzma
import os
import stat
import subprocess
import sys
import tarfile
import tempfile
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.corpus.naming import FilePlace, document_names
from adnoun.corpus.sources import corpus_files, list_corpus, open_sources
from adnoun.io.listing.archives import members
from adnoun.io.listing.walking import expand, walk
from adnoun.settings import load_settings
from adnoun.settings.corpus import CorpusSettings
from support.corpora import read_corpus


class Link(str):
    """Stands for a symbolic link among the files that a test writes."""


class HardLink(str):
    pass


def as_bytes(content):
    return content if isinstance(content, bytes) else os.fsencode(content)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content)
        else:
            path.write_bytes(as_bytes(content))
    return folder


def tar(*files):
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in files:
            entry = tarfile.TarInfo(name)
            if isinstance(content, Link | HardLink):
                entry.type = tarfile.SYMTYPE if isinstance(content, Link) else tarfile.LNKTYPE
                entry.linkname, content = content, b""
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return sink.getvalue()


def zipped(*files):
    sink = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(sink, "w") as archive:  # of equal names
        for name, content in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG) << 16
            archive.writestr(entry, as_bytes(content))
    return sink.getvalue()


def read(*sources, **options):
    """Each document's text by its name, and the reason for each name that was left out."""
    corpus = CorpusSettings(sources=list(map(str, sources)), **options)
    listed, skipped = list_corpus(corpus)
    texts = []
    for file in listed:
        for source in (opened := open_sources(file, corpus, Counter())):
            try:
                texts.append((source.name, source.text.read()))
            except Exception as error:
                opened.throw(error)
    assert len(dict(texts)) == len(texts)
    return dict(texts), {skip.name: skip.reason for skip in skipped}


@pytest.fixture(params=["folder", "zip", "tar.gz", "zip in tar", "store"])
def source(request, tmp_path):
    """Puts files into each kind of source. Gives its location, and how skipped names start."""

    def make(files):
        if request.param == "folder":
            return write(tmp_path, files), ""
        if request.param == "store":
            if any(isinstance(content, Link) for content in files.values()):
                pytest.skip("an object store has no links")
            store = fsspec.filesystem("memory")
            store.pipe({f"{tmp_path}/{name}": as_bytes(content) for name, content in files.items()})
            request.addfinalizer(lambda: store.rm(str(tmp_path), recursive=True))
            return f"memory://{tmp_path}", ""
        name, data, start = {
            "zip": ("a.zip", zipped(*files.items()), "a.zip/"),
            "tar.gz": ("a.tar.gz", gzip.compress(tar(*files.items())), "a.tar.gz/"),
            "zip in tar": ("a.tar", tar(("./b.zip", zipped(*files.items()))), "a.tar/b.zip/"),
        }[request.param]
        return write(tmp_path, {name: data}), start

    return make


def test_every_kind_of_source_follows_the_same_rules(source):
    texts = {"...And Then 1857.txt": "a", "Licence/essay.txt": "b", "[1850]/c.txt.gz": gzip.compress(b"c")}
    system = ["Thumbs.db", "x/desktop.ini", ".DS_Store", "__MACOSX/a.txt", "._a.txt", "~$letter.docx"]
    reasons = {".old.txt": "hidden", "README.md": "excluded", "mine.py": "study", "no [1].txt": "excluded"}
    folders = [".ipynb_checkpoints/a.txt", ".ipynb_checkpoints/b.txt", "x/Drafts/a.txt"]
    location, start = source(texts | dict.fromkeys([*system, *reasons, *folders], "no"))
    found, skipped = read(location, exclude=["readme.*", "licen[cs]e", "drafts", "no [1].txt"])
    assert found == {"...And Then 1857": "a", "Licence/essay": "b", "[1850]/c": "c"}
    reasons |= {".ipynb_checkpoints/": "hidden", "x/Drafts/": "excluded"}
    assert skipped == {start + name: reason for name, reason in reasons.items()}


def test_a_linked_file_is_read_once_under_its_own_name(source):
    links = {"0.txt": Link("x/1850.txt"), "y/again.txt": Link("../0.txt"), "1860.txt": Link(".store/k")}
    found, skipped = read(source({"x/1850.txt": "a", ".store/k": "b", **links})[0])
    assert found == {"x/1850": "a", "1860": "b"}
    assert Counter(skipped.values()) == {"repeated": 2, "hidden": 1}


@pytest.mark.parametrize("target", ["gone.txt", "b.txt", "/no/such/place.txt"])
def test_a_broken_link_stops_with_a_cure_that_works(source, target):
    location, start = source({"a.txt": "a", "b.txt": Link(target)})
    with pytest.raises(UserError, match=rf'b\.txt.* is a link to {target}.*"{start}b.txt" to corpus.exclude'):
        read(location)
    assert read(location, exclude=[f"{start}b.txt"])[0] == {"a": "a"}


def test_link_loops_end(tmp_path):
    links = {"a/b": Link("../b"), "b/a": Link("../a"), "self": Link("."), "up": Link("..")}
    write(tmp_path, {"outside.txt": "no"})
    found, skipped = read(write(tmp_path / "texts", {"a/1.txt": "a", "b/2.txt": "b", **links}))
    assert found == {"a/1": "a", "b/2": "b"}
    assert skipped["self/"] == skipped["up/"] == "loop"


def test_links_that_fork_at_every_level_are_walked_quickly(tmp_path):
    links = {f"{level}/{side}": Link(f"../{level + 1}") for level in range(30) for side in "lr"}
    write(tmp_path, {"30/a.txt": "a", **links})
    assert list(read(tmp_path / "0")[0].values()) == ["a"]


def test_callers_learn_both_names_of_a_file(tmp_path):
    os.link(write(tmp_path, {"a.csv": "a"}) / "a.csv", tmp_path / "b.csv")
    assert [(kept.name, other.name) for kept, other in walk([str(tmp_path)]).repeats] == [("a.csv", "b.csv")]


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(write(tmp_path, {"a.txt": "a"}) / "pipe")
    for location in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(UserError, match="pipe: it is a pipe"):
            read(location)
    assert read(tmp_path, exclude=["pipe"])[0] == {"a": "a"}


WITHOUT_PRIVILEGES = """
import os, sys
from adnoun.core.errors import UserError
from adnoun.io.listing.skipping import SkipRules
from adnoun.io.listing.walking import walk
if os.geteuid() == 0:
    os.setuid(65534)
for exclude in [(), ("b.txt",), ("b.txt", "shut")]:
    try:
        print([file.name for file in walk(sys.argv[1:], SkipRules(exclude, setting="exclude")).files])
    except UserError as error:
        print(error)
"""


def test_unreadable_files_and_folders_stop_the_walk():
    with tempfile.TemporaryDirectory() as name:
        folder = write(Path(name), {"a.txt": "a", "b.txt": "b", "shut/c.txt": "c"})
        for path, mode in {".": 0o755, "a.txt": 0o644, "b.txt": 0, "shut": 0}.items():
            (folder / path).chmod(mode)
        said = subprocess.check_output([sys.executable, "-c", WITHOUT_PRIVILEGES, name], text=True)
    assert said.splitlines() == [
        f'Cannot read {name}/b.txt: Permission denied. Make it readable, or add "b.txt" to exclude.',
        f'Cannot read {name}/shut: Permission denied. Make the folder readable, or add "shut" to exclude.',
        "['a.txt']",
    ]


@pytest.mark.parametrize(
    ("location", "names"),
    [
        ("Letters [2021 edition]", ["1850/anne.txt", "1850/scan.pdf", "b.txt"]),
        ("Letters [2021 edition]/1850/anne.txt", ["anne.txt"]),
        ("Letters [2021 edition]/18[0-9]0/*.txt", ["1850/anne.txt"]),
        ("Letters [2021 edition]/**/*.txt", ["1850/anne.txt", "b.txt"]),
        ("Letters [2021 edition]/.*", [".c.txt"]),
        ("../*/Letters [2021 edition]/?.txt", ["Study [1]/Letters [2021 edition]/b.txt"]),
    ],
)
def test_brackets_in_a_folders_name_are_no_pattern(tmp_path, location, names):
    study = write(
        tmp_path / "Study [1]", {"s.toml": f'[corpus]\nsources = ["{location}"]', "Letters 2/x.txt": ""}
    )
    write(
        study / "Letters [2021 edition]",
        dict.fromkeys(["1850/anne.txt", "1850/scan.pdf", "b.txt", ".c.txt"], ""),
    )
    assert [file.name for file in corpus_files(load_settings(study / "s.toml"))] == names


def test_folders_that_a_pattern_matches_are_named(tmp_path):
    write(tmp_path, {"1850/a.txt": "a", "b.txt": "b"})
    assert read(tmp_path / "*") == ({"b": "b"}, {"1850/": "unopened"})
    with pytest.raises(UserError, match=r"end it with /\*\*.*1850/"):
        read(tmp_path / "18*")
    assert read(tmp_path / "18*/**")[0] == {"1850/a": "a"}


def test_a_file_named_outright_is_always_read(tmp_path):
    write(tmp_path, {"a.txt": "a", ".b.txt": "b", "README": "c"})
    found, skipped = read(tmp_path, tmp_path / ".b.txt", tmp_path / "README")
    assert (sorted(found.values()), skipped) == (["a", "b", "c"], {})


def test_names_that_are_not_utf8(tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    # macOS writes UTF-8 into a zip without saying so.
    unflagged = zipped(("zoXX\\d.txt", "c")).replace(b"XX", "ë".encode())
    write(tmp_path, {f"{odd} 1.txt": "a", f"{odd}.tar": tar((f"{odd} 2.txt", "b")), "z.zip": unflagged})
    assert read(tmp_path)[0] == {"café 1": "a", "café 2": "b", "zoë/d": "c"}


THREE = tar(("a.txt", "a" * 600), ("b.txt", "b" * 600), ("c.txt", "c" * 600))
SECOND = 1536


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0xFF]) + data[at:][1:]


DAMAGED = {
    "header.tar": flipped(THREE, SECOND + 3),
    "blank header.tar": THREE[:SECOND] + bytes(512) + THREE[SECOND + 512 :],
    "checksum.tar.gz": flipped(gzip.compress(THREE), -6),
    "checksum.tar.xz": flipped(lzma.compress(THREE), -30),
    "checksum.zip": zipped(("a.txt", "old house")).replace(b"old", b"odd"),
    "cut.zip": zipped(("a.txt", "a"))[:-10],
    "inner.zip": zipped(("cut.tar", THREE[:SECOND])),
    "twice.zip": zipped(("a.txt", "one"), ("a.txt", "two")),
    "twice.tar": tar(("a.txt", "one"), ("./a.txt", "two")),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_archive_stops_the_run(tmp_path, name):
    write(tmp_path, {name: DAMAGED[name], "good.txt": "a"})
    with pytest.raises(UserError, match=name):
        read(tmp_path)
    assert read(tmp_path, exclude=[name])[0] == {"good": "a"}


def test_a_tar_cut_anywhere_is_refused(tmp_path):
    for size in range(0, 3 * SECOND + 1, 128):
        with pytest.raises(UserError, match=r"cut\.tar"):
            read(write(tmp_path, {"cut.tar": THREE[:size]}))


def test_joined_tars_hard_links_and_entries_packed_twice(tmp_path):
    first = tar(("a.txt", "a"), ("a.txt", "a"), ("README", "r"), ("r.txt", HardLink("README")))
    write(tmp_path, {"x.tar": first + tar(("b.txt", "b"), ("c.txt", HardLink("b.txt")))})
    found, skipped = read(tmp_path)
    assert found == {"a": "a", "r": "r", "b": "b"}
    assert {"x.tar/a.txt is packed twice", "x.tar/c.txt is a link to b.txt"} < set(skipped)


def test_a_member_may_be_a_link(tmp_path):
    write(tmp_path, {"x.tar": tar(("1810.txt", "a"), ("1820.txt", Link("1810.txt")))})
    first, second = members(str(tmp_path))
    with second.open() as stream:
        assert (first.name, second.name, stream.read()) == ("1810.txt", "1820.txt", b"a")


def test_archives_nested_too_deeply_are_refused(tmp_path):
    data = zipped(("a.txt", "a"))
    for _ in range(4):
        data = zipped(("z.zip", data))
    with pytest.raises(UserError, match="over 4 deep"):
        read(write(tmp_path, {"z.zip": data}))


def test_files_of_one_name_are_separate_documents(tmp_path):
    zips = {"p/a.zip": zipped(("ch1.txt", "1"), ("ch2.txt", "2")), "p/b.zip": zipped(("ch1.txt", "3"))}
    write(tmp_path, zips | {"p/x.txt": "4", "q/x.txt": "5", "q/y.txt": "6", "q/y.md": "7"})
    found, _ = read(tmp_path / "p", tmp_path / "q")
    assert sorted(found, key=found.get) == ["a/ch1", "ch2", "b/ch1", "p/x", "q/x", "txt/y", "md/y"]


def test_a_metadata_table_joins_by_either_name(tmp_path):
    table = "file,year\na/ch1.txt,1850\nb/ch1,1860\nch2,1870\n"
    zips = {"a.zip": zipped(("ch1.txt", "One."), ("ch2.txt", "Two.")), "b.zip": zipped(("ch1.txt", "Three."))}
    rows = read_corpus(write(tmp_path, zips | {"m.csv": table}), metadata=str(tmp_path / "m.csv"))
    assert {row["text"]: row["year"] for row in rows} == {"One.": 1850, "Two.": 1870, "Three.": 1860}


PATHS = st.sampled_from(["a.txt", "a.xml", "a/a.txt", "1/a", "txt/a.txt", "a.zip"])
PLACES = st.builds(
    FilePlace, st.sampled_from(["/a", "/b/a", "/b"]), st.lists(PATHS, min_size=1, max_size=2).map(tuple)
)


@settings(derandomize=True)
@given(st.lists(PLACES, max_size=12))
def test_no_two_files_share_a_document(places):
    names = document_names(places)
    assert len(set(names)) == len(places)
    assert all(name.rpartition("/")[2] == "a" for name in names)


def test_the_files_of_a_study_are_no_texts(tmp_path):
    toml = (
        '[corpus]\nsources = ["."]\nmetadata = "m.csv"\n[counts]\nsources = ["tables/*.csv"]\n'
        '[idioms]\nphrases = "phrases.txt"\n[vectors]\npath = "vectors"\n'
    )
    others = ["m.csv", "tables/a.csv", "phrases.txt", "vectors/1850.txt", "mine.py", "__pycache__/mine.pyc"]
    write(tmp_path, {"s.toml": toml, "1850.txt": "a", "tables/b.txt": "b", **dict.fromkeys(others, "")})
    names = [file.name for file in corpus_files(load_settings(tmp_path / "s.toml"))]
    assert names == ["1850.txt", "tables/b.txt", "m.csv"]


SENTENCE = dict.fromkeys(
    ["sentence_id", "document", "position", "year", "text", "tokens", "starts", "pairs"], "1"
)
USAGE = dict.fromkeys(["phrase", "sentence_id", "document", "year", "text", "start", "end", "literal"], "1")


@pytest.mark.parametrize("row", [SENTENCE, USAGE])
@pytest.mark.parametrize("name", ["x.csv", "x.txt", "x.jsonl", "x.parquet"])
def test_an_export_without_a_record_stops_the_run(tmp_path, row, name):
    if name == "x.parquet":
        pq.write_table(pa.Table.from_pylist([row]), tmp_path / name)
    else:
        write(tmp_path, {name: json.dumps(row) if name == "x.jsonl" else "\ufeff" + ";".join(row)})
    with pytest.raises(UserError, match=f"{name} is an export of adnoun's table"):
        read(tmp_path)
    assert list(read(tmp_path / name, encoding="latin-1")[0]) == ["x"]


def test_a_users_own_table_of_sentences_is_read(tmp_path):
    assert list(read(write(tmp_path, {"x.csv": "sentence_id,document,position,year,text\n"}))[0]) == ["x"]


def test_a_query_is_no_part_of_a_name(site):
    site.files["novel.txt"], site.files["all.zip"] = b"a", zipped(("b.txt", "b"))
    urls = [f"{site.url}/{name}?token=SECRET&date=20260104" for name in ("novel.txt", "all.zip")]
    assert [file.name for file in expand(urls)] == ["novel.txt", "all.zip"]
    assert read(*urls)[0] == {"novel": "a", "b": "b"}
