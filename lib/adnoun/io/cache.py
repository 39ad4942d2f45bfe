"""The cache: a folder of downloads and other files that all workspaces share, and that can be made again."""

import os
from pathlib import Path

import platformdirs

from adnoun.core.fingerprint import fingerprint
from adnoun.core.urls import file_name, is_web


def cache_folder() -> Path:
    """Where downloads that all workspaces share are kept."""
    folder = Path(os.environ.get("ADNOUN_CACHE") or platformdirs.user_cache_dir("adnoun"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fetched_path(url: str) -> Path:
    """Where `adnoun fetch` keeps its copy of a URL."""
    name = file_name(url).strip(".") or "index"
    return cache_folder() / "downloads" / fingerprint(url) / name


def is_fetched(uri: str) -> bool:
    return is_web(uri) and fetched_path(uri).exists()


def fetched_version_path(url: str) -> Path:
    """The file that holds a fetched copy's version, as its server gave it."""
    return fetched_path(url).with_name(".version")


def fetched_version(url: str) -> str:
    stored = fetched_version_path(url)
    return stored.read_text("utf-8") if stored.exists() else ""
