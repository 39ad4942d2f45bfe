"""Labelling every row of a user's table of phrases and sentences."""

import codecs
import os
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
from rich.progress import Progress

from adnoun.core.console import log
from adnoun.core.errors import UserError
from adnoun.core.urls import is_remote, redact
from adnoun.core.wording import counted, in_words, some
from adnoun.io.export import export, export_format
from adnoun.io.saving import no_inputs
from adnoun.io.tables import column_key
from adnoun.io.whole_rows import WholeRows
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.detector import ABSENT, BOTH, CORPUS, ENCODER, FOREIGN, NO_PHRASE, UNSTUDIED, Detector
from adnoun.workspace import Run
from adnoun.workspace.study_inputs import study_inputs

ADDED = pa.schema({"literal": pa.float64(), "label": pa.string()})
_MOST_ROWS_A_CALL, _FEWEST_ROWS_A_CALL, _ROWS_NAMED = 1000, 100, 5
_METHODS = {
    BOTH: "the encoder and the run's corpus",
    ENCODER: "the encoder alone",
    CORPUS: "the corpus alone",
}
_REASONS = {
    ABSENT: "the sentence does not hold the phrase",
    NO_PHRASE: "the column phrase does not hold a phrase of two words or more",
    FOREIGN: "the sentence does not look like English (--english labels it all the same)",
    UNSTUDIED: "the run has no model of the phrase, and the default encoder knows only English",
}


@dataclass(frozen=True)
class LabelledTable(Answer):
    """What was written to `output`: the number of `rows`, and how many got each label, and by what method.

    `unlabelled` counts the rows with nulls by their reason, and `first_unlabelled` numbers the first few,
    from 1. `renamed` gives the former name of each column whose name was taken.
    """

    output: str
    rows: int
    labels: dict[str, int]
    methods: dict[str, int]
    unlabelled: dict[str, int]
    first_unlabelled: dict[str, list[int]]
    renamed: dict[str, str]
    run: str | None

    def listings(self) -> list[Listing]:
        labels = in_words([f"{count:,} {label}" for label, count in self.labels.items()] or ["no label"])
        lines = [f"Wrote {counted(self.rows, 'row')} to {self.output}: {labels}."]
        if methods := [f"{count:,} by {_METHODS[method]}" for method, count in self.methods.items()]:
            lines.append(
                f"Judged {in_words(methods)}{f' (run {self.run})' if self.run else ', with no run'}."
            )
        for why, count in self.unlabelled.items():
            first = self.first_unlabelled[why]
            which = some(first) + (", …" if count > len(first) else "")
            lines.append(f"No label for {counted(count, 'row')} ({which}): {_REASONS[why]}.")
        lines += [f"The column “{old}” of the input is now “{new}”." for new, old in self.renamed.items()]
        return [Listing(line) for line in lines]


def detect_table(
    run: Run | None,
    source: str,
    output: str,
    *,
    encoding: str = "utf-8",
    encoder: str | None = None,
    english: bool = False,
    force: bool = False,
    conf: str | None = None,
) -> LabelledTable:
    """Write the table `source` to `output`, with `literal` and `label` for each row. It uses every core.

    It never replaces `source`, nor an input of the run's workspace or of the settings file `conf`.
    """
    keep_json = export_format(output)[0] == ".jsonl"
    if _is_same_file(source, output):
        raise UserError(f"{redact(output)} is the input, which adnoun never replaces. Choose another name.")
    try:
        "".encode(encoding)
    except LookupError:
        raise UserError(f"{encoding} is not an encoding that Python knows. Try utf-8 or cp1252.") from None
    table = WholeRows(source, ["phrase", "sentence"], codecs.lookup(encoding).name, keep_json)
    schema, renamed = _output_schema(table.schema)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    detector = Detector(run, encoder, english, cores)
    labels, methods, unlabelled = Counter[str](), Counter[str](), Counter[str]()
    first: dict[str, list[int]] = {}

    def batches() -> Iterator[pa.RecordBatch]:
        number = 0
        with Progress(console=log, disable=not log.is_terminal, transient=True) as progress:
            bar = progress.add_task("Labelling", total=table.count)
            for batch, rows in _labelled(table, detector, cores):
                for row in rows:
                    number += 1
                    if why := row["why"]:
                        unlabelled[why] += 1
                        first[why] = [*first.get(why, []), number][:_ROWS_NAMED]
                    else:
                        labels[row["label"]] += 1
                        methods[row["method"]] += 1
                added = pa.RecordBatch.from_pylist([{} if row["why"] else row for row in rows], ADDED)
                progress.advance(bar, len(rows))
                yield pa.record_batch([*batch.columns, *added.columns], schema=schema)

    inputs = partial(study_inputs, run.store.uri, conf) if run else no_inputs
    written = export(pa.RecordBatchReader.from_batches(schema, batches()), output, inputs, force)
    counts = dict(labels.most_common()), dict(methods.most_common()), dict(unlabelled.most_common())
    return LabelledTable(redact(output), written, *counts, first, renamed, run.id if run else None)


def _labelled(
    table: WholeRows, detector: Detector, cores: int
) -> Iterator[tuple[pa.RecordBatch, list[dict[str, Any]]]]:
    """Each batch with its labels, in order. Only a few batches are in memory at a time."""

    def label(batch: pa.RecordBatch) -> tuple[pa.RecordBatch, list[dict[str, Any]]]:
        texts = (batch.column(at).cast(pa.large_string()).fill_null("").to_pylist() for at in table.required)
        return batch, detector.label(*texts)

    size = min(_MOST_ROWS_A_CALL, max(_FEWEST_ROWS_A_CALL, -(-table.count // (2 * cores))))
    waiting: deque[Future] = deque()
    pool = ThreadPoolExecutor(cores)
    try:
        for batch in table:
            for start in range(0, len(batch), size):
                waiting.append(pool.submit(label, batch.slice(start, size)))
                if len(waiting) > 2 * cores:
                    yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _output_schema(schema: pa.Schema) -> tuple[pa.Schema, dict[str, str]]:
    """The input's columns and then ours. One whose name is taken gets `input_` in front."""
    fields: list[pa.Field] = []
    renamed: dict[str, str] = {}
    for field in schema:
        name = field.name
        if column_key(name) in ADDED.names or name in [each.name for each in fields]:
            while name in schema.names or name in renamed:
                name = f"input_{name}"
            renamed[name] = field.name
        fields.append(field.with_name(name))
    # pandas describes the columns by name in a Parquet file's metadata.
    return pa.schema([*fields, *ADDED], None if renamed else schema.metadata), renamed


def _is_same_file(source: str, output: str) -> bool:
    if is_remote(source) or is_remote(output):
        return redact(source) == redact(output)
    paths = [path.removeprefix("file://") for path in (source, output)]
    return all(map(os.path.exists, paths)) and os.path.samefile(*paths)
