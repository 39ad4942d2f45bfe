"""From the bytes of a shard to Arrow batches of its adjective-noun pairs."""

import codecs
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.pair_batches import NOUN_FIRST
from adnoun.core.ragged import ranks
from adnoun.core.words import lower_case, normalise_array
from adnoun.io.decompression import Damaged
from adnoun.ngrams import kernels
from adnoun.ngrams.kernels import LINES, ROWS, RUNS, V2_LINES, V3_LINES
from adnoun.ngrams.pair_rules import DEFAULT_RULES, PairRules

# The buffer stays in a core's cache between inflating and scanning. It is also the longest line: Google's
# longest are about 15 KB.
BUFFER_BYTES = 1 << 18
BATCH_ROWS = 1 << 17
# Spellings of a pair are added up among this many rows (10 bytes each), which bounds a task's memory.
HELD_ROWS = 1 << 25
_SHORTEST_NGRAM = len("a_ADJ b_NOUN")
_SHORTEST_RECORD = len("\t1,1,1")


class Scanner:
    """Reads one shard. `lines`, `editions` and `names`, the matches left out, describe what it has read."""

    def __init__(
        self,
        name: str,
        years: tuple[int, int] | None = None,
        buffer_bytes: int = BUFFER_BYTES,
        held_rows: int = HELD_ROWS,
        rules: PairRules = DEFAULT_RULES,
    ) -> None:
        self.names = 0
        self._name, self._rules = name, rules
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
        """Batches of adjective, noun, year and count, in lower case, with one row for each pair and year.

        Where the noun may come first there is the column `noun_first` too, and a row for each order.
        """
        both_orders = {"before": None, "after": False, "both": True}[self._rules.position]
        found = (self._state, self._words, self._runs, self._origins, self._years, self._counts)
        rows, runs, word_bytes = self._held
        for text, end in self._whole_lines(stream):
            if not kernels.scan(text, end, *self._window, both_orders, *found):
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
        adjectives, nouns = map(self._word_column, (0, 2))
        noun_first = None
        if self._rules.position != "before":
            noun_first = self._runs[:runs, 2] - self._runs[:runs, 1] == len("_NOUN ")
            adjectives, nouns = (
                pc.if_else(noun_first, *words) for words in ((nouns, adjectives), (adjectives, nouns))
            )
        starts = np.append(self._origins[:runs, 0], rows)
        is_name = self._names(nouns, starts) if self._rules.drops_names else None
        adjectives, nouns = (normalise_array(words, lower_case) for words in (adjectives, nouns))
        pairs = ranks(adjectives) << 32 | ranks(nouns)
        if noun_first is not None:
            pairs = pairs << 1 | noun_first
        order = np.argsort(pairs)
        if is_name is not None:
            order = order[~is_name[order]]
        place = 0
        while place < len(order):
            out = [np.empty(BATCH_ROWS, dtype) for dtype in (np.int32, np.int32, np.int64)]
            place, written = kernels.add_up(order, pairs, place, starts, self._years, self._counts, *out)
            run, year, count = (pa.array(column[:written]) for column in out)
            if written:
                batch = pa.record_batch(
                    {"adjective": adjectives.take(run), "noun": nouns.take(run), "year": year, "count": count}
                )
                if noun_first is not None:
                    batch = batch.append_column(NOUN_FIRST, pa.array(noun_first[out[0][:written]]))
                yield batch
        self._state[RUNS] = self._state[ROWS] = 0

    def _names(self, nouns: pa.Array, starts: np.ndarray) -> np.ndarray:
        """Which runs have a noun that starts with a capital. Their matches are added to `names`."""
        is_name = pc.match_substring_regex(nouns, r"^[\p{Lu}\p{Lt}]").to_numpy(zero_copy_only=False)
        self.names += int(self._counts[: starts[-1]].sum(where=np.repeat(is_name, np.diff(starts))))
        return is_name

    def _word_column(self, column: int) -> pa.Array:
        """Every run's first word (column 0) or second (2). `_runs` holds the offsets of words and gaps."""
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
