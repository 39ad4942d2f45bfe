"""The workspace: Delta tables, and the runs that name their rows. Nothing here starts a JVM.

workspace             opening a workspace, finding its runs, and publishing a run
records, facts        a run, a step's output, and the figures that each step records
tables                the ways to read a table, and when to use which
store, stored_rows    the Delta tables themselves, and whether their files are still there
lease                 one writer at a time
clean, study_inputs   reclaiming space, and the user's files that must never be deleted or replaced
"""

from adnoun.workspace.records import Output, Run
from adnoun.workspace.workspace import Workspace

__all__ = ["Output", "Run", "Workspace"]
