"""Opening the workspace that a user names. Imports are late, since `adnoun --help` loads this module."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from adnoun.workspace import Workspace

DEFAULT_WORKSPACE = "work"


def open_workspace(location: str) -> "Workspace":
    """Open the workspace at a folder or URI, or the one that a settings file names."""
    from adnoun.workspace import Workspace

    if location.lower().endswith(".toml"):
        from adnoun.settings import load_settings

        location = load_settings(location).workspace
    return Workspace(location)
