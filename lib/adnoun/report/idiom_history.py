"""What the report says of idioms through time. Runs of release 0.1.0 have none of these tables."""

from adnoun.core.wording import counted
from adnoun.idioms.through_time import FALSE_DISCOVERIES
from adnoun.queries.answer import Listing, period_name, period_range
from adnoun.queries.examples import Example
from adnoun.queries.figurative_history import Change, as_record
from adnoun.queries.sql import Row, rows, whole
from adnoun.workspace import Run

CHANGES_LISTED, CHARTED, QUOTED, _NAMED = 50, 2, 25, 3


def history_finding(run: Run) -> tuple[str, str] | None:
    """A claim on the phrases that changed, and its figures; or None if no use has a date."""
    if not (changes := whole(run, "phrase_changes")):
        return None
    tested, changed = sum(row["evidence"] == "enough" for row in changes), _changed(run)
    if not tested:
        least = run.settings.idioms.min_sentences
        return (
            "There is too little evidence to say whether any phrase changed.",
            f"A phrase needs {least} labelled uses on each side of a turning point.",
        )
    among = (
        f"{counted(tested, 'phrase')} of {len(changes):,} had enough dated uses to be tested, with false "
        f"discoveries held to {FALSE_DISCOVERIES:.0%}."
    )
    if not changed:
        return "No phrase’s figurative share clearly changed.", among
    length = run.settings.idioms.period_length
    said = (
        f"That of “{row['phrase']}” {as_record(Change, row).movement(length)}." for row in changed[:_NAMED]
    )
    return f"The figurative share of {counted(len(changed), 'phrase')} changed.", " ".join([*said, among])


def charted_phrases(run: Run) -> list[str]:
    """Those that changed most and then, in the order of the ranking, those with two well-attested periods."""
    if not whole(run, "phrase_changes"):
        return []
    query = "select phrase from phrase_periods where evidence = 'enough' group by phrase having count(*) > 1"
    attested = {row["phrase"] for row in rows(run, "phrase_periods", query)}
    return _first(run, attested, CHARTED)


def history_listings(run: Run) -> list[Listing]:
    """The phrases that changed most, and the earliest figurative use of those and of the likeliest idioms."""
    if not whole(run, "phrase_changes"):
        return []
    length = run.settings.idioms.period_length
    changes = [
        {"phrase": row["phrase"], "turn": period_name(row["turn"], length)}
        | {"95% range of the turn": period_range([row["turn_low"], row["turn_high"]], length)}
        | {f"figurative {when}": f"{row[when]:.0%}" for when in ("before", "after")}
        | {"labelled uses": row["labelled"], "q": row["q_value"]}
        for row in _changed(run)[:CHANGES_LISTED]
    ]
    query = "select distinct phrase from first_figurative"
    phrases = _first(run, {row["phrase"] for row in rows(run, "first_figurative", query)}, QUOTED)
    query = "select * from first_figurative where phrase in {phrases} order by year desc, document desc"
    earliest = {row["phrase"]: row for row in rows(run, "first_figurative", query, phrases=phrases)}
    quotations = [
        {"phrase": row["phrase"], "year": str(row["year"]), "document": row["document"]}
        | {"sentence": "{}[{}]{}".format(*as_record(Example, row).parts(100))}
        | {"unlabelled uses that may be earlier": row["unlabelled_before"]}
        for row in (earliest[phrase] for phrase in phrases if phrase in earliest)
    ]
    listings = [
        Listing("The phrases that changed most", changes),
        Listing("The earliest confidently figurative uses in this corpus", quotations),
    ]
    return [listing for listing in listings if listing.rows]


def _changed(run: Run) -> list[Row]:
    return sorted(
        (row for row in whole(run, "phrase_changes") if row["changed"]), key=lambda row: row["rank"]
    )


def _first(run: Run, allowed: set[str], most: int) -> list[str]:
    ranked = rows(run, "phrases", "select phrase from phrases where rank is not null order by rank")
    phrases = [row["phrase"] for row in _changed(run)] + [
        r["phrase"] for r in ranked if r["phrase"] in allowed
    ]
    return list(dict.fromkeys(phrases))[:most]
