import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from adnoun.core.errors import UserError
from adnoun.io.export import export

TABLE = pa.table(
    {
        "text": ["=1+1", 'a "b",\nc', "-ish", "null", None],
        "score": [-0.5, 1.0, float("nan"), None, 2.0],
        "words": [["é"], [], None, ["=a"], ["b", "c"]],
    }
)


@pytest.mark.parametrize(("name", "delimiter"), [("t.csv", ","), ("t.TSV", "\t")])
def test_formulas_become_text_and_numbers_stay_numbers(tmp_path, name, delimiter):
    assert export(TABLE.to_reader(2), str(tmp_path / name)) == 5
    with open(tmp_path / name, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    assert [row["text"] for row in rows] == ["'=1+1", 'a "b",\nc', "'-ish", "null", ""]
    assert (rows[0]["score"], rows[0]["words"]) == ("-0.5", '["é"]')


def test_parquet_and_json_lines_keep_text_as_it_is(tmp_path):
    export(TABLE.to_reader(), str(tmp_path / "t.parquet"))
    export(TABLE.to_reader(), str(tmp_path / "t.jsonl"))
    rows = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text("utf-8").splitlines()]
    assert pq.read_table(tmp_path / "t.parquet")["text"] == TABLE["text"]
    assert rows[0] == {"text": "=1+1", "score": -0.5, "words": ["é"]}
    assert rows[2]["score"] is None


def test_an_interrupted_export_leaves_the_old_file(tmp_path):
    def batches():
        yield from TABLE.to_batches()
        raise KeyboardInterrupt

    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        export(
            pa.RecordBatchReader.from_batches(TABLE.schema, batches()), str(tmp_path / "t.csv"), force=True
        )
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "old")]


def test_an_unknown_suffix_lists_the_known(tmp_path):
    with pytest.raises(UserError, match=r"\.csv, \.tsv, \.parquet, \.jsonl"):
        export(TABLE.to_reader(), str(tmp_path / "t.xlsx"))
