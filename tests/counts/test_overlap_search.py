from collections import Counter
from math import comb

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from adnoun.core.pair_batches import SCHEMA
from adnoun.counts.overlap.evidence import chance_if_unrelated
from adnoun.counts.overlap.samples import counts_of, row_keys, take_sample
from adnoun.counts.overlap.search import ComparedSource, find_overlaps

ROWS = np.arange(12_000)
GRID = pa.record_batch(
    [[f"a{n // 200:02}" for n in ROWS], [f"n{n // 10 % 20}" for n in ROWS], 1900 + ROWS % 10, ROWS], SCHEMA
)
RATES = np.random.default_rng(0).pareto(0.8, len(ROWS))


def table(counts, rows=GRID):
    return rows[: len(counts)].set_column(3, "count", pa.array(counts)).filter(np.asarray(counts) > 0)


def found(*tables, **options):
    sources = [ComparedSource("", [rows].copy) for rows in tables]
    return [(each.kind, {each.source, *each.others}) for each in find_overlaps(sources, **options)]


def papers(number, seed=1):
    rng = np.random.default_rng(seed)
    return [rng.poisson(RATES) for _ in range(number)]


def test_the_chance_of_equal_counts_bounds_the_exact_one():
    exact = np.array([comb(2 * n, n) / (4**n - 2) for n in range(1, 300)])
    ratios = chance_if_unrelated(np.arange(1, 300)) / exact
    assert 1 <= ratios.min() < ratios.max() < 1.01


def test_samples_and_look_ups_do_not_depend_on_order_or_splitting():
    rng = np.random.default_rng(2)
    words, years = ["a", "ab", "ba", "é", "abc", "b"], [1900, 1901, None]
    for _ in range(20):
        rows = [(*rng.choice(words, 2), rng.choice(years), rng.integers(1, 9)) for _ in range(200)]
        sums = Counter()
        for *key, count in rows:
            sums[tuple(key)] += count
        split, whole = (
            pa.RecordBatch.from_struct_array(pa.array(each, pa.struct(SCHEMA)))
            for each in (rows, [(*key, count) for key, count in sums.items()])
        )
        batches = [split[:70], split[70:70], split[70:]]
        sample = take_sample(batches, 10)
        assert sample == take_sample([whole], 10)
        assert [row["count"] for row in sample.rows.to_pylist()] == [
            sums[row["adjective"], row["noun"], row["year"]] for row in sample.rows.to_pylist()
        ]
        keys, firsts = np.unique(row_keys(whole), return_index=True)
        assert (len(sample.rows), len(keys)) == (10, len(sums))
        assert counts_of(batches, keys).tolist() == whole["count"].take(firsts).to_pylist()


UNRELATED = {
    "poisson": lambda rng: rng.poisson(RATES),
    "sparse": lambda rng: rng.poisson(RATES / 50),
    "ones and twos": lambda rng: rng.integers(1, 3, len(ROWS)),
    "nearly all ones": lambda rng: rng.geometric(0.9, len(ROWS)),
    "only twos": lambda rng: 2 * rng.integers(0, 2, len(ROWS)),
    "round numbers": lambda rng: rng.choice([10, 20, 50, 100], len(ROWS)),
    "steadier than chance": lambda rng: ROWS + rng.integers(1, 4, len(ROWS)),
}


@pytest.mark.parametrize("kind", UNRELATED)
def test_tables_that_add_up_raise_no_alarm(kind):
    rng = np.random.default_rng(3)
    for rows in (300, len(ROWS)):
        assert not found(*(table(UNRELATED[kind](rng)[:rows]) for _ in range(5)))


@pytest.mark.parametrize(
    "block",
    [ROWS < 1000, ROWS % 10 == 4, np.random.default_rng(4).random(len(ROWS)) < 0.4],
    ids=["some adjectives", "one year", "scattered"],
)
def test_a_shared_block_is_found_among_rows_that_differ(block):
    one, other, third = papers(3)
    assert found(table(one), table(third), table(np.where(block, one, other))) == [("rows", {0, 2})]


def test_a_small_extract_is_found_in_a_source_that_is_not_sampled():
    whole = table(papers(1)[0] + 1)
    sources = [
        ComparedSource("", [whole].copy, is_sampled=False),
        ComparedSource("", [whole[5000:5010]].copy),
    ]
    [overlap] = find_overlaps(sources)
    assert (overlap.source, overlap.others) == (1, (0,))
    assert overlap.example["count"] == max(whole[5000:5010]["count"].to_pylist())


def test_a_sum_of_some_of_the_sources_is_found_though_it_equals_none_of_them():
    a, b, c, other = (counts + 1 for counts in papers(4))
    assert found(*map(table, [a, b, other, a + b + c, c])) == [("sums", {0, 1, 3, 4})]


def test_one_extract_is_found_among_hundreds_of_tables():
    rng = np.random.default_rng(5)
    tables = [table(rng.poisson(RATES[:1000])) for _ in range(300)]
    assert found(*tables, tables[123][200:300]) == [("rows", {123, 300})]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ([5, 7], [5, 7, 2], "rows"),
        ([9, 8, 0, 4], [9, 8, 3, 0], "rows"),
        ([5, 7], [5, 7], "copy"),
        ([1] * 20, [1] * 30, "rows"),
        ([5, 7], [6, 7], None),
        ([5], [5, 3], None),
        ([1, 2, 1], [1, 2, 1, 4], None),
        ([100, 0, 3], [100, 4, 0], None),
    ],
)
def test_tables_of_a_few_rows(one, other, expected):
    assert found(table(one), table(other)) == ([(expected, {0, 1})] if expected else [])
    assert not found(table(one), table(other), whole=False)


def test_real_counts_split_at_random_add_up_and_their_sum_is_found(shared):
    real = pq.read_table(shared / "chaining" / "counts-1800-1820.parquet", columns=SCHEMA.names).cast(SCHEMA)
    rng = np.random.default_rng(6)
    for size in [100, 1000, 20_000] * 5:
        [rows] = real.slice(rng.integers(len(real) - size), size).combine_chunks().to_batches()
        shares = [table(counts, rows) for counts in rng.multinomial(rows["count"].to_numpy(), [1 / 3] * 3).T]
        assert not found(*shares)
        assert ("sums", {0, 1, 2, 3}) in found(*shares, rows)
