"""Opening the workspace that a user names. The command line imports this, so it imports late."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from adnoun.workspace import Run, Workspace

DEFAULT_WORKSPACE = "work"


def open_workspace(location: str) -> "Workspace":
    """A folder, a URI, or the workspace of a settings file."""
    from adnoun.workspace import Workspace

    if location.lower().endswith(".toml"):
        from adnoun.settings import load_settings

        location = load_settings(location).workspace
    return Workspace(location)


def open_run(workspace: str, run: str | None) -> "Run":
    return open_workspace(workspace).run(run)
