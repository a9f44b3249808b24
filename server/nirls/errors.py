"""The one exception that front ends show to a person as it is."""


class UserError(Exception):
    """Bad usage, bad settings or unreadable input. The message says what to do about it."""


def reason(error: Exception) -> str:
    """What went wrong, without the error number and the path that an OSError repeats."""
    return getattr(error, "strerror", None) or str(error)
