"""Where a corpus contradicts what adnoun assumes of it. `run` and `check` both stop on these.

A fault of one file or document, such as an unknown format or two possible years, stops its reader instead.
"""

from collections import Counter
from collections.abc import Sequence

from adnoun.core.errors import UserError
from adnoun.core.urls import redact
from adnoun.core.wording import counted, some
from adnoun.corpus.annotation import check_raw_text_settings
from adnoun.corpus.documents import FILE_OF_KIND, PAIRS_OF_KIND, TOKENS_OF_KIND, under
from adnoun.corpus.habits import check_strays
from adnoun.settings.corpus import CorpusSettings

# So short a text may have no pair by chance.
_EXCUSED_TOKENS = 1000
# A kind of text with a smaller share of the tokens, such as a lone index page, does not stop a run.
_LEAST_SHARE = 0.05
_RAW_FORMATS = ("text", "markdown", "html", "epub", "docx", "jsonl", "table")


def check_reading(settings: CorpusSettings, counts: Counter[str], left_out: Sequence[str]) -> None:
    """Stop on what the `counts` of a whole corpus show once it is split into sentences."""
    check_strays(counts)
    if counts["documents not in the metadata table"] and not counts["documents in the metadata table"]:
        raise UserError(
            f"No row of {redact(str(settings.metadata))} names a document's id or file. Set corpus.id_field "
            "to the column that does."
        )
    if not counts["sentences read"]:
        if skipped := counts["documents in other languages"]:
            raise UserError(
                f'corpus.other_languages = "skip" leaves out all {counted(skipped, "document")}. '
                "Set language to the language that they are in."
            )
        raise UserError(" ".join([f"There is no text in {some(map(redact, settings.sources))}.", *left_out]))
    if counts["raw sentences read"]:
        check_raw_text_settings(settings)


def check_pairs(settings: CorpusSettings, counts: Counter[str], is_whole: bool = True) -> None:
    """Stop if the corpus, or much of it, has almost no pairs. A sample must be far below the limit."""
    if not is_whole and not _are_few(2 * counts["pairs"], counts["tokens"], settings):
        return
    for kind, tokens in under(counts, TOKENS_OF_KIND).items():
        pairs = counts[PAIRS_OF_KIND + kind]
        if _are_few(pairs, tokens, settings) and tokens >= _LEAST_SHARE * counts["tokens"]:
            raise UserError(
                f"{_few_pairs(kind, counts)} Ordinary prose has 15 to 60 in a thousand. "
                f"{_likely_cure(kind, counts)} If the text really has so few, set corpus.min_pair_rate = 0."
            )


def notes_on_few_pairs(settings: CorpusSettings, counts: Counter[str]) -> list[str]:
    """A sentence on each kind of text with almost no pairs that is too small to stop a run."""
    kinds = under(counts, TOKENS_OF_KIND).items()
    return [_few_pairs(k, counts) for k, n in kinds if _are_few(counts[PAIRS_OF_KIND + k], n, settings)]


def _are_few(pairs: int, tokens: int, settings: CorpusSettings) -> bool:
    # The user's own pattern may be meant for something rare.
    is_judged = tokens > _EXCUSED_TOKENS and not settings.pattern
    return is_judged and pairs * 1000 < settings.min_pair_rate * (tokens - _EXCUSED_TOKENS)


def _few_pairs(kind: str, counts: Counter[str]) -> str:
    format_, language = kind.split()
    return (
        f'The files of format {format_} in the language "{language}", such as '
        f"{min(under(counts, f'{FILE_OF_KIND}{kind} '))}, give almost no adjective-noun pairs: "
        f"{counts[PAIRS_OF_KIND + kind]:,} in {counts[TOKENS_OF_KIND + kind]:,} tokens."
    )


def _likely_cure(kind: str, counts: Counter[str]) -> str:
    if kind.split()[0] in _RAW_FORMATS:
        return (
            "If they are no running text, add them to corpus.exclude or set corpus.format. If they are in "
            'another language, set language. If nouns have capitals, set corpus.capitalised_nouns = "common".'
        )
    if counts["sentences without arcs"]:
        return 'Some sentences lack dependency arcs: set corpus.pairs = "adjacent".'
    return (
        "Name their tag set in corpus.tagset, or map the tags of adjectives and nouns in corpus.tags. If "
        'adjectives follow their nouns, set language or adjective_position = "both".'
    )
