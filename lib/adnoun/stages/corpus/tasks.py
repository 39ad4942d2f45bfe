"""What the tasks of the step `corpus` do with their partitions. Blocks travel as Arrow IPC bytes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.grouping import in_groups
from adnoun.corpus.annotation import ANALYSED
from adnoun.corpus.block_sentences import parse_block, tag_sentences
from adnoun.corpus.blocks import cut_files
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.dating import Dating
from adnoun.corpus.documents import DOCUMENTS, add_totals, document_rows, run_starts
from adnoun.corpus.habits import with_habits
from adnoun.corpus.reprints import LONG_SENTENCE_BYTES, fingerprints
from adnoun.corpus.sources import CorpusFile
from adnoun.settings.corpus import CorpusSettings
from adnoun.spark.table_files import write_file

Batches = Iterator[pa.RecordBatch]
# Consecutive files that are cut together, each with its number in the corpus.
FileGroup = list[tuple[int, CorpusFile]]

# A block's number is that of its group's first file, shifted by this, plus its own number in the group.
_GROUP_SHIFT = 32
_PLACE = pa.schema(
    {"sentence_id": pa.int64(), "document": pa.string(), "position": pa.int32(), "year": pa.int32()}
)
SENTENCES = pa.schema([*_PLACE, ("metadata", pa.string()), ("language", pa.string()), *ANALYSED])
CUT = pa.schema({"block": pa.int64(), "turn": pa.int32(), "data": pa.binary(), "counts": pa.string()})
_SENTENCE = {"row": pa.int32(), "year": pa.int32(), "hash": pa.int64()}
_RUN = {**_SENTENCE, "size": pa.int32(), "document": pa.string(), "file": pa.string(), "letters": pa.int64()}
PARSED = pa.schema(
    {
        "block": pa.int64(),
        "data": pa.binary(),
        "counts": pa.string(),
        "sentences": pa.int64(),
        "characters": pa.int64(),
        "runs": pa.list_(pa.struct(_RUN)),
        "long_sentences": pa.list_(pa.struct(_SENTENCE)),
    }
)
# What a tagging task hands back: rows of `DOCUMENTS` to add up, and a last row that has only a report.
WRITTEN = pa.schema([*DOCUMENTS, ("sentence_id", pa.int64()), ("report", pa.string())])
_TAGGED_AT_ONCE = 3 << 20  # characters


def _pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def _unpack(data: pa.Scalar) -> pa.Table:
    return pa.ipc.open_stream(data.as_buffer()).read_all()


def _row(schema: pa.Schema, *values: Any) -> pa.RecordBatch:
    columns = [
        ragged.nest(value, ragged.bounds_of([len(value)])) if isinstance(value, pa.Array) else [value]
        for value in values
    ]
    return pa.record_batch(columns, schema=schema)


def cut(groups: Iterable[FileGroup], dating: Dating, first_turn: int) -> Batches:
    """Rows of `CUT`. Partitions take blocks in turn, and a last row without data carries the counts."""
    counts: Counter[str] = Counter()
    turn = first_turn
    for group in groups:
        for index, block in enumerate(with_habits(cut_files(group, dating, counts), dating.settings)):
            yield _row(CUT, group[0][0] << _GROUP_SHIFT | index, turn, _pack(block), "{}")
            turn += 1
    yield _row(CUT, -1, turn, None, json.dumps(counts))


def parse(batches: Batches, settings: CorpusSettings, conventions: Conventions) -> Batches:
    """Rows of `PARSED`: each block's sentences, and what Spark needs to number them and find reprints."""
    for batch in batches:
        for block, data, carried in zip(batch["block"], batch["data"], batch["counts"], strict=True):
            counts = Counter(json.loads(carried.as_py()))
            sentences = (
                parse_block(_unpack(data), settings, conventions, counts) if data.is_valid else pa.table({})
            )
            if not len(sentences):
                yield _row(PARSED, -1, None, json.dumps(counts), 0, 0, [], [])
                continue
            about = (json.dumps(counts), len(sentences), sentences["text"].nbytes)
            yield _row(PARSED, block.as_py(), _pack(sentences), *about, *_runs_and_long_sentences(sentences))


def _runs_and_long_sentences(sentences: pa.Table) -> tuple[pa.Array, pa.Array]:
    """A run is consecutive sentences of one document. Its hash is the sum of theirs."""
    hashes, letters = fingerprints(sentences["text"].to_pylist())
    firsts, years = run_starts(sentences), sentences["year"].combine_chunks().cast("int32")
    runs = [
        firsts,
        years.take(firsts),
        np.add.reduceat(hashes, firsts),
        np.diff(firsts, append=len(sentences)).astype(np.int32),
        *(sentences[name].combine_chunks().take(firsts).cast(pa.string()) for name in ("document", "label")),
        np.add.reduceat(letters, firsts),
    ]
    long = np.flatnonzero(letters >= LONG_SENTENCE_BYTES).astype(np.int32)
    return (
        pa.StructArray.from_arrays(runs, list(_RUN)),
        pa.StructArray.from_arrays([long, years.take(long), hashes[long]], list(_SENTENCE)),
    )


def write(
    batches: Batches, settings: CorpusSettings, conventions: Conventions, table_uri: str, key: str
) -> Batches:
    """Write the sentences of parsed blocks, given `first_id` and `edits`. Yields rows of `WRITTEN`."""
    counts: Counter[str] = Counter()
    documents: list[pa.Table] = []

    def note_documents(sentences: pa.Table, are_reprints: bool = False) -> None:
        if len(sentences):
            rows = document_rows(sentences, are_reprints)
            add_totals(rows, counts)
            firsts = sentences["sentence_id"].take(run_starts(sentences))
            rows = rows.append_column("sentence_id", firsts)
            documents.append(rows.append_column("report", pa.nulls(len(rows), pa.string())))

    def without_reprints() -> Iterator[pa.Table]:
        for batch in batches:
            for data, first_id, edits in zip(batch["data"], batch["first_id"], batch["edits"], strict=True):
                sentences, keep = _edited(_unpack(data), first_id.as_py(), edits.values, counts)
                note_documents(sentences.filter(~keep), are_reprints=True)
                yield sentences.filter(keep)

    def finished() -> Iterator[pa.Table]:
        for sentences in _tagged(without_reprints(), settings, conventions, counts):
            note_documents(sentences)
            noun_first = pc.list_flatten(sentences["noun_first"])
            counts["pairs with the noun first"] += pc.sum(noun_first, min_count=0).as_py()
            yield sentences.select(SENTENCES.names).cast(SENTENCES)

    file = write_file(table_uri, key, finished())
    for rows in documents:
        yield from rows.to_batches()
    yield pa.RecordBatch.from_pylist([{"report": json.dumps([file, counts])}], WRITTEN)


def _edited(
    sentences: pa.Table, first_id: int, edits: pa.StructArray, counts: Counter[str]
) -> tuple[pa.Table, np.ndarray]:
    """The sentences numbered, and which to keep. An edit with a position is a run; others are repeats."""
    runs = edits.filter(edits.field("position").is_valid()).sort("ascending", by="row")
    rows, sizes, positions, is_reprint, opens = (
        runs.field(name).to_numpy(zero_copy_only=False)
        for name in ("row", "size", "position", "reprint", "opens")
    )
    counts["documents"] += int((opens & ~is_reprint).sum())
    counts["reprinted documents"] += int((opens & is_reprint).sum())
    keep = np.repeat(~is_reprint, sizes)
    repeated = edits.field("row").filter(edits.field("position").is_null()).to_numpy()
    counts["reprinted sentences"] += int(keep[repeated].sum())
    keep[repeated] = False
    index = np.arange(len(sentences))
    sentences = sentences.append_column("sentence_id", pa.array(first_id + index))
    position = pa.array(index + np.repeat(positions - rows, sizes), pa.int32())
    return sentences.append_column("position", position), keep


def _tagged(
    blocks: Iterable[pa.Table], settings: CorpusSettings, conventions: Conventions, counts: Counter[str]
) -> Iterator[pa.Table]:
    """The sentences in order, with tags. Raw text is quicker to tag several blocks at a time."""
    for is_raw, stretch in groupby(filter(len, blocks), lambda block: "tokens" not in block.column_names):
        if not is_raw:
            yield from stretch
            continue
        for raw in in_groups(stretch, lambda block: block["text"].nbytes, _TAGGED_AT_ONCE):
            yield tag_sentences(pa.concat_tables(raw), settings, conventions, counts)
