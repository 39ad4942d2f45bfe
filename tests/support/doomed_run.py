"""`python doomed_run.py MOMENT CONF`: ingest a study, and die by SIGKILL at one of the `MOMENTS`."""

import os
import signal
import sys

from adnoun.settings import load_settings
from adnoun.stages.job import Job
from adnoun.tracking.tracked_run import run_and_log
from adnoun.workspace import Workspace
from adnoun.workspace.store import TableStore


def always(*_):
    return True


def has_files(*arguments):
    return isinstance(arguments[-1], list) and bool(arguments[-1])


# name: (class, method, whether the method runs first, which calls)
MOMENTS = {
    "before the table exists": (TableStore, "create", False, always),
    "before the first task": (Job, "begin_parts", True, always),
    "with files written but not committed": (TableStore, "add_files", False, has_files),
    "with files committed but not marked": (TableStore, "add_files", True, has_files),
    "after clearing leftovers": (TableStore, "delete", True, lambda _, table, keys: bool(keys)),
    "with some shards marked": (Job, "finish_parts", True, has_files),
    "with all shards marked": (Job, "use_parts", True, always),
    "with the totals written": (Job, "write", True, always),
    "before the run is published": (Workspace, "publish", False, always),
}


def doom(owner, name, runs_first, chosen):
    method = getattr(owner, name)

    def fatal(*arguments, **options):
        if not chosen(*arguments):
            return method(*arguments, **options)
        if runs_first:
            method(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, name, fatal)


if __name__ == "__main__":
    if sys.argv[1] in MOMENTS:
        doom(*MOMENTS[sys.argv[1]])
    run_and_log(load_settings(sys.argv[2], ["tracking.enabled=false"]), "ingest")
