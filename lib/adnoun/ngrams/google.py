"""What Google publishes: its corpora, the names of their files, and which of those can hold a pair."""

import re
from dataclasses import dataclass
from string import ascii_lowercase, digits

from adnoun.core.errors import UserError
from adnoun.core.wording import did_you_mean

INDEX_2012 = "datasetsv2.html"

# The 2-gram shards of 2020. No two corpora have as many, so a shard's name tells its corpus.
SHARDS_2020 = {
    "eng": 589,
    "eng-us": 365,
    "eng-gb": 118,
    "eng-fiction": 47,
    "chi-sim": 6,
    "fre": 115,
    "ger": 181,
    "heb": 10,
    "ita": 60,
    "rus": 69,
    "spa": 73,
}
# The Ngram Viewer calls the edition of February 2020 after its last year.
_EDITIONS = {"2012": 2012, "v2": 2012, "2020": 2020, "2019": 2020, "v3": 2020}
_ENGLISH_KEYS_2012 = [
    *digits,
    *(first + second for first in ascii_lowercase for second in "_" + ascii_lowercase),
    "other",
    "punctuation",
]
_SUFFIXES = r"(?:\.(?:tsv|txt|csv))?(?:\.(?:gz|bz2|xz))?"
_SHARD_2012 = re.compile(r"googlebooks-([a-z-]+)-all-2gram-20120701-(\w+)" + _SUFFIXES)
_TOTALS_2012 = re.compile(r"googlebooks-([a-z-]+)-all-totalcounts-20120701\.txt")
_SHARD_2020 = re.compile(r"2-(\d{5})-of-(\d{5})" + _SUFFIXES)
TOTALS = "totals"
NO_TAGS_IN_2009 = "the 2009 edition has no part-of-speech tags. Use the edition of 2012 or 2020"


@dataclass(frozen=True, order=True)
class GoogleCorpus:
    language: str
    edition: int

    def __str__(self) -> str:
        return f"google:{self.language}:{self.edition}"

    def shares_books_with(self, other: "GoogleCorpus") -> bool:
        """Whether two different corpora of one edition count some of the same books."""
        languages = {self.language, other.language}
        english = all(language.startswith("eng") for language in languages)
        return english and len(languages) == 2 and languages != {"eng-us", "eng-gb"}

    def known_files(self) -> "list[GoogleFile] | None":
        """The shards, or None if only Google's index page tells which there are."""
        if self.edition == 2020:
            return [GoogleFile(self, f"{number:05}") for number in range(SHARDS_2020[self.language])]
        return [GoogleFile(self, key) for key in _ENGLISH_KEYS_2012] if self.language == "eng" else None

    def listed_files(self, index_page: str) -> "list[GoogleFile]":
        """The shards that the index page of 2012 links to."""
        files = {recognise(link[0]) for link in _SHARD_2012.finditer(index_page)}
        return sorted(file for file in files if file and file.corpus == self)


@dataclass(frozen=True, order=True)
class GoogleFile:
    """A shard, by its key (`hu`, `00012`), or a corpus's yearly totals."""

    corpus: GoogleCorpus
    key: str

    @property
    def path(self) -> str:
        """The file's path below `counts.mirror`."""
        language = self.corpus.language
        if self.corpus.edition == 2012:
            name = "totalcounts-20120701.txt" if self.key == TOTALS else f"2gram-20120701-{self.key}.gz"
            return f"googlebooks-{language}-all-{name}"
        name = "totalcounts-1" if self.key == TOTALS else f"2-{self.key}-of-{SHARDS_2020[language]:05}.gz"
        return f"20200217/{language.replace('chi-sim', 'chi_sim')}/{name}"

    @property
    def is_placeholders(self) -> bool:
        """Whether all its n-grams start with a bare tag, such as `_ADJ_`, so that none is a pair."""
        return self.key.startswith("_") and self.key.isupper()


def parse_corpus(name: str) -> GoogleCorpus:
    """The corpus that a name such as `google:eng-all:2012` stands for."""
    _, _, rest = name.partition(":")
    given, _, edition = rest.partition(":")
    language = given.replace("_", "-").removesuffix("-all")
    if language not in SHARDS_2020:
        guess = did_you_mean(language, SHARDS_2020)
        raise UserError(f"{name}: Google's corpora are {', '.join(SHARDS_2020)}.{guess}")
    if edition in ("2009", "v1"):
        raise UserError(f"{name}: {NO_TAGS_IN_2009}.")
    if edition not in _EDITIONS:
        raise UserError(f"{name}: name the edition, as google:{given}:2012 or google:{given}:2020.")
    return GoogleCorpus(language, _EDITIONS[edition])


def recognise(path: str) -> GoogleFile | None:
    """The file of Google's that has this name, if any."""
    name = path.rpartition("/")[2]
    if match := _SHARD_2012.fullmatch(name):
        return GoogleFile(GoogleCorpus(match[1], 2012), match[2])
    if match := _TOTALS_2012.fullmatch(name):
        return GoogleFile(GoogleCorpus(match[1], 2012), TOTALS)
    numbered = _SHARD_2020.fullmatch(name)
    for language, shards in SHARDS_2020.items():
        totals = GoogleFile(GoogleCorpus(language, 2020), TOTALS)
        if numbered and int(numbered[2]) == shards:
            return GoogleFile(totals.corpus, numbered[1])
        if path.endswith(totals.path):
            return totals
    return None
