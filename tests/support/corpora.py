"""Reading a corpus without Spark, through the functions that its tasks call."""

from collections import Counter

from adnoun.corpus.annotation import from_raw
from adnoun.corpus.block_sentences import parse_block
from adnoun.corpus.blocks import cut_file
from adnoun.corpus.dating import Dating
from adnoun.corpus.sources import list_files
from adnoun.settings.corpus import CorpusSettings


def read_corpus(path, counts=None, forms="lemma", **options):
    """The sentences as dictionaries."""
    settings = CorpusSettings(sources=[str(path)], **options)
    counts = Counter() if counts is None else counts
    files = list_files(settings, counts)
    dating = Dating.prepare(settings, [file.path for file in files])
    rows = []
    for block in (block for file in files for block in cut_file(file, dating, counts)):
        table = parse_block(block, settings, forms, counts)
        found = table.to_pylist()
        if "tokens" not in table.column_names:
            tagged = from_raw(table["text"].combine_chunks(), settings, forms, counts).to_pylist()
            found = [row | more for row, more in zip(found, tagged, strict=True)]
        rows += found
    for row in rows:
        for token, start in zip(row["tokens"], row["starts"], strict=True):
            assert row["text"][start : start + len(token)] == token
    return rows


def pairs_of(rows):
    return [f"{pair['adjective']} {pair['noun']}" for row in rows for pair in row["pairs"]]
