"""Keeps text from a dump from acting on the terminal that shows it."""

import re

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With one replacement character for each control character or stray byte, so columns hold."""
    return _UNSAFE.sub("\ufffd", text)
