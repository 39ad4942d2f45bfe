import os
import shutil
import time

import pytest

from adnoun.core.errors import UserError
from adnoun.ngrams.sources import CountSource, has_changed, list_sources, survey
from adnoun.settings import parse_settings
from adnoun.settings.counts import GOOGLE_URL
from adnoun.stages.ingest.tasks import pack
from support.servers import free_ports
from support.shards import name_2012


@pytest.fixture
def counts(site, tmp_path):
    def settings(*sources, **more):
        section = {"sources": list(sources), "mirror": site.url, "retries": 0, **more}
        return parse_settings({"counts": section}, str(tmp_path)).counts

    return settings


def paths(sources, site):
    return [source.uri.removeprefix(f"{site.url}/") for source in sources]


def test_a_named_corpus_is_listed_without_the_network(counts, site):
    english = paths(list_sources(counts("google:eng-all:2012")), site)
    assert len(english) == 10 + 26 * 27 + 2 + 1
    assert {name_2012("hu"), name_2012("a_"), "googlebooks-eng-all-totalcounts-20120701.txt"} <= set(english)
    chinese = paths(list_sources(counts("Google:chi-sim:2020")), site)
    assert chinese[-2:] == ["20200217/chi_sim/2-00005-of-00006.gz", "20200217/chi_sim/totalcounts-1"]
    assert not site.requests


@pytest.mark.parametrize(("edition", "listing"), [(2012, "v2"), (2020, "v3")])
def test_english_is_googles_own_list_less_the_placeholder_shards(counts, site, shared, edition, listing):
    urls = (shared / "ngram" / f"{listing}-eng-2gram-urls.txt").read_text().split()
    published = {url.partition("/ngrams/books/")[2] for url in urls}
    ours = set(paths(list_sources(counts(f"google:eng:{edition}"))[:-1], site))
    tags = ["ADJ", "ADP", "ADV", "CONJ", "DET", "NOUN", "NUM", "PRON", "PRT", "VERB"]
    assert published ^ ours == ({name_2012(f"_{tag}_") for tag in tags} if edition == 2012 else set())


def test_other_corpora_of_2012_learn_their_shards_from_the_index_once(counts, site):
    names = [name_2012("na", "ger"), name_2012("_ADJ_", "ger"), name_2012("qx", "fre")]
    names.append(name_2012("aa", "ger").replace("2gram", "3gram"))
    site.files["datasetsv2.html"] = "".join(f"<a href='{site.url}/{name}'>é</a>" for name in names).encode()
    expected = [names[0], "googlebooks-ger-all-totalcounts-20120701.txt"]
    assert paths(list_sources(counts("google:ger:2012")), site) == expected
    site.files.clear()
    assert paths(list_sources(counts("google:ger-all:2012")), site) == expected
    with pytest.raises(UserError, match="links to no 2-gram shard of google:heb:2012"):
        list_sources(counts("google:heb:2012"))


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["google:eng-all:2012", "google:eng:2020"], "count the same books"),
        (["google:eng:2020", "google:eng-fiction:2020"], "some of the same books"),
        (["google:eng-all:2009"], "no part-of-speech tags"),
        (["google:eng-all"], "name the edition"),
        (["google:fra:2020"], "Did you mean fre"),
        (["nothing/*.gz"], "No file at"),
    ],
)
def test_refusals(counts, sources, message):
    with pytest.raises(UserError, match=message):
        list_sources(counts(*sources))


def test_corpora_of_different_books_may_be_added(counts):
    assert len(list_sources(counts("google:eng-us:2020", "google:eng-gb:2020"))) == 365 + 118 + 2


def test_a_trial_chooses_shards(counts, site):
    def keys(*arguments, **more):
        return [source.google.key for source in list_sources(counts(*arguments, **more))]

    assert keys("google:eng:2012", shards=["HU", "[xz]q", 1]) == ["1", "hu", "xq", "zq", "totals"]
    assert keys("google:eng:2020", shards=[12, "00588"]) == ["00012", "00588", "totals"]
    with pytest.raises(UserError, match="no source is Google's shard humid"):
        keys("google:eng:2012", shards="humid")


def test_a_shard_given_many_times_is_listed_once_and_read_from_disk(counts, site, tmp_path):
    name = name_2012("hu")
    (tmp_path / name).write_bytes(b"x")
    spellings = [
        f"{site.url}/{name}",
        "google:eng:2012",
        name,
        f"./{name}",
        "*.gz",
        f"file://{tmp_path}/{name}",
    ]
    shard, _ = list_sources(counts(*spellings, shards="hu"))
    assert (shard.uri, shard.replaces) == (str(tmp_path / name), f"{site.url}/{name}")


def test_keys_follow_contents_and_a_trials_years(counts, site, tmp_path):
    (tmp_path / "a.gz").write_bytes(b"x")
    site.files["b.gz"] = b"x"

    def keys(**more):
        return {source.key for source in list_sources(counts("a.gz", f"{site.url}/b.gz", **more))}

    before = keys()
    assert before == keys(timeout=5, vocabulary="wordnet", forms="lemma")
    assert not before & keys(years=[1900, 1909])
    site.files["b.gz"] = b"y"
    os.utime(tmp_path / "a.gz", (0, 1))
    assert len(before & keys()) == 1
    (tmp_path / "a.gz").write_bytes(b"y")
    os.utime(tmp_path / "a.gz", (0, 1))
    assert not before & keys()


def test_keys_do_not_depend_on_the_folder_and_keep_identical_files_apart(counts, tmp_path):
    for folder in ("one", "two"):
        (tmp_path / "data" / folder).mkdir(parents=True)
        (tmp_path / "data" / folder / "counts.csv").write_text("the same")
    before = [source.key for source in list_sources(counts("data", "data/one/*.csv"))]
    assert len(before) == len(set(before)) == 2
    shutil.copytree(tmp_path / "data", tmp_path / "moved", copy_function=shutil.copy)
    assert [source.key for source in list_sources(counts("moved"))] == before


def test_googles_files_keep_the_keys_of_release_0_1_until_the_readers_are_revised(counts, site, tmp_path):
    english = list_sources(counts("google:eng:2012", shards="hu"))
    trial = list_sources(counts("google:heb:2020", shards="3", years=[1900, 1909]))
    assert [source.key for source in english] == ["37cb1220dab5a7caf526", "270432bfc48dc1262cd8"]
    assert [source.key for source in trial] == ["419300a3ac2ff4d5d0a5", "9e5ff5292e33b89eb8cd"]
    (tmp_path / "a.gz").write_bytes(b"x")
    site.files["b.gz"] = b"x"
    settings = counts("google:heb:2020", "a.gz", f"{site.url}/b.gz")
    assert (
        len({source.key for revision in (1, 2, 3) for source in list_sources(settings, revision)}) == 3 * 13
    )


def test_a_change_is_seen_on_a_disk_and_on_a_server(counts, site, tmp_path):
    (path := tmp_path / "a.gz").write_bytes(b"x")
    site.files["b.gz"] = b"x"
    settings, status = counts("a.gz", f"{site.url}/b.gz"), path.stat()
    sources = list_sources(settings)
    path.chmod(0o600)
    assert [has_changed(source, settings) for source in sources] == [False, False]
    time.sleep(0.02)  # a tick of the file system's clock
    path.write_bytes(b"y")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    site.files["b.gz"] = b"y"
    assert [has_changed(source, settings) for source in sources] == [True, True]
    path.unlink()
    del site.files["b.gz"]
    assert [has_changed(source, settings) for source in sources] == [True, True]


def test_the_mirror_is_no_part_of_a_named_corpus_keys(counts):
    keys = [
        [s.key for s in list_sources(counts("google:heb:2020", mirror=m))] for m in ("folder", GOOGLE_URL)
    ]
    assert keys[0] == keys[1]


def test_a_survey_finds_sizes_and_gaps_without_downloading(counts, site):
    site.files |= {name_2012("ha"): b"x", name_2012("hu"): b"xxx"}
    found = survey(counts("google:eng:2012", shards="h[aiu]"))
    assert [(source.google.key, source.size, source.absent) for source in found] == [
        ("hu", 3, False),
        ("ha", 1, False),
        ("hi", None, True),
        ("totals", None, True),
    ]
    assert not site.downloaded()


def test_a_survey_gives_up_on_a_host_that_does_not_answer(counts):
    found = survey(counts("google:eng:2012", mirror=f"http://127.0.0.1:{free_ports(1)[0]}"))
    assert all(source.problem for source in found)
    assert sum("its host does not answer" in source.problem for source in found) > 600


def test_big_shards_get_a_task_each_and_small_ones_share():
    sizes = [900e6, 100e6, 9e6, 9e6, 1e6, 1e6]
    tasks = pack([CountSource("", "", int(size)) for size in sizes], cores=2)
    assert [[source.size for source in task] for task in tasks] == [[900e6], [100e6], [9e6, 9e6], [1e6, 1e6]]
