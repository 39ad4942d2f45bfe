"""Which file of a folder or archive holds which period's vectors."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from adnoun.core.errors import UserError
from adnoun.core.wording import in_words
from adnoun.core.years import years_in_name
from adnoun.io.listing.archives import Member, members
from adnoun.vectors.formats import read_vectors
from adnoun.vectors.space import Vectors

_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zst)$")
_SUFFIXES = (
    ".txt",
    ".vec",
    ".bin",
    ".w2v",
    ".word2vec",
    ".kv",
    ".model",
    ".wordvectors",
    ".gensim",
    "-w.npy",
)
_NOT_VECTORS = re.compile(r"^(readme|licen[cs]e)|[-_.]vocab\.")
_DIMENSIONS = re.compile(r"\d+d(?:im)?(?![a-z])")
_ONLY_A_PERIOD = re.compile(r"\d{4}s?(-\d{4}|-w)?\.\w+")
# From this year on, a year in the name of a lone file is that of its release, as in GloVe's of 2024.
_FIRST_RELEASE = 2000


@dataclass(frozen=True)
class VectorFile:
    file: Member
    vocabulary: Member | None = None

    def read(self, only: Collection[str] | None = None) -> Vectors:
        return read_vectors(self.file, self.vocabulary, only)


def find_vector_files(location: str) -> dict[int | None, VectorFile]:
    """The vector files at a location, by the year in their names; or one undated file, under None."""
    everything = members(location)
    candidates = [
        member
        for member in everything
        if _plain_name(member).endswith(_SUFFIXES) and not _NOT_VECTORS.search(_plain_name(member))
    ]
    if len(everything) == 1:
        candidates = everything
    years = {member: _year(member, len(candidates) == 1) for member in candidates}
    dated = [member for member in candidates if years[member]]
    if not dated and len(candidates) != 1:
        listed = ", ".join(member.name for member in everything[:5]) or "nothing"
        raise UserError(
            f"Cannot tell which files of {Member(location)} hold vectors; it has {listed}. Name each after "
            "its period, such as 1810.txt, or 1810-w.npy with 1810-vocab.txt, or give the path of one file."
        )
    found: dict[int | None, VectorFile] = {}
    for member in dated or candidates:
        if (year := years[member]) in found:
            raise UserError(f"Both {found[year].file} and {member} are vectors for {year}. Keep one there.")
        found[year] = VectorFile(member, _vocabulary_of(member, everything))
    return found


def _year(member: Member, is_alone: bool) -> int | None:
    """The first year of a file's period, or None if its vectors are undated."""
    name = _plain_name(member)
    named = years_in_name(_DIMENSIONS.sub("", name), earliest=1000, short_codes=False)
    years = sorted({year.first for year in named})
    if len(years) > 1:
        years = [year for year in years if year not in (1000, 1024, 1536)]  # numbers of dimensions
    if not years or (is_alone and years[0] >= _FIRST_RELEASE and not _ONLY_A_PERIOD.fullmatch(name)):
        return None
    if len(years) > 1:
        raise UserError(
            f"{member} may hold the vectors of {in_words(years, 'or')}. Leave one year in its name."
        )
    return years[0]


def _plain_name(member: Member) -> str:
    return _COMPRESSION.sub("", member.name.lower())


def _vocabulary_of(matrix: Member, everything: list[Member]) -> Member | None:
    if not _plain_name(matrix).endswith(".npy"):
        return None
    stem = _plain_name(matrix).removesuffix(".npy").removesuffix("-w")
    for name in (f"{stem}-vocab.txt", f"{stem}-vocab.pkl"):
        for member in everything:
            if _plain_name(member) == name and member.sibling(matrix.name) == matrix:
                return member
    raise UserError(
        f"{matrix} needs its words, in {stem}-vocab.pkl or {stem}-vocab.txt. "
        "Give the path of the folder or zip that holds both files."
    )
