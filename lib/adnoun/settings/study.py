"""The settings as a whole, with the defaults that depend on more than one section."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from adnoun.files import redact
from adnoun.settings.base import Resolved, Section
from adnoun.settings.chaining import ChainingSettings
from adnoun.settings.corpus import CorpusSettings
from adnoun.settings.counts import CountsSettings, WordLists
from adnoun.settings.idioms import IdiomsSettings
from adnoun.settings.language import LanguageSettings
from adnoun.settings.vectors import VectorsSettings

GOOGLE_YEARS = (1800, 9999)


class SparkSettings(Section):
    """How the work is run. None of it changes a result."""

    master: str | None = None
    memory: str = Field("3g", pattern=r"^\d+[mMgG]$")
    partitions: PositiveInt | None = None
    # Properties can hold credentials, so they are never stored or logged.
    properties: dict[str, str | int | float | bool] = Field({}, exclude=True, repr=False)


class TrackingSettings(Section):
    enabled: bool = True
    experiment: str = "adnoun"


class Settings(LanguageSettings):
    """One study."""

    name: str = "study"
    workspace: Resolved = Field("work", validate_default=True)
    skip: list[Literal["chaining", "idioms"]] = []
    counts: CountsSettings = CountsSettings()
    corpus: CorpusSettings = CorpusSettings()
    vectors: VectorsSettings = VectorsSettings()
    chaining: ChainingSettings = ChainingSettings()
    idioms: IdiomsSettings = IdiomsSettings()
    spark: SparkSettings = SparkSettings()
    tracking: TrackingSettings = TrackingSettings()

    @model_validator(mode="after")
    def _is_fed(self) -> Self:
        if not self.counts.sources and not self.corpus.sources:
            raise ValueError("there is nothing to read. Set counts.sources or corpus.sources")
        needing_text = {
            "[idioms]": self.names("idioms") and "idioms" not in self.skip,
            'vectors.method = "word2vec"': self.vectors.method == "word2vec",
            "counts.add_corpus": self.counts.add_corpus,
        }
        for setting, is_set in needing_text.items():
            if is_set and not self.corpus.sources:
                raise ValueError(f"{setting} needs running text. Set corpus.sources")
        return self

    def names(self, section: str) -> bool:
        """Whether the user wrote this section, as opposed to getting its defaults."""
        return section in self.model_fields_set

    @property
    def counts_texts(self) -> bool:
        """Whether the corpus's pairs go into `counts`."""
        return bool(self.corpus.sources) and (self.counts.add_corpus or not self.counts.sources)

    @property
    def vocabulary(self) -> Literal["all", "wordnet"] | WordLists:
        # WordNet is English, and would drop nearly all of another language.
        is_english = any(source.startswith("google:eng") for source in self.counts.sources)
        return self.counts.vocabulary or ("wordnet" if is_english else "all")

    @property
    def forms(self) -> Literal["surface", "lemma"]:
        """The word forms that are counted."""
        return self.counts.forms or ("lemma" if self.counts_texts else "surface")

    @property
    def vector_method(self) -> Literal["ppmi", "word2vec", "files"]:
        if self.vectors.method:
            return self.vectors.method
        if self.vectors.path:
            return "files"
        return "ppmi" if self.counts.sources else "word2vec"

    @property
    def window(self) -> tuple[int, int] | None:
        """The years that chaining looks at; None for all."""
        return self.chaining.years or (GOOGLE_YEARS if self.counts.names_google else None)

    def public(self) -> dict[str, Any]:
        """The settings as JSON values that are safe to store and log."""
        unfed = set() if self.corpus.sources else {"idioms"}
        return _redacted(self.model_dump(mode="json", exclude=unfed))


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value
