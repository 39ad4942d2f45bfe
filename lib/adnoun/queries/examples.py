"""A concordance: where a word or phrase occurs, in any case and inflection, apart or hyphenated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.wording import counted
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.run_contents import has, require_step
from adnoun.queries.spelling import readings, typed, unknown
from adnoun.queries.sql import Row, rows, select
from adnoun.workspace import Run

_SHOWN = ["sentence_id", "document", "position", "year", "text"]
_ORDER = [(name, "ascending") for name in ("year", "document", "position", "start")]
_SENTENCES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Example:
    """One occurrence, at `text[start:end]`. `literal` and `label` are None unless it was judged."""

    sentence_id: int
    document: str
    year: int | None
    text: str
    start: int
    end: int
    literal: float | None = None
    label: str | None = None

    def parts(self, width: int | None = None) -> tuple[str, str, str]:
        """Before the phrase, the phrase, and after it, each on one line and cut to `width` characters."""
        pieces = self.text[: self.start], self.text[self.start : self.end], self.text[self.end :]
        before, phrase, after = (re.sub(r"\s+", " ", piece) for piece in pieces)
        if width and len(before) > width:
            before = "…" + re.sub(r"^\w{,20}(?=\W)", "", before[1 - width :])
        if width and len(after) > width:
            after = re.sub(r"(?<=\W)\w{,20}$", "", after[: width - 1]) + "…"
        return before, phrase, after


@dataclass(frozen=True)
class Concordance(Answer):
    """The occurrences of a phrase: their `total` number, and the earliest of them as `examples`."""

    phrase: str
    total: int
    examples: list[Example]

    @property
    def title(self) -> str:
        shown = f"; the first {len(self.examples):,}" if len(self.examples) < self.total else ""
        return f"“{self.phrase}” occurs {counted(self.total, 'time')}{shown}"

    def listings(self) -> list[Listing]:
        labelled = any(each.label for each in self.examples)
        table = [
            {"year": str(each.year or ""), "document": each.document}
            | {"sentence": "{}[{}]{}".format(*each.parts(60))}
            | ({"label": each.label} if labelled else {})
            for each in self.examples
        ]
        return [Listing(self.title, table)]


def examples(run: Run, phrase: str, limit: int | None = 20) -> Concordance:
    from adnoun.corpus.phrases import PhraseFinder
    from adnoun.corpus.tokens import tokenise

    require_step(run, "corpus")
    phrase = typed(phrase)
    [words] = tokenise(pa.array([phrase]))[0].to_lists().to_pylist()
    finder, total, kept = PhraseFinder([phrase, phrase.replace(" ", "-")]), 0, []
    condition, values = _rough_filter(words)
    query = f"select {', '.join(_SHOWN)}, tokens, lemmas, starts from sentences where {condition}"
    for sentences in _in_large_batches(run.sql("sentences", query, **values)):
        found = finder.find(sentences)
        hits = sentences.select(_SHOWN).take(found["row"])
        hits = hits.append_column("start", found["start"]).append_column("end", found["end"])
        total += len(hits)
        # Taking copies the rows, where a slice would keep the whole batch in memory.
        kept.append(hits.take(pc.sort_indices(hits, _ORDER)[: limit or None]))
    if not total:
        raise _not_found_error(run, phrase, words)
    first = pa.concat_tables(kept).sort_by(_ORDER)[: limit or None].drop_columns("position").to_pylist()
    judged = _judgements(run, phrase)
    shown = [Example(**row, **judged.get((row["sentence_id"], row["start"]), {})) for row in first]
    return Concordance(phrase, total, shown)


def _rough_filter(words: list[str]) -> tuple[str, dict[str, Any]]:
    """A quick test in SQL that passes every sentence with the words, so that the finder sees few."""
    conditions, values = [], {}
    for place, word in enumerate(words):
        forms = list(readings(word, "NOUN")) if place == len(words) - 1 else [word]
        # A plural may change the last letters: cities, leaves.
        stems = {re.match(r"[^\W_]*", form[: max(len(form) - 1, 3)])[0] for form in forms}  # type: ignore[index]
        tests = [f"text ~* {{stem{place}}}"]
        values[f"stem{place}"] = "|".join(stems)
        for number, form in enumerate(forms):
            tests.append(f"array_has(lemmas, {{lemma{place}_{number}}})")
            values[f"lemma{place}_{number}"] = form
        conditions.append(f"({' or '.join(tests)})")
    # As one test, not one a word, each column is decoded once.
    return f"({' and '.join(conditions) or 'false'}) is true", values


def _in_large_batches(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """Join the small batches that a filter leaves, since each call of the finder has a fixed cost."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= _SENTENCES_AT_ONCE:
            yield pa.Table.from_batches(waiting).combine_chunks()
            waiting = []
    if sum(map(len, waiting)):
        yield pa.Table.from_batches(waiting).combine_chunks()


def _judgements(run: Run, phrase: str) -> dict[tuple[int, int], Row]:
    if not has(run, "idioms"):
        return {}
    query = "select sentence_id, start, literal, label from usages where phrase = {phrase}"
    return {
        (row.pop("sentence_id"), row.pop("start")): row for row in rows(run, "usages", query, phrase=phrase)
    }


def _not_found_error(run: Run, phrase: str, words: list[str]) -> Exception:
    """Name a word that the corpus seems to lack, with near spellings."""
    # Some sentences give the common words at a fraction of the time that all would take.
    query = "select distinct unnest(lemmas) as word from (select lemmas from sentences limit 100000)"
    known = set(select(run, "sentences", query)["word"].to_pylist())
    odd = [word for word in words if known.isdisjoint(readings(word, "NOUN", "ADJ", "VERB"))]
    return unknown(f"The corpus does not have “{phrase}”.", odd[0] if odd else phrase, known if odd else ())
