"""Text from a dump, made safe to show: it must not act on a terminal or an editor."""

import re

_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str) -> str:
    """With one replacement character for each control character or stray byte, so columns hold."""
    return text if text.isprintable() else re.sub(_UNSAFE, "\ufffd", text)
