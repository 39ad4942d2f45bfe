"""The command line."""

import atexit
import gc
import sys
import traceback

import typer

from adnoun.cli import fetch, figures, questions, upkeep
from adnoun.cli import running as study

app = typer.Typer(
    help="Adjective-noun phrases in large corpora: which come next, and which are idioms.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's help takes longer to import than we allow --help in all, and its tracebacks print local values.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for stage in study.HELP:
    app.command(stage or "run")(study.stage_command(stage))
for command in (
    fetch.fetch,
    *(questions.predict, questions.explain, questions.history),
    *(questions.senses, questions.detect, questions.examples),
    *(figures.report, figures.chart, upkeep.export),
    *(upkeep.status, upkeep.runs, upkeep.compare, upkeep.log, upkeep.clean),
):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake ends in its message and exit status 2."""
    # Imports make many objects and little garbage. Looking for it, and again at exit, would take a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="adnoun")
    except Exception as error:
        from adnoun.core.accidents import explain_accident
        from adnoun.core.urls import redact

        if explained := explain_accident(error):
            print(f"adnoun: {redact(str(explained))}", file=sys.stderr)
            sys.exit(2)
        # A fault of ours. Python's own report of it could print a URL with its password.
        print(redact(traceback.format_exc()), end="", file=sys.stderr)
        sys.exit(1)
