"""The files that a workspace's studies read, which no command may replace or delete."""

from collections.abc import Iterator
from contextlib import suppress

from adnoun.core.errors import UserError
from adnoun.core.urls import is_remote
from adnoun.workspace.workspace import Workspace


def files_read(workspace: Workspace) -> set[str]:
    """The files that any run or finished step has read, both where they lay then and where they lie now."""
    paths = {file["uri"] for output in workspace.outputs().values() for file in output.inputs}
    return paths.union(*(run.inputs() for run in workspace.runs()))


def study_inputs(uri: str, conf: str | None, search_folders: bool) -> Iterator[str]:
    """The files that the studies of a workspace have read, then those that they would read now.

    `conf` is how the user named the study. If that is a settings file, it and its sources are included.
    """
    from pydantic import ValidationError

    from adnoun.io.listing.walking import expand
    from adnoun.settings import load_settings

    workspace = Workspace(uri)
    yield from files_read(workspace)
    studies = []
    if conf and conf.lower().endswith(".toml"):
        yield conf
        with suppress(UserError):
            studies.append(load_settings(conf))
    # A failed step records no inputs, and a source folder may have gained files since its run.
    for run in workspace.runs():
        with suppress(UserError, ValidationError):
            studies.append(run.settings)
    for location in {each for study in studies for each in (*study.locations(), *study.counts.sources)}:
        yield location
        if search_folders and not is_remote(location):
            with suppress(UserError):
                yield from (file.uri for file in expand([location]))
