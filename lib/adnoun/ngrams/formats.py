"""Telling from its first bytes what a source holds, and why a file of Google's cannot give pairs."""

import codecs
import re
from enum import Enum

from adnoun.core.errors import UserError
from adnoun.io.decompression import Damaged
from adnoun.ngrams.google import NO_TAGS_IN_2009

HEAD_BYTES = 1 << 16

_V1 = re.compile(rb"[^\t]+\t\d{1,4}(?:\t\d+){3}")
_V2 = re.compile(rb"[^\t]+\t\d{1,4}(?:\t\d+){2}")
_V3 = re.compile(rb"[^\t]+(?:\t\d{1,4},\d+,\d+)+")
_TAGGED_PAIR = re.compile(rb"[^ \t]+_(?:ADJ [^ \t]+_NOUN|NOUN [^ \t]+_ADJ)\t\d")
_RESAVED = re.compile(rb'"?[^ ,;\t]+_(?:ADJ [^ ]+_NOUN|NOUN [^ ]+_ADJ)_?[",;].*')
_TOTALS_RECORD = re.compile(rb"(\d{1,4}),(\d{1,18}),\d+,\d+")
_MARKUP = re.compile(rb"\s*<(?:!doctype|html|head|body|\?xml|h1|title)", re.IGNORECASE)


class Format(Enum):
    SHARD_2012 = 2012
    SHARD_2020 = 2020
    TOTALS = "totals"
    EMPTY = "empty"
    OTHER = "other"


def identify(name: str, head: bytes) -> Format:
    """The format of a file whose unpacked bytes start so. Raises if it is Google's but can hold no pair."""
    head = head.removeprefix(codecs.BOM_UTF8)
    lines = [line for line in head.splitlines() if line.strip()]
    if not lines:
        return Format.EMPTY
    if _MARKUP.match(head):
        raise Damaged(
            f"{name} is a web page, probably a server's error message saved in place of the file. "
            "Download it again."
        )
    if all(_TOTALS_RECORD.fullmatch(record) for record in head.split()[:10]):
        return Format.TOTALS

    def most(layout: re.Pattern[bytes]) -> list[bytes]:
        matching = [line for line in lines if layout.fullmatch(line)]
        return matching if 2 * len(matching) > len(lines) else []

    if most(_V1):
        raise UserError(f"{name} has the layout of Google's first edition, and {NO_TAGS_IN_2009}.")
    ngrams = [line for line in lines if _TAGGED_PAIR.match(line)] or most(_V2) or most(_V3)
    if not ngrams and most(_RESAVED):
        raise UserError(
            f"{name} holds n-grams, but with quotes, commas or semicolons, as a spreadsheet saves them. "
            "Use the file as Google publishes it: separated by tabs, without quotes."
        )
    if not ngrams:
        return Format.OTHER
    lengths = {len(line.partition(b"\t")[0].split()) for line in ngrams}
    if 2 not in lengths:
        raise UserError(f"{name} holds {min(lengths)}-grams. Pairs are counted from the 2-gram shards.")
    return Format.SHARD_2020 if re.match(rb"[^\t]+\t\d+,", ngrams[0]) else Format.SHARD_2012


def parse_totals(name: str, text: bytes) -> list[tuple[int, int]]:
    """The years, and their numbers of tokens, in a file of `year,match_count,page_count,volume_count`."""
    totals = []
    for number, record in enumerate(text.removeprefix(codecs.BOM_UTF8).split(), 1):
        if not (match := _TOTALS_RECORD.fullmatch(record)):
            raise UserError(
                f"{name}, record {number}: {record[:40].decode(errors='replace')!r} is not a year's totals. "
                "The file is damaged: download it again."
            )
        totals.append((int(match[1]), int(match[2])))
    return totals
