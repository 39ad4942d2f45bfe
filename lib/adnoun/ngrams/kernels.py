"""The compiled loops that find tagged pairs in a shard's bytes, and add up their spellings.

Few lines are wanted, so `scan` does not go line by line. It compares 64 bytes at a time with the `J ` that
ends `_ADJ `, and looks closer only there. Consecutive lines of one n-gram form a *run*, whose words are
copied once.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from adnoun.core.compiled import kernel

_intrinsic: Any = intrinsic  # its stub does not know that callers leave out the first parameter
# Without numba's runtime, passing an array costs no reference counting.
_helper = kernel(forceinline=True, _nrt=False)

BLOCK = 64
PADDING = BLOCK + 1
YEAR_DIGITS = 4
COUNT_DIGITS = 15
YEARS = 10**YEAR_DIGITS

# The fields of `state`, which carries a scan from one buffer to the next.
LINES, RUNS, ROWS, V2_LINES, V3_LINES = range(5)

_TAB, _NEWLINE, _RETURN, _SPACE, _COMMA, _ZERO, _NINE, _J = b"\t\n\r ,09J"
_ADJ = tuple(b"_ADJ")
_NOUN = tuple(b"_NOUN")


@_intrinsic
def _compare_block(_: Any, text: Any, start: Any, byte: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = ir.VectorType(ir.IntType(8), BLOCK)
        data = context.make_array(text)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), block.as_pointer())
        first = builder.insert_element(block(ir.Undefined), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), BLOCK)(None))
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), repeated)
        return builder.bitcast(equal, ir.IntType(BLOCK))

    return types.uint64(text, types.int64, types.uint8), emit


@_intrinsic
def _count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@_helper
def find_in_block(text: np.ndarray, start: int, byte: int) -> np.uint64:
    """Bit i says whether text[start + i] is `byte`."""
    text[start + BLOCK - 1]  # free, except that numba's bounds checks then cover the vector load
    return _compare_block(text, start, byte)


@_helper
def _separates(byte: int) -> bool:
    return byte <= _SPACE and (byte == _SPACE or byte == _TAB or byte == _NEWLINE)  # noqa: SIM109


@_helper
def _has_tag(text: np.ndarray, start: int, end: int, tag: tuple[int, ...]) -> bool:
    """Whether text[start:end] is a word and then the tag."""
    tagged = end - start > len(tag)
    if tagged:
        for i in range(len(tag)):
            tagged &= text[end - len(tag) + i] == tag[i]
    return tagged


@_helper
def _pair_around(text: np.ndarray, space: int) -> tuple[int, int, int]:
    """The start, stop and closing tab of the n-gram that has this space; -1s unless it is a tagged pair."""
    stop = space + 1
    while not _separates(text[np.uint64(stop)]):
        stop += 1
    tab = stop
    while text[tab] == _SPACE:
        tab += 1
    if text[tab] != _TAB or not _has_tag(text, space + 1, stop, _NOUN):
        return -1, -1, -1
    start = space
    while start > 0 and not _separates(text[np.uint64(start - 1)]):
        start -= 1
    margin = start
    while margin > 0 and text[margin - 1] == _SPACE:
        margin -= 1
    if (margin > 0 and text[margin - 1] != _NEWLINE) or not _has_tag(text, start, space, _ADJ):
        return -1, -1, -1
    return start, stop, tab


@_helper
def _number(text: np.ndarray, start: int, digits: int) -> tuple[int, int]:
    """The number at `start`, or -1 if there is none of at most so many digits, and the position after it."""
    value, at = 0, start
    while _ZERO <= text[np.uint64(at)] <= _NINE:
        value = value * 10 + text[np.uint64(at)] - _ZERO
        at += 1
    return (value if 0 < at - start <= digits else -1), at


@_helper
def _add_run(text: np.ndarray, start: int, space: int, stop: int, state: Any, words: Any, runs: Any) -> None:
    """Open a run for the n-gram text[start:stop], unless the last run is of the same one."""
    run = state[RUNS]
    offset, length = runs[run, 0], stop - start
    if run > 0 and offset - runs[run - 1, 0] == length:
        difference = 0
        for i in range(length):
            difference |= words[np.uint64(offset - length + i)] ^ text[np.uint64(start + i)]
        if difference == 0:
            return
    for i in range(length):
        words[offset + i] = text[start + i]
    runs[run, 1] = offset + space - start - len(_ADJ)
    runs[run, 2] = offset + space - start + 1
    runs[run, 3] = offset + length - len(_NOUN)
    runs[run + 1, 0] = offset + length
    state[RUNS] = run + 1


@kernel(_nrt=False)
def scan(
    text: np.ndarray,
    end: int,
    first_year: int,
    last_year: int,
    state: np.ndarray,
    words: np.ndarray,
    runs: np.ndarray,
    run_origins: np.ndarray,
    years: np.ndarray,
    counts: np.ndarray,
) -> bool:
    """Append the pairs of text[:end], which is whole lines followed by `PADDING` bytes of anything.

    Run r has its adjective at words[runs[r, 0]:runs[r, 1]] and its noun at words[runs[r, 2]:runs[r, 3]];
    run_origins[r] is its first row in `years` and `counts`, and its line. Returns False at a pair's line that
    is malformed, with its number in state[LINES].
    """
    lines, row = state[LINES], state[ROWS]
    for block in range(0, end, BLOCK):
        inside = ~np.uint64(0) >> np.uint64(max(0, block + BLOCK - end))
        newlines = find_in_block(text, block, _NEWLINE) & inside
        candidates = find_in_block(text, block, _J) & find_in_block(text, block + 1, _SPACE) & inside
        while candidates:
            before = (candidates - np.uint64(1)) & ~candidates
            space = block + _count_bits(before) + 1
            candidates &= candidates - np.uint64(1)

            start, stop, tab = _pair_around(text, space)
            if start < 0:
                continue
            line = lines + _count_bits(newlines & before) + 1
            run = state[RUNS]
            run_origins[run, 0], run_origins[run, 1] = row, line
            _add_run(text, start, space, stop, state, words, runs)

            year, at = _number(text, tab + 1, YEAR_DIGITS)
            separator = text[at]
            sound = separator in (_TAB, _COMMA)
            state[V3_LINES if separator == _COMMA else V2_LINES] += 1
            while sound:
                count, at = _number(text, at + 1, COUNT_DIGITS)
                if year < 0 or count < 0 or text[at] != separator:
                    sound = False
                    break
                volumes, at = _number(text, at + 1, COUNT_DIGITS)
                sound = volumes >= 0
                if first_year <= year <= last_year:
                    years[row], counts[row] = year, count
                    row += 1
                if separator == _TAB or text[at] != _TAB or not sound:
                    break
                year, at = _number(text, at + 1, YEAR_DIGITS)
                sound = text[at] == _COMMA
            if text[at] == _RETURN:
                at += 1
            if not sound or text[at] != _NEWLINE:
                state[LINES] = line
                return False
        lines += _count_bits(newlines)
    state[LINES], state[ROWS] = lines, row
    return True


@kernel
def add_up(
    order: np.ndarray,
    pairs: np.ndarray,
    place: int,
    starts: np.ndarray,
    years: np.ndarray,
    counts: np.ndarray,
    out_runs: np.ndarray,
    out_years: np.ndarray,
    out_counts: np.ndarray,
) -> tuple[int, int]:
    """Write one row for each pair and year, from order[place] on, while a pair's years are sure to fit.

    `order` lists the runs so that equal values of `pairs` are adjacent. Run r is the rows
    starts[r]:starts[r + 1]. Returns the place to go on from and the number of rows written.
    """
    sums = np.full(YEARS, -1, np.int64)
    written = 0
    while place < len(order) and written + YEARS <= len(out_runs):
        first = order[place]
        low, high = YEARS, -1
        while place < len(order) and pairs[order[place]] == pairs[first]:
            for row in range(starts[order[place]], starts[order[place] + 1]):
                year = years[row]
                sums[year] = max(sums[year], 0) + counts[row]
                low, high = min(low, year), max(high, year)
            place += 1
        for year in range(low, high + 1):
            out_runs[written], out_years[written], out_counts[written] = first, year, sums[year]
            written += sums[year] >= 0
            sums[year] = -1
    return place, written
