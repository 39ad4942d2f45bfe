"""From the bytes of a shard to Arrow batches of its adjective-noun pairs."""

import codecs
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np
import pyarrow as pa

from adnoun.core.ragged import ranks
from adnoun.core.words import normalise_array
from adnoun.io.decompression import Damaged
from adnoun.ngrams import kernels
from adnoun.ngrams.kernels import LINES, ROWS, RUNS, V2_LINES, V3_LINES

# The buffer stays in a core's cache between inflating and scanning. It is also the longest line: Google's
# longest are about 15 KB.
BUFFER_BYTES = 1 << 18
BATCH_ROWS = 1 << 17
# Spellings of a pair are added up among this many rows (10 bytes each), which bounds a task's memory.
HELD_ROWS = 1 << 25
_SHORTEST_NGRAM = len("a_ADJ b_NOUN")
_SHORTEST_RECORD = len("\t1,1,1")


class Scanner:
    """Reads one shard. `lines` and `editions` describe what it has read so far."""

    def __init__(
        self,
        name: str,
        years: tuple[int, int] | None = None,
        buffer_bytes: int = BUFFER_BYTES,
        held_rows: int = HELD_ROWS,
    ) -> None:
        self._name = name
        self._window = years or (0, kernels.YEARS)
        self._buffer_bytes = buffer_bytes
        self._held = (held_rows, held_rows // 16 + 1, 2 * held_rows)
        self._state = np.zeros(5, np.int64)
        # Memory is only reserved here: a page is not resident until the scan writes to it.
        rows, runs, word_bytes = self._held
        self._years = np.empty(rows + buffer_bytes // _SHORTEST_RECORD, np.int16)
        self._counts = np.empty(len(self._years), np.int64)
        self._runs = np.zeros((runs + buffer_bytes // _SHORTEST_NGRAM + 1, 4), np.int32)
        self._origins = np.empty((len(self._runs), 2), np.int64)
        self._words = np.empty(word_bytes + buffer_bytes, np.uint8)

    @property
    def lines(self) -> int:
        return int(self._state[LINES])

    @property
    def editions(self) -> list[int]:
        """The editions in whose layout pairs were found."""
        return [edition for edition, field in ((2012, V2_LINES), (2020, V3_LINES)) if self._state[field]]

    def pairs(self, stream: BufferedIOBase) -> Iterator[pa.RecordBatch]:
        """Batches of adjective, noun, year and count, normalised, with one row for each pair and year."""
        found = (self._state, self._words, self._runs, self._origins, self._years, self._counts)
        rows, runs, word_bytes = self._held
        for text, end in self._whole_lines(stream):
            if not kernels.scan(text, end, *self._window, *found):
                raise Damaged(
                    f"{self._name}, line {self.lines}: a pair must be followed by a year, a match count and "
                    "a volume count, as whole numbers. The file is damaged: download it again."
                )
            run = self._state[RUNS]
            if self._state[ROWS] >= rows or run >= runs or self._runs[run, 0] >= word_bytes:
                yield from self._flush()
        yield from self._flush()

    def _whole_lines(self, stream: BufferedIOBase) -> Iterator[tuple[np.ndarray, int]]:
        """The buffer, and where its last whole line ends, after each refill."""
        buffer = bytearray(self._buffer_bytes + kernels.PADDING)
        text, view = np.frombuffer(buffer, np.uint8), memoryview(buffer)[: self._buffer_bytes]
        start = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        view[: (filled := len(start))] = start
        while size := stream.readinto(view[filled:]):
            filled += size
            end = buffer.rfind(b"\n", 0, filled) + 1
            yield text, end
            view[: filled - end] = view[end:filled]
            filled -= end
            if filled == self._buffer_bytes:
                raise Damaged(
                    f"{self._name}, line {self.lines + 1}: the line is over {self._buffer_bytes:,} bytes "
                    "long, which no n-gram's is. The file is damaged, or is not a Google Books shard."
                )
        if filled:
            ended = buffer[filled - 1 : filled] == b"\n"
            buffer[filled] = ord("\n")
            yield text, filled + (not ended)

    def _flush(self) -> Iterator[pa.RecordBatch]:
        runs, rows = self._state[RUNS], self._state[ROWS]
        if not runs:
            return
        adjectives, nouns = (normalise_array(self._word_column(column)) for column in (0, 2))
        pairs = ranks(adjectives) << 32 | ranks(nouns)
        order = np.argsort(pairs)
        starts = np.append(self._origins[:runs, 0], rows)
        place = 0
        while place < runs:
            out = [np.empty(BATCH_ROWS, dtype) for dtype in (np.int32, np.int32, np.int64)]
            place, written = kernels.add_up(order, pairs, place, starts, self._years, self._counts, *out)
            run, year, count = (pa.array(column[:written]) for column in out)
            if written:
                yield pa.record_batch(
                    {"adjective": adjectives.take(run), "noun": nouns.take(run), "year": year, "count": count}
                )
        self._state[RUNS] = self._state[ROWS] = 0

    def _word_column(self, column: int) -> pa.Array:
        """Every run's adjective (column 0) or noun (2). `_runs` serves as the offsets of words and gaps."""
        runs = int(self._state[RUNS])
        buffers = [None, pa.py_buffer(self._runs), pa.py_buffer(self._words)]
        words = pa.Array.from_buffers(pa.binary(), 4 * runs, buffers).take(np.arange(column, 4 * runs, 4))
        try:
            return words.cast(pa.string())
        except pa.ArrowInvalid:
            run = next(i for i, w in enumerate(words.to_pylist()) if w.decode(errors="ignore").encode() != w)
            raise Damaged(
                f"{self._name}, line {self._origins[run, 1]}: this is not UTF-8 text, as Google's shards "
                "are. Use the file as Google publishes it."
            ) from None
