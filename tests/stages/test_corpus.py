import json
import os
import subprocess
import sys
import tarfile

import pytest

from adnoun.core.errors import UserError
from support.corpora import with_spacy_model

LONG = "The weary travellers came to the town by the river before the sun had set behind the hills."
LETTER = "A bitter frost came to the valley. It killed the vines. We lost them all."
RECORDS = [
    {"id": "undated", "text": f"{LONG} A red bus came."},
    {"id": "reprint", "year": 1900, "text": LETTER.upper().replace(". ", " ! ")},
    {"id": "quoting", "year": 1880, "text": f"A red bus came. {LONG} Two red buses left."},
    {"id": "letter", "year": 1850, "text": LETTER, "genre": "letter"},
    {"id": "first", "year": 1860, "text": f"{LONG} A red bus came."},
    {"id": "empty", "year": 1860, "text": ""},
    {"id": "loose", "text": "A red bus came."},
]
SETTINGS = '[corpus]\nsources = ["texts"]\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "texts").mkdir()
    (folder / "texts/a.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    (folder / "texts/b_1870.ptb").write_text("(NP (JJ tall) (JJ dark) (NNS trees))")
    return folder


@pytest.fixture(scope="module")
def run(study, folder):
    return study(folder, SETTINGS, stage="corpus")


def pairs(run):
    return {
        (f"{row['adjective']} {row['noun']}", row["year"]): row["count"]
        for row in run.arrow("pairs").to_pylist()
    }


def test_the_earliest_copy_of_a_reprint_counts(run):
    assert pairs(run) == {
        ("bitter frost", 1850): 1,
        ("weary traveller", 1860): 1,
        ("red bus", 1860): 1,
        ("red bus", 1880): 2,
        ("red bus", None): 1,
        ("tall tree", 1870): 1,
        ("dark tree", 1870): 1,
    }


def test_sentences_keep_their_place_and_metadata(run):
    rows = run.arrow("sentences").sort_by("sentence_id").to_pylist()
    assert [(row["sentence_id"], row["document"], row["position"]) for row in rows[:4]] == [
        (5, "quoting", 0),
        (7, "quoting", 2),
        (8, "letter", 0),
        (9, "letter", 1),
    ]
    assert json.loads(rows[2]["metadata"])["genre"] == "letter"


def test_the_run_says_what_it_read_and_left_out(run):
    output = run.outputs["corpus"]
    expected = {
        "documents": 5,
        "sentences": 9,
        "reprinted_documents": 2,
        "reprinted_sentences": 1,
        "years": [1850, 1880],
    }
    assert {name: output.facts[name] for name in expected} == expected
    notes = " ".join(output.notes)
    for told in (
        "2 documents and 1 further",
        "without text: 1",
        "only the idiom study: 1",
        "the bundled tagger",
    ):
        assert told in notes


def test_each_document_has_a_row_with_its_numbers(run, folder):
    rows = {row["document"]: row for row in run.arrow("documents").to_pylist()}
    columns = ("year", "year_origin", "sentences", "tokens", "pairs", "reprints")
    assert {name: tuple(row[column] for column in columns) for name, row in rows.items()} == {
        "undated": (None, "", 0, 0, 0, 2),
        "reprint": (1900, "document", 0, 0, 0, 3),
        "quoting": (1880, "document", 2, 10, 2, 1),
        "letter": (1850, "document", 3, 18, 1, 0),
        "first": (1860, "document", 2, 24, 2, 0),
        "loose": (None, "", 1, 5, 1, 0),
        "b_1870": (1870, "file name", 1, 3, 2, 0),
    }
    letter = rows["letter"]
    assert (letter["file"], letter["format"], letter["language"]) == (
        f"{folder}/texts/a.jsonl",
        "jsonl",
        "en",
    )
    assert json.loads(letter["metadata"])["genre"] == "letter"


def test_rates_per_million_leave_reprints_out(study, folder, run):
    totals = {row["year"]: row["tokens"] for row in run.arrow("totals").to_pylist()}
    assert totals == {1850: 18, 1860: 24, 1870: 3, 1880: 10, None: 5}
    counted = study(folder, 'skip = ["chaining", "idioms"]\n' + SETTINGS)
    rates = {(row["noun"], row["year"]): row["per_million"] for row in counted.arrow("counts").to_pylist()}
    assert rates["bus", 1880] == pytest.approx(2e6 / 10)
    assert rates["frost", 1850] == pytest.approx(1e6 / 18)


def test_counts_without_totals_beside_texts_have_no_rates(study, folder, run):
    (folder / "more.csv").write_text("adjective,noun,year,count\nred,bus,1880,7\n")
    counts = '[counts]\nsources = ["more.csv"]\nadd_corpus = true\n'
    counted = study(folder, 'skip = ["chaining", "idioms"]\n' + SETTINGS + counts)
    [row] = [row for row in counted.arrow("counts").to_pylist() if row["year"] == 1880]
    assert (row["count"], row.get("per_million")) == (9, None)


def test_text_with_almost_no_pairs_stops_the_run(study, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/log.txt").write_text("\n".join(f"We sailed on day {day}." for day in range(300)))
    with pytest.raises(UserError, match=r"log\.txt, give almost no adjective-noun pairs: 0 in 1,800 tokens"):
        study(tmp_path, SETTINGS, stage="corpus")


def test_a_corpus_with_foreign_raw_text_is_current_until_a_model_is_installed(study, tmp_path, monkeypatch):
    (tmp_path / "texts").mkdir()
    french = "La vieille maison était au bord de la rivière, et personne ne voulait y entrer la nuit. " * 5
    records = [*({"text": f"{LONG} Day {day}."} for day in range(30)), {"text": french}]
    (tmp_path / "texts/a.jsonl").write_text("\n".join(map(json.dumps, records)))
    first = study(tmp_path, SETTINGS, stage="corpus")
    assert "in another language: 1." in " ".join(first.outputs["corpus"].notes)
    assert study(tmp_path, SETTINGS, stage="corpus").id == first.id
    monkeypatch.syspath_prepend(with_spacy_model(tmp_path / "site", "de_core_news_sm"))
    assert study(tmp_path, SETTINGS, stage="corpus").id != first.id


def test_surface_forms_with_reprints_leave_the_first_study_whole(study, folder, run):
    before = pairs(run)
    other = pairs(study(folder, SETTINGS, "counts.forms=surface", "corpus.reprints=keep", stage="corpus"))
    assert [other["weary travellers", year] for year in (1860, 1880, None)] == [1, 1, 1]
    assert pairs(run) == before


def test_one_large_file_is_shared_and_partitions_change_nothing(study, tmp_path):
    (tmp_path / "texts").mkdir()
    lines = [
        f"The old ship sailed to the harbour of the town on day {day} of the voyage." for day in range(32_000)
    ]
    for name in ("log_1800.txt", "copy_1900.txt"):
        (tmp_path / "texts" / name).write_text("\n".join(lines))
    one, three = (
        study(tmp_path, SETTINGS, f"spark.partitions={count}", f"workspace=w{count}", stage="corpus")
        for count in (1, 3)
    )
    sentences = three.arrow("sentences").sort_by("sentence_id")
    assert sentences.equals(one.arrow("sentences").sort_by("sentence_id"))
    assert sentences["text"].to_pylist() == lines
    assert sentences["position"].to_pylist() == list(range(len(lines)))
    assert pairs(three) == {("old ship", 1800): len(lines)}
    sizes = {
        row["document"]: (row["tokens"], row["reprints"]) for row in three.arrow("documents").to_pylist()
    }
    assert sizes == {"log_1800": (17 * len(lines), 0), "copy_1900": (0, len(lines))}
    assert three.outputs["corpus"].facts["reprinted_documents"] == 1
    assert len(list(three.dataset("sentences").get_fragments())) > 1


def test_a_fault_inside_a_task_reaches_the_user(study, tmp_path):
    (tmp_path / "texts").mkdir()
    # The fault lies beyond the sample that is read before Spark starts.
    (tmp_path / "texts/a.txt").write_bytes(b"An old ship sailed.\n" * 400_000 + b"A caf\xe9.")
    with pytest.raises(UserError, match=r"a\.txt, line 400001: this is not utf-8 text"):
        study(tmp_path, SETTINGS, stage="corpus")


def test_a_wrong_pattern_is_refused(study, folder):
    with pytest.raises(UserError, match="not a tgrep pattern"):
        study(folder, SETTINGS + 'pattern = "JJ <"', stage="corpus")


def test_a_study_among_its_texts_reads_only_the_texts(study, tmp_path):
    tweets = "\n".join(json.dumps({"text": f"A wet day, number {day}."}) for day in range(5))
    files = {"caf\udce9 1850.txt": "A red bus.", "1860.txt": "A red bus.", ".draft.txt": "A green bus."}
    for name, text in (files | {"b 1870.jsonl": tweets, "a 1880.jsonl": tweets}).items():
        (tmp_path / name).write_text(text)
    (tmp_path / "latest.txt").symlink_to("1860.txt")
    settings = '[corpus]\nsources = ["."]\n'
    first = study(tmp_path, settings, stage="corpus")
    exported = [sys.executable, "-m", "adnoun", "export", "sentences", "all.csv"]
    subprocess.run(exported, cwd=tmp_path, check=True)
    second = study(tmp_path, settings, "corpus.longest_sentence=999", stage="corpus")
    assert pairs(first) == pairs(second) == {("red bus", 1850): 1, ("red bus", 1860): 1, ("wet day", 1870): 5}
    notes = " ".join(second.outputs["corpus"].notes)
    for told in (
        "left out: 1 (.draft.txt)",
        "2 (all.csv, the workspace in work/)",
        "latest.txt is the same file as 1860.txt",
        "1 (1860 repeats café 1850)",
    ):
        assert told in notes


def test_a_fault_in_a_file_whose_name_is_not_utf8_reaches_the_user(study, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/caf\udce9.txt").write_bytes(b"A caf\xe9.")
    with pytest.raises(UserError, match=r"caf.*\.txt"):
        study(tmp_path, SETTINGS, "corpus.encoding=ascii", stage="corpus")


def test_tasks_list_large_archives(study, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "1850.txt").write_text("A red bus.")
    (tmp_path / "README").write_bytes(bytes(17 << 20))
    with tarfile.open(tmp_path / "texts/a.tar", "w") as archive:
        for name in ("1850.txt", "README"):
            archive.add(tmp_path / name, name)
    run = study(tmp_path, SETTINGS, stage="corpus")
    assert pairs(run) == {("red bus", 1850): 1}
    assert "1 (a.tar/README)" in " ".join(run.outputs["corpus"].notes)
    os.truncate(tmp_path / "texts/a.tar", 17 << 20)
    with pytest.raises(UserError, match=r"Cannot read .*a\.tar: unexpected end of data"):
        study(tmp_path, SETTINGS, stage="corpus")
