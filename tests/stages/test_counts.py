import pyarrow.compute as pc
import pytest

from adnoun.core.errors import UserError

ONE = """adjective,noun,year,count
Humid,air,1800,3
humid,airs,1800,2
drier,air,1801,4
null,nan,1801,1
humid,air,,7
"""
TWO = "adjective\tnoun\tyear\tcount\nhumid\tAir\t1800\t5000000000\n"
SETTINGS = '[counts]\nsources = ["one.csv", "two.tsv"]\n'
LISTS = 'vocabulary = { nouns = "nouns.txt", adjectives = "adjectives.txt" }\n'


@pytest.fixture
def folder(tmp_path):
    texts = {
        "one.csv": ONE,
        "two.tsv": TWO,
        "nouns.txt": "\ufeffAir\r\n\r\nnan\r\n",
        "adjectives.txt": "humid\ndry",
    }
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


@pytest.fixture(params=[[], ["spark.partitions=3"]], ids=["driver", "spark"])
def either_way(request):
    return request.param


def rows(run, *more):
    return sorted(
        tuple(row.values())
        for row in run.arrow("counts", ["adjective", "noun", "year", "count", *more]).to_pylist()
    )


def test_sources_are_summed_and_undated_matches_reported(study, folder, either_way):
    run = study(folder, SETTINGS, *either_way, stage="ingest")
    assert rows(run) == [
        ("drier", "air", 1801, 4),
        ("humid", "air", 1800, 5_000_000_003),
        ("humid", "airs", 1800, 2),
        ("null", "nan", 1801, 1),
    ]
    facts = run.outputs["counts"].facts
    assert (facts["years"], facts["undated"], facts["dropped"]) == ([[1800, 5_000_000_005], [1801, 5]], 7, 0)
    assert run.outputs["counts"].notes[0].startswith("7 of 5,000,000,017 matches have no year")


def test_lemmas_lists_and_frequencies_per_million(study, folder, either_way):
    (folder / "totalcounts.txt").write_text(" \t1800,2000000,10,1\t1799,5,1,1\t")
    settings = f'[counts]\nsources = ["one.csv", "totalcounts.txt"]\nforms = "lemma"\n{LISTS}'
    run = study(folder, settings, *either_way, stage="ingest")
    assert rows(run, "per_million") == [("dry", "air", 1801, 4, None), ("humid", "air", 1800, 5, 2.5)]
    assert "(2 nouns, 2 adjectives) dropped 10.0% of the matches" in run.outputs["counts"].notes[1]


def test_a_vocabulary_that_drops_everything_is_refused(study, folder, either_way):
    (folder / "nouns.txt").write_text("luft\n")
    with pytest.raises(UserError, match="The vocabulary drops all 5,000,000,010 matches"):
        study(folder, SETTINGS + LISTS, *either_way, stage="ingest")


def test_an_edited_word_list_makes_the_counts_stale(study, folder):
    assert [row[1] for row in rows(study(folder, SETTINGS + LISTS, stage="ingest"))] == ["air"]
    (folder / "nouns.txt").write_text("airs\n")
    assert rows(study(folder, SETTINGS + LISTS, stage="ingest")) == [("humid", "airs", 1800, 2)]


def test_another_vocabulary_or_other_forms_reread_no_shard(study, folder, monkeypatch):
    (folder / "shard.tsv").write_text("humid_ADJ air_NOUN\t1800\t3\t1\nhumid_ADJ airs_NOUN\t1800\t2\t1\n")
    settings = '[counts]\nsources = ["shard.tsv"]\n'
    first = study(folder, settings, stage="ingest")
    monkeypatch.setattr("adnoun.stages.ingest.build", lambda job: pytest.fail("the shard was read again"))
    listed = study(folder, settings + LISTS, stage="ingest")
    lemmas = study(folder, settings + 'forms = "lemma"', stage="ingest")
    assert [[row[3] for row in rows(run)] for run in (first, listed, lemmas)] == [[3, 2], [3], [5]]


def test_real_shard_lines_in_wordnets_vocabulary(study, shared, installed_wordnet, tmp_path):
    settings = f'[counts]\nsources = ["{shared}/ngram/humid_prepfile.tsv.gz"]\nvocabulary = "wordnet"\n'
    run = study(tmp_path, settings, stage="ingest")
    counts = run.arrow("counts")
    assert (len(counts), len(counts["noun"].unique()), pc.sum(counts["count"]).as_py()) == (
        26_725,
        457,
        470_582,
    )
    assert run.outputs["counts"].facts["dropped_share"] == pytest.approx(1 - 470_582 / 739_614)
