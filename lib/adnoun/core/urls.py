"""Taking URLs apart, and keeping their credentials out of everything that adnoun shows or stores.

A URL's credentials are its user name, its password and its query. A URL from a user goes through
`checked_url`, which leaves no doubt about where they end. `redact` can then remove them from any text.
"""

import os
import re
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from adnoun.core.errors import UserError

_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]{0,30}://"
_URL = re.compile(rf"({_SCHEME})(?:([^/?#]*)@)?([^/?#]*)(.*)", re.DOTALL)
_NUMERIC_HOST = r"(?:\d+\.\d+\.\d+\.\d+|\[[\da-fA-F:.]+\]|localhost)"
_HOST_AND_PORT = re.compile(rf"(?:{_NUMERIC_HOST}|[\w.~-]+)(?::\d{{1,5}})?")
_SURE_HOST_AFTER_AT = re.compile(rf"@(?:{_NUMERIC_HOST}|[\w.-]+:\d+)(?:[:/?]|$)")
_DOMAIN_AFTER_AT = re.compile(r"@[\w.-]+\.[A-Za-z]{2,}/")
# A URL ends at a space, unless that is in a password: after a colon that no port follows, and before an @.
_URL_IN_TEXT = re.compile(rf"{_SCHEME}(?:[^\s/?#:@\[]*:(?!\d+\b|\s|//)[^\n@]{{0,200}}@)?\S*")
_REST_OF_WORD = r"\S*?(?=[.,:;)'\"`]*(?:\s|$))"
_WEB_SCHEMES = ("http://", "https://")
_STORES_WITHOUT_LOGIN = ("s3://", "s3a://", "gs://", "gcs://")

# Libraries quote pieces of URLs, such as a path with its query, which no pattern tells from other text.
_known_credentials: set[str] = set()


class Url(NamedTuple):
    """The parts of a URL. `scheme` ends in `://`, `host` includes the port, and `query` starts with `?`."""

    scheme: str
    login: str
    host: str
    path: str
    query: str

    def __str__(self) -> str:
        return f"{self.scheme}{self.login}{'@' if self.login else ''}{self.host}{self.path}{self.query}"

    def __repr__(self) -> str:
        return f"Url({self.public!r})"

    @property
    def public(self) -> str:
        """The URL without its credentials."""
        return f"{self.scheme}{self.host}{self.path}"

    @property
    def user_and_password(self) -> tuple[str, str]:
        user, _, password = self.login.partition(":")
        return unquote(user), unquote(password)


def is_remote(uri: str) -> bool:
    return "://" in uri and not uri.startswith("file://")


def is_web(uri: str) -> bool:
    return uri.lower().startswith(_WEB_SCHEMES)


def split_url(location: str) -> Url | None:
    """A URL's parts, or None for a path. Unlike `urlsplit`, it takes any character in a password."""
    if not (match := _URL.fullmatch(location)):
        return None
    scheme, login, host, rest = match.groups("")
    # In an object store ? and # may be part of a name, and ? of a glob.
    query = re.search(r"[?#].*" if is_web(scheme) else r"\?[^/=]*=.*", rest, re.DOTALL)
    start = query.start() if query else len(rest)
    return Url(scheme.lower(), login, host, rest[:start], rest[start:])


def file_name(location: str) -> str:
    """The name of the file at a path or URL: `my novel.txt` for `https://host/my%20novel.txt?token=1`."""
    if (url := split_url(location)) is None:
        return os.path.basename(location)
    return (unquote(url.path) if is_web(url.scheme) else url.path).rpartition("/")[2]


def checked_url(location: str) -> str:
    """A URL with its credentials percent-encoded, or a path as it is. Refuses an ambiguous URL."""
    if (url := split_url(location.strip())) is None:
        return location
    if _is_ambiguous(url):
        raise UserError(
            f"Cannot tell where the password ends in a URL that starts with {url.scheme}. In a user name or "
            "password, write / as %2F, ? as %3F, # as %23 and @ as %40. In a path, write @ as %40."
        )
    if is_web(url.scheme) and not _HOST_AND_PORT.fullmatch(url.host):
        raise UserError(
            f"A URL that starts with {url.scheme} has no valid host and port. "
            f"Write it as {url.scheme}HOST/PATH, with any USER:PASSWORD and an @ before the host."
        )
    if url.login and url.scheme in _STORES_WITHOUT_LOGIN:
        raise UserError(
            f"The URL of {url.public} cannot hold credentials. Take them out, and put them in the "
            "environment: for S3, in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    encoded = url._replace(login=_encoded(url.login, ":!$&*+,;="), query=_encoded(url.query, "?#/:@!$&*+,;="))
    for form in (url, encoded):
        pieces = [f"{form.login}@" * (":" in form.login), form.query.partition("#")[0]]
        _known_credentials.update(each for piece in pieces if piece[2:] for each in (piece, unquote(piece)))
    return str(encoded)


def _encoded(text: str, safe: str) -> str:
    return quote(re.sub(r"%(?![\da-fA-F]{2})", "%25", text), safe + "%", errors="surrogateescape")


def _is_ambiguous(url: Url) -> bool:
    """Whether an @ beyond the host may really end a password that holds /, ? or #."""
    rest = url.path + url.query
    if "@" not in rest or not (url.login or url.host):
        return False
    if not _HOST_AND_PORT.fullmatch(url.host):
        return True
    has_password = ":" in url.login + url.host
    is_numeric = bool(re.match(_NUMERIC_HOST, url.host))
    if not is_numeric and "." not in url.host:  # a user's name or a token, as likely as a host
        return has_password or (is_web(url.scheme) and bool(_DOMAIN_AFTER_AT.search(rest)))
    if _SURE_HOST_AFTER_AT.search(rest):
        return has_password
    return has_password and not is_numeric and bool(_DOMAIN_AFTER_AT.search(rest))


def redact(text: str) -> str:
    """The text without the user names, passwords and queries of its URLs."""
    for piece in sorted(_known_credentials, key=len, reverse=True):
        if piece in text:
            # A known query may be the start of a longer one.
            text = re.sub(re.escape(piece) + (_REST_OF_WORD if piece[0] == "?" else ""), "", text)
    return _URL_IN_TEXT.sub(lambda match: _public(match[0]), text) if "://" in text else text


def redact_values(value: Any) -> Any:
    """As `redact`, for every string in a JSON value."""
    if isinstance(value, dict):
        return {key: redact_values(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_values(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def _public(word: str) -> str:
    """A URL that was found in a text, without its credentials but with the punctuation that follows it."""
    address = word.rstrip(".,:;)'\"`")
    if (url := split_url(address)) is None:
        return word
    if _is_ambiguous(url):
        url = split_url(url.scheme + address.rpartition("@")[2]) or url
    # Lists and chains of URLs have no spaces between them.
    return re.sub(r"(?<=://)[^/]*@", "", url.public) + word[len(address) :]


def redact_error(error: BaseException | str, location: str) -> str:
    """A library's complaint about a URL, without even a bare password or token of that URL."""
    text = redact(str(error))
    if url := split_url(location):
        user, _, password = url.login.partition(":")
        values = [password or user, *(pair.rpartition("=")[2] for pair in url.query[1:].split("&"))]
        # Shorter ones, such as the 1 of dl=1, would blot out the message itself.
        for value in sorted((each for each in values if len(each) > 3), key=len, reverse=True):
            text = text.replace(value, "***").replace(unquote(value), "***")
    return text
