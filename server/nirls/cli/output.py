"""Writing to standard output and standard error. Text from a dump must not act on the terminal."""

import os
import re
import sys
from typing import TYPE_CHECKING, TextIO

from nirls.printable import printable
from nirls_ir.text.rows import visible

if TYPE_CHECKING:
    from nirls.files import TextFile


def one_line(text: str) -> str:
    """For a name or a message, in which a line break could pass for the start of other output."""
    return printable(text).replace("\n", "\ufffd")


def inert(text: str) -> str:
    """Printable, and with nothing that a GitHub runner would take for a workflow command.

    It obeys `::name::` at the start of a line, indented or not, and `##[name]` anywhere.
    """
    text = printable(text).replace("##[", "#\ufffd[")
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", "\\1\ufffd", text) if "::" in text else text


def remark(message: str) -> None:
    """For the person who runs the command, apart from its results."""
    sys.stdout.flush()  # keeps the order where both streams go to one log
    print(inert(f"nirls: {message}"), file=sys.stderr)


def write_text(file: "TextFile", text: str) -> None:
    """A new version of a file, as the exact bytes that it would hold. Only a terminal is spared them."""
    if sys.stdout.isatty():
        print(printable(visible(text)), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(file.encoded(text))


def write_json(value: object) -> None:
    """All in ASCII, so control characters and stray bytes are escaped."""
    import json

    # In JSON these characters can only be inside a string, where the escape means the same.
    print(json.dumps(value).replace("##[", "#\\u0023["))


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")
