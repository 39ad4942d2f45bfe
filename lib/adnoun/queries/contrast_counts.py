"""The two parts of a contrast by years, from the table `counts`, which may have millions of pairs."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.wording import counted
from adnoun.corpus.selection import Seen
from adnoun.counts.keyness import PartCounts
from adnoun.queries.contrast_parts import WORDS, ContrastPart, CountedParts, Sides
from adnoun.queries.run_contents import load_facts
from adnoun.queries.sql import RowGroup, encoded_batches, row_groups
from adnoun.workspace import Run
from adnoun.workspace.facts import CountsFacts


def from_counts(run: Run, sides: Sides) -> CountedParts:
    """Without documents, a pair's figures follow from its two counts. So pairs with the same are one item."""
    matches, seen = dict(load_facts(run, CountsFacts).years), Seen()
    years = np.array(list(matches))
    side = sides.of(pa.record_batch({"year": years, "metadata": ["{}"] * len(years)}), seen)
    sides.check(seen, [(side == own).any() for own in (1, 2)], bool((side == 3).any()))
    a, b = (years[side == own].tolist() for own in (1, 2))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        words, sums = _joined(list(pool.map(partial(_summed, run, a, b), row_groups(run, "counts"))), pool)
        in_a, in_b = pool.map(ragged.codes, sums)
    items, examples = ragged.distinct(in_a * (in_b.max() + 1) + in_b)
    counts, parts, tokens = [], [], _tokens(run, {*a, *b})
    for name, summed, own in zip(sides.names, sums, (a, b), strict=True):
        pairs, size = (sum(sizes.get(year, 0) for year in own) for sizes in (matches, tokens))
        counts.append(PartCounts(summed[examples].astype(float), size or pairs))
        parts.append(ContrastPart(name, None, size or None, pairs, (own[0], own[-1])))
    in_both = int((side == 3).sum())
    notes = [f"Left out, for being in both parts: {counted(in_both, 'year')}."] * bool(in_both)
    return CountedParts(words, items, counts, parts, notes)


def _summed(run: Run, a: list[int], b: list[int], group: RowGroup) -> pa.Table:
    """The group's pairs with their counts in `a` and in `b`. Only a pair's adjacent rows are added up."""
    rows = group.read(run, [*WORDS, "year", "count"], WORDS)
    in_a, in_b = (np.isin(rows["year"].to_numpy(), own) for own in (a, b))
    kept = np.flatnonzero(in_a | in_b)
    adjectives, nouns = (rows[role].indices.to_numpy()[kept] for role in WORDS)
    firsts = np.flatnonzero(np.diff(adjectives, prepend=-1) | np.diff(nouns, prepend=-1))
    counts = rows["count"].to_numpy()[kept]
    sums = (np.add.reduceat(counts * own[kept], firsts) for own in (in_a, in_b))
    return pa.table([*rows.select(WORDS).take(kept[firsts]).columns, *sums], [*WORDS, "a", "b"])


def _joined(groups: list[pa.Table], pool: ThreadPoolExecutor) -> tuple[pa.Table, list[np.ndarray]]:
    """Each pair once, and its counts in the two parts."""
    rows = pa.concat_tables(groups)
    adjectives, nouns = pool.map(pa.ChunkedArray.combine_chunks, rows.select(WORDS).columns)
    keys = ragged.ranks(adjectives.dictionary)[adjectives.indices] * len(nouns.dictionary)
    keys += ragged.ranks(nouns.dictionary)[nouns.indices]
    # Each file is in this order already, so a stable sort has only to merge them.
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sums = pool.map(lambda name: np.add.reduceat(rows[name].to_numpy()[order], firsts), "ab")
    return pa.table([adjectives, nouns], WORDS).take(order[firsts]), list(sums)


def _tokens(run: Run, years: set[int]) -> dict[int, int]:
    """The size of the corpus in each of these years, or nothing unless all are known. Any row tells it."""
    if "per_million" not in (field.name for field in run.files("counts")[1].fields):
        return {}
    sizes: dict[int, float | None] = {}
    for batch in encoded_batches(run, "counts", ["year", "count", "per_million"], ()):
        rows = pa.table(batch).filter(
            pc.field("year").isin([*years - sizes.keys()]) & (pc.field("count") > 0)
        )
        for row in rows.take(np.unique(rows["year"], return_index=True)[1]).to_pylist():
            sizes[row["year"]] = row["per_million"] and row["count"] * 1e6 / row["per_million"]
        if len(sizes) == len(years):
            break
    known = {year: round(size) for year, size in sizes.items() if size and math.isfinite(size)}
    return known if len(known) == len(years) else {}
