"""Reads what Mesa prints between the dumps of a log."""

import re

from nirls_ir.text.document import Dump

# What Mesa prints above a dump: the pass as its caller spelt it, or the validator's complaint.
PASS_NAME = re.compile(r"\s*([A-Za-z_]\w*(?:(?:::|->|\.)\w+)*)(?: \(finished\))?\s*")
_FAILURE = re.compile(r"NIR validation failed (?:after|in) ([\w:]*\w)(?: in \S+)?\s*\n.*\berrors:\s*$")


def pass_name(dump: Dump) -> str | None:
    """The name of the pass printed above it."""
    if not dump.is_headed or dump.above is None:
        return None
    rows = dump.without_prefixes(dump.above.text[-1000:]).rsplit("\n", 3)[-3:-1]
    found = rows and (PASS_NAME.fullmatch(rows[-1]) or _FAILURE.search("\n".join(rows)))
    return found[1] if found else None
