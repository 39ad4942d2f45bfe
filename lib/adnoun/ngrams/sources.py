"""From `counts.sources` to the files to read, each once, under keys that say when it must be read again."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import combinations
from urllib.parse import urlsplit

from adnoun.downloads import download, fetched_version
from adnoun.errors import UserError
from adnoun.files import fetched_path, is_fetched, is_remote, is_web, open_text, redact
from adnoun.fingerprint import fingerprint
from adnoun.ngrams import google
from adnoun.ngrams.google import Corpus, GoogleFile
from adnoun.settings.counts import CountsSettings
from adnoun.transfer import Missing, Transfer, Unreachable
from adnoun.walking import expand

_CONNECTIONS = 16


@dataclass(frozen=True)
class Source:
    """A shard, a count table or a file of yearly totals."""

    uri: str
    key: str
    size: int | None = None
    google: GoogleFile | None = None
    problem: str | None = None  # why it cannot be read, if that is known already
    absent: bool = False  # the problem is that there is no such file
    copies: tuple[str, ...] = ()  # other places where the settings name the same shard

    @property
    def name(self) -> str:
        return redact(self.uri)

    @property
    def location(self) -> str:
        """Where to read it: `adnoun fetch` may have left a copy."""
        return str(fetched_path(self.uri)) if is_fetched(self.uri) else self.uri

    @property
    def dispensable(self) -> bool:
        """Whether it is a named corpus's totals, and the mirror lacks them. The counts are whole without."""
        return self.absent and self.google is not None and self.google.key == google.TOTALS

    @property
    def is_streamed(self) -> bool:
        return is_remote(self.location)


def list_sources(counts: CountsSettings) -> list[Source]:
    """The sources of a study. Google's own files never change, so they are listed without asking for them."""
    sources = [source for given in counts.sources for source in _named_by(given, counts)]
    _refuse_shared_books({source.google.corpus for source in sources if source.google})
    sources = [source for source in sources if not (source.google and source.google.is_placeholders)]
    if counts.sources and not sources:
        raise UserError(
            "The n-grams of shards such as _ADJ_ start with a bare tag, so none of them is a pair. "
            "List shards whose names end in letters, such as hu."
        )
    sources = _each_once(_chosen(sources, counts.shards))
    unversioned = [source for source in sources if not source.key]
    described = dict(zip(unversioned, _described(unversioned, counts), strict=True))
    return [described.get(source, source) for source in sources]


def survey(counts: CountsSettings, sources: Iterable[Source] | None = None) -> list[Source]:
    """The sources (by default, all), biggest first, each with its size or the reason why it has none."""
    sources = list_sources(counts) if sources is None else list(sources)
    known = [source for source in sources if source.size is not None or source.problem]
    unknown = [source for source in sources if source.size is None and not source.problem]
    return sorted(known + _described(unknown, counts), key=lambda source: -(source.size or 0))


def _named_by(given: str, counts: CountsSettings) -> Iterator[Source]:
    mirror = counts.mirror.rstrip("/")

    def published(file: GoogleFile, uri: str) -> Source:
        return Source(uri, fingerprint("google", file.path, counts.years), google=file)

    if given.startswith("google:"):
        corpus = google.parse_corpus(given)
        for file in [*(corpus.known_files() or _indexed(corpus, counts)), GoogleFile(corpus, google.TOTALS)]:
            yield published(file, f"{mirror}/{file.path}")
    elif is_web(given):
        known = google.recognise(urlsplit(given).path)
        homes = (mirror, google.BASE_URL, google.BASE_URL.replace("https:", "http:"))
        if known and any(given == f"{home}/{known.path}" for home in homes):
            yield published(known, given)
        else:
            yield Source(given, key="", google=known)
    else:
        for found in expand([given]):
            identity = found.uri if is_remote(found.uri) else os.path.realpath(found.uri)
            key = _key(identity, found.size, found.version, counts)
            yield Source(found.uri, key, found.size, google.recognise(found.uri))


def _key(identity: str, size: int | None, version: str, counts: CountsSettings) -> str:
    return fingerprint(identity, size, version, counts.years, counts.encoding)


def _indexed(corpus: Corpus, counts: CountsSettings) -> list[GoogleFile]:
    """The shards on Google's index page, which is downloaded once."""
    page = f"{counts.mirror.rstrip('/')}/{google.INDEX_2012}"
    purpose = f"That page says which shards {corpus} has. You can also list the shards in counts.sources."
    try:
        if is_web(page) and not is_fetched(page):
            download(page, counts.patience)
        with open_text(page, "latin-1") as text:
            files = corpus.listed_files(text.read())
    except UserError as error:
        raise UserError(f"{error} {purpose}") from None
    if not files:
        if is_web(page):
            fetched_path(page).unlink()
        raise UserError(f"{redact(page)} links to no 2-gram shard of {corpus}. {purpose}")
    return files


def refuse_two_editions(examples: dict[int, str]) -> None:
    """`examples` names a source for each edition that a study has."""
    if len(examples) > 1:
        raise UserError(
            f"{examples[2012]} is from the 2012 edition of Google Books and {examples[2020]} from that of "
            "2020. They count the same books: keep one edition in counts.sources."
        )


def _refuse_shared_books(corpora: set[Corpus]) -> None:
    refuse_two_editions({corpus.edition: f"a file of {corpus}" for corpus in sorted(corpora)})
    for one, other in combinations(sorted(corpora), 2):
        if one.shares_books_with(other):
            raise UserError(f"{one} and {other} count some of the same books: keep one in counts.sources.")


def _chosen(sources: list[Source], patterns: list[str]) -> list[Source]:
    """Without the shards of Google's that a trial leaves out."""
    if not patterns:
        return sources
    keys = {source.google.key for source in sources if source.google} - {google.TOTALS}
    chosen = {google.TOTALS}
    for pattern in patterns:
        matches = {key for key in keys if key == pattern.zfill(5) or fnmatchcase(key, pattern.lower())}
        if not matches:
            raise UserError(
                f"counts.shards: no source is Google's shard {pattern}. Shards of 2012 go by their "
                'letters, as "hu" or "h*", and those of 2020 by their number.'
            )
        chosen |= matches
    return [source for source in sources if not source.google or source.google.key in chosen]


def _each_once(sources: list[Source]) -> list[Source]:
    """Of the sources that are the same file, one: a local one if there is any."""
    kept: dict[object, Source] = {}
    seen = set()
    for source in sorted(sources, key=lambda source: is_remote(source.uri)):
        if (source.key or source.uri) in seen:
            continue
        seen.add(source.key or source.uri)
        identity = source.google or source.key or source.uri
        first = kept.get(identity)
        kept[identity] = replace(first, copies=(*first.copies, source.name)) if first else source
    return list(kept.values())


def _described(sources: list[Source], counts: CountsSettings) -> list[Source]:
    """With sizes, and with keys where those depend on a file's version."""
    silent_hosts: set[str] = set()

    def describe(source: Source) -> Source:
        host = urlsplit(source.location).netloc
        try:
            if host in silent_hosts:
                raise UserError(f"Cannot read {source.name}: its host does not answer.")
            file = Transfer(source.location, counts.patience).describe()
        except UserError as error:
            if isinstance(error, Unreachable):
                silent_hosts.add(host)
            key = source.key or fingerprint(source.uri)
            return replace(source, key=key, problem=str(error), absent=isinstance(error, Missing))
        version = fetched_version(source.uri) if is_fetched(source.uri) else file.version
        return replace(source, key=source.key or _key(source.uri, file.size, version, counts), size=file.size)

    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        return list(pool.map(describe, sources))
