"""The rows of the table `documents`, and the totals that are taken from them."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NUMBERS = ("sentences", "tokens", "pairs", "reprints")
DOCUMENTS = pa.schema(
    {
        **dict.fromkeys(("document", "file", "format", "language"), pa.string()),
        "year": pa.int32(),
        **dict.fromkeys(("year_origin", "metadata"), pa.string()),
        **dict.fromkeys(NUMBERS, pa.int64()),
    }
)
# The starts of keys in a step's counts. A kind of text is a format and a language, as in "conllu fr".
TOKENS_IN_YEAR, TOKENS_OF_KIND, PAIRS_OF_KIND = "tokens in year ", "tokens of kind ", "pairs of kind "
FILE_OF_KIND = "file of kind "


def run_starts(sentences: pa.Table) -> np.ndarray:
    """The first row of each run: consecutive sentences of one document, file and year."""
    changes = np.arange(len(sentences)) == 0
    for name in ("document", "label", "year"):
        ids = sentences[name].combine_chunks().indices.fill_null(-1).to_numpy()
        changes[1:] |= ids[1:] != ids[:-1]
    return np.flatnonzero(changes).astype(np.int32)


def document_rows(sentences: pa.Table, are_reprints: bool = False) -> pa.Table:
    """A row of `DOCUMENTS` for each run of these sentences. A document's rows are to be added up."""
    if not len(sentences):
        return DOCUMENTS.empty_table()
    starts = run_starts(sentences)
    names = [{"file": "label"}.get(name, name) for name in DOCUMENTS.names if name not in NUMBERS]
    sizes = np.diff(starts, append=len(sentences)).astype(np.int64)
    numbers = dict.fromkeys(NUMBERS, np.zeros_like(sizes))
    numbers["reprints" if are_reprints else "sentences"] = sizes
    for name in () if are_reprints else ("tokens", "pairs"):
        lengths = pc.list_value_length(sentences[name]).to_numpy()
        numbers[name] = np.add.reduceat(lengths, starts, dtype=np.int64)
    about = sentences.select(names).take(starts).columns
    return pa.table([*about, *numbers.values()], names=DOCUMENTS.names).cast(DOCUMENTS)


def add_totals(rows: pa.Table, counts: Counter[str]) -> None:
    """Count the sentences, tokens and pairs of these `DOCUMENTS`: in all, by year and by kind of text."""
    keys = ["format", "language", "year"]
    sums = rows.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in NUMBERS])
    for row in sums.rename_columns([*keys, *NUMBERS]).to_pylist():
        kind = f"{row['format']} {row['language']}"
        for name in ("sentences", "tokens", "pairs"):
            counts[name] += row[name]
        counts[f"sentences in language {row['language']}"] += row["sentences"]
        counts[TOKENS_OF_KIND + kind] += row["tokens"]
        counts[PAIRS_OF_KIND + kind] += row["pairs"]
        if row["year"] is None:
            counts["undated sentences"] += row["sentences"]
        else:
            counts[f"{TOKENS_IN_YEAR}{row['year']}"] += row["tokens"]
    examples = rows.group_by(["format", "language"], use_threads=False).aggregate([("file", "min")])
    counts.update(
        f"{FILE_OF_KIND}{row['format']} {row['language']} {row['file_min']}" for row in examples.to_pylist()
    )


def under(counts: Counter[str], prefix: str) -> dict[str, int]:
    """The counts whose keys start with a prefix, by the rest of their keys, in order."""
    keys = sorted(key for key in counts if key.startswith(prefix) and counts[key])
    return {key.removeprefix(prefix): counts[key] for key in keys}
