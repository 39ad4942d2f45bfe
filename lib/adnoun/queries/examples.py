"""A concordance: where a word or phrase occurs, in any case and inflection, apart or hyphenated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core.errors import UserError
from adnoun.core.wording import counted
from adnoun.core.words import tidy_phrase
from adnoun.queries.answer import Answer, Listing
from adnoun.queries.inflections import corpus_lemmas
from adnoun.queries.run_contents import require_step
from adnoun.queries.run_labeller import encoder_name, labeller_with_encoder, studied_as
from adnoun.queries.spelling import readings, text_readings, typed, unknown
from adnoun.queries.sql import Row, rows, select
from adnoun.settings.language import ENGLISH
from adnoun.workspace import Run
from adnoun.workspace.languages import texts_language

_SHOWN = ["sentence_id", "document", "position", "year", "text"]
_ORDER = [(name, "ascending") for name in ("year", "document", "position", "start")]
_SENTENCES_AT_ONCE = 20_000
_MOST_SPELLINGS = 256
_LABELS_AT_ONCE = 1000


@dataclass(frozen=True)
class Example:
    """One occurrence, at `text[start:end]`. `literal` and `label` are None unless it was judged.

    `by_encoder` is whether an encoder read it. It is None if the run has no encoder.
    """

    sentence_id: int
    document: str
    year: int | None
    text: str
    start: int
    end: int
    literal: float | None = None
    label: str | None = None
    by_encoder: bool | None = None

    @property
    def shown_label(self) -> str:
        """The label, with a star if the run's encoder did not read this use."""
        return (self.label or "") + "*" * (self.by_encoder is False)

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
        unread = any(each.by_encoder is False for each in self.examples)
        star = ". * Not read by the encoder, so mostly the phrase's usual label; --label reads it." * unread
        return f"“{self.phrase}” occurs {counted(self.total, 'time')}{shown}{star}"

    def listings(self) -> list[Listing]:
        labelled = any(each.label for each in self.examples)
        table = [
            {"year": str(each.year or ""), "document": each.document}
            | {"sentence": "{}[{}]{}".format(*each.parts(60))}
            | ({"label": each.shown_label} if labelled else {})
            for each in self.examples
        ]
        return [Listing(self.title, table)]


def examples(run: Run, phrase: str, limit: int | None = 20, *, label: bool = False) -> Concordance:
    """The earliest uses of a word or phrase. With `label`, the encoder reads those that it has not read."""
    from adnoun.corpus.tokens import tokenise

    require_step(run, "corpus")
    phrase = typed(phrase)
    [words] = tokenise(pa.array([phrase]))[0].to_lists().to_pylist()
    found = _concordance(run, phrase, words, limit)
    if not found and len(words) == len(phrase.split()) == 2 and texts_language(run.outputs) != ENGLISH:
        # The user may have put the adjective first, as the tables do.
        found = _concordance(run, " ".join(words[::-1]), words[::-1], limit)
    if not found:
        raise _not_found_error(run, phrase, words)
    return _with_labels(run, found) if label else found


def _with_labels(run: Run, found: Concordance) -> Concordance:
    if " " not in tidy_phrase(found.phrase):
        raise UserError("Only a phrase of two words or more has labels. For one word, use `adnoun senses`.")
    labeller, uses = labeller_with_encoder(run), list(found.examples)
    phrase = studied_as(run, found.phrase) or tidy_phrase(found.phrase)
    unread = [place for place, use in enumerate(uses) if not use.by_encoder]
    for first in range(0, len(unread), _LABELS_AT_ONCE):
        places = unread[first : first + _LABELS_AT_ONCE]
        table = pa.Table.from_pylist([vars(uses[place]) | {"phrase": phrase} for place in places])
        for place, row in zip(places, labeller.label_usages(table).to_pylist(), strict=True):
            uses[place] = replace(uses[place], literal=row["literal"], label=row["label"], by_encoder=True)
    return replace(found, examples=uses)


def _concordance(run: Run, phrase: str, words: list[str], limit: int | None) -> Concordance | None:
    from adnoun.corpus.phrase_variants import content_words
    from adnoun.corpus.phrases import PhraseFinder

    language = texts_language(run.outputs)
    spellings = [phrase, phrase.replace(" ", "-")]
    if language == ENGLISH and len(phrase.split()) > 2:
        # The first may be a verb, in a form that only the finder knows.
        content = content_words(phrase)
        forms = [list(readings(word, "NOUN", "VERB")) for word in content[1:] or content]
    elif language == ENGLISH:
        forms = [[word] for word in words[:-1]] + [list(readings(word, "NOUN")) for word in words[-1:]]
    else:
        # Every word may inflect. The finder matches a token by its lemma, so it is given the lemmas too.
        classes = [("ADJ",), ("NOUN",), ()] if len(words) > 1 else [()]
        forms = [sorted({word, *(corpus_lemmas(run, word, *tags)[0] for tags in classes)}) for word in words]
        spellings += map(" ".join, islice(product(*forms), _MOST_SPELLINGS))
    finder, total, kept = PhraseFinder(spellings, language), 0, []
    condition, values = _rough_filter(forms)
    query = f"select {', '.join(_SHOWN)}, tokens, lemmas, tags, starts from sentences where {condition}"
    for sentences in _in_large_batches(run.sql("sentences", query, **values)):
        # Several spellings may match one place.
        found = finder.find(sentences).group_by(["row", "start", "end"], use_threads=False).aggregate([])
        hits = sentences.select(_SHOWN).take(found["row"])
        hits = hits.append_column("start", found["start"]).append_column("end", found["end"])
        total += len(hits)
        # Taking copies the rows, where a slice would keep the whole batch in memory.
        kept.append(hits.take(pc.sort_indices(hits, _ORDER)[: limit or None]))
    if not total:
        return None
    first = pa.concat_tables(kept).sort_by(_ORDER)[: limit or None].drop_columns("position").to_pylist()
    judged = _judgements(run, phrase, [row["sentence_id"] for row in first])
    shown = [Example(**row, **judged.get((row["sentence_id"], row["start"]), {})) for row in first]
    return Concordance(phrase, total, shown)


def _rough_filter(words: list[list[str]]) -> tuple[str, dict[str, Any]]:
    """A quick test in SQL that passes every sentence with a form of each word, so the finder sees few."""
    conditions, values = [], {}
    for place, forms in enumerate(words):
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


def _judgements(run: Run, phrase: str, ids: list[int]) -> dict[tuple[int, int], Row]:
    """What `usages` says of the phrase in these sentences, by sentence and by its place in the whole."""
    if not (name := studied_as(run, phrase)):
        return {}
    is_new, has_encoder = "idiom_method" in run.keys, encoder_name(run)
    query = (
        f"""select sentence_id, start {'+ "offset"' * is_new} as start, literal, label, """
        f"{'encoder_literal is not null' if has_encoder else 'null'} as by_encoder "
        "from usages where phrase = {phrase} and sentence_id between {first} and {last}"
    )
    found = rows(run, "usages", query, phrase=name, first=min(ids), last=max(ids))
    return {(row.pop("sentence_id"), row.pop("start")): row for row in found}


def _not_found_error(run: Run, phrase: str, words: list[str]) -> Exception:
    """Name a word that the corpus seems to lack, with near spellings."""
    # Some sentences give the common words at a fraction of the time that all would take.
    query = "select distinct unnest(lemmas) as word from (select lemmas from sentences limit 100000)"
    known = set(select(run, "sentences", query)["word"].to_pylist())
    odd = [word for word in words if known.isdisjoint(text_readings(run, word, "NOUN", "ADJ", "VERB"))]
    return unknown(f"The corpus does not have “{phrase}”.", odd[0] if odd else phrase, known if odd else ())
