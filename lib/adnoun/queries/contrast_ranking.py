"""The figures of a contrast's pairs, and their order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.counts.keyness import keyness
from adnoun.queries.contrast_parts import SPELT, CountedParts

# The share of the clear pairs that may be expected to be false.
LEVEL = 0.05


class TestedPairs:
    """The `figures` of each item that a tested pair has, and how many `times` one has it."""

    def __init__(self, found: CountedParts, is_tested: np.ndarray) -> None:
        self._words, self.pairs = found.words, np.flatnonzero(is_tested)
        items = found.items[self.pairs]
        times = np.bincount(items, minlength=len(found.counts[0].counts))
        self.times, self._items = times[times > 0], (np.cumsum(times > 0) - 1)[items]
        columns = {}
        for name, values in keyness(found.counts[0], found.counts[1], times > 0, self.times).items():
            kind = pa.int64() if name.startswith(("count", "documents")) else pa.float64()
            is_known = values is not None
            columns[name] = (
                pa.array(values, kind, from_pandas=True) if is_known else pa.nulls(len(self.times), kind)
            )
        self.figures = pa.table(columns | {"clear": pc.less_equal(columns["q"], LEVEL)})

    def ranked(self, among: np.ndarray | None = None, top: int | None = None) -> pa.Table:
        """The `top` pairs `among` some items, the surest first."""
        # With one document a side, all z are equal but for rounding.
        sureness = pc.round(pc.abs(self.figures["z"]), 6).to_numpy()
        is_wanted = np.ones(len(sureness), bool) if among is None else among
        if top and is_wanted.sum() > top:
            is_wanted = is_wanted & (sureness >= np.sort(sureness[is_wanted])[-top])
        chosen = np.flatnonzero(is_wanted[self._items])
        words, items = self._words.take(self.pairs[chosen]).cast(SPELT), self._items[chosen]
        order = np.lexsort(
            [
                *(ragged.ranks(column.combine_chunks()) for column in reversed(words.columns)),
                -self.figures["log_likelihood"].to_numpy()[items],
                -sureness[items],
            ]
        )[:top]
        columns = [*words.take(order).columns, *self.figures.take(items[order]).columns]
        return pa.table(columns, [*words.column_names, *self.figures.column_names])
