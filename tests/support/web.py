"""A web server on loopback that misbehaves to order."""

import gzip
import threading
import time
import zlib
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Site(ThreadingHTTPServer):
    """Serves `files`. Each GET of a name first uses up one of `faults[name]`:

    a status, or a status and its headers; "cut" or "stall", half way through; "slow"; or bytes to send in
    the file's place. It also answers as a proxy, for any host.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults = {}, defaultdict(list)
        self.requests = []  # (method, name, first byte asked for)
        self.logins = []  # (Authorization header, query)
        self.honours_ranges = self.answers_head = self.gives_length = True
        self.compresses = False
        self.closing = threading.Event()

    def downloaded(self):
        return {name for method, name, _ in self.requests if method == "GET"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, unquote(urlsplit(self.path).path).lstrip("/")
        site.logins.append((self.headers.get("Authorization"), urlsplit(self.path).query))
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        site.requests.append((self.command, name, start))
        fault = site.faults[name].pop(0) if self.command == "GET" and site.faults[name] else None
        if self.command == "HEAD" and not site.answers_head:
            fault = 403
        if isinstance(fault, tuple):
            self._begin(fault[0], fault[1] | {"Content-Length": 0})
            return
        if isinstance(fault, int) or name not in site.files:
            self.send_error(fault or 404)
            return
        data = fault if isinstance(fault, bytes) else site.files[name]
        start = start if site.honours_ranges else 0
        headers = {"ETag": f'"{zlib.crc32(data)}"'}
        if site.compresses:
            data, headers["Content-Encoding"] = gzip.compress(data, mtime=0), "gzip"
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        if site.gives_length:
            headers["Content-Length"] = len(data) - start
        self._begin(206 if start else 200, headers)
        if self.command == "GET":
            with suppress(OSError):
                self._send(data[start:], fault)

    do_HEAD = do_GET

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send(self, body, fault):
        self.wfile.write(body[: len(body) // 2])
        if fault == "stall":
            self.server.closing.wait()
        elif fault != "cut":
            time.sleep(0.5 if fault == "slow" else 0)
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()
