"""The year that a file's name and its folders' names give, judged beside the names of the other files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from adnoun.core.years import NamedYear, years_in_name
from adnoun.corpus.sources import document_name

_NUMBER = re.compile(r"\d+")
_FOUR_DIGITS = re.compile(r"\d{4}")
_COHA = re.compile(r"(?:fic|mag|news|nf|acad|tvm?|mov)_(\d{4})_\d+", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"[(\[][^)\]]*$")
_GUTENBERG_ENDINGS = {"0", "8"}  # 1661-0.txt is its UTF-8 file, and 1661-8.txt its Latin-1

# Whether it is a file's name, the name with # for each number, and which of these numbers is meant.
_Place = tuple[bool, str, int]


@dataclass(frozen=True)
class NameYears:
    """Names that differ only in their numbers are a series, and a number has its place in the series.

    A place is `serial` where half its numbers or more are no years, as from a_0001 to a_2454. It is
    `doubtful` where several are no years, but fewer than half.
    """

    serial: frozenset[_Place] = frozenset()
    doubtful: frozenset[_Place] = frozenset()

    @classmethod
    def among(cls, paths: Iterable[str]) -> "NameYears":
        numbers: dict[_Place, set[str]] = defaultdict(set)
        for is_file, name in {part for path in paths for part in _parts(path)}:
            shape = _NUMBER.sub("#", name)
            for at, number in enumerate(_NUMBER.findall(name)):
                numbers[is_file, shape, at].add(number)
        serial, doubtful = set(), set()
        for place, seen in numbers.items():
            if not (years := sum(map(_is_a_year, seen))):
                continue
            others = sum(int(number) not in (0, 9999) for number in seen) - years
            is_gutenberg = place[1] == "#-h" or (
                place[1:] == ("#-#", 0) and numbers[place[0], "#-#", 1] <= _GUTENBERG_ENDINGS
            )
            if others >= years or is_gutenberg:
                serial.add(place)
            elif others > 1:
                doubtful.add(place)
        return cls(frozenset(serial), frozenset(doubtful))

    def of(self, path: str, catalogue_number: str = "") -> tuple[list[int], bool]:
        """The years that a path may mean, and whether they may as well be serial numbers.

        A folder of a decade or a span gives way to a year inside it, as in `1850s/1853.txt`.
        """
        if not _FOUR_DIGITS.search(path):
            return [], False
        chosen: list[NamedYear] = []
        asides: list[NamedYear] = []
        is_doubtful = False
        for is_file, name in reversed(_parts(path)):
            found: list[NamedYear] = []
            for year, place in _placed_years(is_file, name):
                if place not in self.serial and str(year.first) != catalogue_number:
                    is_doubtful |= place in self.doubtful
                    is_aside = not is_file and _IN_BRACKETS.search(name, 0, year.start)
                    (asides if is_aside else found).append(year)
            chosen += [year for year in found if not (chosen and _holds(year, chosen[0]))]
        years = {end for year in chosen or asides for end in _ends(year)}
        return sorted(years), is_doubtful


@lru_cache(maxsize=1 << 12)
def _is_a_year(number: str) -> bool:
    return len(number) >= 4 and number[0] in "12" and bool(years_in_name(number))


def _parts(path: str) -> list[tuple[bool, str]]:
    *folders, file = path.lower().split("/")
    return [*((False, folder) for folder in folders), (True, document_name(file))]


@lru_cache(maxsize=1 << 10)
def _placed_years(is_file: bool, name: str) -> list[tuple[NamedYear, _Place]]:
    if coha := _COHA.fullmatch(name):
        name = coha[1]
    shape = _NUMBER.sub("#", name)
    return [
        (year, (is_file, shape, len(_NUMBER.findall(name, 0, year.start)))) for year in years_in_name(name)
    ]


def _holds(folder: NamedYear, inner: NamedYear) -> bool:
    """A folder `1850` may stand for its decade, and `1800s` for its century."""
    last = folder.last
    if folder.first % 100 == 0 and last == folder.first + 9:
        last = folder.first + 99
    elif folder.first % 10 == 0:
        last = max(last, folder.first + 9)
    return folder.first <= inner.first <= last


def _ends(year: NamedYear) -> set[int]:
    """A decade is named by its first year. Any other span leaves the year open."""
    is_decade = year.first % 10 == 0 and year.last == year.first + 9
    return {year.first} if is_decade else {year.first, year.last}
