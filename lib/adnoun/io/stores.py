"""The file system of a local path, or of an object store such as S3."""

import os

import fsspec
from fsspec.implementations.local import LocalFileSystem

from adnoun.core.errors import UserError
from adnoun.core.urls import is_remote, redact, redact_error, split_url


def disk_or_store(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a URI which is not on the web, and its path there."""
    if not is_remote(uri):
        return LocalFileSystem(), os.path.abspath(uri.removeprefix("file://"))
    address, login = uri, {}
    if (url := split_url(uri)) and ":" in url.login:  # fsspec would not undo the percent-encoding
        address = str(url._replace(login=""))
        login = dict(zip(("username", "password"), url.user_and_password, strict=True))
    try:
        # A listing cached by a long-lived worker would hide files written since.
        return fsspec.url_to_fs(address, use_listings_cache=False, **login)
    except Exception as error:  # some clients connect at once, and each has exceptions of its own
        raise UserError(f"Cannot open {redact(uri)}: {redact_error(error, uri)}") from None
