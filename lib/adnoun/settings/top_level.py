"""The settings as a whole, with the defaults that depend on more than one section."""

import os
import re
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator

from adnoun.core.dotted_names import flattened
from adnoun.core.urls import is_remote, is_web, redact_values
from adnoun.settings.base import Resolved, Section
from adnoun.settings.chaining import AdjectiveSet, ChainingSettings
from adnoun.settings.corpus import CorpusSettings
from adnoun.settings.counts import CountsSettings, WordLists
from adnoun.settings.extensions import ExtensionSettings
from adnoun.settings.idioms import IdiomsSettings
from adnoun.settings.language import LanguageSettings
from adnoun.settings.robustness import RobustnessSettings
from adnoun.settings.vectors import VectorsSettings

GOOGLE_YEARS = (1800, 9999)
_MASTER = re.compile(
    r"local(\[(\*|[1-9]\d*)(\s*,\s*\d+)?\])?|local-cluster\[[\d, ]+\]|yarn|spark://.+:\d+|(?!spark:)[a-z\d]+://.+"
)
# Properties that list files, and what separates these.
_PATH_LISTS = {"spark.driver.extraClassPath": os.pathsep, "spark.jars": ","}


class SparkSettings(Section):
    """How the work is run. None of it changes a result."""

    master: str | None = None
    memory: str = Field("3g", pattern=r"^\d+[mMgG]$")
    partitions: PositiveInt | None = None
    # Properties can hold credentials, so they are never stored or logged.
    properties: dict[str, str | int | float | bool] = Field({}, exclude=True, repr=False)

    @field_validator("master")
    @classmethod
    def _is_a_master(cls, master: str | None, info: ValidationInfo) -> str | None:
        if info.context and master and not _MASTER.fullmatch(master):
            raise ValueError(f'{master} is not a master such as "local[4]", "spark://HOST:7077" or "yarn"')
        return master

    @field_validator("properties", mode="before")
    @classmethod
    def _as_spark_takes_them(cls, given: Any, info: ValidationInfo) -> Any:
        """Give the properties dotted names, quoted or not, and absolute paths."""
        if not isinstance(given, dict):
            return given
        properties = flattened(given)
        folder = (info.context or {}).get("folder", "")
        for key, separator in _PATH_LISTS.items():
            if isinstance(properties.get(key), str) and not is_remote(folder):
                paths = filter(None, map(str.strip, properties[key].split(separator)))
                properties[key] = separator.join(_absolute(path, folder) for path in paths)
        return properties


def _absolute(path: str, folder: str) -> str:
    """A path made absolute from the settings' folder, or from the working folder if it is only there."""
    if re.match(r"\w{2,}:", path):
        return path
    path = os.path.expanduser(path)
    beside = os.path.join(folder, path)
    return os.path.abspath(path if os.path.exists(path) and not os.path.exists(beside) else beside)


class TrackingSettings(Section):
    enabled: bool = True
    experiment: str = "adnoun"


class Settings(LanguageSettings):
    """All the settings of one study."""

    name: str = "study"
    workspace: Resolved = Field("work", validate_default=True)
    skip: list[Literal["chaining", "idioms"]] = []
    counts: CountsSettings = CountsSettings()
    corpus: CorpusSettings = CorpusSettings()
    vectors: VectorsSettings = VectorsSettings()
    chaining: ChainingSettings = Field(ChainingSettings(), validate_default=True)
    extensions: ExtensionSettings = ExtensionSettings()
    idioms: IdiomsSettings = IdiomsSettings()
    robustness: RobustnessSettings = RobustnessSettings()
    spark: SparkSettings = SparkSettings()
    tracking: TrackingSettings = TrackingSettings()

    @field_validator("workspace")
    @classmethod
    def _is_writable(cls, workspace: str) -> str:
        if is_web(workspace):
            raise ValueError("a web address can only be read. Name a folder, or s3://BUCKET/FOLDER")
        return workspace

    @field_validator("chaining")
    @classmethod
    def _with_defaults_for_texts(cls, chaining: ChainingSettings, info: ValidationInfo) -> ChainingSettings:
        """A study of texts alone has its own defaults. A stored run names every setting, so it gets none."""
        if "counts" not in info.data or info.data["counts"].sources:
            return chaining
        defaults: dict[str, Any] = {
            "sets": {"descriptive": AdjectiveSet(kind="descriptive"), "all": AdjectiveSet(kind="all")}
        }
        defaults |= chaining.defaults_for_texts()
        unset = {name: value for name, value in defaults.items() if name not in chaining.model_fields_set}
        return chaining.model_copy(update=unset)

    @model_validator(mode="after")
    def _has_its_sources(self) -> Self:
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
    def vector_method(self) -> Literal["ppmi", "word2vec", "files", "visual"]:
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
        unused = set() if self.corpus.sources else {"idioms"}
        return redact_values(self.model_dump(mode="json", exclude=unused))
