import gzip
import re
import shutil

import pytest

from adnoun.cli import main
from adnoun.core.errors import UserError
from adnoun.pipeline.plan import REVISIONS
from adnoun.stages import ingest as ingest_step
from adnoun.stages.ingest import tasks as ingest_tasks
from adnoun.stages.job import Job
from adnoun.workspace import Workspace
from support.shards import (
    as_2020,
    as_counts,
    google_study,
    name_2012,
    packed,
    plain_counts,
    publish,
    shard_text,
    with_wrong_checksum,
)

KEYS = ["ha", "he", "hi", "ho", "hu"]
TABLE = "adjective,noun,year,count\nhumid,air,1900,5\ndry,air,1910,7\n"


@pytest.fixture
def ingest(study, tmp_path):
    def run(settings, *overrides):
        text = settings if isinstance(settings, str) else f"[counts]\nsources = {settings}\nretries = 0"
        return study(tmp_path, text, *overrides, stage="ingest")

    return run


def notes(run):
    return "\n".join(run.outputs["ingest"].notes)


def test_a_faulty_server_gives_a_clean_runs_table(site, ingest, spark, tmp_path):
    expected = publish(site, KEYS)
    faults = {
        "ha": ["cut", "cut", "cut", "cut"],
        "he": [503, "stall", 503],
        "hi": [with_wrong_checksum(packed(shard_text("hi")))],
        "ho": [b"<html>Please log in to this network</html>"],
    }
    site.faults |= {name_2012(key): faults[key] for key in faults}
    run = ingest(google_study(site, KEYS))
    assert not any(site.faults.values())
    assert as_counts(run.arrow("pairs")) == expected
    assert set(run.arrow("pairs")["source"].to_pylist()) == {f"{site.url}/{name_2012(key)}" for key in KEYS}
    assert run.arrow("totals").to_pydict() == {"year": [1900, 1901], "tokens": [5_000_000_000, 70]}
    assert as_counts(spark.read.format("delta").load(str(tmp_path / "work" / "pairs")).toArrow()) == expected


def test_two_different_totals_are_not_added(ingest, tmp_path):
    (tmp_path / "counts.csv").write_text(TABLE)
    for name, tokens in {"a": 1000, "b": 1000, "c": 2000}.items():
        (tmp_path / f"{name}.txt").write_text(f" \t1900,{tokens},1,1\t")
    assert ingest(["counts.csv", "[ab].txt"]).arrow("totals").to_pylist() == [{"year": 1900, "tokens": 1000}]
    with pytest.raises(UserError, match="more files of yearly totals than corpora"):
        ingest(["counts.csv", "*.txt"])


def test_bad_shards_are_named_and_the_others_kept(site, ingest, tmp_path):
    expected = publish(site, KEYS)
    whole = dict(site.files)
    del site.files[name_2012("ha")]
    site.files[name_2012("he")] = with_wrong_checksum(whole[name_2012("he")])
    site.faults[name_2012("hi")] = [404]
    settings = google_study(site, KEYS)
    with pytest.raises(
        UserError, match=r"(?s)3 of.*-ha.gz: there is no.*-he.gz is damaged.*-hi.gz.*allow_missing"
    ):
        ingest(settings)
    assert [run.status for run in Workspace(tmp_path / "work").runs()] == ["failed"]

    partial = ingest(settings, "counts.allow_missing=true")
    assert as_counts(partial.arrow("counts")) == plain_counts(b"".join(map(shard_text, KEYS[2:])))
    assert partial.outputs["ingest"].missing == [f"{site.url}/{name_2012(key)}" for key in KEYS[:2]]
    assert "incomplete" in notes(partial)
    with pytest.raises(UserError, match="2 of the sources"):
        ingest(settings)

    site.files |= whole
    site.requests.clear()
    assert as_counts(ingest(settings, "counts.allow_missing=true").arrow("counts")) == expected
    assert site.downloaded() == {name_2012("ha"), name_2012("he")}


def test_published_totals_outlast_a_rerun_that_is_interrupted(site, ingest, tmp_path, monkeypatch):
    (tmp_path / "counts.csv").write_text(TABLE)
    (tmp_path / "totals.txt").write_text(" \t1900,1000,1,1\t")
    sources = ["counts.csv", "totals.txt", f"{site.url}/absent.gz"]
    expected = [{"year": 1900, "tokens": 1000}]
    assert ingest(sources, "counts.allow_missing=true").arrow("totals").to_pylist() == expected

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "write", interrupt)
        ingest(sources, "counts.allow_missing=true")
    assert Workspace(tmp_path / "work").run().arrow("totals").to_pylist() == expected
    ingest(sources, "counts.allow_missing=true")
    for run in Workspace(tmp_path / "work").runs():
        assert run.status == "failed" or run.arrow("totals").to_pylist() == expected


def test_sources_are_read_again_after_the_table_pairs_is_deleted(ingest, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    (tmp_path / "b.csv").write_text(TABLE.replace("air", "wind"))
    before = as_counts(ingest(["*.csv"]).arrow("pairs"))
    shutil.rmtree(tmp_path / "work" / "pairs")
    ingest(["a.csv"])  # so that the table exists again, without the rows of b.csv
    run = ingest(["*.csv"])
    assert len(before) == 4
    assert as_counts(run.arrow("pairs")) == as_counts(run.arrow("counts")) == before


def test_a_revised_reader_reads_every_shard_again(site, ingest, monkeypatch):
    expected = publish(site, KEYS[:2])
    ingest(google_study(site, KEYS[:2]))
    site.requests.clear()
    monkeypatch.setitem(REVISIONS, "ingest", REVISIONS["ingest"] + 1)
    assert as_counts(ingest(google_study(site, KEYS[:2])).arrow("pairs")) == expected
    assert site.downloaded() >= set(map(name_2012, KEYS[:2]))


@pytest.mark.parametrize("accident", ["edited", "cut short", "deleted"])
def test_a_source_that_changes_while_it_is_read_is_not_stored(ingest, tmp_path, monkeypatch, accident):
    (path := tmp_path / "a.csv").write_text(TABLE)
    read = ingest_tasks.read_count_table

    def change_then_read(*arguments, **options):
        path.write_text(TABLE.replace("5", "6") if accident == "edited" else TABLE[:-6])
        if accident == "deleted":
            path.unlink()
        return read(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"(?s)changed or vanished.*a\.csv"):
        patch.setattr(ingest_tasks, "read_count_table", change_then_read)
        ingest(["a.csv"], "counts.allow_missing=true")
    path.write_text(TABLE)
    assert as_counts(ingest(["a.csv"]).arrow("pairs"))["humid", "air", 1900] == 5


def test_rows_written_before_a_failed_checksum_are_never_committed(ingest, tmp_path):
    # So many distinct pairs that the scanner hands some on before it reaches the end.
    text = b"".join(b"%s%d_ADJ b_NOUN\t1900\t1\t1\n" % (b"a" * 1000, number) for number in range(70_000))
    (tmp_path / "bad.gz").write_bytes(with_wrong_checksum(gzip.compress(text, 1)))
    (tmp_path / "good.gz").write_bytes(packed(shard_text("hu")))
    run = ingest(["*.gz"], "counts.allow_missing=true")
    assert as_counts(run.arrow("pairs")) == plain_counts(shard_text("hu"))
    folders = list((tmp_path / "work" / "pairs").glob("output=*"))
    assert sorted(len(list(folder.iterdir())) for folder in folders) == [0, 1]


def test_a_trial_on_years_finishes_no_shard_and_one_on_shards_does(site, ingest, tmp_path):
    expected = publish(site, KEYS)
    trial = ingest(google_study(site, KEYS), "counts.years=[1900, 1909]")
    assert as_counts(trial.arrow("pairs")) == {
        key: n for key, n in expected.items() if 1900 <= key[2] <= 1909
    }
    assert "only the years 1900-1909" in notes(trial)
    ingest(google_study(site, ["hu"]))
    site.requests.clear()
    assert as_counts(ingest(google_study(site, KEYS)).arrow("pairs")) == expected
    assert site.downloaded() == set(map(name_2012, KEYS[:-1]))

    site.requests.clear()
    (tmp_path / "nouns.txt").write_text("thing1")
    (tmp_path / "adjectives.txt").write_text("\n".join({adjective for adjective, _, _ in expected}))
    lists = 'counts.vocabulary={nouns="nouns.txt", adjectives="adjectives.txt"}'
    assert set(ingest(google_study(site, KEYS), lists).arrow("counts")["noun"].to_pylist()) == {"thing1"}
    assert not site.requests


def test_copies_count_once_and_a_table_is_added(site, ingest, tmp_path):
    text = shard_text("hu")
    site.files["extract.gz"] = packed(text)
    (tmp_path / "extract.gz").write_bytes(packed(text))
    (tmp_path / "unpacked.tsv").write_bytes(text.replace(b"\n", b"\r\n"))
    (tmp_path / "counts.csv").write_text(TABLE)
    (tmp_path / name_2012("_NOUN_")).write_text("never opened")
    (tmp_path / name_2012("qz")).write_bytes(packed(b"qz qz\t1900\t1\t1\n"))
    run = ingest(
        ["*.gz", "unpacked.tsv", "counts.csv", f"{site.url}/extract.gz?token=secret"], "counts.overlap=once"
    )
    assert as_counts(run.arrow("counts")) == plain_counts(text) | {
        ("humid", "air", 1900): 5,
        ("dry", "air", 1910): 7,
    }
    assert notes(run).count("holds the same as") == 2
    assert "-qz.gz: none of its 1 lines is a tagged pair" in notes(run)
    assert not run.outputs["ingest"].facts["totals"]
    assert not any(
        b"secret" in file.read_bytes() for file in (tmp_path / "work").rglob("*") if file.is_file()
    )


def test_two_editions_are_told_by_content_and_refused(ingest, tmp_path):
    (tmp_path / "a.gz").write_bytes(packed(shard_text("ha")))
    (tmp_path / "b.gz").write_bytes(packed(as_2020(shard_text("hu"))))
    message = r"a\.gz is from the 2012 edition.*b\.gz from that of 2020"
    with pytest.raises(UserError, match=message):
        ingest(["*.gz"])
    assert as_counts(ingest(["b.gz"]).arrow("pairs")) == plain_counts(shard_text("hu"))
    with pytest.raises(UserError, match=message):
        ingest(["*.gz"])


def test_a_study_without_any_pair_says_why(ingest, tmp_path):
    (tmp_path / "plain.gz").write_bytes(packed(b"humid air\t1900\t1\t1\n"))
    with pytest.raises(UserError, match=r"(?s)No source gives any pair.*plain\.gz: none of its"):
        ingest(["plain.gz"])


def test_a_mirror_without_totals_still_gives_whole_counts(ingest, tmp_path):
    (tmp_path / name_2012("hu")).write_bytes(packed(shard_text("hu")))
    run = ingest(["google:eng:2012"], "counts.mirror=.", "counts.shards=hu", "counts.vocabulary=all")
    assert as_counts(run.arrow("pairs")) == plain_counts(shard_text("hu"))
    assert "no frequencies per million" in notes(run)


@pytest.mark.parametrize("where", [["spark.partitions=2"], []], ids=["executors", "driver"])
def test_count_tables(ingest, tmp_path, where):
    (tmp_path / "a.csv").write_text(TABLE)
    (tmp_path / "b.csv").write_text(TABLE + "wet,air,1900,-1\n")
    with pytest.raises(UserError, match=r"b\.csv, line 4: the count -1 is negative"):
        ingest(["*.csv"], *where)
    (tmp_path / "b.csv").write_text(TABLE.replace("5", "6"))
    assert as_counts(ingest(["*.csv"], *where).arrow("counts")) == {
        ("humid", "air", 1900): 11,
        ("dry", "air", 1910): 14,
    }


def test_a_network_that_goes_down_ends_the_run_early(site, ingest, monkeypatch):
    keys = [f"h{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    publish(site, keys)
    store_shards = ingest_step.store_shards

    def lose_the_network_first(*arguments):
        site.shutdown()
        site.server_close()
        return store_shards(*arguments)

    monkeypatch.setattr(ingest_step, "store_shards", lose_the_network_first)
    with pytest.raises(UserError, match=r"(?s)26 of the sources.*refused.*Not tried"):
        ingest(google_study(site, keys), "counts.retries=1")


def test_a_dry_run_lists_shards_and_bytes_and_reads_none(site, tmp_path, capsys):
    publish(site, KEYS[:2])
    (tmp_path / "study.toml").write_text(google_study(site, KEYS[:3]))
    with pytest.raises(SystemExit, match="0"):
        main(["ingest", str(tmp_path / "study.toml"), "--dry-run"])
    shown = capsys.readouterr().out.replace(",", "")
    assert re.search(rf"-ha\.gz\W+{len(site.files[name_2012('ha')])}\b", shown)
    assert "no such file" in shown
    assert not site.downloaded()
    assert not (tmp_path / "work").exists()


def test_the_real_excerpt_with_the_papers_vocabulary(ingest, shared):
    lists = {name: str(shared / "chaining" / f"{name}.txt") for name in ("nouns", "adjectives")}
    overrides = [f"counts.vocabulary.{name}={path}" for name, path in lists.items()]
    counts = ingest([str(shared / "ngram" / "humid_prepfile.tsv.gz")], *overrides).arrow("counts")
    assert (len(counts), len(counts["noun"].unique())) == (26_725, 457)
    assert sum(counts["count"].to_pylist()) == 470_582
