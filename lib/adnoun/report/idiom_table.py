"""The report's searchable ranking of idioms: many phrases, and for some their senses and sentences."""

from collections import defaultdict
from typing import Any

from adnoun.queries.examples import Example
from adnoun.queries.spelling import readings
from adnoun.queries.sql import Row, rows
from adnoun.workspace import Run

PHRASES, DETAILED, SENTENCES = 2000, 150, 3
_CONTEXT, _TOP_WORDS = 150, 6
_WHY_UNRANKED = {
    "name": "a name",
    "quantifier": "a quantifier",
    "none": "not in the corpus",
    "little": "little evidence",
}


def idiom_table(run: Run) -> dict[str, Any]:
    """The `phrases` and `senses` that the page's script shows."""
    query = f"select * from phrases order by rank nulls last, compositionality, phrase limit {PHRASES}"
    phrases = rows(run, "phrases", query)
    present = [row["phrase"] for row in phrases if row["sentences"]]
    ranked = [row["phrase"] for row in phrases if row["rank"]]
    detailed = list(dict.fromkeys(present[: DETAILED * 4 // 5] + ranked[::-1] + present))[:DETAILED]
    sentences, senses = _extremes(run, detailed), _senses(run, detailed)
    return {"phrases": [_entry(row) | sentences.get(row["phrase"], {}) for row in phrases], "senses": senses}


def _entry(row: Row) -> Row:
    # A phrase with little evidence gets no score that might be quoted.
    is_scored = row["evidence"] == "enough"
    score = [round(row[name], 3) for name in ("compositionality", "low", "high")] if is_scored else None
    why = None if row["rank"] else _WHY_UNRANKED[row["kind"] if is_scored else row["evidence"]]
    return {name: row[name] for name in ("phrase", "rank", "sentences")} | {"why": why, "score": score}


def _extremes(run: Run, phrases: list[str]) -> dict[str, Row]:
    """Each phrase's most idiomatic and most literal sentences, none of them twice."""
    query = (
        'select * from (select phrase, sentence_id, document, year, text, start, "end", literal, label, '
        "row_number() over (partition by phrase order by literal, sentence_id, start) as place, "
        "count(*) over (partition by phrase) as total from usages where phrase in {phrases}) "
        f"where place <= {SENTENCES} or place > total - {SENTENCES} order by place"
    )
    found: dict[str, Row] = defaultdict(lambda: {"idiomatic": [], "literal": []})
    for row in rows(run, "usages", query, phrases=phrases):
        phrase, place, total = (row.pop(name) for name in ("phrase", "place", "total"))
        usage = Example(**row)
        shown = [*usage.parts(_CONTEXT), usage.document, usage.year, round(row["literal"], 2), usage.label]
        if 2 * place <= total or (2 * place == total + 1 and row["literal"] < 0.5):
            found[phrase]["idiomatic"].append(shown)
        else:
            found[phrase]["literal"].insert(0, shown)
    return found


def _senses(run: Run, phrases: list[str]) -> dict[str, list[Any]]:
    """The shares and top words of the senses of these phrases and their words."""
    known = defaultdict(list)
    for row in rows(run, "senses", "select word, share, top_words from senses order by sense"):
        known[row["word"]].append([round(row["share"], 2), ", ".join(row["top_words"][:_TOP_WORDS])])
    found = {phrase: known[phrase] for phrase in phrases if phrase in known}
    for word in (word for phrase in phrases for word in phrase.split()):
        if form := next((form for form in readings(word, "NOUN") if form in known), None):
            found[word] = known[form]
    return found
