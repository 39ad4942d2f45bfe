"""What the tasks of the step `corpus` do with their partitions. Blocks travel as Arrow IPC bytes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.corpus.annotation import ANALYSED, from_raw
from adnoun.corpus.blocks import cut_file, parse_block
from adnoun.corpus.dating import Dating
from adnoun.corpus.reprints import LONG_SENTENCE_BYTES, fingerprints
from adnoun.corpus.sources import CorpusFile
from adnoun.settings.corpus import CorpusSettings

Batches = Iterator[pa.RecordBatch]

# A block's number is its file's number, shifted by this, plus its own number in the file.
FILE_SHIFT = 32
_PLACE = pa.schema(
    {"sentence_id": pa.int64(), "document": pa.string(), "position": pa.int32(), "year": pa.int32()}
)
SENTENCES = pa.schema([*_PLACE, ("metadata", pa.string()), *ANALYSED])
CUT = pa.schema({"block": pa.int64(), "turn": pa.int32(), "data": pa.binary(), "counts": pa.string()})
_SENTENCE = {"row": pa.int32(), "year": pa.int32(), "hash": pa.int64()}
_RUN = {**_SENTENCE, "size": pa.int32(), "document": pa.string(), "letters": pa.int64()}
PARSED = pa.schema(
    {
        "block": pa.int64(),
        "data": pa.binary(),
        "counts": pa.string(),
        "sentences": pa.int64(),
        "characters": pa.int64(),
        "is_raw": pa.bool_(),
        "runs": pa.list_(pa.struct(_RUN)),
        "long_sentences": pa.list_(pa.struct(_SENTENCE)),
    }
)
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


def cut(numbered: Iterable[tuple[int, CorpusFile]], dating: Dating, first_turn: int) -> Batches:
    """Rows of `CUT`. Partitions take blocks in turn, and a last row without data carries the counts."""
    counts: Counter[str] = Counter()
    turn = first_turn
    for number, file in numbered:
        for index, block in enumerate(cut_file(file, dating, counts)):
            yield _row(CUT, number << FILE_SHIFT | index, turn, _pack(block), "{}")
            turn += 1
    yield _row(CUT, -1, turn, None, json.dumps(counts))


def parse(batches: Batches, settings: CorpusSettings, forms: str) -> Batches:
    """Rows of `PARSED`: each block's sentences, and what Spark needs to number them and find reprints."""
    for batch in batches:
        for block, data, carried in zip(batch["block"], batch["data"], batch["counts"], strict=True):
            counts = Counter(json.loads(carried.as_py()))
            sentences = parse_block(_unpack(data), settings, forms, counts) if data.is_valid else pa.table({})
            if not len(sentences):
                yield _row(PARSED, -1, None, json.dumps(counts), 0, 0, False, [], [])
                continue
            characters, is_raw = sentences["text"].nbytes, "tokens" not in sentences.column_names
            about = (json.dumps(counts), len(sentences), characters, is_raw)
            yield _row(PARSED, block.as_py(), _pack(sentences), *about, *_runs_and_long_sentences(sentences))


def _runs_and_long_sentences(sentences: pa.Table) -> tuple[pa.Array, pa.Array]:
    """A run is consecutive sentences of one document. Its hash is the sum of theirs."""
    hashes, letters = fingerprints(sentences["text"].to_pylist())
    documents, years = (
        sentences["document"].combine_chunks(),
        sentences["year"].combine_chunks().cast("int32"),
    )
    changes = np.diff(documents.indices.to_numpy(), prepend=-1) | np.diff(years.fill_null(0), prepend=0)
    firsts = np.flatnonzero(changes).astype(np.int32)
    runs = [
        firsts,
        years.take(firsts),
        np.add.reduceat(hashes, firsts),
        np.diff(firsts, append=len(sentences)).astype(np.int32),
        documents.take(firsts).cast(pa.string()),
        np.add.reduceat(letters, firsts),
    ]
    long = np.flatnonzero(letters >= LONG_SENTENCE_BYTES).astype(np.int32)
    return (
        pa.StructArray.from_arrays(runs, list(_RUN)),
        pa.StructArray.from_arrays([long, years.take(long), hashes[long]], list(_SENTENCE)),
    )


def finish(
    batches: Batches, settings: CorpusSettings, forms: str, counts: Counter[str]
) -> Iterator[pa.Table]:
    """Rows of `SENTENCES`, from parsed blocks with their `first_id` and `edits`."""
    raw: list[pa.Table] = []
    size = 0
    for batch in batches:
        for data, first_id, edits in zip(batch["data"], batch["first_id"], batch["edits"], strict=True):
            kept = _edited(_unpack(data), first_id.as_py(), edits.values, counts)
            is_raw = "tokens" not in kept.column_names
            if is_raw:
                raw.append(kept)
                size += kept["text"].nbytes
            if raw and (not is_raw or size >= _TAGGED_AT_ONCE):
                yield _tagged(raw, settings, forms, counts)
                raw, size = [], 0
            if not is_raw:
                yield _conformed(kept, counts)
    if raw:
        yield _tagged(raw, settings, forms, counts)


def _edited(sentences: pa.Table, first_id: int, edits: pa.StructArray, counts: Counter[str]) -> pa.Table:
    """Sentences numbered, and without reprints. An edit with a position is a run; others are repeats."""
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
    return sentences.append_column("position", position).filter(keep)


def _tagged(raw: list[pa.Table], settings: CorpusSettings, forms: str, counts: Counter[str]) -> pa.Table:
    sentences = pa.concat_tables(raw)
    analysed = from_raw(sentences["text"].combine_chunks(), settings, forms, counts)
    for name in ANALYSED.names[1:]:
        sentences = sentences.append_column(name, analysed[name])
    return _conformed(sentences, counts)


def _conformed(sentences: pa.Table, counts: Counter[str]) -> pa.Table:
    sentences = sentences.select(SENTENCES.names).cast(SENTENCES)
    counts["sentences"] += len(sentences)
    counts["undated sentences"] += sentences["year"].null_count
    for name in ("tokens", "pairs"):
        counts[name] += pc.sum(pc.list_value_length(sentences[name]), min_count=0).as_py()
    counts.update(f"year {year}" for year in sentences["year"].drop_null().unique().to_pylist())
    return sentences
