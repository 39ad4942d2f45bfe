"""Project Gutenberg's header, credits and licence, which are no part of a book."""

import re
from collections import Counter

from adnoun.corpus.fields import language_code

_LONGEST_HEADER = 30_000  # characters; the "small print" of the 1990s takes about half of that
_LONGEST_CREDITS = 4000
_MARK = re.compile(
    r"^[^\w\n]{0,20}(?:"
    r"(?P<start>START\s+OF\s+TH(?:E|IS)\s+(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG(?:[^*]{0,300}\*{3}|).*"
    r"|To contact Project Gutenberg of Australia.*)"
    r"|(?P<small_print>END\W{0,3}THE SMALL PRINT.*(?:\n.*\*END\*.*)?|SMALL PRINT!.*\*END\*.*)"
    r"|(?P<end>(?:(?:THE )?END(?: OF)?|FIN D[EU]|ENDE D\w+)\s+(?:(?:THE|THIS)\s+)?"
    r"(?:COPYRIGHTED\s+|E-?(?:TEXT|BOOK) OF\s+)?"
    r"(?:THE\s+)?PROJE[CK]T\s+GUTENBERG|START: FULL LICENSE|THE FULL PROJECT GUTENBERG\S? LICENSE"
    r"|This site is full of FREE ebooks - Project Gutenberg)"
    r"|(?P<title>(?:The |This is the |A )?Project Gutenberg(?:['’]s |(?: of Australia)? E-?(?:text|book)\b))"
    r")",
    re.IGNORECASE | re.MULTILINE,
)
_CREDIT = re.compile(
    r"\A\W*(?:(?:Produced|Prepared|Transcribed|Scanned|Digiti[sz]ed|Typed|Proofread|Proofed)"
    r"(?: and \w+)? (?:by|from)"
    r"|(?:This |The )?(?:e-?text|e-?book|electronic (?:text|edition)|file|HTML version)\b.{0,30}"
    r"(?:prepared|produced|created|scanned|transcribed|typed|\bby)"
    r"|(?:Credits|Title|Author|Language|Release date|Edition):|Transcriber['’]?s?['’]? notes?:\s*\w)"
    r"|Project\s+Gutenberg|Distributed\s+Proofread|pgdp\.net|Internet\s+Archive|archive\.org",
    re.IGNORECASE,
)
_PARAGRAPH = re.compile(r"(?:[^\n]*\S[^\n]*(?:\n|\Z))+")
# The World Library's Shakespeare repeats its notice between the acts.
_NOTICE = re.compile(r"<<THIS ELECTRONIC VERSION[^>]{0,1000}>>")
_FIELD = re.compile(r"^[ \t]*(Title|Author|Language)[ \t]*:\s*(\S.*)", re.MULTILINE)
_NUMBER = re.compile(r"\[e-?(?:book|text) ?#(\d+)\]|GUTENBERG EBOOK (\d+) \*", re.IGNORECASE)
_PROOFREADERS = re.compile(r"\s*Produced by(?s:.{0,200}?)(?:Proofread|pgdp)")


def mentions_gutenberg(text: str) -> bool:
    return "utenberg" in text or "UTENBERG" in text or bool(_PROOFREADERS.match(text))


class Unwrapping:
    """Takes a text piece by piece, and gives each back with only the author's lines filled.

    `metadata` and `language` are those of the header. Its dates are the e-book's, and are not read.
    """

    def __init__(self, counts: Counter[str]) -> None:
        self.counts = counts
        self.metadata: dict[str, str] = {}
        self.language = ""
        self.is_first_piece, self.is_in_licence, self.is_counted = True, False, False

    def __call__(self, text: str) -> str:
        is_first, self.is_first_piece = self.is_first_piece, False
        if not (self.is_in_licence or mentions_gutenberg(text)):
            return text
        kept = [_NOTICE.sub(lambda notice: _blank(notice[0]), part) for part in self._parts(text, is_first)]
        unwrapped = "".join(kept)
        if len(unwrapped) < len(text) and not self.is_counted:
            self.counts["Project Gutenberg wrappers"] += 1
            self.is_counted = True
        return unwrapped

    def _parts(self, text: str, is_first: bool) -> list[str]:
        spans: list[tuple[int, int]] = []  # to leave out
        left_at = 0 if self.is_in_licence else None
        title_at, may_be_header = None, is_first
        for mark in _marks(text):
            if mark["title"]:
                if title_at is None or mark.start() - title_at > _LONGEST_HEADER:
                    title_at = mark.start()
            elif mark["end"]:
                left_at = mark.start() if left_at is None else left_at
                title_at, may_be_header = None, False
            elif (
                mark["start"] or left_at is None or title_at is not None
            ):  # small print may end a licence too
                if may_be_header and mark.start() < _LONGEST_HEADER:
                    left_at = 0
                    self._read_header(text[: mark.end()])
                elif left_at is None:
                    is_near = title_at is not None and mark.start() - title_at < _LONGEST_HEADER
                    left_at = title_at if is_near and title_at is not None else mark.start()
                spans += [(left_at, mark.end()), *_credits(text, mark.end())]
                left_at, title_at, may_be_header = None, None, may_be_header and not mark["start"]
        if is_first and not spans and _PROOFREADERS.match(text):
            spans += _credits(text, 0)
        if left_at is not None:
            spans.append((left_at, len(text)))
        self.is_in_licence = left_at is not None
        parts, done = [], 0
        for start, end in sorted(spans):
            if end > done:
                parts += [text[done:start], _blank(text[max(start, done) : end])]
                done = end
        return [*parts, text[done:]]

    def _read_header(self, header: str) -> None:
        self.metadata = {name.lower(): value.strip() for name, value in _FIELD.findall(header)}
        self.language = language_code(self.metadata.pop("language", ""))
        if number := _NUMBER.search(header):
            self.metadata["gutenberg_id"] = number[1] or number[2]


def _marks(text: str) -> list[re.Match[str]]:
    """Only lines near a key word are tried, since a mere mention must not slow a long text down."""
    lines = set()
    for word in ("utenberg", "UTENBERG", "SMALL PRINT", "FULL LICENSE"):
        at = text.find(word)
        while at >= 0:
            start = text.rfind("\n", max(at - 200, 0), at) + 1
            lines |= {start, text.rfind("\n", max(start - 60, 0), max(start - 1, 0)) + 1}
            at = text.find(word, at + 1)
    marks: list[re.Match[str]] = []
    for start in sorted(lines):
        if (not marks or start >= marks[-1].end()) and (mark := _MARK.match(text, start)):
            marks.append(mark)
    return marks


def _credits(text: str, start: int) -> list[tuple[int, int]]:
    """The paragraphs about the e-book among the first few of the book."""
    paragraphs = list(_PARAGRAPH.finditer(text, start, start + _LONGEST_CREDITS))[:12]
    spans, is_leading = [], True
    for paragraph in paragraphs:
        credit = _CREDIT.search(paragraph[0])
        # Further down, "Prepared by long suffering" may be the author's.
        is_credit = credit and (
            is_leading or re.search(r"(?i)gutenberg|proofread|e-?text|e-?book|transcrib", paragraph[0])
        )
        if is_credit and len(paragraph[0]) < 1500:
            spans.append(paragraph.span())
        else:
            is_leading = is_leading and not any(map(str.isalpha, paragraph[0]))
    return spans


def _blank(text: str) -> str:
    """Only the line breaks, so that later lines keep their numbers."""
    return "\n" * text.count("\n")
