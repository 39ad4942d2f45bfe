"""The sentences that tell a user what was left out of a corpus, or read in a special way."""

from collections import Counter

from adnoun.core.wording import in_words, some
from adnoun.corpus.documents import under
from adnoun.corpus.habits import STRAYS, UNTAGGED

_NAMED_FILES = 5
_WAYS = {"adjacent": "adjacent tags", "dependencies": "dependency arcs", "trees": "tree patterns"}
_LEFT_OUT = {
    "Project Gutenberg wrappers": "Texts whose Project Gutenberg header and licence were left out",
    "headers of metadata": "Files whose header was read as metadata, not as text",
    "speaker labels": "Speakers' labels left out of plays and transcripts",
    "files without text": "Files without text",
    "records without text": "Records without text",
    "long metadata fields": "Metadata fields too long to be stored with each sentence",
    "documents in other languages": "Documents left out by corpus.other_languages",
    STRAYS: "Short documents left out as being in another language",
    UNTAGGED: "Short untagged passages of tagged documents, left out for want of a tagger for their language",
}
_CAUTIONS = {
    "documents dated by file name": "Documents dated by their file's name",
    "documents not in the metadata table": "Documents that the metadata table does not list",
    "undated sentences": "Sentences without a year, which serve only the idiom study",
    "tokens without a tag": "Tokens without a tag, which form no pair",
    "tokens with unknown tags": "Tokens whose tag is not in their tag set, and so form no pair",
    "sentences without arcs": "Sentences without dependency arcs, and so without pairs",
    "unparsed sentences": "Sentences that the parser could not parse, and so without pairs",
    "documents with capitalised nouns": "Documents that give common nouns capitals, which therefore count",
}


def left_out(counts: Counter[str]) -> list[str]:
    """A sentence on each kind of thing that the readers did not count."""
    return _sentences(_LEFT_OUT, counts)


def cautions(counts: Counter[str]) -> list[str]:
    """A sentence on each thing to know before trusting the years or the pairs."""
    untagged = Counter({"tokens with unknown tags": counts["tokens without a tag"]})
    notes = _sentences(_CAUTIONS, counts - untagged)
    if undated := counts["undated files"]:
        names = list(under(counts, "undated file "))[:_NAMED_FILES]
        examples = "such as " * (len(names) < undated) + some(names)
        notes.append(f"Files in which no document has a year: {undated:,} ({examples}).")
    return notes


def pairs_found_by(counts: Counter[str]) -> str:
    """The ways in which pairs were found, such as "adjacent tags and tree patterns"."""
    ways = [_WAYS[way] for way in under(counts, "sentences paired by ")]
    return in_words(ways) if ways else ""


def _sentences(wordings: dict[str, str], counts: Counter[str]) -> list[str]:
    return [f"{text}: {counts[name]:,}." for name, text in wordings.items() if counts[name]]
