"""The one HTTP client. It takes proxies, certificates and `.netrc` from the environment, as curl does."""

import gzip
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from http.client import responses

import requests
from requests.adapters import HTTPAdapter

from adnoun.core.urls import split_url
from adnoun.io.web.retries import RetryPolicy


class Refused(Exception):
    """The server refused a request, even after any retries. The message is the reason."""


class NoAnswer(Exception):
    """No server answered, after all retries."""


@dataclass(frozen=True)
class Download:
    """A file's bytes from `start` on, which is 0 if the server ignored the range that was asked for.

    `size` is the whole file's, if the server gave it. `read` returns what has arrived, up to a limit.
    """

    read: Callable[[int], bytes]
    close: Callable[[], None]
    start: int
    size: int | None
    version: str


class HttpClient:
    """Requests for one URL, which has been through `checked_url`."""

    def __init__(self, url: str, retry_policy: RetryPolicy) -> None:
        parts = split_url(url)
        assert parts is not None
        self._retry_policy, self._url = retry_policy, parts.public + parts.query
        self._session = requests.Session()
        # A login that is not in the URL cannot be quoted with it.
        if parts.login:
            user, password = parts.user_and_password
            self._session.auth = (user.encode(), password.encode())  # type: ignore[assignment]
        # Ranges count the bytes as they are sent, so ask for those of the file itself.
        self._session.headers["Accept-Encoding"] = "identity"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry_policy.retry()))

    def close(self) -> None:
        self._session.close()

    def describe(self) -> Download:
        """The file's size and version, from HEAD if the server answers it fully."""
        with self._send("HEAD", 0) as response:
            if response.ok and (described := _download(response)).size:
                return described
            if response.status_code in (404, 410) or self._was_retried(response):
                raise self._refusal(response)
        return self.get(0)  # a signed URL, for one, is good for GET only

    def get(self, start: int) -> Download:
        response = self._send("GET", start)
        if start and (response.status_code == 416 or (response.status_code == 206 and _coding(response))):
            # Neither is a part of the file that can be used.
            response.close()
            response = self._send("GET", 0)
        if response.status_code not in (200, 203, 206):
            response.close()
            raise self._refusal(response)
        return _download(response)

    def _send(self, method: str, start: int) -> requests.Response:
        headers = {"Range": f"bytes={start}-"} if start else {}
        try:
            return self._session.request(
                method, self._url, headers=headers, stream=True, timeout=self._retry_policy.timeout
            )
        except (requests.ConnectionError, requests.Timeout) as error:
            raise NoAnswer from error
        except requests.TooManyRedirects:
            raise Refused("the server redirects in a circle") from None
        except (OSError, ValueError) as error:  # such as a mistyped proxy
            raise Refused from error

    def _was_retried(self, response: requests.Response) -> bool:
        return self._retry_policy.retry().is_retry("GET", response.status_code)

    def _refusal(self, response: requests.Response) -> Exception:
        status = response.status_code
        if status in (404, 410):
            return FileNotFoundError()
        tries = f"after {self._retry_policy.retries} retries " if self._was_retried(response) else ""
        cure = ". Check the URL's password or token" if status in (401, 403) else ""
        # The server's own wording might repeat the request.
        return Refused(f"{tries}the server answered {status} {responses.get(status, '')}".strip() + cure)


def _coding(response: requests.Response) -> str:
    """How the server compressed the file for the journey. Some put a character set here, which is ignored."""
    coding = response.headers.get("Content-Encoding", "").lower()
    return coding if re.search("gzip|deflate|br|zstd|compress", coding) else ""


def _download(response: requests.Response) -> Download:
    headers, body = response.headers, response.raw
    version = headers.get("ETag") or headers.get("Last-Modified", "")
    start, size = "0", headers.get("Content-Length", "")
    if response.status_code == 206:
        if not (span := re.fullmatch(r"bytes[ =](\d+)-\d+/(\d+|\*)", headers.get("Content-Range", ""))):
            raise Refused("the server sent a part of the file without saying which")
        start, size = span.groups()
    # read1 hands over what has arrived, so that nothing received before a cut is lost.
    read = body.read1
    if coding := _coding(response):
        size = ""
        if coding in ("gzip", "x-gzip"):  # urllib3 would take a stream that is cut short for a whole one
            read = gzip.GzipFile(fileobj=body).read1
        elif coding in body.CONTENT_DECODERS:
            body.decode_content = True
        else:
            raise Refused(f"the server compressed it with {coding}, which adnoun cannot unpack")
    return Download(read, response.close, int(start), int(size) if size.isdigit() else None, version)


def _without_queries(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"\?\S+|(?<=://)[^/\s]*@", "", record.getMessage()), None
    return True


# urllib3 logs each request's path with its query, and a program that uses adnoun may have logging on.
for _logger in ("urllib3.connectionpool", "urllib3.connection", "urllib3.util.retry", "urllib3.poolmanager"):
    logging.getLogger(_logger).addFilter(_without_queries)
