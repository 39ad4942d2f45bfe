"""Small shards, and a plain reader to compare the scanner with."""

import gzip
import random
import re
import unicodedata
from collections import Counter
from itertools import groupby

_PAIR = re.compile(r" *([^ \t]+)_ADJ ([^ \t]+)_NOUN *\t(.*?)\r?")
_NOUN_FIRST = re.compile(r"( *)([^ \t]+_NOUN) ([^ \t]+_ADJ)(?= *\t)")


def plain_counts(text: bytes, position: str = "before") -> Counter:
    """(adjective, noun, year) -> matches, in either layout."""
    counts = Counter()
    for line in text.decode("utf-8-sig").split("\n"):
        if position != "before" and (turned := _NOUN_FIRST.match(line)):
            line = turned.expand(r"\1\3 \2") + line[turned.end() :]
        elif position == "after":
            continue
        if match := _PAIR.fullmatch(line):
            adjective, noun = (unicodedata.normalize("NFC", word.lower()) for word in match.groups()[:2])
            numbers = [int(number) for number in re.split("[\t,]", match[3])]
            for year, matches in zip(numbers[::3], numbers[1::3], strict=True):
                counts[adjective, noun, year] += matches
    return counts


def as_counts(batches) -> Counter:
    """The same, from Arrow batches or a table."""
    counts = Counter()
    for batch in batches if not hasattr(batches, "to_batches") else batches.to_batches():
        for row in batch.select(["adjective", "noun", "year", "count"]).to_pylist():
            counts[row["adjective"], row["noun"], row["year"]] += row["count"]
    return counts


def as_2020(text: bytes) -> bytes:
    """Lines of 2012 in the layout of 2020."""
    lines = (line.split(b"\t") for line in text.splitlines())
    ngrams = groupby(lines, key=lambda fields: fields[0])
    return b"".join(b"\t".join([ngram, *(b",".join(f[1:]) for f in rows)]) + b"\n" for ngram, rows in ngrams)


def shard_text(key: str, pairs: int = 20) -> bytes:
    """A shard of 2012 whose adjectives start with `key`, with every tag variant of each pair."""
    rng = random.Random(key)
    lines = []
    for number in range(pairs):
        adjective, noun = f"{key}{rng.choice(['ish', 'ful', 'Y'])}", f"thing{number}"
        years = sorted(rng.sample(range(1890, 1930), 8))
        for ngram in (
            "{}_ADJ {}_NOUN",
            "{} {}",
            "{}_ADJ {}",
            "{} {}_NOUN",
            "{}_ADJ _NOUN_",
            "{}_VERB {}_NOUN",
        ):
            lines += [
                f"{ngram.format(adjective, noun)}\t{year}\t{rng.randint(1, 999)}\t1\n" for year in years
            ]
    return "".join(lines).encode()


def packed(text: bytes) -> bytes:
    return gzip.compress(text, mtime=0)


def with_wrong_checksum(data: bytes) -> bytes:
    """A gzip file that inflates to its end, and only then shows that it is damaged."""
    return data[:-8] + bytes([data[-8] ^ 1]) + data[-7:]


def name_2012(key: str, language: str = "eng") -> str:
    return f"googlebooks-{language}-all-2gram-20120701-{key}.gz"


def publish(site, keys) -> Counter:
    """Serve these English shards of 2012, and totals. Returns the shards' counts."""
    site.files["googlebooks-eng-all-totalcounts-20120701.txt"] = b" \t1900,5000000000,9,9\t1901,70,9,9\t"
    site.files |= {name_2012(key): packed(shard_text(key)) for key in keys}
    return plain_counts(b"".join(map(shard_text, keys)))


def google_study(site, keys) -> str:
    """The settings that read them."""
    return f"""
        [counts]
        sources = "google:eng-all:2012"
        shards = {list(keys)}
        vocabulary = "all"
        mirror = "{site.url}"
        retries = 2
        timeout = 1
        """
