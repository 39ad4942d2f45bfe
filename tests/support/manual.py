"""The README and the pages in docs/, parsed into their blocks of code, links and headings."""

import re
import shlex
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_LANGUAGES = {"py": "python", "bash": "sh", "shell": "sh", "console": ""}
# What tells a command from a formula or a diagram, where no language is named.
COMMAND = re.compile(r"(\.venv/bin/)?(adnoun|make|mlflow|pip|python3?|spark-submit) ")


@dataclass(frozen=True)
class Block:
    """`not_run` is the reason that a comment above the block gives: <!-- not run: REASON -->."""

    page: Path
    line: int
    language: str
    code: str
    not_run: str | None

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    """Fenced and indented code. Of a transcript, only the commands that follow `$ ` are kept."""
    found, parsed = [], tokens(page)
    for before, token in zip([None, *parsed], parsed, strict=False):
        if token.type not in ("fence", "code_block"):
            continue
        language, code = _LANGUAGES.get(token.info, token.info), token.content
        if language in ("", "sh") and code.startswith("$ "):
            language, code = "sh", "\n".join(re.findall(r"^\$ ((?:.*\\\n)*.*)", code, re.M))
        elif not language and COMMAND.match(code):
            language = "sh"
        mark = before and re.match(r"<!-- not run: (.+?) -->", before.content, re.S)
        found.append(Block(page, token.map[0] + 1, language, code, mark[1] if mark else None))
    return found


def commands(script):
    """The words of each line of a shell script, without comments."""
    lines = re.findall(r"""(?:\\.|"[^"]*"|'[^']*'|#[^\n]*|[^\n])+""", script.replace("\\\n", " "), re.S)
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def _inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def code_spans(page):
    """The text between each pair of backticks."""
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    """The target of each link and picture."""
    return [target for token in _inline(page) if (target := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    """The names by which GitHub lets a link reach the page's headings."""
    parsed, found = tokens(page), []
    for opening, heading in pairwise(parsed):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if n else name for name in found for n in range(found.count(name))}
