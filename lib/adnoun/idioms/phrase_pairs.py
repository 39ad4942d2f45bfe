"""Matching the idiom study's phrases, such as "maison blanche", with counted pairs: (blanc, maison)."""

import pyarrow as pa
import pyarrow.compute as pc


def by_pair(phrases: pa.Table, forms: str, either_order: bool) -> pa.Table:
    """Each rated phrase as `written`, and as `phrase`: the words of its pair, with the adjective first.

    Where a pair is a phrase in each order (grand homme, homme grand), the commoner one stands for it.
    """
    rated = phrases.filter(phrases["compositionality"].is_valid())
    if not either_order:
        return rated.select(["phrase", "compositionality"]).append_column("written", rated["phrase"])
    rated = rated.sort_by([("occurrences", "descending"), ("phrase", "ascending")])
    rows: dict[str, int] = {}
    for row, words in enumerate(rated["lemmas" if forms == "lemma" else "phrase"].to_pylist()):
        rows.setdefault(words, row)
        rows.setdefault(" ".join(reversed(words.split())), row)
    chosen = rated.select(["phrase", "compositionality"]).take(pa.array(rows.values(), pa.int64()))
    return chosen.rename_columns({"phrase": "written"}).append_column("phrase", pa.array(rows, pa.string()))


def with_written_phrases(rows: pa.Table, phrases: pa.Table) -> pa.Table:
    """The rows, with each `phrase` as it is written. `phrases` is the result of `by_pair`."""
    written = phrases["written"].take(pc.index_in(rows["phrase"], phrases["phrase"]))
    return rows.set_column(rows.column_names.index("phrase"), "phrase", written)
