import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.counts.count_tables import parse_count, read_counts

HEADER = "adjective,noun,year,count\n"
CLEAN = [("humid", "air", 1800, 1234), ("naß", "füße", 1810, 2)]


def read(folder, text):
    path = folder / "counts.csv"
    if isinstance(text, dict):
        pq.write_table(pa.table(text), path := folder / "counts.parquet")
    else:
        path.write_bytes(text.encode())
    return [tuple(row.values()) for batch in read_counts(str(path)) for row in batch.to_pylist()]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "humid,air,1800,1234\nnaß,füße,1810,2",
        "\ufeffsep=;\r\nMy counts;;;\r\n;;;\r\nAdjective ;NOUN;Year;Count\r\n"
        "Humid;AIR;1800;1\u00a0234\r\n\r\nnaß;füße;1810;2,0\r\n;;;\r\n",
        '"","count","year","noun","adjective"\r"1","1,234","1/2/1800","air","humid"\r'
        '"2",2,1810,"fu\u0308ße","naß"\r',
        'adjective, noun, year, count,\nhumid, "air", 1800.0, 1.234e3,\n'
        "dry, air, 1800, 0,\nnaß, füße, 1810s, 2.0\n",
        'adjective\tnoun\tyear\tcount\tnote\nhumid\tair\t1800\t1234\t"two\nlines"\nnaß\tfüße\t1810\t2\n',
        {
            "adjective": ["Humid", "naß"],
            "noun": ["air", "füße"],
            "year": [1800, 1810],
            "count": [1234.0, 2.0],
        },
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


@given(
    st.lists(
        st.tuples(*[st.sampled_from(["null", "nan", "NA", "None", '"', "'", '5"', '"a', "#", "1"])] * 2),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
)
def test_odd_words_stay_words(tmp_path_factory, pairs, separator):
    text = HEADER + "".join(f"{adjective},{noun},1800,3\n" for adjective, noun in pairs)
    found = read(tmp_path_factory.getbasetemp(), text.replace(",", separator))
    assert found == [(adjective.lower(), noun.lower(), 1800, 3) for adjective, noun in pairs]


def test_undated_rows_and_counts_past_32_bits(tmp_path):
    assert read(tmp_path, HEADER + "humid,air,,5000000000\n") == [("humid", "air", None, 5_000_000_000)]


@given(st.integers(0, 10**15), st.sampled_from(["", ",", " ", "\u202f", "'"]))
def test_grouped_digits(count, mark):
    assert parse_count(f"{count:,}".replace(",", mark)) == count


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("dry;air;1800;-3", "the count -3 is negative"),
        ("dry;air;1800;2.5", "the count 2.5 is not a whole number"),
        ("dry;air;1800;2,5", "the count 2,5 is not a whole number"),
        ("dry;air;1800;1.234", "the count '1.234' could be 1234 or a decimal"),
        ("dry;air;1800;1,234", "the count '1,234' could be 1234 or a decimal"),
        ("dry;air;1800;NaN", "the count 'NaN' is not a number"),
        ("dry;air;1800;", "the count is empty"),
        ("dry;air;1800;1e19", "the count 1e19 is over the limit"),
        ("dry;air;1800;99999999999999999999", "the count 9+ is over the limit"),
        ("dry;air;soon;1", "'soon' is not a year"),
        ("Total;;1800;1", "the noun is empty"),
    ],
)
def test_bad_values_are_named_with_their_line(tmp_path, row, message):
    with pytest.raises(UserError, match=f"counts.csv, line 4: {message}"):
        read(tmp_path, f"adjective;noun;year;count\nhumid;air;1800;1\n\n{row}\n")


@pytest.mark.parametrize(("count", "cause"), [(-1, "negative"), (0.5, "not a whole number"), (None, "empty")])
def test_bad_parquet_counts_are_named_with_their_row(tmp_path, count, cause):
    with pytest.raises(UserError, match=f"counts.parquet, row 2: the count .*{cause}"):
        read(
            tmp_path, {"adjective": ["a", "b"], "noun": ["c", "d"], "year": [1800, 1800], "count": [1, count]}
        )


def test_missing_column_and_missing_rows(tmp_path):
    with pytest.raises(UserError, match="no column 'count'; found 'adjective', 'noun', 'year', 'freq'"):
        read(tmp_path, "adjective,noun,year,freq\nhumid,air,1800,1\n")
    with pytest.raises(UserError, match="no rows"):
        read(tmp_path, HEADER)
