"""Which of a shard's lines are pairs, given the corpus's language and the study's settings."""

from collections.abc import Iterable
from dataclasses import dataclass

from adnoun.core.errors import UserError
from adnoun.ngrams.google import GoogleCorpus
from adnoun.settings.language import ENGLISH, LanguageSettings, Position, usual_position

_CASE_TELLS_NO_NAMES = {
    "de": "every German noun has a capital",
    "lb": "every Luxembourgish noun has a capital",
    "he": "Hebrew has no capitals",
    "zh": "Chinese has no capitals",
}


@dataclass(frozen=True)
class PairRules:
    """Where the adjective may stand, and whether a noun with a capital is left out as a name."""

    position: Position = "before"
    drops_names: bool = False

    @classmethod
    def of(cls, corpora: Iterable[GoogleCorpus], stated: LanguageSettings | None, names: str) -> "PairRules":
        """The rules for these corpora and settings. Stops where they contradict each other."""
        stated = stated or LanguageSettings()
        language = language_of(corpora, stated.language) or ENGLISH
        if names == "drop" and language in _CASE_TELLS_NO_NAMES:
            raise UserError(
                f'counts.names = "drop" tells names by their capitals, but {_CASE_TELLS_NO_NAMES[language]}. '
                "Remove it. To leave names out, list the nouns to keep in counts.vocabulary."
            )
        return cls(stated.adjective_position or usual_position(language), names == "drop")

    @property
    def lines(self) -> str:
        """The lines that count, for a message."""
        forms = {"before": "WORD_ADJ WORD_NOUN", "after": "WORD_NOUN WORD_ADJ"}
        return forms.get(self.position) or " or ".join(forms.values())


DEFAULT_RULES = PairRules()


def language_of(corpora: Iterable[GoogleCorpus], stated: str | None) -> str | None:
    """The one language of Google's corpora and of the setting `language`, if either gives one."""
    examples = {corpus.iso_code: corpus for corpus in sorted(corpora) if corpus.iso_code}
    if len(examples) > 1:
        one, other, *_ = examples.values()
        raise UserError(
            f"{one} and {other} are in different languages, whose words cannot be counted together. "
            "Keep one in counts.sources, and give the other a study of its own."
        )
    for code, corpus in examples.items():
        if stated not in (None, code):
            raise UserError(
                f'The setting language is "{stated}", but counts.sources has files of {corpus}, whose '
                f'language is "{code}". Remove the setting, or list other sources.'
            )
    return next(iter(examples), stated)
