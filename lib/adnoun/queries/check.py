"""The answer of `adnoun check`: what adnoun makes of a sample of a study's sources."""

from dataclasses import asdict, dataclass

from adnoun.core.errors import NotEnoughData
from adnoun.core.wording import counted
from adnoun.counts.languages import refuse_other_texts
from adnoun.pipeline.check.counts import CheckedCounts, check_counts
from adnoun.pipeline.check.texts import CheckedTexts, check_texts
from adnoun.pipeline.plan import outline
from adnoun.queries.answer import Answer, Listing
from adnoun.settings import Settings


@dataclass(frozen=True)
class StudyCheck(Answer):
    """`texts` is None in a study without a corpus, and `counts` in one without sources of counts."""

    texts: CheckedTexts | None
    counts: CheckedCounts | None

    def listings(self) -> list[Listing]:
        parts = _of_texts(self.texts) if self.texts else []
        parts += _of_counts(self.counts) if self.counts else []
        return [*parts, Listing("The check found no reason to stop.")]


def check_study(settings: Settings) -> StudyCheck:
    """Read a sample of a study's sources. Raises UserError where the sample shows that a run would stop."""
    steps = {step.name: step for step in outline(settings)}
    for name in (name for name in steps if name not in ("corpus", "ingest")):
        steps[name].list_inputs()  # a missing list of words or file of vectors raises here
    texts = check_texts(settings) if settings.corpus.sources else None
    counts = check_counts(settings) if settings.counts.sources else None
    # Where the settings do not ask for the chaining study, a run only skips it.
    if texts and settings.counts_texts and not steps["counts"].optional:
        _refuse_unfit_for_chaining(texts, counts)
    return StudyCheck(texts, counts)


def _refuse_unfit_for_chaining(texts: CheckedTexts, counts: CheckedCounts | None) -> None:
    if texts.is_whole:
        commonest = max(texts.languages, key=texts.languages.__getitem__)
        refuse_other_texts(texts.languages, (counts and counts.language) or commonest)
    if not counts and texts.is_all_read and all(dated.first is None for dated in texts.years):
        raise NotEnoughData(
            "No document has a year, and the chaining study needs years. Put them in the files' names, "
            "or in a table with the columns file and year (corpus.metadata)."
        )


def _of_texts(texts: CheckedTexts) -> list[Listing]:
    found = (
        f"{counted(texts.sentences, 'sentence')}, {counted(texts.tokens, 'token')} and "
        f"{counted(texts.pairs, 'pair')}"
    )
    if texts.is_whole:
        opening = f"The whole corpus was read: {counted(texts.files, 'file')}, with {found}."
    else:
        opening = (
            f"A sample was read from {texts.files_opened:,} of {counted(texts.files, 'file')}: {found}. "
            "The numbers below are the sample's."
        )
    if not texts.is_all_read:
        opening += " Of a long file only the start was read, so a run may find other years and faults."
    if texts.sentences:
        opening += f" Pairs are found by {texts.pairs_found_by}."
    opening += f" Raw text is tagged by {texts.tagger}." if texts.tagger else ""
    years = [
        {"year from": one.origin, "documents": one.documents, "years": _span(one.first, one.last)}
        | {"such as": one.example}
        for one in texts.years
    ]
    rates = [
        {"format": one.format, "language": one.language, "tokens": one.tokens, "pairs": one.pairs}
        | {"pairs per 1,000 tokens": round(one.pairs_per_thousand)}
        for one in texts.rates
    ]
    examples = [
        {"document": one.document, "year": _span(one.year, one.year), "sentence": one.text}
        for one in texts.examples
    ]
    tables = {
        "Formats and tag sets": [{"format": name, "files": files} for name, files in texts.formats.items()],
        "Years": years,
        "Languages and pairs (ordinary prose has 15 to 60 pairs in 1,000 tokens)": rates,
        "The commonest pairs": list(map(asdict, texts.commonest_pairs)),
        "Some sentences, with their pairs in brackets": examples,
        "Left out": [{"what": note} for note in texts.left_out],
        "Worth knowing": [{"what": note} for note in texts.cautions],
    }
    return [Listing(opening), *(Listing(title, rows) for title, rows in tables.items() if rows)]


def _of_counts(counts: CheckedCounts) -> list[Listing]:
    language = f', in the language "{counts.language}"' if counts.language else ""
    opening = (
        f"The counts are in {counted(counts.files, 'file')}{language}. Only the start of "
        f"{len(counts.opened):,} was read, and the numbers below are of those rows alone."
    )
    tables = {
        "Files": [
            {"file": one.file, "kind": one.kind, "rows": one.rows, "years": _span(one.first, one.last)}
            for one in counts.opened
        ],
        "The commonest pairs": list(map(asdict, counts.commonest_pairs)),
        "Left out": [{"what": note} for note in counts.left_out],
    }
    return [Listing(opening), *(Listing(title, rows) for title, rows in tables.items() if rows)]


def _span(first: int | None, last: int | None) -> str:
    return "–".join(str(year) for year in dict.fromkeys([first, last]) if year is not None)
