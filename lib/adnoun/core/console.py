"""Results go to standard output; progress and logs to standard error. Users' text is never markup."""

import re
import sys

from rich.console import Console

# In a pipe there is no width to fold a table to.
results = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)
log = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

# A corpus must not be able to send escape codes to the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    """A value as text for a cell of a table: numbers are rounded, and control codes replaced."""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    return "" if value is None else _CONTROL.sub("\ufffd", str(value))
