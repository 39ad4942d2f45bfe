"""A block's passages as sentences."""

import json
from collections import Counter

import pyarrow as pa

from adnoun import ragged
from adnoun.corpus.annotation import from_tagged, too_long
from adnoun.corpus.blocks import DOCUMENT, naming_file
from adnoun.corpus.readers.formats import PARSERS
from adnoun.corpus.records import Layout, Passage
from adnoun.corpus.sentences import split_sentences
from adnoun.settings.corpus import CorpusSettings


def parse_block(block: pa.Table, settings: CorpusSettings, forms: str, counts: Counter[str]) -> pa.Table:
    """A block's sentences: `document`, `year`, `metadata`, `text` and, if the file has tags, the rest."""
    layout = Layout(**json.loads(block.schema.metadata[b"layout"]))
    label = block.schema.metadata[b"label"].decode()
    lines, contents = block["line"].to_pylist(), block["content"].to_pylist()
    passages = [Passage("", content, line) for line, content in zip(lines, contents, strict=True)]
    with naming_file(label):
        if layout.format == "text":
            texts = [_raw_sentences(passage, settings) for passage in passages]
            sizes = list(map(len, texts))
            table = pa.table({"text": pa.array([text for part in texts for text in part], pa.string())})
        else:
            parsed = [list(PARSERS[layout.format](passage, layout)) for passage in passages]
            sizes = list(map(len, parsed))
            table = from_tagged(
                [one for part in parsed for one in part], layout.tagset, settings, forms, counts
            )
    # As dictionaries, so that a document's metadata is not copied for each of its sentences.
    owners = ragged.rows_of(ragged.bounds_of(sizes))
    for name in DOCUMENT.names:
        table = table.append_column(name, block[name].combine_chunks().dictionary_encode().take(owners))
    return table


def _raw_sentences(passage: Passage, settings: CorpusSettings) -> list[str]:
    sentences = split_sentences(passage.content, settings.lines)
    longest = max(sentences, key=len, default="")
    if len(longest) > settings.longest_sentence:
        line = passage.line + passage.content.count("\n", 0, max(passage.content.find(longest[:30]), 0))
        raise too_long(line, len(longest), settings)
    return sentences
