"""What readers hand on: passages, cut quickly from a file, and the sentences later parsed from them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from typing import IO, Any

from adnoun.core.errors import UserError
from adnoun.settings.corpus import CorpusSettings

# The unit of parallel work. A file is cut into passages of about this many characters at most.
PASSAGE_SIZE = 1 << 20
MAX_DEPTH = 200
# The tag of a token that should have one and has none.
UNTAGGED = "untagged"


@dataclass(frozen=True)
class Source:
    """One open file. `label` names it in messages, and `name` names its document if it has no id."""

    uri: str | None
    label: str
    path: str
    name: str
    stream: BufferedReader
    text: IO[str]


@dataclass(frozen=True)
class Layout:
    """How a file is written, as judged from its first lines.

    `tags` is the setting `corpus.tags`. `is_wrapped` says that a line's end is no sentence's end, and
    `has_markup` that raw text holds tags in angle brackets.
    """

    format: str
    tagset: str = ""
    separator: str = ""
    columns: list[str] = field(default_factory=list)
    header_lines: int = 0
    tags: dict[str, str] = field(default_factory=dict)
    is_wrapped: bool = False
    has_markup: bool = False


@dataclass
class Passage:
    """Whole sentences of one document, still in the file's format. `content` starts on `line`.

    `format` is set where it is not the file's own, as for the raw text inside a table or XML.
    `language` is an ISO 639-1 code, or "" where the file states none.
    """

    document: str
    content: str
    line: int
    date: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    format: str = ""
    language: str = ""


@dataclass
class Sentence:
    """A sentence that came with tags. `spaces` says which words a space follows, where the file tells."""

    words: list[str]
    tags: list[str]
    line: int
    lemmas: list[str | None] | None = None
    spaces: list[bool] | None = None
    heads: list[int] | None = None
    relations: list[str] | None = None
    tree: Any = None


class LineError(UserError):
    """A fault in a file. Whoever knows which file is being read adds its name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


Cutter = Callable[[Source, Layout, CorpusSettings, Counter[str]], Iterator[Passage]]
Parser = Callable[[Passage, Layout], Iterator[Sentence]]
