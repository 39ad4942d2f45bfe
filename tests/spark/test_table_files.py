import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.spark.table_files import read_share, write_file


def numbered(sizes):
    first = 0
    for size in sizes:
        yield pa.table({"id": pa.arange(first, first + size), "text": pa.repeat("word", size)})
        first += size


@settings(max_examples=40)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=8).filter(any), st.integers(1, 10))
def test_the_shares_of_a_file_hold_each_row_once(tmp_path_factory, sizes, shares):
    table = tmp_path_factory.mktemp("table")
    file = write_file(str(table), "key", numbered(sizes))
    assert (file.rows, file.size) == (sum(sizes), (table / file.path).stat().st_size)

    batches = [
        b for share in range(shares) for b in read_share(str(table / file.path), ["id"], share, shares)
    ]
    assert sorted(row["id"] for batch in batches for row in batch.to_pylist()) == list(range(sum(sizes)))


def test_no_rows_or_a_failure_leave_no_file(tmp_path):
    def failing():
        yield from numbered([2])
        raise UserError("bad checksum")

    assert write_file(str(tmp_path), "key", numbered([0, 0])) is None
    with pytest.raises(UserError, match="bad checksum"):
        write_file(str(tmp_path), "key", failing())
    assert not list(tmp_path.rglob("*.parquet"))
