"""Reading a file of Google's: its format, its yearly totals, or a shard's pairs."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.core.pair_batches import SCHEMA, PartFacts, tallied
from adnoun.core.urls import redact
from adnoun.core.words import normalise
from adnoun.io.decompression import Damaged, decompressed
from adnoun.io.web.retries import RetryPolicy
from adnoun.io.web.transfer import Transfer
from adnoun.ngrams.formats import HEAD_BYTES, Format, identify, parse_totals

_MAX_TOTALS_BYTES = 1 << 20
_FIRST_BYTES = 1 << 20
_FIRST_RECORD = re.compile(r"\n([^ \t\n]+)_ADJ ([^ \t\n]+)_NOUN\t([0-9]{1,4})[\t,]([0-9]{1,15})[\t,]")


def unpacked(uri: str, retry_policy: RetryPolicy) -> "AbstractContextManager[io.BufferedReader[Any]]":
    """A file's unpacked bytes, over a connection that may drop."""
    return decompressed(Transfer(uri, retry_policy), redact(uri))


def read_format(uri: str, retry_policy: RetryPolicy) -> Format:
    with unpacked(uri, retry_policy) as stream:
        return identify(redact(uri), stream.read(HEAD_BYTES))


def read_totals(uri: str, retry_policy: RetryPolicy) -> PartFacts:
    with unpacked(uri, retry_policy) as stream:
        text = stream.read(_MAX_TOTALS_BYTES + 1)
    if len(text) > _MAX_TOTALS_BYTES or identify(redact(uri), text[:HEAD_BYTES]) != Format.TOTALS:
        raise UserError(f"{redact(uri)} is not a file of Google's yearly totals. Download it again.")
    return PartFacts(totals=parse_totals(redact(uri), text))


def read_shard(
    uri: str, facts: PartFacts, years: tuple[int, int] | None, retry_policy: RetryPolicy
) -> Iterator[pa.RecordBatch]:
    """A shard's pairs. `facts` is filled only once the whole file has been read and found sound."""
    from adnoun.ngrams.scanner import Scanner  # numba is slow to import, and the driver never scans

    name = redact(uri)
    scanner = Scanner(name, years)
    with unpacked(uri, retry_policy) as stream:
        layout = identify(name, stream.peek(HEAD_BYTES))
        if layout == Format.EMPTY and isinstance(stream.raw, Transfer):
            raise Damaged(f"{name} is empty. Download it again.")
        yield from tallied(scanner.pairs(stream), tally := PartFacts())
    if len(scanner.editions) > 1:
        raise UserError(f"{name} has lines in the layouts of both 2012 and 2020, which count the same books.")
    if not scanner.editions and layout in (Format.OTHER, Format.TOTALS):
        raise Damaged(f"{name} does not hold lines of n-grams and their counts. Download it again.")
    facts.rows, facts.matches = tally.rows, tally.matches
    facts.lines, facts.tagged = scanner.lines, bool(scanner.editions)
    facts.editions = scanner.editions or ([] if layout == Format.EMPTY else [layout.value])


def first_pairs(uri: str, retry_policy: RetryPolicy) -> pa.RecordBatch:
    """A quick, unchecked look at a shard's start: the first year and count on each line of a pair."""
    with unpacked(uri, retry_policy) as stream:
        text = "\n" + stream.read(_FIRST_BYTES).decode("utf-8-sig", "replace")
    rows = [(normalise(m[1]), normalise(m[2]), int(m[3]), int(m[4])) for m in _FIRST_RECORD.finditer(text)]
    return pa.RecordBatch.from_struct_array(pa.array(rows, pa.struct(SCHEMA)))
