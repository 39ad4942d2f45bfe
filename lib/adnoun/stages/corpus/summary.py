"""What the step `corpus` records about its tagger, and tells the user about their corpus."""

from collections import Counter
from importlib.metadata import version

from adnoun.corpus.tagging import BUNDLED
from adnoun.settings.corpus import CorpusSettings
from adnoun.stages.job import Job

_TOTALS = ("documents", "sentences", "tokens", "pairs", "reprinted documents", "reprinted sentences")
_WAYS = {"adjacent": "adjacent tags", "dependencies": "dependency arcs", "trees": "tree patterns"}
_CAUTIONS = {
    "records without text": "Records without text",
    "long metadata fields": "Metadata fields too long to be stored with each sentence",
    "documents dated by file name": "Documents dated by their file's name",
    "documents not in the metadata table": "Documents that the metadata table does not list",
    "undated sentences": "Sentences without a year, which serve only the idiom study",
    "tokens with unknown tags": "Tokens whose tag is not in their tag set, and so form no pair",
    "sentences without arcs": "Sentences without dependency arcs, and so without pairs",
    "unparsed sentences": "Sentences that the parser could not parse, and so without pairs",
}


def describe_tagger(settings: CorpusSettings) -> str:
    """The name and version of what tags raw text. What is missing or mistyped is refused here, at once."""
    if settings.pattern:
        from adnoun.corpus.tree_patterns import compile_pattern

        compile_pattern(settings.pattern)
    if settings.parser:
        from adnoun.corpus.corenlp import VERSION, class_path

        class_path()
        return f"Stanford CoreNLP {VERSION}"
    if settings.tagger == BUNDLED:
        return f"the bundled tagger (textblob {version('textblob')}, lemminflect {version('lemminflect')})"
    from adnoun.corpus.spacy_tagger import load_model

    meta = load_model(settings.tagger, settings.pairs == "dependencies").meta
    return f"spaCy {version('spacy')} with {meta['lang']}_{meta['name']} {meta['version']}"


def _under(counts: Counter[str], prefix: str) -> dict[str, int]:
    return {key.removeprefix(prefix): n for key, n in sorted(counts.items()) if key.startswith(prefix) and n}


def summarise(job: Job, counts: Counter[str], tagger: str) -> None:
    years = list(map(int, _under(counts, "year ")))
    formats, ways = _under(counts, "files of format "), list(_under(counts, "sentences paired by "))
    for name in _TOTALS:
        job.facts[name.replace(" ", "_")] = counts[name]
        job.metric(name.replace(" ", "_"), counts[name])
    job.facts.update(
        years=[min(years), max(years)] if years else None,
        undated_sentences=counts["undated sentences"],
        formats=formats,
        paired_by=ways,
        tagger=tagger if counts["tagged sentences"] else None,
    )
    found_by = " and ".join(_WAYS[way] for way in ways)
    span = f", {min(years)}-{max(years)}" if years else ""
    job.note(
        f"Read {counts['documents']:,} documents{span}: {counts['sentences']:,} sentences, "
        f"{counts['tokens']:,} tokens and {counts['pairs']:,} pairs, by {found_by}."
    )
    job.note(
        f"Files: {'; '.join(f'{n:,} {name}' for name, n in formats.items())}."
        + (f" Raw text was tagged by {tagger}." if counts["tagged sentences"] else "")
    )
    if counts["reprinted documents"] or counts["reprinted sentences"]:
        job.note(
            f"Reprints count once, in their earliest copy: left out {counts['reprinted documents']:,} "
            f"documents and {counts['reprinted sentences']:,} further long sentences."
        )
    for name, text in _CAUTIONS.items():
        if counts[name]:
            job.note(f"{text}: {counts[name]:,}.")
