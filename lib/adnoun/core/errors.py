"""Failures that a user can mend."""


class UserError(Exception):
    """A mistake in the settings or the input. The message gives the cause and the cure."""

    def __str__(self) -> str:
        # A Spark task hangs if it cannot encode its error, as when a file's name is not UTF-8.
        return super().__str__().encode("utf-8", "backslashreplace").decode()


class NotEnoughData(UserError):
    """There is too little data for a study. It is skipped, unless the settings ask for it."""
