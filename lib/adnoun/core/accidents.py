"""Failures of the machine, such as a full disk or a read-only folder, as messages with a cure."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from adnoun.core.errors import UserError
from adnoun.core.urls import redact

_NOT_ALLOWED = "Change its permissions, or work on a copy in a folder of your own."
_NO_ROOM = "Earlier results are whole: free some space and run again."
_CURES = {
    errno.EDQUOT: _NO_ROOM,
    errno.EACCES: _NOT_ALLOWED,
    errno.EPERM: _NOT_ALLOWED,
    errno.EROFS: _NOT_ALLOWED,
}


@contextmanager
def explaining_os_errors(failure: str, cure: str = "") -> Iterator[None]:
    """Turn an OSError in the block into a UserError: what failed, the system's reason, and the cure."""
    try:
        yield
    except OSError as error:
        is_full = error.errno == errno.ENOSPC
        reason = f"the disk is full. {_NO_ROOM}" if is_full else f"{error.strerror or error}. {cure}"
        raise UserError(redact(f"{failure}: {reason}".rstrip())) from None


def explain_accident(error: BaseException) -> UserError | None:
    """The error as the user should read it, or None if it is a fault of adnoun's."""
    if isinstance(error, UserError):
        return error
    if "No space left on device" in str(error):  # from Python, deltalake or the JVM
        return UserError(f"The disk is full. {_NO_ROOM}")
    library = type(error).__module__.partition(".")[0]
    if library in ("deltalake", "_internal"):
        return UserError(
            f"A table of the workspace cannot be used: {str(error).strip()}. If its files were changed by "
            "hand, delete that table's folder and run the study again."
        )
    if library == "botocore":
        return UserError(f"The object store cannot be used: {error}. Check the AWS_* variables.")
    if not isinstance(error, OSError):
        return None
    # deltalake and Arrow pass the system's words on, but not its number.
    number = error.errno or next((each for each in _CURES if f"os error {each})" in str(error)), 0)
    cause = f"Cannot use {error.filename}: {error.strerror}" if error.filename else str(error).strip()
    return UserError(f"{cause}. {_CURES.get(number, '')}".strip())
