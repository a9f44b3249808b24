"""The one exception that front ends show to a person as it is."""


class UserError(Exception):
    """Bad usage, bad settings or unreadable input. The message says what to do about it."""
