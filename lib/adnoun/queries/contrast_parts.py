"""The counts of the two parts that a contrast compares, and reading them from a run's texts."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.errors import UserError
from adnoun.core.wording import counted
from adnoun.corpus.metadata import known_field, value_key
from adnoun.corpus.selection import COLUMNS, Conditions, Seen, chosen, described, field_values, require_known
from adnoun.counts.keyness import PartCounts
from adnoun.io.tables import column_key
from adnoun.queries.sentence_index import held_sentences
from adnoun.queries.sql import RowGroup, row_groups
from adnoun.workspace import Run

WORDS = ["adjective", "noun"]
SPELT = pa.schema(dict.fromkeys(WORDS, pa.string()))
_NO_PAIRS = SPELT.append(pa.field("row", pa.int64())).empty_table()


@dataclass(frozen=True)
class ContrastPart:
    """One side of a contrast. `documents` and `tokens` are None where the counts do not tell them."""

    name: str
    documents: int | None
    tokens: int | None
    pairs: int
    years: tuple[int, int] | None


@dataclass(frozen=True)
class CountedParts:
    """Each pair's `adjective` and `noun` in `words`, its place among the `items`, and their counts."""

    words: pa.Table
    items: np.ndarray
    counts: list[PartCounts]
    parts: list[ContrastPart]
    notes: list[str]


@dataclass(frozen=True)
class Sides:
    """The parts A and B by name, each with its conditions; and the conditions that both must meet."""

    names: tuple[str, str]
    conditions: tuple[Conditions, Conditions]
    shared: Conditions

    def of(self, batch: pa.RecordBatch, seen: Seen) -> np.ndarray:
        """For each row: 1 in A, 2 in B, 3 in both and 0 in neither."""
        a, b = (chosen(batch, each, seen) for each in self.conditions)
        return (a + 2 * b) * chosen(batch, self.shared, seen)

    def check(self, seen: Seen, filled: Sequence[bool], overlap: bool) -> None:
        first, second = self.conditions
        # That B is "not empty" does not mean that anything must be empty.
        second = {
            name: {key: each for key, each in own.items() if key == "is"} for name, own in second.items()
        }
        for conditions, origin in ((first, "contrast"), (second, "contrast"), (self.shared, "where")):
            require_known(conditions, seen, origin)
        for name, is_filled in zip(self.names, filled, strict=True):
            if not is_filled:
                among = f" among those whose {described(self.shared)}" if self.shared else ""
                cure = "What is in both parts is left out. " * overlap + "Choose other parts."
                raise UserError(f"The part “{name}” has no text of its own{among}. {cure}")


@dataclass(frozen=True)
class _Read:
    """Some sentences: their sums by document, side and unit, and their pairs with the row of those sums."""

    sums: pa.Table
    pairs: pa.Table
    seen: Seen


def from_texts(run: Run, sides: Sides, by: str | None) -> CountedParts:
    """From the sentences, since every run has them, dated or not, and each has its own record's metadata.

    The units are the documents, or the values of the field `by`.
    """
    held = held_sentences(run)
    if held and "language" not in map(column_key, [*sides.conditions[0], *sides.shared, by or ""]):
        read = [_summed(held.about, lambda _: (np.diff(held.tokens.bounds), held.pairs), sides, by)]
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            read = list(pool.map(partial(_read, run, sides, by), row_groups(run, "sentences")))
    seen, sums = Seen(), pa.concat_tables(each.sums for each in read)
    for each in read:
        seen.add(each.seen)
    side, tokens = sums["side"].to_numpy(), sums["tokens"].to_numpy()
    sides.check(seen, [tokens[side == own].any() for own in (1, 2)], bool((side == 3).any()))
    if by:
        known_field(by, seen.fields, "by")
    documents = pc.binary_join_element_wise(
        pc.fill_null(sums["year"].cast("string"), ""), sums["document"], " "
    )
    units, document_ids = ragged.codes(pc.coalesce(sums["unit"], documents)), ragged.codes(documents)
    pairs = pa.concat_tables(each.pairs for each in read)
    firsts = np.cumsum([0, *(len(each.sums) for each in read)])[:-1]
    places = pairs["place"].to_numpy() + np.repeat(firsts, [len(each.pairs) for each in read])
    nouns = ragged.codes(pairs["noun"])
    keys = ragged.codes(pairs["adjective"]) * (nouns.max(initial=0) + 1) + nouns
    items, examples = ragged.distinct(keys)
    counts, parts = [], []
    for own, name in enumerate(sides.names, 1):
        here, matches = side == own, side[places] == own
        sizes = np.bincount(units, tokens * here).astype(float)
        counts.append(PartCounts.of_matches(items[matches], units[places[matches]], sizes, len(examples)))
        years = tuple(pc.min_max(sums["year"].filter(here)).as_py().values())
        about = len(np.unique(document_ids[here])), int(sizes.sum()), int(matches.sum())
        parts.append(ContrastPart(name, *about, years if years[0] is not None else None))
    in_both = len(np.unique(document_ids[side == 3]))
    notes = [f"Left out, for being in both parts: {counted(in_both, 'document')}."] * bool(in_both)
    return CountedParts(
        pairs.select(WORDS).take(examples).cast(SPELT), np.arange(len(examples)), counts, parts, notes
    )


def _read(run: Run, sides: Sides, by: str | None, group: RowGroup) -> _Read:
    def contents(is_needed: bool) -> tuple[np.ndarray, pa.Table]:
        if not is_needed:
            return np.empty(0, np.int32), _NO_PAIRS
        texts = group.read(run, ["starts", "pairs"])
        words = {name: texts["pairs"].flatten().field(name) for name in WORDS}
        pairs = pa.table(words | {"row": texts["pairs"].value_parent_indices()})
        return pc.list_value_length(texts["starts"]).to_numpy(), pairs

    return _summed(group.read(run, COLUMNS, ["document", "metadata"]), contents, sides, by)


def _summed(
    about: pa.RecordBatch,
    contents: Callable[[bool], tuple[np.ndarray, pa.Table]],
    sides: Sides,
    by: str | None,
) -> _Read:
    """`contents` gives each sentence's length and the pairs. It is told whether any sentence is in a part."""
    seen = Seen()
    side = sides.of(about, seen)
    units, unit = field_values(about, by, seen) if by else ([[]], np.zeros(len(about), np.int32))
    kept = np.flatnonzero(side)
    lengths, pairs = contents(bool(len(kept)))
    keys = [about["document"].indices.to_numpy(), about["year"].fill_null(-1).to_numpy(), side, unit]
    is_first = np.any([np.diff(key[kept], prepend=-2) != 0 for key in keys], axis=0)
    firsts, places = kept[is_first], np.full(len(about), -1)
    places[kept] = np.cumsum(is_first) - 1
    names = pa.array([value_key("; ".join(values)) or None for values in units], pa.string())
    sums = {
        "document": about["document"].take(firsts).dictionary_decode(),
        "year": about["year"].take(firsts),
        "side": side[firsts],
        "unit": names.take(unit[firsts]),
        "tokens": np.bincount(places[kept], lengths[kept]).astype(np.int64),
    }
    own = places[pairs["row"].to_numpy()]
    return _Read(
        pa.table(sums), pairs.select(WORDS).append_column("place", pa.array(own)).filter(own >= 0), seen
    )
