"""One period's vectors: a word list and a matrix, and their form as rows of the table `vectors`."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

SCHEMA = pa.schema(
    [
        ("source", pa.string()),
        ("period", pa.int32()),
        ("role", pa.string()),
        ("word", pa.string()),
        ("vector", pa.list_(pa.float32())),
    ]
)

# Rounding a unit vector to float16 moves its length by up to 2**-11.
_UNIT_TOLERANCE = 1e-3


class Vectors:
    """Row i of the float32 `matrix` belongs to `words[i]`.

    >>> Vectors(["air", "sea"], np.eye(2))["sea"]
    array([0., 1.], dtype=float32)
    """

    def __init__(self, words: Sequence[str], matrix: NDArray[np.floating]) -> None:
        if matrix.ndim != 2 or len(matrix) != len(words):
            raise ValueError(f"{len(words)} words do not fit a matrix of shape {matrix.shape}")
        self.words = list(words)
        self.matrix = np.ascontiguousarray(matrix, dtype=np.float32)

    @classmethod
    def from_arrow(cls, table: pa.Table, role: str) -> "Vectors":
        """The "noun" or "adjective" vectors among one source's and period's rows, sorted by word."""
        rows = table.filter(pc.is_in(table["role"], pa.array([role, "word"]))).sort_by("word")
        values = pc.list_flatten(rows["vector"]).to_numpy()
        matrix = values.reshape(len(rows), -1) if len(rows) else np.empty((0, 0))
        return cls(rows["word"].to_pylist(), matrix)

    def to_arrow(self, source: str, period: int, role: str) -> pa.Table:
        size, dimensions = self.matrix.shape
        offsets = np.arange(size + 1, dtype=np.int32) * dimensions
        columns = [
            pa.repeat(source, size),
            np.full(size, period, np.int32),
            pa.repeat(role, size),
            pa.array(self.words, pa.string()),
            pa.ListArray.from_arrays(offsets, self.matrix.ravel()),
        ]
        return pa.table(columns, schema=SCHEMA)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        """Each word's row, or -1 where it has no vector."""
        return np.fromiter((self.index.get(word, -1) for word in words), np.int64)

    def take(self, rows: NDArray[np.integer]) -> "Vectors":
        return Vectors([self.words[row] for row in rows.tolist()], self.matrix[rows])

    def unit(self) -> "Vectors":
        """The vectors scaled to length 1, without the zero rows, which stand for missing words.

        Vectors that are all of unit length within rounding keep their exact values.
        """
        lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix, dtype=np.float64))
        present = np.flatnonzero(lengths > 0)
        kept = self.take(present)
        if np.any(np.abs(lengths[present] - 1) > _UNIT_TOLERANCE):
            kept.matrix /= lengths[present, None]
        return kept

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        return self.matrix[self.index[word]]


def unit_rows(rows: NDArray[np.floating], shortest: float = 1e-30) -> NDArray[np.floating]:
    """Each row divided by its length, or by `shortest` if that is more, so that a zero row stays zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), shortest)
