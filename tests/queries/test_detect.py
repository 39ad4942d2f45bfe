import csv
import datetime
import gzip
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import adnoun
from adnoun.cli import main

LITERAL = "She dropped the tin and spilled the beans all over the kitchen floor."
FIGURATIVE = "He finally spilled the beans about their secret plan."
BEANS = "spill the beans"


@pytest.fixture(autouse=True)
def no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def detect(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main(["detect", *map(str, arguments)])
        return ended.value.code, "".join(capsys.readouterr())

    return run


def read_csv(text):
    return list(csv.reader(text.splitlines(keepends=True)))


def test_any_phrase_is_labelled_without_a_workspace(detect, tmp_path):
    assert adnoun.detect(BEANS, LITERAL).label == "literal"
    found = adnoun.detect("Pull someone’s leg", "Relax, I was only pulling your leg about the exam.")
    assert (found.label, found.sentence[found.start : found.end]) == ("figurative", "pulling your leg")
    assert (found.method, found.run, found.compositionality, found.cues) == ("encoder", None, None, {})
    status, said = detect(BEANS, FIGURATIVE)
    assert status == 0 and said.startswith("figurative") and "roberta-base alone" in said
    assert not list(tmp_path.iterdir())


def test_the_plain_sentences_are_labelled_rightly(shared, detect):
    with (shared.parent / "cases/idioms/sentences.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    answers = [json.loads(detect(case["phrase"], case["sentence"], "--json")[1]) for case in cases]
    assert sum(each["label"] == case["label"] for each, case in zip(answers, cases, strict=True)) >= 32


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([BEANS, "She ate the peas."], "does not hold"),
        (["beans", LITERAL], "two words or more"),
        ([BEANS], "Give a phrase and a sentence"),
        (["--file", "in.csv"], "--output"),
        (["--file", "in.parquet", "--output", "out.csv"], "in.parquet"),
        ([BEANS, LITERAL, "-w", "work"], "no workspace at"),
        ([BEANS, LITERAL, "--run", "study"], "no workspace at"),
        (
            ["nuit blanche", "Nous avons passé une nuit blanche à discuter de nos projets."],
            "not look like English",
        ),
        (["pleut des cordes", "Il pleut des cordes."], "not look like English"),
        (["kalte Füße", "Er hat vor der Hochzeit kalte Füße bekommen."], "not look like English"),
    ],
)
def test_what_cannot_be_answered_is_refused(detect, arguments, message):
    status, said = detect(*arguments)
    assert status == 2 and message in said


@pytest.mark.parametrize(
    ("phrase", "sentence"),
    [
        ("faux pas", "What a faux pas!"),
        ("carte blanche", "Congress gave Reagan carte blanche."),
        ("red tape", "Red tape"),
        ("alma mater", "Yale, my alma mater."),
    ],
)
def test_english_may_be_short_and_borrow_a_phrase(phrase, sentence):
    assert 0 <= adnoun.detect(phrase, sentence).literal <= 1


def test_a_run_is_used_where_it_has_evidence(addresses, turns, soups, command):
    def answer(run, phrase, sentence):
        return json.loads(command(run, "detect", phrase, sentence, "--json")[1])

    known = answer(addresses, "Public debts", "The public debt was paid in full.")
    assert (known["method"], known["run"], known["phrase"]) == (
        "encoder and corpus",
        addresses.id,
        "public debt",
    )
    assert "too little evidence" in command(turns, "detect", BEANS, FIGURATIVE)[1]
    sentence = "The old horse finally kicked the bucket last winter."
    alone = adnoun.detect("kick the bucket", sentence).literal
    for run in (turns, soups):
        found = answer(run, "kick the bucket", sentence)
        assert (found["method"], found["evidence"]) == ("encoder", "none")
        assert found["literal"] == pytest.approx(alone)


def test_a_table_keeps_its_rows_and_columns(detect, tmp_path):
    header = ["", "Phrase", "line", "Sentence", "label"]
    rows = [
        ["007", BEANS, "-3.5", f"  {LITERAL}", "l"],
        ["8", BEANS, "", "No such thing is said here, café.", ""],
        ["9", "", " x ", FIGURATIVE, "i"],
        ["10", BEANS, 'a "b"\nc', FIGURATIVE, "i"],
        ["11", "nuit blanche", "", "Nous avons passé une nuit blanche à discuter de nos projets.", ""],
    ] * 50
    with (tmp_path / "in.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows])
    status, said = detect("--file", "in.csv", "--output", "out.csv.gz", "--encoding", "cp1252")
    first, *written = read_csv(gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode())
    assert first == [*header[:-1], "input_label", "literal", "label"]
    assert [row[:5] for row in written] == rows
    assert [row[6] for row in written] == ["literal", "", "", "figurative", ""] * 50
    assert float(written[3][5]) == pytest.approx(adnoun.detect(BEANS, FIGURATIVE).literal)
    assert status == 0 and "50 rows (2, 7, 12, 17, 22, …)" in said and "input_label" in said


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "phrase": pa.array([BEANS, BEANS, None]).dictionary_encode(),
            "sentence": [LITERAL, None, None],
            "id": pa.array([1, None, None], pa.int16()),
            "day": [datetime.date(1850, 1, 2), None, None],
            "price": [Decimal("-1.50"), None, None],
            "tags": [["=a"], [], None],
            "note": pa.array(["=1+1", "", None]).dictionary_encode(),
        }
    )
    pq.write_table(table, "in.parquet")
    written = adnoun.detect_file("in.parquet", tmp_path / "out.parquet")
    assert (written.rows, written.unlabelled) == (3, {"absent": 1, "no phrase": 1})
    assert pq.read_table("out.parquet").drop_columns(["literal", "label"]) == pq.read_table("in.parquet")
    assert pq.read_table("out.parquet")["label"].to_pylist() == ["literal", None, None]
    adnoun.detect_file("in.parquet", "out.csv")
    assert read_csv((tmp_path / "out.csv").read_text())[1][2:7] == [
        "1",
        "1850-01-02",
        "-1.50",
        '["=a"]',
        "'=1+1",
    ]


def test_json_records_stay_as_they_were(tmp_path):
    records = [
        {"id": 1, "phrase": BEANS, "sentence": LITERAL, "more": {"a": [1]}, "n": 2},
        {"id": "b", "phrase": BEANS, "sentence": FIGURATIVE, "big": 10**30, "more": None, "n": 0.5},
    ]
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    for output in ("out.jsonl", "out.parquet", "out.csv"):
        adnoun.detect_file("in.jsonl.gz", output)
    written = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(row.pop("label"), row.pop("literal") > 0.5) for row in written] == [
        ("literal", 1),
        ("figurative", 0),
    ]
    assert written == records
    assert pq.read_table("out.parquet")["n"].to_pylist() == [2, 0.5]
    assert [row[0] for row in read_csv((tmp_path / "out.csv").read_text())] == ["id", "1", "b"]


def test_no_file_of_the_users_is_replaced(detect, tmp_path):
    text = f"phrase,sentence\n{BEANS},{LITERAL}\n"
    for name in ("in.csv", "mine.csv"):
        (tmp_path / name).write_text(text)
    (tmp_path / "link.csv").symlink_to("in.csv")
    for arguments in (["in.csv", "--force"], ["link.csv", "--force"], ["mine.csv"]):
        assert detect("--file", "in.csv", "--output", *arguments)[0] == 2
        assert (tmp_path / arguments[0]).read_text() == text
    assert detect("--file", "in.csv", "--output", "mine.csv", "--force")[0] == 0
    assert detect("--file", "in.csv", "--output", "mine.csv")[0] == 0


def test_a_faulty_line_is_named_and_nothing_is_written(detect, tmp_path):
    (tmp_path / "in.csv").write_text(
        f"phrase,sentence\n{BEANS},{LITERAL}\n{BEANS},Well, he spilled the beans.\n"
    )
    status, said = detect("--file", "in.csv", "--output", "out.csv")
    assert status == 2 and "in.csv, line 3" in said
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
