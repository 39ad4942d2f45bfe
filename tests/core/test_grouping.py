import pyarrow as pa

from adnoun.core.grouping import in_groups
from adnoun.core.pair_batches import add_up
from adnoun.core.ragged import ranks


def test_a_group_ends_as_soon_as_it_is_large_enough():
    assert list(in_groups([9, 1, 2, 2, 4, 0], float, 5)) == [[9], [1, 2, 2], [4, 0]]
    assert list(in_groups([], float, 5)) == []


def test_ranks_sort_as_the_values_do():
    assert ranks(pa.array(["wet", "dry", "wet", "arid"])).tolist() == [2, 1, 2, 0]


def test_rows_with_equal_keys_are_added_up_even_without_a_year():
    rows = pa.table({"count": [1, 2, 4, 8], "year": [1900, None, 1900, None]})
    assert add_up(rows, ["year"]).to_pydict() == {"year": [1900, None], "count": [5, 10]}
