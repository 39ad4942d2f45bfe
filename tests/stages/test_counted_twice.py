import bz2
import os

import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from adnoun.cli import main
from adnoun.core.errors import UserError
from adnoun.workspace import Workspace
from support.shards import as_counts, google_study, name_2012, packed, plain_counts, publish, shard_text

HEADER = "adjective,noun,year,count\n"
TIMES = "grey,sky,1900,12\nwet,road,1900,1\nlong,war,1915,30\n"
HERALD = "grey,sky,1900,9\nwet,road,1900,1\nlong,war,1915,41\nnew,tram,1915,2\n"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "times.csv").write_text(HEADER + TIMES)
    return tmp_path / "data"


@pytest.fixture
def ingest(study, tmp_path):
    def run(*overrides, sources='["data"]'):
        return study(tmp_path, f"[counts]\nsources = {sources}", *overrides, stage="ingest")

    return run


def grey_skies(run):
    return as_counts(run.arrow("counts"))["grey", "sky", 1900]


def nothing_was_read(folder):
    return not Workspace(folder / "work").outputs()


SECOND_NAMES = {
    "copy": lambda one, other: other.write_bytes(one.read_bytes()),
    "link": lambda one, other: other.symlink_to(one),
    "hard link": os.link,
}


@pytest.mark.parametrize("kind", SECOND_NAMES)
def test_a_second_name_stops_the_run_before_any_reading(ingest, data, tmp_path, kind):
    (data / "z").mkdir()
    SECOND_NAMES[kind](data / "times.csv", data / "z" / "times.csv")
    message = r'(?s)z/times\.csv holds the same as .*data/times\.csv.*overlap = "once".*overlap = "add"'
    with pytest.raises(UserError, match=message):
        ingest()
    assert nothing_was_read(tmp_path)
    assert grey_skies(ingest("counts.overlap=once")) == 12
    assert grey_skies(ingest("counts.overlap=add")) == 24
    with pytest.raises(UserError, match=message):
        ingest()


def test_newspapers_add_up_and_a_path_named_twice_is_one_source(ingest, data):
    (data / "herald.csv").write_text(HEADER + HERALD)
    assert grey_skies(ingest(sources='["data", "data/*.csv", "./data/times.csv"]')) == 21


@pytest.mark.parametrize("name", ["again.csv.bz2", "again.tsv", "again.parquet"])
def test_a_copy_is_known_however_it_is_saved(ingest, data, name):
    if name.endswith("bz2"):
        (data / name).write_bytes(bz2.compress((HEADER + TIMES).encode()))
    elif name.endswith("tsv"):
        (data / name).write_text(
            (HEADER + "".join(sorted(TIMES.upper().splitlines(True)))).replace(",", "\t")
        )
    else:
        pq.write_table(pyarrow.csv.read_csv(data / "times.csv"), data / name)
    with pytest.raises(UserError, match=rf"times\.csv holds the same as .*{name}"):
        ingest()
    run = ingest("counts.overlap=once")
    assert grey_skies(run) == 12
    assert name in "".join(run.notes)


@pytest.mark.parametrize("where", [["spark.partitions=2"], []], ids=["executors", "driver"])
def test_a_table_beside_a_longer_version_is_no_copy_to_count_once(ingest, data, where):
    (data / "times (1).csv").write_text(HEADER + TIMES + "new,tram,1915,2\n")
    message = r'times\.csv and .*times \(1\)\.csv share rows .* 30 of "long war" in 1915'
    with pytest.raises(UserError, match=message):
        ingest("counts.overlap=once", *where)


def test_an_export_is_skipped_in_a_folder_and_known_under_another_name(ingest, data, tmp_path):
    (data / "herald.csv").write_text(HEADER + HERALD)
    ingest()
    with pytest.raises(SystemExit, match="0"):
        main(["export", "counts", str(data / "all.csv"), "--workspace", str(tmp_path / "work")])
    (data / "post.csv").write_text(HEADER + "grey,sky,1900,100\n")
    run = ingest()
    assert grey_skies(run) == 121
    assert "adnoun wrote, left out: 1 (all.csv)" in "".join(run.notes)
    (data / "mine.csv").write_text((data / "all.csv").read_text().replace('"', ""))
    with pytest.raises(UserError, match=r"mine\.csv holds sums.*herald\.csv.*times\.csv"):
        ingest()


def test_a_shard_and_its_extract_are_known_by_their_first_lines(ingest, data, tmp_path):
    text = shard_text("hu")
    (data / name_2012("hu")).write_bytes(packed(text))
    (data / "part.tsv").write_bytes(b"".join(text.splitlines(True)[100:400]))
    with pytest.raises(UserError, match=r"part\.tsv and .*-hu\.gz share rows"):
        ingest()
    assert nothing_was_read(tmp_path)


def test_two_files_named_as_one_shard_stop_a_dry_run_too(data, tmp_path, capsys):
    (data / name_2012("hu")).write_bytes(packed(shard_text("hu")))
    (data / name_2012("hu").removesuffix(".gz")).write_bytes(shard_text("hu"))
    (tmp_path / "study.toml").write_text('[counts]\nsources = ["data"]')
    with pytest.raises(SystemExit, match="2"):
        main(["ingest", str(tmp_path / "study.toml"), "--dry-run"])
    assert "named as the same shard" in " ".join(capsys.readouterr().err.split())


def test_a_table_taken_from_a_stored_shard_is_found_without_a_download(site, study, tmp_path):
    publish(site, ["ha", "hu"])
    settings = google_study(site, ["ha", "hu"])
    study(tmp_path, settings, stage="ingest")
    rows = list(plain_counts(shard_text("hu")).items())[40:44]
    (tmp_path / "few.csv").write_text(HEADER + "".join(f"{a},{n},{y},{c}\n" for (a, n, y), c in rows))
    site.requests.clear()
    with pytest.raises(UserError, match=r"few\.csv and .*-hu\.gz share rows"):
        study(tmp_path, settings, "counts.sources=[google:eng:2012, few.csv]", stage="ingest")
    assert not site.downloaded()


def test_the_texts_own_counts_are_not_added_to_them(study, data, tmp_path):
    sentences = (
        f"1\t{adjective}\t{adjective}\tADJ\t_\t_\t2\tamod\t_\t_\n2\t{noun}\t{noun}\tNOUN\t_\t_\t0\troot\t_\t_\n"
        f"3\t{number}\t{number}\tNUM\t_\t_\t2\tnummod\t_\t_\n\n"
        for adjective, noun, times in [("grey", "sky", 4), ("old", "mill", 6), ("wet", "road", 1)]
        for number in range(times)
    )
    (tmp_path / "1900.conllu").write_text("".join(sentences))
    settings = '[corpus]\nsources = ["1900.conllu"]\n[counts]\nsources = ["data"]\nadd_corpus = true'
    assert grey_skies(study(tmp_path, settings, stage="ingest")) == 16
    (data / "own.csv").write_text(HEADER + "grey,sky,1900,4\nold,mill,1900,6\nwet,road,1900,1\n")
    with pytest.raises(UserError, match=r"(?s)own\.csv holds the same as the texts.*add_corpus = false"):
        study(tmp_path, settings, stage="ingest")


def test_a_table_in_another_encoding_than_the_settings_say(ingest, data):
    with pytest.raises(UserError, match=r"times\.csv.*not utf-16"):
        ingest("counts.encoding=utf-16")
