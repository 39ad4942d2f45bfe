import csv
import gzip
import io
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.io import delimited
from adnoun.io.tables import read_table, read_words


def rows(path, required=("id", "text"), **options):
    return [row for batch in read_table(str(path), required, **options) for row in batch.to_pylist()]


def saved(folder, text, name="table.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


cells = st.text('ab é,;\t"\n', max_size=6).map(str.strip)


@given(
    st.lists(st.tuples(cells, cells, cells), max_size=12),
    st.sampled_from(",;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 80),
)
def test_what_a_csv_writer_wrote_comes_back_with_its_lines(
    tmp_path_factory, records, separator, quoting, block
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["id", "text", "note"])
    expected = []
    for record in records:
        if any(record):
            line = text.getvalue().count("\n") + 1
            expected.append(dict(zip(["id", "text", "note", "line"], [*record, line], strict=True)))
        writer.writerow(record)
    path = saved(tmp_path_factory.getbasetemp(), text.getvalue())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", block)
        assert rows(path, keep_others=True) == expected


def test_lines_count_titles_blank_rows_and_line_breaks(tmp_path):
    path = saved(tmp_path, '\ufeffMy texts;\r\n\r\n ID ;Text\r\n1;"two\r\nlines"\r\n\r\n  \r\n;\r\n2; null')
    assert rows(path) == [
        {"id": "1", "text": "two\nlines", "line": 4},
        {"id": "2", "text": "null", "line": 9},
    ]


def test_unquoted_tsv_keeps_its_quotes(tmp_path):
    texts = ['"Yes," she said.', '"An unclosed one', 'a 5" nail', 'closed here"', "plain"]
    path = saved(tmp_path, "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [row["text"] for row in rows(path)] == texts


def test_quoted_tsv_cell_may_span_lines(tmp_path):
    path = saved(tmp_path, 'id\ttext\n1\t"one\ntwo"\n2\tthree\n')
    assert [row["text"] for row in rows(path)] == ["one\ntwo", "three"]


def test_single_column_keeps_its_commas(tmp_path):
    assert [row["text"] for row in rows(saved(tmp_path, "text\nwell, yes\n"), ["text"])] == ["well, yes"]


def test_optional_and_other_columns(tmp_path):
    path = saved(tmp_path, "Pub Year,id,text,line,Genre\n1850,1,a,7,verse\n")
    assert rows(path, optional=["pub_year", "absent"], keep_others=True) == [
        {"id": "1", "text": "a", "pub_year": "1850", "line_4": "7", "Genre": "verse", "line": 2}
    ]


def test_compressed_and_in_another_encoding(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress("id,text\n1,Maße\n".encode("cp1252")))
    assert rows(tmp_path / "t.csv.gz", encoding="cp1252")[0]["text"] == "Maße"


def test_parquet_gives_the_same_text_columns(tmp_path):
    table = pa.table(
        {"ID": [1, 2], "text": ["a", None], "day": [date(1850, 3, 1), None], "tags": [["é"], None]}
    )
    pq.write_table(table, tmp_path / "t.parquet")
    assert rows(tmp_path / "t.parquet", keep_others=True) == [
        {"id": "1", "text": "a", "day": "1850-03-01", "tags": '["é"]', "line": 1},
        {"id": "2", "text": "", "day": "", "tags": "", "line": 2},
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "Title\nid;txt\n1;a\n", "line 2: no column 'text'; found 'id', 'txt'"),
        ("t.csv", "", "no column 'id' or 'text'; found nothing"),
        ("t.csv", "id,text,Text\n", "2 columns are called 'text'"),
        ("t.csv", "id,text\n1,a\n\n2,b,c\n", "line 4: the header has 2 cells, but this row has 3"),
        ("t.csv", "id,text\n1\n", "line 2: the header has 2 cells, but this row has 1"),
        ("t.xlsx", "PK", "Save the sheet as CSV"),
        ("t.parquet", "id,text\n", "not a whole Parquet file"),
    ],
)
def test_bad_tables_are_named_with_their_line(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message) as error:
        rows(saved(tmp_path, text, name))
    assert name in str(error.value)


@pytest.mark.parametrize("row", ["2," + "x" * 500, '2,"open\n' + "more\n" * 100])
def test_a_row_past_the_limit_is_refused(tmp_path, monkeypatch, row):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 10)
    monkeypatch.setattr(delimited, "MAX_ROW_CHARACTERS", 100)
    with pytest.raises(UserError, match="line 3: a row is longer"):
        rows(saved(tmp_path, f"id,text\n1,a\n{row}\n"))


def test_word_list_as_a_spreadsheet_saves_it(tmp_path):
    path = saved(
        tmp_path, '\ufeff# my list\r\nHumid;;\r\n\r\n "Black\u00a0 Box" \r\nnull\r\ncafe\u0301\r\nhumid\r\n"'
    )
    assert read_words(str(path)) == ["humid", "black box", "null", "café", '"']


def test_empty_word_list_is_refused(tmp_path):
    with pytest.raises(UserError, match="is empty"):
        read_words(str(saved(tmp_path, "\n \n")))
